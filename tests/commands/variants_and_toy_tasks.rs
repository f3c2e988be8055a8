//! The keys and the tasks that came after 2017. `pytorch.rs` has their arithmetic.

use crate::common::{Folder, typed};

#[test]
fn keys_that_cannot_go_together_are_refused_by_name() {
    for (keys, words) in [
        ("positions: rope, d_model: 12", &["rope", "d_k", "3"][..]),
        ("attention: linear, positions: alibi", &["alibi", "attention: linear"]),
        ("attention: linear, positions: relative", &["relative", "attention: linear"]),
        ("attention: linear, faults: [softmax_over_queries]", &["softmax_over_queries", "attention: linear"]),
        ("kv_heads: 2, faults: [scrambled_heads]", &["scrambled_heads", "kv_heads"]),
        ("kv_heads: 3", &["kv_heads", "heads"]),
        ("kv_heads: 0", &["kv_heads"]),
        ("window: 0", &["window"]),
        ("positions: rope, rope_base: 0", &["rope_base"]),
    ] {
        Folder::with(&format!("task: {{kind: copy}}\nmodel: {{kind: transformer, {keys}}}"))
            .run("check s.yaml")
            .refused(words);
    }
    let idle =
        Folder::with("task: {kind: copy}\nmodel: {kind: transformer, rope_base: 9, attention: linear, scale: false}");
    idle.run("check s.yaml").ok().says(&["model.rope_base has no effect", "model.scale has no effect"]);
}

#[test]
fn recall_answers_each_question_from_its_pair() {
    let folder = Folder::with(
        "task: {kind: recall, pairs: [3, 5], questions: 4}\nmodel: {kind: transformer}\ntrain: {steps: 0}",
    );
    let examples: Vec<[String; 2]> = typed(&folder.json("check s.yaml")["variants"][0]["first_examples"]);
    assert_eq!(examples.len(), 3);
    for [source, target] in examples {
        let asked = source.split(' ').filter_map(|token| token.strip_suffix('?'));
        let pairs: Vec<String> = asked.zip(target.split(' ')).map(|(name, value)| format!("{name}={value}")).collect();
        assert!(pairs.len() == 4 && pairs.iter().all(|pair| source.contains(pair)), "{source} → {target}");
    }
    let pass = folder.json("inspect s.yaml --input 'c=7 a=3 f=1 f? c?' --target '1 7' --site cross");
    assert_eq!(typed::<Vec<[usize; 2]>>(&pass["attention"][0]["answer_key"]), [[0, 2], [1, 0]]);
}

#[test]
fn modular_trains_on_its_share_of_the_table_and_holds_out_the_rest() {
    let folder = Folder::with(
        "task: {kind: modular, modulus: 7, valid: 0.6}\nmodel: {kind: rnn}\ntrain: {steps: 150, learning_rate: 0.01}\nprobes: [6 + 5]",
    );
    let done = folder.train("s.yaml --save r.attn");
    assert_eq!([&done.last("start")["train_examples"], &done.last("start")["valid_examples"]], [20, 29]);
    assert!(done.last("eval")["train_exact"] == 1.0 && done.last("eval")["exact"] != 1.0);
    for mistake in folder.json("inspect r.attn --mistakes 29")["mistakes"].as_array().unwrap() {
        let sum: usize =
            typed::<String>(&mistake["input"]).split(" + ").map(|number| number.parse::<usize>().unwrap()).sum();
        assert_eq!(mistake["target"], (sum % 7).to_string());
    }
}
