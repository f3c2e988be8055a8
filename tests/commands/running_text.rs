//! `kind: text`, by lines and with `block`.

use serde_json::{Value, json};

use crate::common::{Folder, number, typed};

const MODEL: &str = "model: {kind: transformer, encoder_layers: 0, decoder_layers: 1, d_model: 32, positions: learned, max_positions: 8}\n";

fn with_text(task: &str, text: &str) -> Folder {
    let folder = Folder::with(&format!(
        "task: {{kind: text, file: t.txt, {task}}}\n{MODEL}train: {{steps: 80, learning_rate: 0.01}}\n"
    ));
    folder.write("t.txt", text);
    folder
}

#[test]
fn it_learns_across_line_ends_and_generates_past_its_block() {
    let folder = with_text("block: 8", &"one\r\n  two\r\n\r\n".repeat(60));
    let last = folder.train("s.yaml --save r.attn").last("eval");
    assert_eq!([&last["exact"], &last["bleu"]], [&Value::Null; 2]);
    assert!(
        (number(&last["perplexity"]) - number(&last["loss"]).exp()).abs() < 1e-9 && number(&last["perplexity"]) < 1.3
    );
    let answer = folder.json("generate r.attn --input one --max-tokens 33");
    assert_eq!((&answer["text"], &answer["cut"]), (&json!("\n  two\n\none".repeat(3)), &json!(true)));
    assert_eq!(
        folder.run("generate r.attn --input 'one one one one' --samples 3 --top-k 2").ok().stdout.lines().count(),
        3
    );
    assert_eq!(
        typed::<Vec<String>>(&folder.json("inspect r.attn --input 'two two two two'")["source"]).concat(),
        " two two"
    );
    folder.run("inspect r.attn --input one --target 'two two two'").refused(&["task.block"]);
    folder.run("inspect r.attn --mistakes 1").refused(&["no right answer"]);
    folder.write("other.txt", "two two two\n".repeat(9));
    assert!(number(&folder.json("evaluate r.attn --data other.txt")["perplexity"]) > 2.0);
}

#[test]
fn the_last_part_is_held_out_and_never_trained_on() {
    let folder = with_text("block: 8, valid: 0.2", &("ab".repeat(200) + &"cd".repeat(50)));
    let done = folder.train("s.yaml");
    assert_eq!(done.last("start")["valid_examples"], 13);
    assert_eq!([&done.last("eval")["train_token_accuracy"], &done.last("eval")["token_accuracy"]], [1.0, 0.0]);
}

#[test]
fn a_text_no_longer_than_its_block_is_refused() {
    for text in ["", "a", "ab", "abcdefghi"] {
        with_text("block: 8", text).run("check s.yaml").refused(&["task."]);
    }
    Folder::with("task: {kind: pairs, examples: [[a, b]], block: 8}\nmodel: {kind: rnn}")
        .run("check s.yaml")
        .refused(&["kind: text"]);
}

#[test]
fn lines_of_text_have_no_score_for_whole_answers() {
    let folder = with_text("valid: 0.3", "ada\nbob\ncy\ndee\neve\n");
    let last = folder.train("s.yaml --save r.attn").last("eval");
    assert_eq!([&last["exact"], &last["bleu"], &last["train_exact"]], [&Value::Null; 3]);
    let names: std::collections::HashSet<String> =
        folder.run("generate r.attn --samples 20").ok().stdout.lines().map(String::from).collect();
    assert!(names.len() > 1);
}
