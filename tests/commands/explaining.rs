//! `explain`, and the interventions and claims that go with it.

use serde_json::{Value, json};

use crate::common::{Folder, names_in, number, typed};
use crate::pretrained::model;
use crate::support::{DECODER_ONLY, REVERSE, RNN, TRANSFORMER, scenario};

fn figures(found: &Value, list: &str, key: &str) -> Vec<f64> {
    typed::<Vec<Value>>(&found[list]).iter().map(|one| number(&one[key])).collect()
}

#[track_caller]
fn assert_near(found: f64, wanted: f64) {
    assert!((found - wanted).abs() < 2e-4 * wanted.abs().max(1.0), "{found} is not {wanted}");
}

/// `what` ends with the target and its position.
fn holds_together(folder: &Folder, what: &str, [input, other]: [&str; 2]) {
    let explain = |input: &str, from: &str| {
        folder.json(&format!("explain {what} --input '{input}' --patch-from '{from}' --stream"))
    };
    let same = explain(input, input);
    let figure = number(&same["logit_difference"]);
    assert_near(figures(&same, "contributions", "value").iter().sum(), figure);
    assert_near(figures(&same, "lens", "logit_difference").pop().unwrap(), figure);
    for list in ["patches", "stream"] {
        for patched in figures(&same, list, "logit_difference") {
            assert_near(patched, figure);
        }
    }
    // The texts differ in one token, so before the first layer that position is the whole difference.
    let (found, theirs) = (explain(input, other), number(&explain(other, other)["logit_difference"]));
    assert_near(number(&found["other_logit_difference"]), theirs);
    let stream = typed::<Vec<Value>>(&found["stream"]);
    let first = stream.iter().filter(|one| one["layer"] == 0).map(|one| number(&one["logit_difference"]));
    assert_near(first.max_by(|a, b| (a - figure).abs().total_cmp(&(b - figure).abs())).unwrap(), theirs);
    assert!(theirs != figure, "{what}: both texts give {figure}");
}

#[test]
fn it_all_adds_up_for_every_kind_of_transformer() {
    let kinds = [
        "norm: post",
        "norm: none, qk_norm: true",
        "residual: false",
        "norm: pre, tie_embeddings: true",
        "norm: post, normalization: rms, activation: swiglu, positions: rope, kv_heads: 1",
        "norm: pre, bias: false, attention: linear, positions: learned",
        "norm: post, causal_mask: false, positions: alibi, d_v: 3",
    ];
    for (base, kind) in [TRANSFORMER, DECODER_ONLY].into_iter().flat_map(|base| kinds.map(|kind| (base, kind))) {
        let folder =
            Folder::with(&scenario(REVERSE, &format!("{base}, {kind}"), "steps: 4, batch: 8, learning_rate: 0.02"));
        folder.train("s.yaml --save r.attn");
        holds_together(&folder, "r.attn --target dcba --position 1", ["abcd", "abed"]);
        holds_together(&folder, "r.attn --target dcba --against e", ["abcd", "abce"]);
    }
    let faulty = Folder::with(&scenario(REVERSE, &format!("{TRANSFORMER}, faults: [scrambled_heads]"), "steps: 4"));
    holds_together(&faulty, "s.yaml --target dcba --position 1", ["abcd", "abed"]);
    let attention_only = Folder::with(&scenario(REVERSE, &DECODER_ONLY.replace("d_ff: 8", "d_ff: 0"), "steps: 30"));
    holds_together(&attention_only, "s.yaml --target dcba", ["abcd", "abce"]);
}

#[test]
fn it_all_adds_up_for_every_pretrained_family() {
    for name in names_in("tests/fixtures/models") {
        let gaps = if name.ends_with("bert") || name == "roberta" { "[MASK][MASK]" } else { "" };
        let texts = ["cat", "dog"].map(|word| format!("the {word} sat{gaps}"));
        holds_together(&model(&name), ". --target ' on the' --against ' on mat' --position 1", [&texts[0], &texts[1]]);
    }
}

#[test]
fn parts_come_in_the_order_that_they_run() {
    let found = Folder::with(&scenario(REVERSE, TRANSFORMER, "steps: 0"))
        .json("explain s.yaml --input abc --target cba --patch-from abd");
    let named =
        |one: &Value| format!("{} {} {} {}", one["part"], one["site"], one["layer"], one["head"]).replace('"', "");
    let parts: Vec<String> = typed::<Vec<Value>>(&found["contributions"]).iter().map(named).collect();
    let first = [
        "embedding decoder null null",
        "head decoder 0 0",
        "head decoder 0 1",
        "head cross 0 0",
        "head cross 0 1",
        "feed_forward decoder 0 null",
    ];
    assert_eq!(
        (&parts[..6], parts.len(), parts[11].as_str()),
        (&first.map(String::from)[..], 12, "bias null null null")
    );
    assert_eq!((typed::<Vec<Value>>(&found["patches"]).len(), &found["patches"][0]["site"]), (10, &json!("encoder")));
}

