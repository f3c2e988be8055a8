//! `check`: validates, and prints what was read.

use crate::train::State;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::arguments::Common;
use super::output::{notice, report};
use super::{Output, SUCCESS, events};
use crate::error::Result;
use crate::inspect::TraceMode;
use crate::lesson::{self, Lesson};
use crate::run::{Branch, History, InputChoice, Setup, read_translations};
use crate::task::Task;
use crate::text::{counted, grouped};

pub fn run(files: &[PathBuf], common: &Common, output: &mut Output) -> Result<u8> {
    let mut status = SUCCESS;
    for file in files {
        if let Err(error) = check(file, common, output) {
            let line = error.location().map(|location| location.line);
            output
                .emit(&json!({"file": file.to_string_lossy(), "ok": false, "error": error.to_string(), "line": line}));
            output.flush();
            report(&error);
            status = error.exit_status();
        }
    }
    Ok(status)
}

fn check(file: &Path, common: &Common, output: &mut Output) -> Result<()> {
    let mut opened = common.open(file, History::Least)?;
    let run = &opened.run;
    let lesson = Lesson::of(&opened.run.plan);
    // The lesson may speak of a variant that was left out.
    if run.plan.left_out.is_empty() {
        lesson::check(&lesson, run, crate::ui::check_phase)?;
    }
    opened.notices.extend(lesson.notices().inspect(|text| notice(text)));
    for (code, catalogue) in read_translations(&run.plan.scenario, &mut run.plan.files.clone())? {
        let faults = lesson::translation::faults(&run.plan.scenario, &catalogue).into_iter();
        opened.notices.extend(faults.map(|fault| format!("translations.{code}: {fault}")).inspect(|text| notice(text)));
    }
    for setup in run.branches.iter().map(Branch::latest).filter(|setup| setup.can.edit_numbers) {
        // All of a worked example is known already, and so whether its numbers overflow.
        let input = setup.input(&InputChoice::Probe(0), 0)?;
        setup.checkpoint(&State::start(setup.starting_weights())).trace(&input, &[], TraceMode::TeacherForcing)?;
    }
    for branch in &run.branches {
        let label = if run.branches.len() > 1 { format!("{}: ", branch.name) } else { String::new() };
        let findings = branch.first().timeline.diagnose()?;
        opened.notices.extend(findings.iter().map(|finding| format!("{label}{finding}")).inspect(|text| notice(text)));
    }
    let title = &run.plan.scenario.title;
    let claims = lesson.pages.iter().map(|page| page.slide.claims.len()).sum();
    output.say(&format!("{}: ok. {title}", file.display()));
    let mut variants = Vec::new();
    let mut last_task = None;
    for name in run.names().iter().filter(|name| common.variant.as_ref().is_none_or(|only| only == *name)) {
        let setup = run.branches[run.named(Some(name))?[0]].latest();
        let label = if run.names().len() > 1 { format!("{name}: ") } else { String::new() };
        output.say(&format!("  {label}{}; {}", setup.model.config.summary(), size(setup)));
        let mut facts = events::facts(setup);
        facts.insert("variant".into(), name.as_str().into());
        facts.insert("first_examples".into(), setup.task.as_deref().map_or(json!([]), first_examples));
        variants.push(facts);
        // Variants that share a task need it described only once.
        if let Some(task) = &setup.task
            && last_task != Some(&setup.scenario.task)
        {
            describe(task, output);
            last_task = Some(&setup.scenario.task);
        }
    }
    if !lesson.pages.is_empty() {
        output.say(&format!("  lesson: {}, {}", counted(lesson.pages.len(), "slide"), counted(claims, "claim")));
    }
    let file = file.to_string_lossy();
    let slides = lesson.pages.len();
    output.emit(&json!({
        "file": file, "ok": true, "title": title, "variants": variants,
        "slides": slides, "claims": claims, "notices": opened.notices,
    }));
    Ok(())
}

fn size(setup: &Setup) -> String {
    let parameters = setup.size_in_words();
    match setup.timeline.saved_steps() {
        Some(steps) if !setup.can.run => {
            let curves = setup.timeline.named_curves().map_or(0, |curves| curves.len());
            [(steps.len(), "step"), (setup.probes.len(), "input"), (curves, "curve")]
                .map(|(count, noun)| counted(count, noun))
                .join("; ")
        }
        Some(steps) if setup.has_timeline() => format!("{parameters}; {}", counted(steps.len(), "checkpoint")),
        Some(_) => format!("{parameters}; pretrained"),
        None => format!("{parameters}; {}", counted(setup.steps(), "step")),
    }
}

fn first_examples(task: &Task) -> Value {
    let as_json = |[source, target]: [String; 2]| {
        if source.is_empty() || (task.is_text && task.reader().is_none()) {
            json!(target)
        } else {
            json!([source, target])
        }
    };
    task.first_examples().into_iter().map(as_json).collect()
}

fn describe(task: &Task, output: &mut Output) {
    let training = task.train_examples().map_or("endless".into(), grouped);
    let training = if task.train_examples() == Some(0) { String::new() } else { format!("{training} to train on, ") };
    output.say(&format!("    examples: {training}{} to measure on", grouped(task.validation.len())));
    let [source, target] = task.tokenizer.sizes().map(grouped);
    let longest = task.longest;
    output.say(&match task.reader() {
        Some(reader) => format!("    vocabulary: {source}; it reads up to {} tokens", grouped(reader.room)),
        None => format!("    vocabulary: {source} → {target}; longest: {} → {} tokens", longest.source, longest.target),
    });
    if let Some(labels) = task.tokenizer.labels() {
        output.say(&format!("    labels: {}", crate::ui::clipped(&labels.names.join(", "), 200)));
    }
    for example in task.first_lines() {
        output.say(&format!("    {}", crate::ui::clipped(&example, 200)));
    }
}
