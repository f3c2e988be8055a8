//! `train`: no screen, a progress bar, and a line for each event.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::arguments::{Common, Train};
use super::output::{notice, progress, short, spinner, to_stderr};
use super::{FAILURE, INTERRUPTED, Output, SUCCESS};
use crate::error::{Error, Result};
use crate::run::{Branch, History, Progress, Run, Setup, atomic, file};
use crate::scenario::{Measure, Named};
use crate::text::{brief, counted, grouped, printable};
use crate::train::{Evaluation, Group};

pub fn run(own: &Train, common: &Common, output: &mut Output) -> Result<u8> {
    if let Some(path) = &own.save {
        file::check_name(path)?;
        atomic::check_writable(path)?;
    }
    let opened = common.open(&own.what, if own.save.is_some() { History::ForSaving } else { History::Least })?;
    let mut run = opened.run;
    let chosen = choose_branches(&mut run, opened.saved_path.is_some(), own, common)?;
    let (stop, mut status) = (stop_on_signals(), SUCCESS);
    for index in chosen {
        if stop.load(Ordering::Relaxed) || (output.is_closed() && own.save.is_none()) {
            break;
        }
        train_branch(&mut run, index, output, |output| {
            stop.load(Ordering::Relaxed) || (output.is_closed() && own.save.is_none())
        })?;
        let branch = &mut run.branches[index];
        if let Some(divergence) = branch.divergence() {
            to_stderr(&format!(
                "error: {}",
                printable(&format!("{}{divergence}", label(&run.branches[index], run.branches.len())))
            ));
            status = FAILURE;
        } else if own.save.is_none() {
            branch.rest();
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

fn label(branch: &Branch, branches: usize) -> String {
    match (branches, branch.first().scenario.repeats()) {
        (1, _) => String::new(),
        (_, 1) => format!("{}: ", branch.name),
        _ => format!("{}, seed {}: ", branch.name, branch.first().seed),
    }
}

fn train_branch(run: &mut Run, index: usize, output: &mut Output, should_stop: impl Fn(&Output) -> bool) -> Result<()> {
    let (started, branch) = (Instant::now(), &run.branches[index]);
    let (setup, label, last) = (branch.latest().clone(), label(branch, run.branches.len()), branch.planned_steps());
    let mut events = Events {
        name: branch.name.clone(),
        setup: setup.clone(),
        step: branch.last_step(),
        evaluations: branch.record.evaluations.len().saturating_sub(1),
    };
    events.evaluations += usize::from(branch.record.evaluations.last().is_some_and(|known| known.step < events.step));
    events.emit(output, "start", facts(&setup));
    output.say(&format!(
        "{label}{}; {}",
        setup.model.spec.summary(),
        counted(setup.model.tensors.parameters(), "parameter")
    ));
    output.say(&format!("{:>9}{:>9}{:>9}{:>9}{:>9}{:>12}", "step", "loss", "tokens", "exact", "BLEU", "answer key"));
    let (bar, mut flushed) = (progress(label.trim_end(), last), started);
    output.flush();
    while !should_stop(output) && run.approach(index, last)? != Progress::Arrived {
        // A step is known to be good only once the next has been computed from it.
        let branch = &run.branches[index];
        let good = branch.last_step().saturating_sub(1);
        if output.json {
            events.catch_up(output, branch, good)
        } else if events.evaluation_due(branch, good) {
            bar.suspend(|| events.catch_up(output, branch, good))
        }
        if flushed.elapsed() > Duration::from_millis(50) {
            bar.set_position(branch.step() as u64);
            bar.set_message(
                branch
                    .record
                    .figures(branch.step())
                    .map_or(String::new(), |figures| format!("loss {}", brief(figures.loss.into()))),
            );
            output.flush();
            flushed = Instant::now();
        }
    }
    drop(bar);
    let (branch, seconds) = (&run.branches[index], started.elapsed().as_secs_f64());
    events.catch_up(output, branch, branch.last_step());
    let (step, interrupted) = (branch.last_step(), branch.diverged.is_none() && branch.last_step() < last);
    let diverged = branch.diverged.is_some();
    let done = json!({"step": step, "seconds": seconds, "diverged": diverged, "interrupted": interrupted});
    events.emit(output, "done", object(done));
    output.say(&format!(
        "{label}{} step {} in {} s",
        if step == last { "reached" } else { "stopped at" },
        grouped(step),
        brief(seconds)
    ));
    output.flush();
    Ok(())
}

/// Brings a branch to a step behind a progress bar, and says so if it could not get there. Returns the step reached.
pub fn reach(run: &mut Run, index: usize, step: usize) -> Result<usize> {
    let bar = progress(label(&run.branches[index], run.branches.len()).trim_end(), run.branches[index].reachable(step));
    let had_diverged = run.branches[index].diverged.is_some();
    while run.approach(index, step)? != Progress::Arrived {
        bar.set_position(run.branches[index].step() as u64);
    }
    drop(bar);
    let branch = &run.branches[index];
    if branch.drifted {
        notice(&format!(
            "recomputed steps drift from the record, so this run moves by keyframes: this is step {}",
            branch.step()
        ));
    }
    if let Some(divergence) = branch.divergence().filter(|_| !had_diverged) {
        notice(&divergence);
    }
    Ok(branch.step())
}

struct Events {
    name: String,
    setup: Arc<Setup>,
    /// The last step printed, and how many evaluations have been.
    step: usize,
    evaluations: usize,
}

impl Events {
    fn emit(&self, output: &mut Output, event: &str, fields: Map<String, Value>) {
        let mut line = object(json!({"event": event, "variant": self.name, "seed": self.setup.seed}));
        line.extend(fields);
        output.emit(&line);
    }

    fn evaluation_due(&self, branch: &Branch, step: usize) -> bool {
        branch.record.evaluations.get(self.evaluations).is_some_and(|next| next.step <= step)
    }

    /// Prints what the record holds up to `last`, in order.
    fn catch_up(&mut self, output: &mut Output, branch: &Branch, last: usize) {
        loop {
            if self.evaluation_due(branch, self.step) {
                self.evaluation(output, &branch.record.evaluations[self.evaluations]);
                self.evaluations += 1;
            } else if let Some(figures) = branch.record.figures(self.step + 1).filter(|_| self.step < last) {
                self.step += 1;
                if output.json {
                    let [loss, norm, rate] = [figures.loss, figures.grad_norm, figures.learning_rate].map(short);
                    self.emit(
                        output,
                        "step",
                        object(json!({"step": self.step, "loss": loss, "grad_norm": norm, "learning_rate": rate})),
                    );
                }
            } else {
                return;
            }
        }
    }

    fn evaluation(&self, output: &mut Output, evaluation: &Evaluation) {
        let shown = [Measure::Loss, Measure::TokenAccuracy, Measure::Exact, Measure::Bleu, Measure::Alignment];
        let [loss, tokens, exact, bleu, key] =
            shown.map(|measure| evaluation.get(measure).map_or("–".into(), |value| measure.format(value)));
        output.say(&format!("{:>9}{loss:>9}{tokens:>9}{exact:>9}{bleu:>9}{key:>12}", evaluation.step));
        if !output.json {
            return output.flush();
        }
        let with_measures = |start: Value, group: &Group| {
            let mut fields = object(start);
            fields.extend(Measure::evaluated().map(|measure| (measure.name().into(), group.get(measure, None).into())));
            fields
        };
        let mut fields = with_measures(json!({"step": evaluation.step}), &evaluation.total);
        let by_length = evaluation
            .by_length()
            .map(|group| with_measures(json!({"length": group.length, "count": group.examples}), &group));
        fields.insert("by_length".into(), by_length.collect());
        let by_head = self.setup.model.heads().into_iter().zip(&evaluation.total.heads).map(|(id, tally)| {
            let mut head = object(json!({"site": id.place.site, "layer": id.place.layer, "head": id.head}));
            head.extend(Measure::OF_HEADS.map(|measure| (measure.name().into(), tally.mean(measure).into())));
            head
        });
        fields.insert("by_head".into(), by_head.collect());
        self.emit(output, "eval", fields);
    }
}

fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(fields) = value { fields } else { Map::new() }
}

/// What is known before the first step.
pub fn facts(setup: &Setup) -> Map<String, Value> {
    let task = setup.task.as_ref();
    let [source, target] = [0, 1].map(|side| task.map(|task| task.language.vocabularies[side].tokens()));
    object(json!({
        "parameters": setup.model.tensors.parameters(),
        "steps": setup.steps(),
        "train_examples": task.and_then(|task| task.train_examples()),
        "valid_examples": task.map(|task| task.validation.len()),
        "measures_on_training": task.map(|task| task.measures_on_training),
        "kernels": crate::math::kernel_name(),
        "source_vocabulary": source,
        "target_vocabulary": target,
    }))
}
