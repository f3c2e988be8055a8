//! `train`: no screen, and a progress bar.

use std::path::Path;
use std::time::{Duration, Instant};

use super::arguments::{Common, Train};
use super::events::Events;
use super::opening::{exit_status, label, last_step, reach};
use super::output::{notice, progress, report, spinner};
use super::{FAILURE, INTERRUPTED, Output, SUCCESS};
use crate::error::{Error, Result};
use crate::run::{History, Opened, Progress, Run, atomic, file, recent};
use crate::scenario::{folder_of, is_same_file};
use crate::signals::{self, Signal};
use crate::tensor::Canceller;
use crate::text::brief;

pub fn run(own: &Train, common: &Common, output: &mut Output) -> Result<u8> {
    if let Some(path) = &own.save {
        file::check_name(path)?;
        atomic::check_writable(path)?;
    }
    let opened = common.open(&own.what, if own.save.is_some() { History::ForSaving } else { History::Least })?;
    let saved = opened.is_saved();
    let mut run = opened.run;
    if let Some(path) = own.save.as_ref().filter(|_| run.branches.iter().all(|branch| !branch.setup().can.run)) {
        return save(&mut run, path).map(|()| SUCCESS);
    }
    let chosen = choose_branches(&mut run, saved, own, common)?;
    if own.save.is_some() {
        file::check_room(&run, &chosen)?;
    }
    let stop = stop_on_signals();
    let should_stop = |output: &Output| stop.is_cancelled() || (output.is_closed() && own.save.is_none());
    let mut status = SUCCESS;
    for index in chosen {
        if should_stop(output) {
            break;
        }
        let label = label(&run, index);
        let mut events = Events::start(output, &run.branches[index], &label);
        stop.run(|| train_branch(&mut run, index, &mut events, output, should_stop)).transpose()?;
        events.finish(output, &run.branches[index]);
        if let Some(divergence) = run.branches[index].divergence() {
            report(&Error::failure(label + &divergence));
            status = FAILURE;
        } else if own.save.is_none() {
            run.branches[index].rest();
        }
    }
    if let Some(path) = &own.save {
        save(&mut run, path)?;
    }
    Ok(if stop.is_cancelled() { INTERRUPTED } else { status })
}

/// `export` to a `.attn`: anything that opens, at its last step.
pub fn save_whole(what: &Path, path: &Path, common: &Common) -> Result<u8> {
    atomic::check_writable(path)?;
    let (mut opened, _) = common.open_at(what, None, History::ForSaving, |_, _| Ok(()))?;
    finish(&mut opened, common.variant.as_deref())?;
    save(&mut opened.run, path).map(|()| exit_status(&opened))
}

/// Brings a variant, or all, to the last step, for saving.
pub fn finish(opened: &mut Opened, variant: Option<&str>) -> Result<()> {
    let chosen = if variant.is_some() { opened.run.named(variant)? } else { (0..opened.run.branches.len()).collect() };
    file::check_room(&opened.run, &chosen)?;
    for index in chosen {
        let last = last_step(&opened.run.branches[index], opened.is_saved());
        reach(&mut opened.run, index, last)?;
    }
    Ok(())
}

/// Any other run that is there is kept under recent, or failing that beside the new one.
pub fn save(run: &mut Run, path: &Path) -> Result<()> {
    let waiting = spinner("saving");
    let is_its_own = run.home.as_ref().is_some_and(|home| is_same_file(&home.path, path) && home.is_current());
    let mut old = None;
    if !is_its_own && path.metadata().is_ok_and(|found| found.len() > 0) {
        let in_recent =
            recent::folder().ok_or_else(recent::no_folder).and_then(|folder| recent::keep_copy(&folder, path));
        old = Some(in_recent.or_else(|error| {
            let beside =
                atomic::unused_name(folder_of(path), &path.file_stem().unwrap_or_default().to_string_lossy(), "attn");
            std::fs::hard_link(path, &beside).map(|()| beside).map_err(|_| error)
        })?);
    }
    file::save(run, path).inspect_err(|_| _ = old.as_ref().map(std::fs::remove_file))?;
    drop(waiting);
    if let Some(old) = old {
        notice(&format!("the run that was in {} is kept as {}", path.display(), old.display()));
    }
    notice(&format!("saved {}", path.display()));
    Ok(())
}

/// Applies `--set` and `--from-step` to a saved run.
fn choose_branches(run: &mut Run, saved: bool, own: &Train, common: &Common) -> Result<Vec<usize>> {
    let setup = run.branches[run.picked_or(common.variant.as_deref())?[0]].latest();
    setup
        .check_trains("it has nothing to train")
        .map_err(|error| error.help("`attnlab inspect` prints its numbers"))?;
    if let Some(step) = own.from_step {
        if !saved {
            return Err(Error::new("--from-step forks a saved run, and this is a scenario")
                .help("train it with --save RUN.attn first"));
        }
        let parent = common.variant.clone().or(run.picked.clone());
        let fork = run.fork(parent.as_deref(), step, &common.settings)?;
        return run.named(Some(&fork));
    }
    let chosen = if common.variant.is_some() {
        run.named(common.variant.as_deref())?
    } else {
        (0..run.branches.len()).collect()
    };
    run.picked = common.variant.clone().or(run.picked.take());
    for &index in chosen.iter().filter(|_| saved && !common.settings.is_empty()) {
        run.change_at_end(index, &common.settings)?;
    }
    if saved && chosen.iter().all(|&index| run.branches[index].last_step() == run.branches[index].planned_steps()) {
        notice("the run has reached its last step; `--set train.steps=N` takes it further");
    }
    Ok(chosen)
}

/// The first signal asks for a stop and a save. A Ctrl-C after it ends the process at once.
fn stop_on_signals() -> Canceller {
    let stop = Canceller::default();
    let asked = stop.clone();
    signals::handle(move |signal| match signal {
        Signal::Stop(signals::INTERRUPT) if asked.is_cancelled() => {
            let _no_new_writes = atomic::abandon_writes();
            std::process::exit(INTERRUPTED.into());
        }
        Signal::Stop(_) => asked.cancel(),
        #[cfg(unix)]
        Signal::Suspend => signals::act_as_usual(signal),
    });
    stop
}

fn train_branch(
    run: &mut Run,
    index: usize,
    events: &mut Events,
    output: &mut Output,
    should_stop: impl Fn(&Output) -> bool,
) -> Result<()> {
    const REFRESH: Duration = Duration::from_millis(50);
    let label = label(run, index);
    let last = run.branches[index].planned_steps();
    let bar = progress(label.trim_end(), last);
    let mut refreshed = Instant::now();
    while !should_stop(output) && run.approach(index, last)? != Progress::Arrived {
        // A step is known to be good only once the next has been computed from it.
        let branch = &run.branches[index];
        let good = branch.last_step().saturating_sub(1);
        if output.json {
            events.catch_up(output, branch, good);
        } else if events.evaluation_due(branch, good) {
            bar.suspend(|| events.catch_up(output, branch, good));
        }
        if refreshed.elapsed() > REFRESH {
            bar.set_position(branch.step() as u64);
            if let Some(metrics) = branch.record.metrics(branch.step()) {
                bar.set_message(format!("loss {}", brief(metrics.loss.into())));
            }
            output.flush();
            refreshed = Instant::now();
        }
    }
    Ok(())
}
