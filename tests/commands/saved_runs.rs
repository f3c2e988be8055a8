//! Saving, going on, going back and forking all give the bits that one unbroken run gives.

use rand::RngExt;
use serde_json::json;

use crate::common::Folder;
use crate::support::{REVERSE, RNN, TRANSFORMER, Unzipped, scenario, seeded};

/// With dropout, on an endless task and on a shuffled file.
fn folders() -> [Folder; 2] {
    [(REVERSE, TRANSFORMER), ("kind: pairs, file: words.tsv", RNN)].map(|(task, model)| {
        let folder = Folder::with(&scenario(task, &format!("{model}, dropout: 0.2"), "steps: 90, batch: 5, warmup: 9"));
        folder.write("words.tsv", (10..33).map(|n| format!("w{n}\t{}\n", n * n)).collect::<String>());
        folder
    })
}

#[test]
fn stopping_and_going_on_is_one_run() {
    let mut random = seeded(0);
    for folder in folders() {
        let whole = folder.train("s.yaml --save whole.attn").events("step");
        let mut parts = Vec::new();
        for (what, stop) in
            [("s.yaml", random.random_range(1..40)), ("r.attn", random.random_range(40..90)), ("r.attn", 90)]
        {
            parts.extend(folder.train(&format!("{what} --set train.steps={stop} --save r.attn")).events("step"));
        }
        assert_eq!(parts, whole);
        assert!(
            Unzipped::of(folder.read("r.attn")).state(0, 90) == Unzipped::of(folder.read("whole.attn")).state(0, 90)
        );
        assert!(folder.train("r.attn").says(&["has reached its last step"]).losses().is_empty());
    }
}

#[test]
fn any_step_of_a_saved_run_is_the_scenarios_with_nothing_beside_it() {
    let mut random = seeded(1);
    for folder in folders() {
        folder.train("s.yaml --save r.attn");
        let elsewhere = Folder::empty();
        elsewhere.write("r.attn", folder.read("r.attn"));
        for step in (0..8).map(|_| random.random_range(1..90)).chain([0, 90]) {
            let inspect = |what: &str| format!("inspect {what} --step {step} --gradients");
            assert_eq!(elsewhere.json(&inspect("r.attn")), folder.json(&inspect("s.yaml")), "step {step}");
        }
        elsewhere.run("inspect r.attn --step 91").refused(&["no step 91", "90"]);
    }
}

#[test]
fn a_fork_shares_the_past_and_leaves_the_old_branch() {
    let [folder, _] = folders();
    let (whole, end) = (folder.train("s.yaml --save r.attn").losses(), folder.json("inspect r.attn"));
    assert_eq!(folder.train("r.attn --from-step 33").losses(), whole[33..]);

    let fork = folder.train("r.attn --from-step 33 --set train.learning_rate=0.05 --save r.attn");
    assert_eq!(fork.last("done")["variant"], "fork-1");
    // A step's loss is taken before its update.
    assert!(fork.losses()[0] == whole[33] && fork.losses()[1] != whole[34]);
    assert_eq!(folder.json("inspect r.attn"), end);
    let at = |name: &str, step: usize| folder.json(&format!("inspect r.attn --variant {name} --step {step}"));
    assert_eq!(at("fork-1", 20)["probabilities"], at("default", 20)["probabilities"]);
    assert_ne!(at("fork-1", 34)["probabilities"], at("default", 34)["probabilities"]);
    assert_eq!(folder.train("r.attn --variant fork-1 --from-step 50").losses(), fork.losses()[17..]);
    assert_eq!(Unzipped::of(folder.read("r.attn")).manifest()["branches"][1]["parent"], json!(["default", 33]));
}

#[test]
fn a_fork_cannot_change_the_data_or_the_shapes() {
    let [folder, _] = folders();
    folder.train("s.yaml --save r.attn");
    for setting in ["task.symbols=7", "model.d_ff=9", "seed=1"] {
        folder.run(&format!("train r.attn --from-step 3 --set {setting}")).refused(&["cannot change"]);
    }
    folder.run("train r.attn --from-step 91").refused(&["91", "90"]);
    folder.run("train s.yaml --from-step 3").refused(&["--save"]);
}

#[test]
fn variants_and_repeats_are_saved_together() {
    let more = "variants: {a: {}, b: {model: {score: general}}}\nrepeats: 2";
    let folder = Folder::with(&(scenario(REVERSE, RNN, "steps: 4") + more));
    folder.train("s.yaml --variant b --save r.attn");
    assert_eq!(folder.train("r.attn").events("step"), folder.train("s.yaml --variant a").events("step"));
    assert_eq!(folder.json("inspect r.attn --variant b"), folder.json("inspect s.yaml --variant b"));
}

#[test]
fn a_path_that_cannot_be_written_is_found_before_training() {
    let [folder, _] = folders();
    folder.write("folder.attn/inside", "");
    for path in ["nowhere/r.attn", "folder.attn"] {
        let done = folder.run(&format!("train s.yaml --save {path}")).status(1).says(&["cannot write", path]);
        assert_eq!(done.stdout, "");
    }
    folder.run("train s.yaml --save s.yaml").refused(&["ends in .attn"]);
}
