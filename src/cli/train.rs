//! `train`: no screen, and a progress bar.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::arguments::{Common, Train};
use super::events::Events;
use super::opening::label;
use super::output::{notice, progress, report, spinner};
use super::{FAILURE, INTERRUPTED, Output, SUCCESS};
use crate::error::{Error, Result};
use crate::run::{History, Progress, Run, atomic, file};
use crate::text::brief;

pub fn run(own: &Train, common: &Common, output: &mut Output) -> Result<u8> {
    if let Some(path) = &own.save {
        file::check_name(path)?;
        atomic::check_writable(path)?;
    }
    let opened = common.open(&own.what, if own.save.is_some() { History::ForSaving } else { History::Least })?;
    let saved = opened.is_saved();
    let mut run = opened.run;
    let chosen = choose_branches(&mut run, saved, own, common)?;
    let stop = stop_on_signals();
    let mut status = SUCCESS;
    let should_stop = |output: &Output| stop.load(Ordering::Relaxed) || (output.is_closed() && own.save.is_none());
    for index in chosen {
        if should_stop(output) {
            break;
        }
        train_branch(&mut run, index, output, should_stop)?;
        if let Some(divergence) = run.branches[index].divergence() {
            report(&Error::failure(label(&run, index) + &divergence));
            status = FAILURE;
        } else if own.save.is_none() {
            run.branches[index].rest();
        }
    }
    if let Some(path) = &own.save {
        let waiting = spinner("saving");
        file::save(&mut run, path)?;
        drop(waiting);
        notice(&format!("saved {}", path.display()));
    }
    Ok(if stop.load(Ordering::Relaxed) { INTERRUPTED } else { status })
}

/// Applies `--set` and `--from-step` to a saved run.
fn choose_branches(run: &mut Run, saved: bool, own: &Train, common: &Common) -> Result<Vec<usize>> {
    if run.plan.scenario.model.is_worked() {
        return Err(Error::new("a worked example has nothing to train").help("`attnlab inspect` prints its numbers"));
    }
    if let Some(step) = own.from_step {
        if !saved {
            return Err(Error::new("--from-step forks a saved run, and this is a scenario")
                .help("train it with --save RUN.attn first"));
        }
        let fork = run.fork(common.variant.as_deref(), step, &common.settings)?;
        return run.named(Some(&fork));
    }
    let chosen = if common.variant.is_some() {
        run.named(common.variant.as_deref())?
    } else {
        (0..run.branches.len()).collect()
    };
    for &index in chosen.iter().filter(|_| saved && !common.settings.is_empty()) {
        run.change_at_end(index, &common.settings)?;
    }
    if saved && chosen.iter().all(|&index| run.branches[index].last_step() == run.branches[index].planned_steps()) {
        notice("the run has reached its last step; `--set train.steps=N` takes it further");
    }
    Ok(chosen)
}

/// The first signal asks for a stop and a save. A second Ctrl-C ends the process at once.
fn stop_on_signals() -> Arc<AtomicBool> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let stop = Arc::new(AtomicBool::new(false));
    // Without a handler the signal still stops the program; only the save is lost.
    _ = signal_hook::flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), stop.clone());
    for signal in [
        SIGINT,
        SIGTERM,
        #[cfg(unix)]
        signal_hook::consts::SIGHUP,
    ] {
        _ = signal_hook::flag::register(signal, stop.clone());
    }
    stop
}

fn train_branch(run: &mut Run, index: usize, output: &mut Output, should_stop: impl Fn(&Output) -> bool) -> Result<()> {
    const REFRESH: Duration = Duration::from_millis(50);
    let label = label(run, index);
    let last = run.branches[index].planned_steps();
    let mut events = Events::start(output, &run.branches[index], &label);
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
    drop(bar);
    events.finish(output, &run.branches[index]);
    Ok(())
}
