//! A lesson's claims are checked against the run, and its references at `check`.

use serde_json::{Value, json};

use crate::common::{Folder, number, typed};
use crate::support::{REVERSE, RNN, scenario};

fn with_lesson(slides: &str) -> Folder {
    let variants = "variants: {sees: {}, blind: {model: {score: none}}}";
    Folder::with(&format!("{}{variants}\nlesson:\n  - {slides}", scenario(REVERSE, RNN, "steps: 20")))
}

fn values(folder: &Folder, arguments: &str) -> Vec<f64> {
    folder.run(&format!("verify {arguments} --json")).ok().lines().iter().map(|line| number(&line["value"])).collect()
}

#[test]
fn a_claims_figure_is_the_one_that_train_and_inspect_give() {
    let folder = with_lesson(
        "{step: end, input: abc, claims: [{measure: loss, above: 0}, {measure: loss, minus: blind, below: 9},
        {measure: weight, queries: [0, 2], keys: {from: 1, to: 2}, above: 0}, {measure: loss, length: 6, above: 0}]}
  - {interventions: [{do: mute}], claims: [{measure: loss, minus: intact, below: 9}]}
  - {step: 7, variant: blind, claims: [{measure: loss, above: 0}]}",
    );
    let last = |arguments: &str| folder.train(&format!("s.yaml --variant {arguments}")).last("eval");
    let loss = |arguments: &str| number(&last(arguments)["loss"]);
    let weights: Vec<Vec<f64>> =
        typed(&folder.json("inspect s.yaml --input abc --target cba")["attention"][0]["weights"]);
    let wanted = [
        loss("sees"),
        loss("sees") - loss("blind"),
        (weights[0][1] + weights[0][2] + weights[2][1] + weights[2][2]) / 2.0,
        number(&typed::<Vec<Value>>(&last("sees")["by_length"]).pop().unwrap()["loss"]),
        loss("sees --set 'variants.sees.interventions=[{do: mute}]'") - loss("sees"),
        loss("blind --set train.steps=7"),
    ];
    let found = values(&folder, "s.yaml");
    assert!(found.len() == 6 && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?} {wanted:?}");
}

#[test]
fn a_false_claim_fails_with_its_figure() {
    let folder = with_lesson("{claims: [{measure: loss, above: 0}, {measure: exact, above: 0.5}]}");
    folder.run("verify s.yaml").status(1).prints(&["✗", "= 0.0000", "above 0.5", "1 of 2 claims hold"]);
    let wanted =
        json!({"slide": 0, "seed": 0, "claim": {"measure": "exact", "above": 0.5}, "value": 0.0, "holds": false});
    assert_eq!(folder.run("verify s.yaml --json").status(1).lines()[1], wanted);
}

#[test]
fn seeds_are_judged_one_by_one_and_repeats_by_their_mean() {
    let folder = with_lesson("{step: end, claims: [{measure: loss, above: 0}]}");
    let alone = [0, 1].map(|seed| values(&folder, &format!("s.yaml --set seed={seed}"))[0]);
    assert_ne!(alone[0], alone[1]);
    assert_eq!(values(&folder, "s.yaml --seeds 2"), alone);
    assert_eq!(values(&folder, "s.yaml --set repeats=2"), [(alone[0] + alone[1]) / 2.0]);
}

#[test]
fn another_files_lesson_can_be_checked_on_a_saved_run() {
    let folder = with_lesson("{claims: [{measure: exact, above: 0.5}]}");
    let last = folder.train("s.yaml --save r.attn").last("eval");
    folder.write("other.yaml", "lesson: [{step: end, variant: blind, claims: [{measure: loss, above: 0}]}]");
    assert_eq!(values(&folder, "r.attn --lesson other.yaml"), [number(&last["loss"])]);
    folder.write("other.yaml", "title: None").run("verify r.attn --lesson other.yaml").refused(&["no `lesson`"]);
}

#[test]
fn a_slide_that_names_what_does_not_exist_is_an_error_at_check() {
    for (slide, words) in [
        ("variant: blnd", "`blind`"),
        ("step: 21", "20 steps"),
        ("focus: {head: 1}", "no head 1"),
        ("focus: {site: encoder}", "no encoder attention"),
        ("input: abc, focus: {key: 4}", "0 to 3"),
        ("example: 32", "0 to 31"),
        ("view: flow, phase: feed_forward", "no `feed_forward` phase"),
        ("say: '${exakt}'", "`exact`"),
        ("ask: {question: Which, choices: [a, b], answer: 2}", "0 to 1"),
        ("claims: [{measure: exact}]", "`above`"),
        ("claims: [{measure: exact, length: 40, above: 0}]", "no validation example"),
        ("claims: [{measure: alignment, variant: blind, above: 0}]", "no attention"),
    ] {
        with_lesson(&format!("{{{slide}}}")).run("check s.yaml").refused(&["s.yaml:6", "lesson.0", words]);
    }
}
