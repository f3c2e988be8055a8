//! Attention that another program wrote. python/tests has what Python writes.

use serde_json::json;

use crate::common::recording::{append, npy, own_weight, record};
use crate::common::{Folder, number};

fn recorded() -> Folder {
    let folder = Folder::empty();
    for step in [0, 10, 20] {
        record(&folder.path("run"), step);
    }
    folder
}

#[test]
fn each_step_gives_its_grid_and_so_does_a_saved_copy() {
    let folder = recorded();
    assert_eq!(folder.run("check run").ok().stderr, "");
    folder.run("export run copy.attn").ok();
    folder.run("inspect run --step 15").refused(&["nearest is step 10"]);
    for (what, step) in [("run", 0), ("run", 10), ("copy.attn", 10), ("copy.attn", 20)] {
        if what != "run" {
            _ = std::fs::remove_dir_all(folder.path("run"));
        }
        let head = &folder.json(&format!("inspect {what} --step {step}"))["attention"][1];
        assert!((number(&head["weights"][0][0]) - f64::from(own_weight(step))).abs() < 1e-6, "{what} at {step}");
        assert_eq!(head["scores"][1][1], step as f64 / 10.0);
    }
}

#[test]
fn every_export_works_and_tokens_stay_text() {
    let folder = recorded();
    for out in ["a.svg", "h.svg --view heads --head 1", "s.svg --view scores", "a.png", "a.gif", "a.html", "a.csv"] {
        folder.run(&format!("export run {out}")).ok();
    }
    for name in ["a.svg", "h.svg", "s.svg", "a.html"] {
        let text = String::from_utf8(folder.read(name)).unwrap();
        assert!(text.contains("고") && !text.contains("<b>\u{1b}") && !text.contains('\u{1b}'), "{name}");
    }
    assert_eq!(String::from_utf8(folder.read("a.csv")).unwrap().lines().count(), 4);
    assert!(!folder.run("inspect run").ok().stdout.contains('\u{1b}'));
}

#[test]
fn what_needs_the_model_says_so() {
    let folder = recorded();
    folder.write("t.tsv", "a\tb\n");
    let commands = ["generate run --input a", "evaluate run --data t.tsv", "explain run --input a --target b"];
    for command in commands.into_iter().chain(["inspect run --gradients", "export run w.safetensors", "train run"]) {
        folder.run(command).refused(&["recording"]);
    }
}

#[test]
fn a_lesson_can_stand_on_one() {
    let folder = recorded();
    let slide = "{say: It has come to look at itself., step: 20, view: heads, claims: [{measure: weight, queries: 0, keys: 0, above: 0.88}]}";
    folder.write("s.yaml", format!("model: {{kind: recording, from: run}}\nlesson: [{slide}]"));
    folder.run("verify s.yaml").ok();
    folder.run("verify s.yaml --set lesson.0.step=10").status(1);
}

#[test]
fn a_damaged_recording_names_its_fault() {
    let whole = npy(&[2, 2], &[0.5; 4]);
    let cases = [
        (json!({"weights": "x.npy"}), whole[..whole.len() - 3].to_vec(), "x.npy"),
        (json!({"weights": "x.npy"}), npy(&[4], &[0.5; 4]), "[4]"),
        (json!({"weights": "x.npy"}), npy(&[1 << 40, 1 << 40], &[]), "limit"),
        (json!({"weights": "x.npy", "tokens": ["a"]}), whole.clone(), "1 token"),
        (json!({"weights": "../x.npy"}), whole.clone(), "outside"),
        (json!({"weights": "gone.npy"}), whole.clone(), "gone.npy"),
        (json!({"weihgts": "x.npy"}), whole.clone(), "line 1"),
        (json!({"format": 2}), whole, "newer"),
    ];
    for (mut line, bytes, word) in cases {
        let folder = Folder::empty();
        line["step"] = 0.into();
        append(&folder.path("run"), &line);
        folder.write("run/x.npy", bytes).run_capped("check run").refused(&[word]);
    }
}

#[test]
fn a_folder_of_recordings_opens_as_variants() {
    let folder = Folder::empty();
    record(&folder.path("runs/a"), 0);
    record(&folder.path("runs/b"), 30);
    assert_eq!(folder.json("inspect runs --variant b")["step"], 30);
    folder.run("export runs both.svg --view compare").ok();
}
