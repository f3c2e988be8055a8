//! The run in tests/fixtures/format-2 must go on working, so never write it again.

use crate::common::{Folder, project};

#[test]
fn the_saved_run_opens_whole_and_replays_without_drift() {
    let folder = Folder::empty();
    folder.write("run.attn", std::fs::read(project("tests/fixtures/format-2/run.attn")).unwrap());
    // It opens on the variant that was picked.
    assert_eq!(folder.json("inspect run.attn"), folder.json("inspect run.attn --variant luong --step 12"));
    for step in 0..=12 {
        let done = folder.run(&format!("inspect run.attn --step {step} --json")).ok();
        assert!(done.lines()[0]["step"] == step && done.stderr.is_empty(), "at {step}: {}", done.stderr);
    }
    folder.run("export run.attn report.html").ok();
    let report = String::from_utf8(folder.read("report.html")).unwrap();
    assert!(["a note for later", "Which way?", "sideways"].iter().all(|kept| report.contains(kept)));
}
