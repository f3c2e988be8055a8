//! What the explorer keeps of a run.

use super::*;
use crate::run::{self, History, file, recent};

#[test]
fn runs_that_end_together_are_all_kept() {
    let recent = tempfile::tempdir().unwrap();
    let together = std::sync::Barrier::new(6);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                let mut run = run::open("by-hand".as_ref(), &[], History::Full).unwrap().run;
                together.wait();
                recent::keep(recent.path(), &mut run).unwrap();
            });
        }
    });
    assert_eq!(recent::list(recent.path()).len(), 6);
}

#[test]
fn a_run_saved_as_weights_alone_shows_its_last_step_and_goes_on_as_it_would_have() {
    let (mut driver, folder) = open(RNN, &["train.steps=30"], SMALL);
    let mut run = driver.run("step 20").app.explorer.take().unwrap().link.finish().unwrap();
    let path = folder.path().join("lean.attn");
    file::fill(&mut run, &mut std::fs::File::create(&path).unwrap(), 0).unwrap();
    let parameters = run.branches[0].first().model.tensors.len as u64;
    assert!(path.metadata().unwrap().len() < 8 * parameters);
    let mut lean = file::load(&path, History::Full).unwrap().0;
    lean.approach(0, 20).unwrap();
    assert_eq!(lean.branches[0].step(), 20, "it is loaded, not recomputed");
    assert_eq!(lean.preview(0).unwrap().unwrap().1.weights.data(), run.preview(0).unwrap().unwrap().1.weights.data());
    for mut lean in [lean, file::load(&path, History::Full).unwrap().0] {
        for step in [20, 30, 7] {
            let [weights, wanted] = [&mut lean, &mut run].map(|run| {
                run.seek(0, step).unwrap();
                run.branches[0].checkpoint().weights
            });
            assert_eq!(weights.learned.data(), wanted.learned.data(), "step {step}");
        }
    }
}

#[test]
fn answers_belong_to_their_slide() {
    let (mut driver, folder) = open(include_str!("../../../tests/inputs/heavy/same-question-twice.yaml"), &[], SMALL);
    let report = folder.path().join("a.html");
    driver.press("anb").run(&format!("export {}", report.display()));
    let report = std::fs::read_to_string(report).unwrap();
    assert!(report.contains("Broken ✓") && report.contains("Sound ✓") && !report.contains("✗"), "{report}");
}

#[test]
fn a_saved_run_opens_on_its_trained_variant_and_leaves_the_others_alone() {
    let (_, folder) = open(&format!("{RNN}variants: {{a: {{}}, b: {{}}}}"), &[], SMALL);
    let mut run = run::open(&folder.path().join("test.yaml"), &[], History::ForSaving).unwrap().run;
    run.seek(1, 20).unwrap();
    file::save(&mut run, &folder.path().join("b.attn")).unwrap();
    let mut driver = Driver::open(folder.path().join("b.attn"), &[], SMALL);
    assert_eq!(driver.shows("[b]").shows("20/20").explorer().snapshot.branches[0].record.steps(), 0);
    driver.press("v").shows("[a]").shows("20/20");
}

#[test]
fn a_worked_example_that_overflows_can_be_edited_back_and_its_edits_stay_few() {
    let (mut driver, _folder) = open(WORKED, &[], SMALL);
    driver.press("e1e30\n").shows("overflowed").shows("inputs").press("2\n+-+-l+").shows("term by term");
    let changes = &driver.explorer().snapshot.branch().changes;
    assert_eq!(
        changes.iter().flat_map(|change| &change.settings).collect::<Vec<_>>(),
        ["model.inputs.0.0=2", "model.inputs.0.1=1"]
    );
}

#[test]
fn an_input_too_large_for_memory_is_refused_and_the_run_stays() {
    let (mut driver, _folder) = open(include_str!("../../../tests/inputs/heavy/many-heads.yaml"), &[], SMALL);
    let long = "ab".repeat(256);
    driver.run(&format!("input {long} => {long}")).shows("memory limit").press(".").shows("1/2");
}
