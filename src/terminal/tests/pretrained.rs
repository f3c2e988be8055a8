//! Pretrained models in the same views.

use super::*;
use crate::inspect::Measure;
use crate::scenario::ViewName;

#[test]
fn it_opens_on_its_heads_and_what_needs_training_is_absent() {
    let mut driver = Driver::open(tiny_model("gpt2"), &[], SMALL);
    assert_eq!(driver.explorer().ui.selection.view, ViewName::Heads);
    assert!(!driver.text().contains("if muted") && !driver.text().contains("Space"));
    driver
        .press(" ")
        .shows("not trained any further")
        .press("f")
        .shows("cannot be forked")
        .press("b")
        .shows("no batches");
    assert_eq!(driver.press("1").shows("sentences").panel(PanelName::Curves), None);
    driver.press("4").shows("decoder");
    assert!(!Driver::open(tiny_model("bert"), &[], SMALL).press("4").shows("encoder").text().contains("decoder"));
}

#[test]
fn the_overview_writes_each_heads_own_measure() {
    let mut driver = Driver::open(tiny_model("llama"), &[], (100, 30));
    driver
        .run("sort induction")
        .press("O")
        .shows("All 8 heads, coloured by: induction")
        .shows("on repeated random tokens");
    let heads = driver.explorer().snapshot.evaluation().unwrap().total.heads.clone();
    let cells: Vec<_> = driver.app.hits.all().filter(|(_, hit)| matches!(hit, crate::ui::Hit::Head(_))).collect();
    assert_eq!(cells.len(), heads.len());
    for ((area, _), tally) in cells.into_iter().zip(heads) {
        let written: f64 = driver.text_in(area).trim_matches([' ', '\n', '[', ']']).parse().unwrap();
        assert!((written - tally.mean(Measure::Induction).unwrap()).abs() < 0.0051);
    }
    driver.press("kll\n").shows("layer 0 · head 2: weights").press("\x1b").shows("coloured by: induction");
}

#[test]
fn the_switches_change_the_grid_by_their_rules_and_leave_the_arithmetic_alone() {
    let mut driver = Driver::open(tiny_model("bert"), &[], LARGE);
    driver.run("input the cat sat").press("\nj");
    let explorer = driver.explorer();
    let inspection = explorer.snapshot.inspection.clone();
    let head = explorer.ui.selection.head_in(&inspection.trace).unwrap();
    let last = head.key_tokens.len() - 1;
    let top = |size: &dyn Fn(usize) -> f32| {
        let shares: Vec<f32> = (1..last).map(|key| head.weights[(1, key)] * size(key)).collect();
        format!("{:.3}", shares.iter().copied().fold(0.0, f32::max) / shares.iter().sum::<f32>())
    };
    driver.press("F").shows("no first token or markers").shows(&top(&|_| 1.0));
    driver.press("U").shows("value's length").shows(&top(&|key| head.value_lengths()[key]));
    assert!(!driver.press("3").text().contains("value's length"));
}

#[test]
fn a_folder_of_checkpoints_is_a_timeline_with_its_logged_loss() {
    let folder = tempfile::tempdir().unwrap();
    for (step, name) in [(20, "gpt2"), (100, "gpt2-later")] {
        let to = folder.path().join(format!("checkpoint-{step}"));
        std::fs::create_dir(&to).unwrap();
        for file in ["config.json", "tokenizer.json", "model.safetensors"] {
            std::fs::copy(tiny_model(name).join(file), to.join(file)).unwrap();
        }
        let log = r#"{"log_history": [{"step": 20, "loss": 5.25}, {"step": 100, "loss": 2.75}]}"#;
        std::fs::write(to.join("trainer_state.json"), log).unwrap();
    }
    let weights = |driver: &mut Driver| driver.explorer().snapshot.inspection.trace.heads[0].weights[(1, 0)];
    let mut driver = Driver::open(folder.path(), &[], (100, 30));
    let later = weights(driver.shows("100/100").shows("checkpoint 2 of 2").shows("train 2.75"));
    let earlier = weights(driver.press(",").shows(" 20/100").shows("checkpoint 1 of 2").shows("train 5.25"));
    assert_eq!(earlier, weights(&mut Driver::open(tiny_model("gpt2"), &[], SMALL)));
    assert_ne!(earlier, later);
    assert_eq!(weights(driver.press(".")), later);
    assert_eq!(driver.explorer().snapshot.branch().record.evaluations.len(), 2);
}