#[test]
fn an_rnn_says_what_it_lacks_and_is_still_patched() {
    let folder = Folder::with(&scenario(REVERSE, RNN, "steps: 20"));
    let done = folder
        .run("explain s.yaml --input abc --target cba --patch-from abd --json")
        .ok()
        .says(&["no residual stream"]);
    let found = &done.lines()[0];
    assert_eq!((&found["contributions"], &found["lens"]), (&json!([]), &json!([])));
    assert_ne!(number(&found["patches"][0]["logit_difference"]), number(&found["logit_difference"]));
}

#[test]
fn a_question_that_cannot_be_asked_says_why() {
    let folder = Folder::with(&scenario(REVERSE, TRANSFORMER, "steps: 0"));
    folder
        .run("explain s.yaml --input abc --target cba --patch-from ab")
        .refused(&["3 tokens (a|b|c)", "2 tokens (a|b)"]);
    folder.run("explain s.yaml --input abc --target cba --position 4").refused(&["no position 4", "c|b|a|<eos>"]);
    folder.run("explain s.yaml --input abc --target cba --against z").refused(&["not in the vocabulary"]);
    folder.run("explain by-hand").refused(&["worked example"]);
    folder.run("explain s.yaml --input abc --target cba --patch-from abd").ok().prints(&[
        "\"c\" minus the mean",
        "the lens after",
        "patched",
    ]);
}

#[test]
fn the_interventions_give_a_head_another_texts_context_or_its_mean() {
    for base in [RNN, TRANSFORMER] {
        let folder = Folder::with(&scenario(
            "kind: pairs, valid: 0, tokens: characters, examples: [[ab, ba], [ac, ca]]",
            base,
            "steps: 5",
        ));
        let context = |input: &str, intervention: &str| {
            let target: String = input.chars().rev().collect();
            let flags = format!("--input {input} --target {target} --site cross --layer 0 --head 0");
            let found = folder.json(&format!("inspect s.yaml {flags} --set 'interventions=[{intervention}]'"));
            typed::<Vec<Vec<f64>>>(&found["attention"][0]["context"])
        };
        assert_eq!(context("ab", "{do: patch, from: ac, site: cross}"), context("ac", ""));
        let all = [context("ab", ""), context("ac", "")].concat();
        for row in context("ab", "{do: mean, site: cross}") {
            assert_near(row[0], all.iter().map(|row| row[0]).sum::<f64>() / all.len() as f64);
        }
        folder.run("inspect s.yaml --input ab --set 'interventions=[{do: patch, from: a}]'").refused(&["equal length"]);
        folder
            .run("check s.yaml --set 'interventions=[{do: mean, training: true}]'")
            .refused(&["cannot apply in training"]);
    }
}

#[test]
fn claims_give_the_same_figures() {
    let claims = [
        "logit_difference",
        "contribution, site: cross, layer: 1, head: 0",
        "contribution, part: bias",
        "lens, layer: 0",
        "patched, site: encoder, head: 1",
        "patched_stream, layer: 0",
    ];
    let claims = claims.map(|claim| format!("{{above: -99, measure: {claim}}}")).join(", ");
    let slide = format!("{{step: end, input: abc, target: cba, against: d, patch_from: abd, claims: [{claims}]}}");
    let folder = Folder::with(&format!("{}lesson: [{slide}]", scenario(REVERSE, TRANSFORMER, "steps: 20")));
    let found = folder.json("explain s.yaml --input abc --target cba --against d --patch-from abd");
    let wanted = [
        &found["logit_difference"],
        &found["contributions"][8]["value"],
        &found["contributions"][11]["value"],
        &found["lens"][0]["logit_difference"],
        &found["patches"][1]["logit_difference"],
        &found["other_logit_difference"],
    ];
    let verified = folder.run("verify s.yaml --json").ok().lines();
    assert_eq!(verified.len(), wanted.len());
    for (line, wanted) in verified.iter().zip(wanted) {
        assert_near(number(&line["value"]), number(wanted));
    }
}
