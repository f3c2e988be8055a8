//! Moving through a run, and experimenting on it.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::inspect::Measure;
use crate::run::{self, History, Run, file};
use crate::terminal::commands;

fn bits(run: &mut Run) -> Vec<u32> {
    run.branches[0].checkpoint().weights.learned.data().iter().map(|weight| weight.to_bits()).collect()
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn seeking_and_saving_give_the_weights_that_training_had(
        seed in 0..1000_u32, rnn: bool, batch in 1..40_usize, stop in 0..60_usize, steps in prop::collection::vec(0..=60_usize, 12),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let scenario = folder.path().join("test.yaml");
        let saved = folder.path().join("test.attn");
        std::fs::write(&scenario, if rnn { RNN } else { TRANSFORMER }).unwrap();
        let settings = [format!("seed={seed}"), format!("train.batch={batch}"), "train.steps=60".into(), "model.dropout=0.2".into()];
        let mut run = run::open(&scenario, &settings, History::Full).unwrap().run;
        let mut truth = Vec::new();
        for step in 0..=60 {
            run.seek(0, step).unwrap();
            truth.push(bits(&mut run));
            if step == stop {
                file::save(&mut run, &saved).unwrap();
            }
        }
        prop_assert_ne!(&truth[59], &truth[60]);
        let mut loaded = file::load(&saved, History::Full).unwrap().0;
        for step in steps {
            for run in [&mut run, &mut loaded] {
                prop_assert_eq!(run.seek(0, step).unwrap(), step);
                prop_assert!(bits(run) == truth[step], "step {}", step);
                while step % 2 == 0 && run.prepare_going_back(0) {}
                run.seek(0, step.saturating_sub(3)).unwrap();
                prop_assert!(bits(run) == truth[step.saturating_sub(3)], "three before step {}", step);
            }
        }
    }
}

#[test]
fn a_paused_explorer_gets_the_steps_behind_it_ready() {
    for step in [1_usize, 5, 16, 17, 23, 40] {
        let (mut driver, _folder) = open(RNN, &["train.steps=80"], SMALL);
        driver.press("$").run(&format!("step {step}"));
        let mut run = driver.app.explorer.take().unwrap().link.finish().unwrap();
        for back in (step.saturating_sub(8)..step).rev() {
            run.approach(0, back).unwrap();
            assert_eq!(run.branches[0].step(), back, "from {step}, a kept state is loaded and no step is computed");
        }
    }
}

#[test]
fn measuring_in_pieces_gives_the_same_as_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = folder.path().join("test.yaml");
    std::fs::write(&scenario, RNN).unwrap();
    let settings = ["task.valid_size=300".into(), "train.eval_every=0".into()];
    let open = || run::open(&scenario, &settings, History::Full).unwrap().run;
    let [mut whole, mut cut] = [open(), open()];
    let a_piece = |run: &mut Run| run.branches[0].measure_until(Vec::new(), true, Some(std::time::Instant::now()));
    // What was begun at another step must not count.
    cut.seek(0, 3).unwrap();
    assert!(a_piece(&mut cut).is_none());
    for run in [&mut whole, &mut cut] {
        run.seek(0, 7).unwrap();
    }
    assert!(a_piece(&mut cut).is_none());
    let pieces = (0..300).find_map(|_| a_piece(&mut cut)).unwrap();
    let at_once = whole.branches[0].measure(&[]).unwrap().unwrap();
    let [pieces, at_once] = [pieces, at_once].map(|one| format!("{:?} {:?}", one.evaluation, one.outcomes));
    assert_eq!(pieces, at_once);
}

#[test]
fn keys_move_through_time_and_go_on_past_the_end() {
    let (mut driver, _folder) = open(RNN, &["train.pace=0"], SMALL);
    for (keys, step) in [("..", 2), (",", 1), (" ", 20), ("<", 19), ("$ ", 40)] {
        assert_eq!(driver.press(keys).explorer().snapshot.inspection.step, step, "{keys:?}");
    }
    let at_end = driver.run("input 1 May 2001").explorer().snapshot.inspection.trace.heads[0].weights.clone();
    assert_ne!(driver.run("step 3").explorer().snapshot.inspection.trace.heads[0].weights, at_end);
    assert_eq!(driver.run("step 40").explorer().snapshot.inspection.trace.heads[0].weights, at_end);
    driver.press("2").shows("at step 40");
}

