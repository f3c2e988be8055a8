//! Writing on its own is greedy, and stops where it should.

use serde_json::Value;

use crate::common::{Folder, typed};
use crate::support::{DECODER_ONLY, REVERSE, RNN, TRANSFORMER, scenario};

/// Writing goes token by token, a batch at a time, with kept state. One pass over the whole answer must agree with it.
#[test]
fn each_token_is_the_likeliest_given_those_before() {
    let luong = format!("{RNN}, cell: lstm, score: general, query: current, input_feeding: true");
    let learned = format!("{DECODER_ONLY}, norm: pre, positions: learned, tie_embeddings: true");
    for model in [RNN, &format!("{RNN}, score: none"), &luong, TRANSFORMER, DECODER_ONLY, &learned] {
        let folder = Folder::with(&scenario(REVERSE, model, "steps: 120, learning_rate: 0.02"));
        let vocabulary: Vec<String> = typed(&folder.train("s.yaml --save r.attn").last("start")["target_vocabulary"]);
        let mistakes: Vec<Value> = typed(&folder.json("inspect r.attn --mistakes 5")["mistakes"]);
        assert!(mistakes.iter().any(|mistake| typed::<String>(&mistake["text"]).len() > 2), "{model}");
        for mistake in mistakes {
            let [input, text] = ["input", "text"].map(|key| typed::<String>(&mistake[key]));
            assert_eq!(folder.json(&format!("inspect r.attn --input {input}"))["text"], text, "{model}");
            let given = folder.json(&format!("inspect r.attn --input {input} --target '{text}'"));
            let rows: Vec<Vec<f64>> = typed(&given["probabilities"]);
            let written = rows.len() - usize::from(mistake["cut"] == true);
            for (position, row) in rows[..written].iter().enumerate() {
                let best = (2..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap();
                assert_eq!(given["output"][position], vocabulary[best], "{model}: {input} at {position}");
            }
        }
    }
}

/// A model that has seen a row of one letter, and has not yet learned to count, never ends.
fn endless(model: &str) -> Folder {
    let task = "kind: pairs, valid: 0, examples: [[a, xxxxxxxx]]";
    Folder::with(&scenario(task, model, "steps: 3, learning_rate: 0.02"))
}

#[test]
fn an_answer_is_cut_at_twice_the_longest_target_plus_10() {
    let folder = endless(TRANSFORMER);
    let pass = folder.json("inspect s.yaml --input a");
    assert_eq!((typed::<String>(&pass["text"]), typed::<bool>(&pass["cut"])), ("x".repeat(26), true));
    folder.run("inspect s.yaml --input a").ok().prints(&["cut"]);
    assert_eq!(folder.train("s.yaml").last("eval")["exact"], 0.0);
}

#[test]
fn an_answer_is_cut_at_the_end_of_learned_positions() {
    let folder = endless(&format!("{TRANSFORMER}, positions: learned, max_positions: 9"));
    let pass = folder.json("inspect s.yaml --input a");
    assert_eq!((typed::<String>(&pass["text"]), typed::<bool>(&pass["cut"])), ("x".repeat(9), true));
}

#[test]
fn masked_padding_changes_nothing() {
    for model in [RNN, TRANSFORMER] {
        let folder = Folder::with(&scenario(REVERSE, model, "steps: 5"));
        let [plain, padded] =
            [4, 9].map(|to| folder.json(&format!("inspect s.yaml --input abc --target cba --pad-to {to}")));
        assert!((typed::<f64>(&plain["loss"]) - typed::<f64>(&padded["loss"])).abs() < 1e-5);
        let cross = typed::<Vec<Value>>(&padded["attention"]).pop().unwrap();
        assert!(typed::<Vec<Vec<f64>>>(&cross["weights"]).iter().all(|row| row[4..] == [0.0; 5]), "{cross}");
    }
}
