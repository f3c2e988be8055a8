//! Classifiers of a text, a pair and each token, against transformers.

use serde_json::{Value, json};

use crate::common::{Folder, names_in, number, typed};
use crate::pretrained::edit_config;
use crate::support::{assert_near, each, research};

fn classifier(name: &str) -> Folder {
    Folder::copy_of(&format!("tests/fixtures/research/classifiers/{name}"))
}

#[test]
fn the_logits_are_those_of_transformers_and_the_contributions_add_up() {
    for name in names_in("tests/fixtures/research/classifiers") {
        let (folder, wanted) = (classifier(&name), research(&format!("classifiers/{name}/expected.json")));
        let input: String = typed(&wanted["input"]);
        let found = folder.json(&format!("inspect . --input '{input}'"));
        assert_eq!(found["source_ids"], wanted["ids"], "{name}");
        let best = |row: Vec<f64>| row.into_iter().fold(f64::MIN, f64::max);
        let logits = if name.ends_with("tokens") {
            typed::<Vec<_>>(&wanted["logits"]).into_iter().map(best).collect()
        } else {
            typed::<Vec<f64>>(&wanted["logits"])
        };
        assert_near(&each(&found["labels"], "logit"), &logits, 1e-4, &name);
        assert_eq!(folder.json(&format!("generate . --input '{input}'"))["text"], found["text"], "{name}");
        let explained =
            folder.json(&format!("explain . --input '{input}' --patch-from '{}'", input.replace("cat", "dog")));
        let sum: f64 = each(&explained["contributions"], "value").iter().sum();
        assert_near(&[sum], &[number(&explained["logit_difference"])], 1e-4, &name);
    }
}

#[test]
fn a_label_stands_where_a_token_would() {
    let folder = classifier("bert-text");
    let labels = folder.json("inspect . --input 'the cat'")["labels"].clone();
    assert_eq!(labels[1]["label"], "so so");
    assert_near(&[each(&labels, "probability").iter().sum()], &[1.0], 1e-6, "the probabilities");
    let logits = each(&labels, "logit");
    for (target, against) in [("good", "'so so'"), ("GOOD", "1")] {
        let explained = folder.json(&format!("explain . --input 'the cat' --target {target} --against {against}"));
        assert_near(&[number(&explained["logit_difference"])], &[logits[2] - logits[1]], 1e-4, target);
    }
    folder.run("explain . --input 'the cat' --target fine").refused(&["not one of this model's labels", "so so"]);
    let one = classifier("roberta-score").json("inspect . --input 'the cat'")["labels"][0].clone();
    assert_near(&[number(&one["probability"])], &[1.0 / (1.0 + (-number(&one["logit"])).exp())], 1e-6, "a sigmoid");
}

#[test]
fn evaluate_gives_the_accuracy_and_two_columns_are_a_pair() {
    let folder = classifier("bert-text");
    let own = |text: &str| typed::<String>(&folder.json(&format!("generate . --input '{text}'"))["text"]);
    let wrong = |text: &str| if own(text) == "bad" { "good" } else { "bad" };
    let rows = format!(
        "text,label\nthe cat,{}\nthe dog sat,{}\non the mat,{}\nand,{}\n",
        own("the cat"),
        own("the dog sat"),
        own("on the mat"),
        wrong("and")
    );
    assert_eq!(folder.write("test.csv", rows).json("evaluate . --data test.csv")["accuracy"], 0.75);

    folder.write("pairs.csv", "a,b,label\nthe cat,sat on,good\n");
    let measured = folder.json("evaluate . --data pairs.csv --set 'task.columns=[[a, b], label]'");
    let typed_pair = folder.json("inspect . --input 'the cat[END]sat on' --target good");
    assert_near(&[number(&measured["loss"])], &[number(&typed_pair["loss"])], 1e-5, "a pair");
}

#[test]
fn a_words_label_is_scored_on_its_first_token() {
    let folder = classifier("bert-tokens");
    let found = folder.json("inspect . --input 'the catdog sat' --target 'O B-PET O'");
    let tokens: Vec<Value> = typed::<Vec<Value>>(&found["labels"]).iter().map(|label| label["token"].clone()).collect();
    assert_eq!((Value::from(tokens), &found["output"]), (json!(["the", " cat", " sat"]), &json!(["O", "B-PET", "O"])));
    let measured =
        folder.write("tags.tsv", "text\tlabels\nthe catdog sat\tO B-PET O\n").json("evaluate . --data tags.tsv");
    assert_near(&[number(&measured["loss"])], &[number(&found["loss"])], 1e-5, "the loss");
    folder.run("inspect . --input 'the cat' --target O").refused(&["1 label", "2 words"]);
}

#[test]
fn labels_that_are_no_softmax_are_not_shown_as_one() {
    let folder = classifier("bert-text");
    edit_config(&folder, |config| config["problem_type"] = "multi_label_classification".into());
    let done = folder.run("inspect . --input the --json").ok().says(&["problem_type", "only its attention"]);
    assert_eq!(done.lines()[0]["labels"], Value::Null);
}
