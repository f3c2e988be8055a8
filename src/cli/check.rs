//! `check`: validates, and prints what was read.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::arguments::Common;
use super::output::to_stderr;
use super::{Output, SUCCESS, train};
use crate::error::Result;
use crate::lesson::{self, Lesson};
use crate::run::History;
use crate::task::{SOURCE, TARGET};
use crate::text::{counted, grouped};

pub fn run(files: &[PathBuf], common: &Common, output: &mut Output) -> Result<u8> {
    let mut status = SUCCESS;
    for file in files {
        if let Err(error) = check(file, common, output) {
            let line = error.place().map(|place| place.line);
            output
                .emit(&json!({"file": file.to_string_lossy(), "ok": false, "error": error.to_string(), "line": line}));
            output.flush();
            to_stderr(&error.report(false));
            status = error.exit_status();
        }
    }
    Ok(status)
}

fn check(file: &Path, common: &Common, output: &mut Output) -> Result<()> {
    let opened = common.open(file, History::Least)?;
    let (run, lesson) = (&opened.run, Lesson::of(&opened.run.plan));
    lesson::check(&lesson, run)?;
    let (title, claims) = (&run.plan.scenario.title, lesson.pages.iter().map(|page| page.slide.claims.len()).sum());
    output.say(&format!("{}: ok. {title}", file.display()));
    let (mut variants, mut last_task) = (Vec::new(), None);
    for name in run.names().iter().filter(|name| common.variant.as_ref().is_none_or(|only| only == *name)) {
        let setup = run.branches[run.named(Some(name))?[0]].latest();
        let label = if run.names().len() > 1 { format!("{name}: ") } else { String::new() };
        let (parameters, steps) =
            (counted(setup.model.tensors.parameters(), "parameter"), counted(setup.steps(), "step"));
        output.say(&format!("  {label}{}; {parameters}; {steps}", setup.model.spec.summary()));
        let mut facts = train::facts(setup);
        facts.insert("variant".into(), name.as_str().into());
        variants.push(facts);
        let Some(task) =
            setup.task.as_ref().filter(|_| last_task.replace(&setup.scenario.task) != Some(&setup.scenario.task))
        else {
            continue;
        };
        let ([source, target], [longest_source, longest_target, _]) =
            (task.language.vocabularies.each_ref().map(|side| grouped(side.size())), task.longest);
        let training = task.train_examples().map_or("endless".into(), grouped);
        output.say(&format!("    examples: {training} to train on, {} to measure on", grouped(task.validation.len())));
        output
            .say(&format!("    vocabulary: {source} → {target}; longest: {longest_source} → {longest_target} tokens"));
        for example in task.batch(1, task.train_examples().unwrap_or(3).min(3), false) {
            output.say(&format!(
                "    {} → {}",
                task.language.text(SOURCE, &example.source),
                task.language.text(TARGET, &example.target)
            ));
        }
    }
    if !lesson.pages.is_empty() {
        output.say(&format!("  lesson: {}, {}", counted(lesson.pages.len(), "slide"), counted(claims, "claim")));
    }
    let (file, slides) = (file.to_string_lossy(), lesson.pages.len());
    output.emit(&json!({
        "file": file, "ok": true, "title": title, "variants": variants,
        "slides": slides, "claims": claims, "notices": opened.notices,
    }));
    Ok(())
}
