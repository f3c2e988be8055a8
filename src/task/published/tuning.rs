//! A user's rows as a pretrained model is fine-tuned on them.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Extent, MOST_MEASURED, Published, Reader, first_rows};
use crate::error::{Error, Result};
use crate::scenario::{Files, TaskSpec};
use crate::task::{Longest, Supply, Task, data};
use crate::tensor::random::{Purpose, shuffle, stream};
use crate::text::counted;
use crate::tokens::Example;

/// Measuring so many tokens takes about as long as two steps on 4 × 64.
const MEASURED_TOKENS: usize = 1024;

impl Reader {
    pub fn task_to_train(&self, spec: Option<&TaskSpec>, seed: u64, files: &mut Files) -> Result<Task> {
        let Some(pairs) = spec.and_then(TaskSpec::pairs).map(|pairs| self.keys(pairs)) else {
            return Err(Error::new("`lora` needs data to train on")
                .help("add `task: {kind: text, file: mine.txt, block: 64}`, or `pairs`"));
        };
        let is_text = matches!(spec, Some(TaskSpec::Text(_)));
        if is_text && self.tokenizer.classified().is_some() {
            return Err(Error::at("kind", "a classifier trains on `pairs`, of a text and its label"));
        }
        let extent = Extent { most_examples: usize::MAX, is_one_text: pairs.block.is_some(), block: pairs.block };
        let rows = data::own_rows(&pairs, is_text, files)?;
        let (all, mut notices) = self.to_train_on(self.examples_of(std::slice::from_ref(&rows), is_text, extent)?)?;
        let (training, mut held) = match &pairs.valid_file {
            Some(file) => {
                let rows = data::held_out_rows(&pairs, file, is_text, &rows.columns, files)
                    .map_err(|error| error.under("valid_file"))?;
                let (held, more) = self.to_train_on(self.examples_of(&[rows], is_text, extent)?)?;
                notices.extend(more);
                (all, held)
            }
            None if extent.is_one_text => split_off_the_end(all, pairs.valid),
            None => split_at_random(all, pairs.valid, is_text, seed),
        };
        let measures_on_training = held.is_empty();
        let lengths = training.iter().chain(&held).map(|example| [example.source.len(), example.target.len()]);
        let longest = lengths.fold(Longest::default(), Longest::including);
        if measures_on_training {
            held = training.iter().take(MOST_MEASURED + 1).cloned().collect();
        }
        notices.extend(keep_the_first(&mut held));
        let published = Published { reader: self.clone(), first_rows: first_rows(&rows, is_text), training };
        let validation = self.with_answers(held, is_text);
        Ok(Task {
            validation,
            measures_on_training,
            longest,
            notices,
            ..Task::new(self.tokenizer.clone(), Supply::Published(published), seed)
        })
    }

    /// Without those that have nothing to predict. An assistant's answer ends as its template ends it, so that it learns to stop.
    fn to_train_on(&self, (mut examples, notices): (Vec<Example>, Vec<String>)) -> Result<(Vec<Example>, Vec<String>)> {
        examples.retain(|example| !example.target.is_empty());
        if examples.is_empty() {
            return Err(Error::new("its texts are too short to predict anything in"));
        }
        if let Some(chat) = self.codec().chat().filter(|_| self.tokenizer.is_text()) {
            let end =
                self.codec().ids(&chat.after_an_answer()?)?.into_iter().find(|&id| self.tokenizer.markers.is_end(id));
            let has_room = |example: &&mut Example| example.source.len() + example.target.len() <= self.room;
            for example in examples.iter_mut().filter(has_room) {
                example.target.extend(end.filter(|end| example.target.last() != Some(end)));
            }
        }
        Ok((examples, notices))
    }
}

/// At least one, if any share is asked for and one is left to train on.
fn held_count(count: usize, share: f64) -> usize {
    ((share * count as f64).round() as usize).max(usize::from(share > 0.0)).min(count - 1)
}

fn split_off_the_end(mut windows: Vec<Example>, share: f64) -> (Vec<Example>, Vec<Example>) {
    let held = windows.split_off(windows.len() - held_count(windows.len(), share));
    (windows, held)
}

/// No source is on both sides, nor any whole text.
fn split_at_random(all: Vec<Example>, share: f64, is_text: bool, seed: u64) -> (Vec<Example>, Vec<Example>) {
    let identity = |example: &Example| [&example.source[..], if is_text { &example.target } else { &[] }].concat();
    let mut distinct = all.iter().map(identity).unique().collect_vec();
    shuffle(&mut stream(seed, Purpose::Validation, &[]), &mut distinct);
    distinct.truncate(held_count(distinct.len(), share));
    let is_held: HashSet<_> = distinct.into_iter().collect();
    let (mut held, training): (Vec<_>, _) = all.into_iter().partition(|example| is_held.contains(&identity(example)));
    // So that the first few make a fair sample.
    shuffle(&mut stream(seed, Purpose::Validation, &[1]), &mut held);
    (training, held)
}

/// Returns a notice if any are dropped.
fn keep_the_first(held: &mut Vec<Example>) -> Option<String> {
    let totals = held
        .iter()
        .scan(0, |total, example| Some(std::mem::replace(total, *total + example.source.len() + example.target.len())));
    let count = totals.take_while(|before| *before < MEASURED_TOKENS).count().min(MOST_MEASURED);
    let is_cut = count < held.len();
    held.truncate(count);
    is_cut.then(|| {
        format!(
            "the curves measure {}, to keep up with training; `evaluate` takes a whole file",
            counted(count, "example")
        )
    })
}
