//! Past a limit the refusal names the limit and the value, and comes before the memory is taken.

use crate::common::{Done, Folder};
use crate::support::{REVERSE, RNN, scenario};

const MIB: usize = 1 << 20;

fn check(scenario: &str) -> Done {
    Folder::with(scenario).run_capped("check s.yaml")
}

fn small_with(more: &str) -> String {
    scenario(REVERSE, RNN, "") + more
}

#[test]
fn a_scenario_is_at_most_4_mib() {
    let of_size = |size: usize| small_with(&"#".repeat(size - small_with("").len()));
    check(&of_size(4 * MIB)).ok();
    check(&of_size(4 * MIB + 1)).refused(&["4194305 bytes", "limit is 4 MiB"]);
    let aliases = format!("about: &a {}\nprobes: [{}]", "x".repeat(5000), "*a,".repeat(1000));
    check(&small_with(&aliases)).refused(&["aliases", "4 MiB"]);
}

#[test]
fn nesting_is_at_most_32_levels() {
    for depth in [32, 500_000] {
        let nested = format!("about: {}{}", "[".repeat(depth), "]".repeat(depth));
        check(&small_with(&nested)).refused(&["nesting", "32 levels"]);
    }
}

#[test]
fn a_data_file_is_at_most_128_mib() {
    let folder = Folder::with(&scenario("kind: pairs, file: big.tsv", RNN, ""));
    std::fs::File::create(folder.path("big.tsv")).unwrap().set_len(128 * MIB as u64 + 1).unwrap();
    for what in ["s.yaml", "big.tsv"] {
        folder.run_capped(&format!("check {what}")).refused(&["134217729 bytes", "limit is 128 MiB"]);
    }
}

#[test]
fn one_endless_line_is_left_out() {
    let folder = Folder::with(&scenario("kind: pairs, file: long.tsv", RNN, ""));
    folder.write("long.tsv", format!("a\tb\n{}\tc\nd\te\n", "x".repeat(16 * MIB)));
    folder.run_capped("check s.yaml").ok().says(&["1 row longer than max_length", "line 2"]);
}

#[test]
fn a_row_has_at_most_a_million_fields_and_the_measures_a_million_pairs() {
    let (folder, fields) = (Folder::with(&scenario("kind: pairs, file: data.txt", RNN, "")), "1,".repeat(2_000_000));
    for data in [format!("a,b\n{fields}1"), format!("[1, 2]\n[{fields}1]")] {
        folder.write("data.txt", data).run_capped("check s.yaml").refused(&["data.txt:2", "1,000,000 fields"]);
    }
    folder.write("data.txt", "a\tb\n".repeat(1_000_001));
    folder.run_capped("check s.yaml").refused(&["task.valid", "1,000,001 pairs", "limit is 1,000,000"]);
}

#[test]
fn a_side_is_at_most_512_tokens() {
    check(&scenario("kind: copy, length: [512, 512], valid_size: 1", RNN, "")).ok();
    check(&scenario("kind: copy, length: [1, 513]", RNN, "")).refused(&["is 513", "limit is 512"]);
    check(&scenario("kind: pairs, examples: [[a, b]], max_length: 513", RNN, "")).refused(&["513", "512"]);
    let folder = Folder::with(&small_with(""));
    folder.run_capped(&format!("inspect s.yaml --step 0 --input {}", "a".repeat(513))).refused(&["513", "512"]);
    folder.run_capped("inspect s.yaml --step 0 --pad-to 1000000000").refused(&["pad_to"]);
}

#[test]
fn a_vocabulary_is_at_most_50_000_tokens() {
    let folder = Folder::with(&scenario("kind: pairs, file: words.tsv, tokens: spaces", RNN, ""));
    let words = |count: usize| (0..count).map(|word| format!("w{word}\tx\n")).collect::<String>();
    folder.write("words.tsv", words(50_000)).run_capped("check s.yaml").ok();
    folder.write("words.tsv", words(50_001)).run_capped("check s.yaml").refused(&["50,001", "50,000", "vocabulary"]);
    folder.run_capped("check s.yaml --set task.vocabulary=100").ok().prints(&["vocabulary: 104"]);
}

#[test]
fn a_model_has_at_most_50_million_parameters() {
    let paper = "kind: transformer, d_model: 512, heads: 8, d_ff: 2048, decoder_layers: 6, encoder_layers:";
    check(&scenario("kind: dates", &format!("{paper} 6"), "batch: 8")).ok();
    check(&scenario("kind: dates", &format!("{paper} 8"), "batch: 8")).refused(&["parameters", "50,000,000"]);
    check(&scenario(REVERSE, "kind: rnn, embedding: 18446744073709551615", "")).refused(&["50,000,000"]);
}

#[test]
fn all_that_trains_at_once_fits_4_gib() {
    check(&scenario(REVERSE, RNN, "batch: 1e9")).refused(&["train.batch", "limit is 4 GiB"]);
    let wide = scenario(REVERSE, "kind: transformer, d_model: 1024", "");
    check(&(wide + "repeats: 64")).refused(&["limit is 4 GiB", "fewer variants and repeats"]);
}

#[test]
fn there_are_at_most_64_runs_of_10_million_steps() {
    check(&small_with("variants: {a: {}, b: {}}\nrepeats: 32")).ok();
    check(&small_with("variants: {a: {}, b: {}}\nrepeats: 33")).refused(&["is 66", "limit is 64"]);
    check(&scenario(REVERSE, RNN, "steps: 1e7")).ok();
    check(&scenario(REVERSE, RNN, "steps: 10000001")).refused(&["10000001", "10,000,000"]);
}
