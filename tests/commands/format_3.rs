//! The files in tests/fixtures/format-3 and recording-1 must go on working, so never write them again.

use crate::common::Folder;

#[test]
fn the_saved_run_opens_whole_and_replays_without_drift() {
    let folder = Folder::copy_of("tests/fixtures/format-3");
    for step in 0..=12 {
        let done = folder.run(&format!("inspect run.attn --variant fork-1 --step {step} --json")).ok();
        assert!(done.lines()[0]["step"] == step && done.stderr.is_empty(), "at {step}: {}", done.stderr);
    }
}

#[test]
fn a_recording_opens_as_a_folder_and_as_one_file() {
    let folder = Folder::copy_of("tests/fixtures/recording-1");
    let head = &folder.json("inspect .")["attention"][1];
    assert_eq!(head["weights"][0], serde_json::json!([1.0, 0.0, 0.0]));
    assert_eq!(*head, Folder::copy_of("tests/fixtures/format-3").json("inspect recording.attn")["attention"][1]);
}
