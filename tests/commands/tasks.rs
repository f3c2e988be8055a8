//! Each kind of task: its examples, its answer key, and what it holds out.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde_json::{Value, json};

use crate::common::{Folder, typed};
use crate::support::{DECODER_ONLY, RNN, Unzipped, scenario, validation_pairs};

fn folder(task: &str) -> Folder {
    Folder::with(&scenario(task, RNN, "steps: 30"))
}

fn pairs(task: &str) -> Vec<(String, String)> {
    validation_pairs(&folder(task), "s.yaml")
}

/// For each target token, the source positions that it comes from.
fn answer_key(folder: &Folder, input: &str, target: &str) -> Value {
    let pass = folder.json(&format!("inspect s.yaml --step 0 --input '{input}' --target '{target}'"));
    let head = &pass["attention"][0];
    let mut rows = vec![BTreeSet::new(); typed::<Vec<String>>(&head["query_tokens"]).len()];
    for (query, key) in typed::<Vec<(usize, usize)>>(&head["answer_key"]) {
        rows[query].insert(key);
    }
    json!(rows)
}

#[test]
fn dates_are_rewritten_as_iso() {
    let formats = ["%A %-d %B %Y", "%a %d.%m.%y", "%e %b %Y %%"];
    let mut used = BTreeSet::new();
    for (source, target) in pairs(&format!("kind: dates, formats: {formats:?}, years: [1999, 2001], valid_size: 60")) {
        let date: NaiveDate = target.parse().unwrap();
        assert!(("1999".."2002").contains(&target.as_str()), "{target}");
        used.insert(formats.iter().position(|format| date.format(format).to_string().trim() == source).expect(&source));
    }
    assert_eq!(used.len(), 3);
}

#[test]
fn each_digit_of_a_date_comes_from_its_field() {
    let (day, month, year) = ([0], [2, 3, 4], [6, 7, 8, 9]);
    let wanted = json!([year, year, year, year, [], month, month, [], day, day, []]);
    assert_eq!(answer_key(&folder("kind: dates"), "3 Sep 2025", "2025-09-03"), wanted);
}

#[test]
fn symbols_are_copied_reversed_or_sorted() {
    for kind in ["copy", "reverse", "sort"] {
        let found = pairs(&format!("kind: {kind}, symbols: 5, length: [4, 7], valid_size: 40"));
        assert_eq!(found.iter().map(|(source, _)| source.len()).collect::<BTreeSet<_>>(), (4..=7).collect());
        for (source, target) in found {
            let mut letters = source.into_bytes();
            match kind {
                "reverse" => letters.reverse(),
                "sort" => letters.sort_unstable(),
                _ => {}
            }
            assert!(letters.iter().all(|letter| (b'a'..=b'e').contains(letter)));
            assert_eq!(letters, target.as_bytes());
        }
    }
}

#[test]
fn a_symbol_comes_from_its_position() {
    assert_eq!(answer_key(&folder("kind: copy"), "bab", "bab"), json!([[0], [1], [2], []]));
    assert_eq!(answer_key(&folder("kind: reverse"), "bbc", "cbb"), json!([[2], [1], [0], []]));
    assert_eq!(answer_key(&folder("kind: sort"), "bab", "abb"), json!([[1], [0, 2], [0, 2], []]));
    // A decoder-only model reads <sos> a b <eos> b a.
    let joined = Folder::with(&scenario("kind: reverse", DECODER_ONLY, ""));
    assert_eq!(answer_key(&joined, "ab", "ba"), json!([[], [], [], [2], [1], []]));
}

#[test]
fn validation_has_its_own_length_and_distinct_symbols() {
    let found = pairs("kind: copy, symbols: 9, length: [2, 3], valid_length: [8, 8], distinct: true, valid_size: 20");
    assert_eq!(found.len(), 20);
    assert!(found.iter().all(|(source, _)| source.len() == 8 && source.bytes().collect::<BTreeSet<_>>().len() == 8));
}

/// The source tokens that training saw: no other's embedding moves.
fn trained_tokens(folder: &Folder, settings: &str) -> BTreeSet<String> {
    let tokens: Vec<String> =
        typed(&folder.train(&format!("s.yaml --save r.attn {settings}")).last("start")["source_vocabulary"]);
    let run = Unzipped::of(folder.read("r.attn"));
    let [before, after] = ["start", "step-30/weights"]
        .map(|state| run.tensor(&format!("branches/0/{state}.safetensors"), "source_embedding.weight"));
    let width = before.len() / tokens.len();
    let rows = tokens.into_iter().zip(before.chunks(width).zip(after.chunks(width))).skip(4);
    rows.filter(|(_, (before, after))| before != after).map(|(token, _)| token).collect()
}

fn held_out(folder: &Folder) -> BTreeSet<String> {
    validation_pairs(folder, "s.yaml").into_iter().map(|(source, _)| source).collect()
}

#[test]
fn a_generated_task_never_trains_on_a_validation_example_or_a_probe() {
    let folder = folder("kind: copy, symbols: 20, length: [1, 1]");
    let (held, mut trained) = (held_out(&folder), trained_tokens(&folder, ""));
    assert_eq!((held.len(), trained.len(), held.is_disjoint(&trained)), (4, 16, true));
    let probe = trained.pop_first().unwrap();
    assert_eq!(trained_tokens(&folder, &format!("--set probes=[{probe}]")), trained);
}

