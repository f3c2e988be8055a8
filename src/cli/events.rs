//! What `train` prints of one branch: a table of measures, or a line of JSON for each event.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Map, Value, json};

use super::Output;
use super::output::short;
use crate::inspect::Measure;
use crate::named::Named;
use crate::nn::Side;
use crate::run::{Branch, Setup};
use crate::text::{brief, grouped};
use crate::train::{Evaluation, Group};

pub struct Events {
    name: String,
    /// What starts a line for people.
    label: String,
    started: Instant,
    setup: Arc<Setup>,
    /// The last step printed, and how many evaluations have been.
    step: usize,
    evaluations: usize,
}

impl Events {
    /// Prints what is known before the first step. A saved run goes on from its last.
    pub fn start(output: &mut Output, branch: &Branch, label: &str) -> Self {
        let setup = branch.latest();
        let step = branch.last_step();
        let events = Self {
            name: branch.name.clone(),
            label: label.into(),
            started: Instant::now(),
            setup: setup.clone(),
            step,
            evaluations: branch.record.evaluations.partition_point(|known| known.step < step),
        };
        events.emit(output, "start", facts(setup));
        let parameters = setup.size_in_words();
        output.say(&format!("{label}{}; {parameters}", setup.model.config.summary()));
        for example in setup.first_lines_of_file() {
            output.say(&format!("  {example}"));
        }
        output.say(&table_line("step", setup, columns(setup).into_iter().map(|(title, _)| title)));
        output.flush();
        events
    }

    pub fn finish(mut self, output: &mut Output, branch: &Branch) {
        let step = branch.last_step();
        let seconds = self.started.elapsed().as_secs_f64();
        self.catch_up(output, branch, step);
        let diverged = branch.diverged.is_some();
        let reached = step == branch.planned_steps();
        let done =
            json!({"step": step, "seconds": seconds, "diverged": diverged, "interrupted": !diverged && !reached});
        self.emit(output, "done", object(done));
        let verb = if reached { "reached" } else { "stopped at" };
        output.say(&format!("{}{verb} step {} in {} s", self.label, grouped(step), brief(seconds)));
        output.flush();
    }

    fn emit(&self, output: &mut Output, event: &str, fields: Map<String, Value>) {
        let mut line = object(json!({"event": event, "variant": self.name, "seed": self.setup.seed}));
        line.extend(fields);
        output.emit(&line);
    }

    pub fn evaluation_due(&self, branch: &Branch, step: usize) -> bool {
        branch.record.evaluations.get(self.evaluations).is_some_and(|next| next.step <= step)
    }

    /// Prints what the record holds up to `last`, in order.
    pub fn catch_up(&mut self, output: &mut Output, branch: &Branch, last: usize) {
        loop {
            if self.evaluation_due(branch, self.step) {
                self.evaluation(output, &branch.record.evaluations[self.evaluations]);
                self.evaluations += 1;
            } else if let Some(metrics) = branch.record.metrics(self.step + 1).filter(|_| self.step < last) {
                self.step += 1;
                if output.json {
                    let [loss, norm, rate] = [metrics.loss, metrics.grad_norm, metrics.learning_rate].map(short);
                    let fields = json!({"step": self.step, "loss": loss, "grad_norm": norm, "learning_rate": rate});
                    self.emit(output, "step", object(fields));
                }
            } else {
                return;
            }
        }
    }

    fn evaluation(&self, output: &mut Output, evaluation: &Evaluation) {
        let figures =
            columns(&self.setup).into_iter().map(|(_, measure)| measure.format_known(evaluation.get(measure)));
        output.say(&table_line(evaluation.step, &self.setup, figures));
        if output.json {
            self.emit(output, "eval", evaluation_fields(evaluation, &self.setup));
        } else {
            output.flush();
        }
    }
}

/// Each with its title.
fn columns(setup: &Setup) -> Vec<(&'static str, Measure)> {
    let right = if setup.tokenizer.labels().is_some() { "accuracy" } else { "tokens" };
    let mut columns = vec![("loss", Measure::Loss), (right, Measure::TokenAccuracy)];
    let has_sample = setup.task.as_ref().is_some_and(|task| !task.training_sample.is_empty());
    if setup.tokenizer.is_text() {
        columns.push(("perplexity", Measure::Perplexity));
        columns.extend(has_sample.then_some(("train tokens", Measure::TrainTokenAccuracy)));
    } else if !setup.tokenizer.answers_at_once() {
        columns.extend([("exact", Measure::Exact), ("BLEU", Measure::Bleu), ("right place", Measure::Alignment)]);
        columns.extend(has_sample.then_some(("train exact", Measure::TrainExact)));
    }
    columns
}

fn table_line(step: impl Display, setup: &Setup, cells: impl Iterator<Item = impl Display>) -> String {
    let widths = columns(setup).into_iter().map(|(title, _)| title.len().max(8) + 1);
    cells.zip(widths).fold(format!("{step:>9}"), |line, (cell, width)| format!("{line}{cell:>width$}"))
}

pub fn evaluation_fields(evaluation: &Evaluation, setup: &Setup) -> Map<String, Value> {
    let with_measures = |start: Value, group: &Group| {
        let mut fields = object(start);
        fields.extend(Measure::evaluated().map(|measure| (measure.name().into(), group.get(measure, None).into())));
        fields
    };
    let of_length = |group: &Group| with_measures(json!({"length": group.length, "count": group.examples}), group);
    let mut fields = with_measures(json!({"step": evaluation.step}), &evaluation.total);
    fields.extend(Measure::ON_TRAINING.map(|measure| (measure.name().into(), evaluation.get(measure).into())));
    if setup.tokenizer.labels().is_some() {
        fields.insert("accuracy".into(), evaluation.get(Measure::TokenAccuracy).into());
    }
    fields.insert("by_length".into(), evaluation.by_length().map(|group| of_length(&group)).collect());
    let without_heads = |group: &Group| {
        let mut fields = of_length(group);
        fields.retain(|name, _| Measure::OF_HEADS.iter().all(|measure| measure.name() != name));
        fields
    };
    fields.insert("by_target_length".into(), evaluation.by_target_length.iter().map(without_heads).collect());
    let by_head = setup.model.heads().into_iter().zip(&evaluation.total.heads).map(|(id, tally)| {
        let mut head = object(json!({"site": id.attention.site, "layer": id.attention.layer, "head": id.head}));
        head.extend(Measure::OF_HEADS.map(|measure| (measure.name().into(), tally.mean(measure).into())));
        head
    });
    fields.insert("by_head".into(), by_head.collect());
    fields
}

fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(fields) = value { fields } else { Map::new() }
}

/// What is known before the first step.
pub fn facts(setup: &Setup) -> Map<String, Value> {
    let task = setup.task.as_ref();
    let own_tokens = task.filter(|task| task.reader().is_none());
    let [source, target] =
        Side::BOTH.map(|side| own_tokens.map(|task| task.tokenizer.learned().vocabularies[side].tokens()));
    object(json!({
        "parameters": setup.model.tensors.parameters(),
    "trained_parameters": setup.can.train.then(|| setup.model.tensors.learned_parameters()),
        "steps": setup.steps(),
        "train_examples": task.and_then(|task| task.train_examples()),
        "valid_examples": task.map(|task| task.validation.len()),
        "measures_on_training": task.map(|task| task.measures_on_training),
        "kernels": crate::tensor::kernel_name(),
        "source_vocabulary": source,
        "target_vocabulary": target,
    }))
}