#[test]
fn muting_changes_the_measures_and_shows_in_the_title() {
    let (mut driver, _folder) = open(TRANSFORMER, &[], SMALL);
    let loss = |driver: &mut Driver| driver.explorer().snapshot.evaluation().unwrap().get(Measure::Loss);
    let intact = loss(driver.press("$2"));
    assert_eq!(driver.explorer().snapshot.details.muted.len(), 48);
    assert_ne!(loss(driver.press("m").shows("mute cross L1 H0")), intact);
    assert_eq!(loss(driver.press("m")), intact);
    let inspection =
        driver.run("do hard, site: encoder, head: {most: same_position}").explorer().snapshot.inspection.clone();
    assert_eq!(
        inspection
            .trace
            .heads
            .iter()
            .filter(|head| head.weights.max() == 1.0 && !head.interventions.is_empty())
            .count(),
        1
    );
}

#[test]
fn a_fork_shares_the_past_and_the_old_branch_stays() {
    let (mut driver, _folder) = open(RNN, &["train.pace=0"], LARGE);
    driver
        .press("$")
        .run("step 10")
        .run("fork train.learning_rate=0.5 train.clip=0")
        .press(" 5")
        .shows("default from step 10: train.learning_rate=0.5");
    let [old, new] =
        [0, 1].map(|branch| driver.explorer().snapshot.branches[branch].record.all_metrics().collect::<Vec<_>>());
    assert_eq!((old.len(), &old[..10], old[10].loss), (new.len(), &new[..10], new[10].loss));
    assert_ne!(old[11].loss, new[11].loss);
    driver.press("fmodel.embedding=4\n").shows("cannot change");
}

#[test]
fn compare_gives_each_task_its_own_right_answer() {
    let (mut driver, _folder) = open(TRANSFORMER, &["variants={back: {}, same: {task: {kind: copy}}}"], SMALL);
    let inspection = driver.press("5").explorer().snapshot.inspection.clone();
    assert_eq!(
        inspection.compared.iter().map(|other| other.trace.text.as_str()).collect::<Vec<_>>(),
        ["edcba", "abcde"]
    );
}

#[test]
fn wrong_examples_come_worst_first() {
    let (mut driver, _folder) = open(RNN, &[], SMALL);
    driver
        .press("w")
        .shows("wrong answer 1 of 16")
        .shows("on its own")
        .press("w")
        .shows("wrong answer 2 of 16")
        .shows("✗");
}

#[test]
fn a_divergence_stops_on_the_last_good_step() {
    let (mut driver, _folder) =
        open(TRANSFORMER, &["train={optimizer: sgd, learning_rate: 1e30, clip: 0, pace: 0}"], SMALL);
    let inspection = driver.press(" ").shows("diverged").explorer().snapshot.inspection.clone();
    assert!(inspection.trace.loss().unwrap().is_finite() && inspection.step < 5);
}

#[test]
fn a_saved_run_keeps_notes_and_exports_from_the_explorer() {
    let (mut driver, folder) = open(RNN, &[], SMALL);
    let saved = folder.path().join("a.attn");
    let report = folder.path().join("a.html");
    driver.press("$").run("note <b>so</b>").run(&format!("save {}", saved.display())).shows("saved");
    Driver::open(saved, &[], SMALL).shows("20/20").run(&format!("export {}", report.display())).shows("wrote");
    assert!(std::fs::read_to_string(report).unwrap().contains("<td>20</td><td>&lt;b&gt;so&lt;/b&gt;</td>"));
}

#[test]
fn every_command_says_what_is_wrong_with_its_argument() {
    let (mut driver, _folder) = open(RNN, &[], SMALL);
    for (command, cause) in
        [("sort loss", "no measure of a head"), ("pace -1", "must be 0 or more"), ("pad 900", "512")]
    {
        driver.run(command).shows(cause);
    }
    let takes_any_word = ["input", "note", "fork"];
    for name in commands::all().map(|command| command.name()).filter(|name| !takes_any_word.contains(name)) {
        driver.press("1").run(&format!("{name} nonsense"));
        assert!(driver.app.message.as_ref().is_some_and(|message| message.is_error), "{name}");
    }
}

#[test]
fn a_run_that_is_being_renewed_says_so_until_the_new_one_is_there() {
    let (mut driver, _folder) = open(RNN, &[], SMALL);
    let (sender, events) = std::sync::mpsc::channel();
    crate::terminal::Renewer(sender).renew(|| {
        driver.app.handle(events.try_recv().unwrap());
        driver.shows("checking your new save");
        Err(crate::error::Error::new("no Python"))
    });
    driver.app.handle(events.try_recv().unwrap());
    driver.shows("no Python");
}

#[test]
fn a_built_in_lesson_shows_its_notices_only_once_a_setting_changes_it() {
    Driver::open("learning", &[], SMALL).shows("i glossary");
    Driver::open("learning", &["seed=1"], SMALL).shows("nothing is held out");
}