#[test]
fn notes_are_kept_without_the_weights() {
    let mut driver = Driver::open(tiny_model("t5"), &[], SMALL);
    driver.run("note head 1 looks back").press("0");
    let kept = crate::run::recent::list(&driver.home.path().join("recent")).remove(0);
    assert!(kept.metadata().unwrap().len() < 4000);
    assert_eq!(Driver::open(kept, &[], SMALL).explorer().snapshot.journal.notes[0].text, "head 1 looks back");
}

fn copy_of(name: &str, to: &std::path::Path) {
    std::fs::create_dir_all(to).unwrap();
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        std::fs::write(to.join(file), std::fs::read(tiny_model(name).join(file)).unwrap()).unwrap();
    }
}

#[test]
fn a_text_is_only_read_until_the_model_is_asked_to_go_on() {
    let mut driver = Driver::open(tiny_model("gpt2"), &[], SMALL);
    let rows = |driver: &mut Driver| driver.explorer().snapshot.inspection.trace.heads[0].weights.nrows();
    assert_eq!(rows(driver.run("input the cat sat")), 3);
    assert!(rows(driver.press("t")) > 3);
    assert_eq!(rows(driver.run("input the dog")), 2);
}

#[test]
fn each_family_has_its_own_output_formula() {
    for (name, formula) in
        [("gpt2", "softmax(W norm(x))"), ("t5", "norm(x) / √d_model)"), ("bert", "W norm(gelu(Wt x + bt)) + b")]
    {
        let driver = &mut Driver::open(tiny_model(name), &[], SMALL);
        let phases = crate::ui::words::phases::phases(&driver.explorer().snapshot.inspection.setup, None);
        assert!(phases.iter().any(|phase| phase.formula.contains(formula)), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn weights_that_are_cut_short_or_written_over_give_a_message_and_the_run_is_kept() {
    for replacement in [Vec::new(), std::fs::read(tiny_model("gpt2-untied").join("model.safetensors")).unwrap()] {
        let folder = tempfile::tempdir().unwrap();
        copy_of("gpt2", folder.path());
        let mut driver = Driver::open(folder.path(), &[], (100, 30));
        driver.run("note before the copy");
        std::fs::write(folder.path().join("model.safetensors"), replacement).unwrap();
        driver.run("input the dog").shows("changed or cut short");
        assert!(driver.explorer().snapshot.inspection.trace.heads.is_empty());
        driver.press("1234567 0");
        assert_eq!(crate::run::recent::list(&driver.home.path().join("recent")).len(), 1);
    }
}

#[test]
fn a_saved_run_says_that_its_model_has_changed_or_moved() {
    let folder = tempfile::tempdir().unwrap();
    let [model, saved, moved] = ["models/mine", "run.attn", "mine"].map(|name| folder.path().join(name));
    copy_of("gpt2", &model);
    Driver::open(&model, &[], SMALL).run(&format!("save {}", saved.display())).press("0");
    let notices = || crate::run::open(&saved, &[], crate::run::History::Least).map(|opened| opened.notices.concat());
    assert_eq!(notices().unwrap(), "");
    copy_of("gpt2-later", &model);
    assert!(notices().unwrap().contains("has changed since"));
    std::fs::remove_dir_all(&model).unwrap();
    assert!(notices().unwrap_err().to_string().contains(&format!("no longer at {}", model.display())));
    copy_of("gpt2", &moved);
    assert!(notices().is_ok_and(|said| said.contains("no longer at") && !said.contains("has changed")));
}
