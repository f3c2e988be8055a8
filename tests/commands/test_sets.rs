//! `evaluate` and `generate --inputs`, on files as people have them.

use std::io::Write;

use serde_json::json;

use crate::common::{Folder, number};
use crate::support::validation_pairs;

/// A run that has learned these three by heart.
fn memorised(targets: [&str; 3]) -> Folder {
    let folder = Folder::empty();
    let rows = ["a", "b", "c"].iter().zip(targets).map(|(source, target)| format!("{source},{target}\n"));
    folder.write("own.csv", format!("English,French\n{}", rows.collect::<String>())).write("in.txt", "a\nb\nc\n");
    folder.train("own.csv --set train.steps=250 --save run.attn");
    folder
}

#[test]
fn columns_are_found_by_the_names_that_the_run_trained_on() {
    let folder = memorised(["x", "y", "z"]);
    folder
        .write("turned.csv", "note,french,English\n-,x,a\n-,y,b\n")
        .write("turned.jsonl", r#"{"French": "z", "English": "c"}"#);
    for name in ["turned.csv", "turned.jsonl"] {
        let found = folder.json(&format!("evaluate run.attn --data {name}"));
        assert_eq!(
            json!([found["exact"], found["run"], found["variant"], found["data"]]),
            json!([1.0, "run.attn", "default", name])
        );
    }
    let held = validation_pairs(&folder, "own.csv --set task.valid_file=turned.csv");
    assert_eq!(held[0], ("a".into(), "x".into()));
    folder
        .write("other.csv", "French,German\nx,a\n")
        .run("evaluate run.attn --data other.csv")
        .refused(&["English → French"]);
    folder.run("evaluate run.attn --data own.csv").ok().says(&["no right answer has four words"]);
}

#[test]
fn any_of_several_references_is_right() {
    let folder = memorised(["the cat sat on it", "the dog ran to it", "the ox ate all of it"]);
    folder
        .write("1.txt", "the cat sat on it\nno\nno\n")
        .write("2.txt", "no\nthe dog ran to it\nthe ox ate all of it\n");
    let found = folder.json("evaluate run.attn --data in.txt --references 1.txt --references 2.txt");
    assert!(
        found["exact"] == 1.0 && number(&found["sacrebleu"]) > 99.99 && found["sacrebleu_tokenizer"] == "13a",
        "{found}"
    );
}

#[test]
fn text_without_spaces_is_scored_by_its_characters() {
    let found =
        memorised(["今天下午会下雨", "我们明天去图书馆", "这本书非常有意思"]).json("evaluate run.attn --data own.csv");
    assert!(number(&found["sacrebleu"]) > 99.99 && found["sacrebleu_tokenizer"] == "zh", "{found}");
}

#[test]
fn inputs_may_be_json_lines_in_gzip() {
    let folder = crate::pretrained::model("gpt2");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(b"{\"id\": 1, \"input\": \"the cat\\nsat\"}\n\n{\"id\": 3}\n").unwrap();
    let lines = folder.write("in.gz", packed.finish().unwrap()).run("generate . --inputs in.gz --json").ok().lines();
    assert_eq!(lines[0], folder.json("generate . --input 'the cat\nsat'"));
    assert!(lines.len() == 3 && lines[2]["error"].as_str().unwrap().contains("`input`"));
    folder
        .write("in.jsonl", "{\"prompt\": \"the\"}")
        .run("generate . --inputs in.jsonl")
        .refused(&["no field `input`"]);
}
