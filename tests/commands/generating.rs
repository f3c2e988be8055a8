//! `generate` and `evaluate`, subwords, and the measures that go with them.

use serde_json::{Value, json};

use crate::common::{Folder, number, typed};

const REVERSE: &str =
    "task: {kind: reverse, length: [2, 5], symbols: 5}\nmodel: {kind: rnn}\ntrain: {steps: 40, learning_rate: 0.01}\n";

fn trained(scenario: &str) -> Folder {
    let folder = Folder::with(scenario);
    folder.train("s.yaml --save r.attn");
    folder
}

fn texts(lines: &[Value]) -> Vec<String> {
    lines.iter().map(|line| typed(&line["text"])).collect()
}

#[test]
fn an_answer_is_what_inspect_gives_with_the_models_own_probability() {
    let folder = trained(REVERSE);
    assert_eq!(folder.json("generate r.attn --input abcd")["text"], folder.json("inspect r.attn --input abcd")["text"]);
    for flags in ["", "--beam 4 --length-penalty 2", "--temperature 0.7 --top-k 2 --seed 5"] {
        let answer = folder.json(&format!("generate r.attn --input abcd --step 30 {flags}"));
        let ids: Vec<usize> = typed(&answer["ids"]);
        assert_eq!(
            (ids.last(), &answer["cut"], &answer["tokens"][ids.len() - 1]),
            (Some(&2), &json!(false), &json!("<eos>"))
        );
        let given = folder
            .json(&format!("inspect r.attn --input abcd --step 30 --target {}", typed::<String>(&answer["text"])));
        assert!((number(&answer["log_probability"]) + number(&given["loss"]) * ids.len() as f64).abs() < 1e-4);
    }
    let cut = folder.json("generate r.attn --input abcde --max-tokens 2");
    assert_eq!((typed::<Vec<usize>>(&cut["ids"]).len(), &cut["cut"]), (2, &json!(true)));
}

#[test]
fn lines_out_match_lines_in_whatever_is_wrong_with_some() {
    let folder = trained(REVERSE);
    folder.write("in.txt", format!("\u{FEFF}abc\r\n\r\n{}\r\n  \r\ncz", "a".repeat(600)));
    let done = folder.run("generate r.attn --inputs in.txt").ok().says(&[
        "line 2: the line is empty",
        "line 3",
        "600 tokens",
        "\"z\"",
    ]);
    let alone = |input| folder.run(&format!("generate r.attn --input {input}")).stdout;
    assert_eq!(done.stdout, format!("{}\n\n\n{}", alone("abc"), alone("cz")));
    let lines = folder.run("generate r.attn --inputs in.txt --samples 2 --json").lines();
    assert_eq!(lines.iter().map(|line| line["error"].is_string()).collect::<Vec<_>>()[..4], [false, false, true, true]);
    assert_eq!((lines.len(), &lines[9]["input"], &lines[9]["sample"]), (10, &json!("cz"), &json!(1)));
}

#[test]
fn samples_repeat_with_their_seed_on_any_threads() {
    let folder = trained(REVERSE);
    folder.write("in.txt", "abcde\n".repeat(150));
    let sampled = |flags| {
        texts(&folder.run(&format!("generate r.attn --inputs in.txt --temperature 2 --json {flags}")).ok().lines())
    };
    let first = sampled("--seed 3 --threads 1");
    assert_eq!(first, sampled("--seed 3 --threads 3"));
    assert_ne!(first, sampled("--seed 4"));
    assert!(first.iter().any(|text| *text != first[0]));
}

#[test]
fn bad_flags_are_refused_by_name() {
    let folder = Folder::with(REVERSE);
    for (flags, words) in [
        ("--beam 0", "--beam is 0"),
        ("--beam -1", "--beam"),
        ("--top-p 1.5", "--top-p is 1.5"),
        ("--top-k 0", "--top-k is 0"),
        ("--temperature nan", "--temperature is NaN"),
        ("--temperature -1", "--temperature is -1"),
        ("--max-tokens 0", "--max-tokens is 0"),
        ("--beam 2 --top-k 3", "cannot go with a beam"),
        ("--set generate.samples=0", "generate.samples"),
        ("--step 41", "no step 41"),
    ] {
        folder.run(&format!("generate s.yaml --input abc {flags}")).refused(&[words]);
    }
    folder.run("generate s.yaml").refused(&["--input"]);
    folder.run("generate by-hand --input x").refused(&["worked example"]);
}

