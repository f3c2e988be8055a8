//! `exercise`: the list, one check, or the explorer on a file as it is saved.

use std::io::{ErrorKind, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::json;

use super::arguments::ExerciseFlags;
use super::output::{notice, spinner};
use super::{FAILURE, Output, SUCCESS};
use crate::error::{Error, Result};
use crate::exercise::{self, Checker, EXERCISES, Exercise, Verdict};
use crate::run::atomic::Stamp;
use crate::terminal::{self, Renewer, Start};

const POLL: Duration = Duration::from_millis(50);

pub fn run(own: &ExerciseFlags, output: &mut Output) -> Result<u8> {
    let Some(name) = &own.name else { return Ok(list(output)) };
    let exercise = Exercise::named(name)?;
    let Some(file) = &own.check else { return explore(exercise, own, output) };
    let verdict = check(&mut Checker::new(exercise, file.clone(), own.python.clone())?)?;
    for line in verdict.printed.lines().chain([verdict.headline().as_str()]).chain(verdict.message.lines()) {
        output.say(line);
    }
    output.emit(&verdict);
    Ok(if verdict.passed { SUCCESS } else { FAILURE })
}

fn list(output: &mut Output) -> u8 {
    let done = exercise::done();
    for Exercise { name, title, lessons, .. } in EXERCISES.iter() {
        output.say(&format!("{} {name:<12} {title}", if done.contains(name) { "✓" } else { " " }));
        output.emit(&json!({"name": name, "title": title, "lessons": lessons, "done": done.contains(name)}));
    }
    output.say("");
    output.say("`attnlab exercise NAME` writes a file to start from, and checks it each time that you save.");
    SUCCESS
}

fn check(checker: &mut Checker) -> Result<Verdict> {
    let verdict = checker.check()?;
    if verdict.passed {
        // A tick that cannot be kept does not make the answer wrong.
        _ = exercise::mark_done(&checker.exercise.name);
    }
    Ok(verdict)
}

fn explore(exercise: &'static Exercise, own: &ExerciseFlags, output: &Output) -> Result<u8> {
    let file = exercise.file();
    let starter = exercise.starter(own.torch);
    match std::fs::File::create_new(&file).and_then(|mut new| new.write_all(starter.as_bytes())) {
        Ok(()) => notice(&format!("wrote {}: open it in your editor", file.display())),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            notice(&format!("{} is there already, and is kept; for a new starter, rename it", file.display()));
        }
        Err(cause) => return Err(Error::failure(format!("cannot write {}: {cause}", file.display()))),
    }
    if output.json || !terminal::is_available() {
        let command = format!("attnlab exercise {} --check {}", exercise.name, file.display());
        return Err(Error::new("the explorer needs a terminal").help(format!("`{command}` checks it with no screen")));
    }
    let waiting = spinner("starting Python");
    let stamp = Stamp::of(&file);
    let mut checker = Checker::new(exercise, file, own.python.clone())?;
    let first = check(&mut checker).and_then(|verdict| checker.opened(&verdict))?;
    drop(waiting);
    let (stop, stopped) = mpsc::channel();
    let mut watcher = None;
    let farewell = terminal::run(Some((first, Start::default())), own.theme, &[], |renewer| {
        watcher = Some(std::thread::spawn(move || watch(checker, stamp, &stopped, &renewer)));
    });
    drop(stop);
    // It removes its files as it ends.
    _ = watcher.map(std::thread::JoinHandle::join);
    farewell.map(|farewell| farewell.status)
}

fn watch(mut checker: Checker, mut checked: Option<Stamp>, stopped: &Receiver<()>, renewer: &Renewer) {
    let mut seen = checked.clone();
    while stopped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
        // An editor may empty or remove the file for a moment while it saves.
        let before = std::mem::replace(&mut seen, Stamp::of(&checker.file));
        if seen.is_some() && seen == before && seen != checked {
            checked.clone_from(&seen);
            renewer.renew(|| check(&mut checker).and_then(|verdict| checker.opened(&verdict)));
        }
    }
}
