//! Teachers keep their files for years. Those in tests/fixtures/format-1 must go on working, so never write them again.

use serde_json::{Value, json};

use crate::common::{Done, Folder, number, project, typed};

const FIXTURES: &str = "tests/fixtures/format-1";

fn run_alone() -> Folder {
    let folder = Folder::empty();
    folder.write("run.attn", std::fs::read(project(FIXTURES).join("run.attn")).unwrap());
    folder
}

#[test]
fn the_saved_run_opens_whole() {
    let folder = run_alone();
    let read = folder.json("check run.attn");
    let names: Vec<Value> = typed::<Vec<Value>>(&read["variants"]).iter().map(|one| one["variant"].clone()).collect();
    assert_eq!(json!([read["title"], names, read["slides"]]), json!(["Seven animals", ["default", "fork-1"], 2]));
    // The claims pin the loss at both ends.
    folder.run("verify run.attn").ok().prints(&["2 of 2 claims hold"]);
    assert_eq!(folder.train("run.attn --set train.steps=30").losses().len(), 2 * 6);
}

#[test]
fn the_saved_run_replays_without_drift() {
    let folder = run_alone();
    for (branch, kernels) in [("default", ""), ("fork-1", ""), ("fork-1", "portable")] {
        for step in 0..=24 {
            let mut command = folder.command(&format!("inspect run.attn --variant {branch} --step {step} --json"));
            let done = Done::of(command.env("ATTNLAB_KERNELS", kernels)).ok();
            assert!(done.lines()[0]["step"] == step && done.stderr.is_empty(), "{branch} at {step}: {}", done.stderr);
        }
    }
}

#[test]
fn the_scenario_with_every_key_trains_as_it_did() {
    let folder = Folder::copy_of(FIXTURES);
    let wanted: Vec<f64> = serde_json::from_slice(&folder.read("every-key.losses.json")).unwrap();
    let found = folder.train("every-key.yaml").events("step");
    assert_eq!(found.len(), wanted.len());
    for (step, loss) in found.iter().zip(wanted) {
        assert!((number(&step["loss"]) - loss).abs() < 1e-4 * loss, "{step} had {loss}");
    }
    folder.run("verify every-key.yaml").ok().prints(&["4 of 4 claims hold"]);
    let pass = folder.json("inspect every-worked-key.yaml");
    assert_eq!(pass["attention"][0]["context"][0], json!([2.0, 0.0]));
}