#[test]
fn train_size_fixes_the_training_set() {
    let folder = folder("kind: copy, symbols: 60, length: [1, 1], train_size: 3");
    assert!((2..=3).contains(&trained_tokens(&folder, "").len()));
    assert_eq!(folder.train("s.yaml").last("start")["train_examples"], 3);
}

#[test]
fn a_task_of_under_five_sources_is_measured_on_its_training_examples() {
    let trained = folder("kind: copy, symbols: 4, length: [1, 1]").train("s.yaml").says(&["nothing is held out"]);
    assert_eq!(trained.last("start")["valid_examples"], 4);
}

#[test]
fn pairs_are_held_out_by_source() {
    let examples: Vec<String> = ('a'..='t').map(|source| format!("[{source}, one], [{source}, two]")).collect();
    let folder = folder(&format!("kind: pairs, valid: 0.25, examples: [{}]", examples.join(", ")));
    let (held, trained) = (held_out(&folder), trained_tokens(&folder, ""));
    assert_eq!((held.len(), trained.len(), held.is_disjoint(&trained)), (5, 15, true));
    for (share, count) in [("0.001", 2), ("0.999", 38)] {
        assert_eq!(folder.train(&format!("s.yaml --set task.valid={share}")).last("start")["valid_examples"], count);
    }
    assert_eq!(answer_key(&folder, "a", "one"), json!([[], [], [], []]));
}

#[test]
fn a_vocabulary_keeps_the_most_frequent_tokens_of_the_training_file() {
    let folder = folder("kind: pairs, examples: [[zzzcb, x], [dd, y]], valid_file: held.tsv, vocabulary: 3");
    let start = folder.write("held.tsv", "aaaaaa\tx\n").train("s.yaml").last("start");
    assert_eq!(start["source_vocabulary"], json!(["<pad>", "<sos>", "<eos>", "<unk>", "b", "d", "z"]));
    assert_eq!(folder.json("inspect s.yaml --input cab")["source"], json!(["<unk>", "<unk>", "b", "<eos>"]));
}

#[test]
fn text_is_predicted_from_its_own_start() {
    let folder = Folder::with(&scenario("kind: text, examples: [abc, cab], valid: 0", DECODER_ONLY, "steps: 0"));
    let pass = folder.json("inspect s.yaml --input '' --target abc");
    assert_eq!(pass["attention"][0]["key_tokens"], json!(["<sos>", "a", "b", "c"]));
    assert_eq!(pass["output"], json!(["a", "b", "c", "<eos>"]));
}

#[test]
fn a_grammar_repeats_draws_joins_touching_text_and_links_words() {
    let folder = folder(
        r#"kind: grammar, rules: {
        sentence: [["<noun:1> <verb> the <noun:2> <place>", "<noun:1>가 <place> <noun:2>를 <verb> <polite>"]],
        place: [[in town, 마을 에서, {links: {에서: [in], 마을: [town]}}], ["", ""]],
        noun: [[cats, 고양이], [dogs, 개]], verb: [[look at, 본다]], polite: [["", 요]]}"#,
    );
    let key = answer_key(&folder, "cats look at the dogs in town", "고양이가 마을 에서 개를 본다 요");
    assert_eq!(json!([key[1], key[2], key[4], key[5]]), json!([[6], [5], [1, 2], []]));
    assert!(typed::<Vec<usize>>(&key[0]).contains(&0) && typed::<Vec<usize>>(&key[3]).contains(&4), "{key}");
    let targets = json!([
        "<pad>",
        "<sos>",
        "<eos>",
        "<unk>",
        "개가",
        "개를",
        "고양이가",
        "고양이를",
        "마을",
        "본다",
        "에서",
        "요"
    ]);
    assert_eq!(folder.train("s.yaml").last("start")["target_vocabulary"], targets);
}

#[test]
fn a_grammar_may_recurse_up_to_64_tokens() {
    let rules = r#"sentence: [["<sentence:1> <sentence:2>", "<sentence:2> <sentence:1>"], [a, A], [b, B]]"#;
    let found = pairs(&format!("kind: grammar, valid_size: 60, rules: {{{rules}}}"));
    assert!(found.iter().any(|(source, _)| source.split(' ').count() > 8));
    for (source, target) in found {
        assert!(source.split(' ').count() <= 64);
        assert_eq!(source.to_uppercase().chars().rev().collect::<String>(), target);
    }
}

#[test]
fn a_rule_that_starts_with_itself_still_has_an_answer_key() {
    let rules = r#"sentence: [["<sentence> and <noun>", "<sentence> et <noun>"], [<noun>, <noun>]],
        noun: [[cats, chats], [dogs, chiens]]"#;
    let folder = folder(&format!("kind: grammar, rules: {{{rules}}}"));
    let key = answer_key(&folder, "cats and dogs and cats", "chats et chiens et chats");
    assert_eq!(key, json!([[0], [1], [2], [3], [4], []]));
}