#[test]
fn the_generate_block_sets_the_measures_and_flags_go_over_it() {
    let folder = trained(&format!("{REVERSE}generate: {{max_tokens: 3, temperature: 0.1}}\n"));
    let last = folder.train("r.attn").last("eval");
    let exact_at = |length: usize| {
        last["by_target_length"]
            .as_array()
            .unwrap()
            .iter()
            .find(|group| group["length"] == length)
            .map(|group| number(&group["exact"]))
    };
    assert!(exact_at(2) > Some(0.0) && exact_at(3) == Some(0.0));
    assert_eq!(folder.json("generate r.attn --input abcd")["cut"], true);
    assert_eq!(folder.json("generate r.attn --input abcd --max-tokens 30 --beam 2")["cut"], false);
}

fn sentences(count: usize) -> String {
    let nouns =
        [("otter", "Otter"), ("heron", "Reiher"), ("badger", "Dachs"), ("beaver", "Biber"), ("stork", "Storch")];
    let line = |index: usize| {
        let [(a, der), (b, den)] = [nouns[index % 5], nouns[index / 5 % 5]];
        format!("The {a} sees the {b}, {}.\tDer {der} sieht den {den}, {0}.\n", index / 25)
    };
    (0..count).map(line).collect()
}

#[test]
fn evaluating_the_validation_file_gives_the_runs_own_measures() {
    let folder = Folder::with(
        "task: {kind: pairs, file: a.tsv, valid_file: b.tsv, tokens: words, lowercase: true}\nmodel: {kind: rnn}\ntrain: {steps: 80, learning_rate: 0.01}\n",
    );
    let unseen = "The stork sees the otter, 1.\tDer Storch sieht den Otter, 1.\nThe newt sees the otter, 0.\tDer Molch sieht den Otter, 0.\n";
    folder.write("a.tsv", sentences(50)).write("b.tsv", unseen).write("c.tsv", unseen);
    let own = folder.train("s.yaml --save r.attn").last("eval");
    let measured = folder.json("evaluate r.attn --data c.tsv");
    for name in ["loss", "perplexity", "token_accuracy", "exact", "bleu", "by_length", "by_head"] {
        assert_eq!(measured[name], own[name], "{name}");
    }
    assert!(number(&own["train_exact"]) > number(&own["exact"]));
    assert!(number(&measured["sacrebleu"]) < number(&measured["sacrebleu_lowercase"]));
    let side =
        |at: usize| unseen.lines().map(|line| format!("{}\n", line.split('\t').nth(at).unwrap())).collect::<String>();
    folder.write("c.en", side(0)).write("c.de", side(1));
    let mut from_two = folder.json("evaluate r.attn --data c.en --references c.de");
    from_two["data"] = "c.tsv".into();
    assert_eq!(from_two, measured);
    folder.run("evaluate r.attn --data nothing.tsv").refused(&["nothing.tsv"]);
}

#[test]
fn subwords_fill_their_vocabulary_and_spell_new_words_back() {
    let folder = Folder::with(
        "task: {kind: pairs, file: a.tsv, tokens: subwords, vocabulary: 40}\nmodel: {kind: rnn}\ntrain: {steps: 1}\n",
    );
    folder.write("a.tsv", sentences(100));
    let start = folder.train("s.yaml --save r.attn").last("start");
    assert_eq!(
        ["source_vocabulary", "target_vocabulary"].map(|side| typed::<Vec<String>>(&start[side]).len()),
        [44; 2]
    );
    let target = "Der Storchenbiber, den Dachse.";
    let done = folder.run(&format!("inspect r.attn --input 'The beetroot.' --target '{target}' --json")).ok();
    assert_eq!(
        (&done.lines()[0]["text"], &done.lines()[0]["output"][0], &*done.stderr),
        (&json!(target), &json!(" Der"), "")
    );
}

#[test]
fn with_scrambled_heads_an_answer_does_not_depend_on_its_neighbours() {
    let folder = trained(
        "task: {kind: reverse, symbols: 6, length: [4, 4]}\ntrain: {steps: 60}\nmodel: {kind: transformer, \
         encoder_layers: 1, decoder_layers: 1, d_model: 16, d_ff: 16, faults: [scrambled_heads]}\n",
    );
    let inputs = ["abcd", "feda", "ccab", "dbfe"];
    folder.write("in.txt", inputs.join("\n"));
    for beam in [1, 3] {
        let together = folder.run(&format!("generate r.attn --inputs in.txt --beam {beam} --json")).ok().lines();
        let alone = inputs.map(|input| folder.json(&format!("generate r.attn --input {input} --beam {beam}")));
        assert_eq!(texts(&together), texts(&alone));
        for (one, other) in together.iter().zip(&alone) {
            assert!((number(&one["log_probability"]) - number(&other["log_probability"])).abs() < 1e-4);
        }
    }
}
