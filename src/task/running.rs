//! Running text: random stretches of one long text, with its last part held out.

use std::sync::Arc;

use super::corpus::Corpus;
use super::{Longest, Supply, TRAINING_SAMPLE, Task, ValidationExample};
use crate::error::{Error, Result};
use crate::nn::Side;
use crate::tensor::random::{Purpose, below, stream};
use crate::text::grouped;
use crate::tokens::{Example, Id};

pub struct RunningText {
    pub corpus: Arc<Corpus>,
    /// How many of the first tokens are trained on.
    training: usize,
    block: usize,
    seed: u64,
}

impl RunningText {
    fn tokens(&self) -> &[Id] {
        &self.corpus.side(0, Side::Target)[..self.training]
    }

    pub fn batch(&self, step: usize, size: usize) -> Vec<Example> {
        let mut generator = stream(self.seed, Purpose::Batch, &[step]);
        let starts = (0..size).map(|_| below(&mut generator, self.training - self.block));
        starts.map(|start| stretch(&self.tokens()[start..], self.block)).collect()
    }

    /// What stands in for an empty prompt: a line end, or else the text's first token.
    pub fn opening(&self) -> Id {
        let vocabulary = &self.corpus.tokenizer.learned().vocabularies[Side::Source];
        Some(vocabulary.id("\n"))
            .filter(|&id| !vocabulary.reads_as_unknown(id))
            .unwrap_or(self.corpus.side(0, Side::Target)[0])
    }
}

/// The model reads `block` tokens, and after each predicts the next.
pub(super) fn stretch(tokens: &[Id], block: usize) -> Example {
    Example { source: vec![tokens[0]], target: tokens[1..tokens.len().min(block + 1)].to_vec(), links: Vec::new() }
}

/// End to end, so that each token but the first is predicted once.
fn stretches(tokens: &[Id], block: usize, every: usize) -> Vec<ValidationExample> {
    let starts = (0..tokens.len().saturating_sub(1)).step_by(block * every);
    starts.map(|start| ValidationExample { example: stretch(&tokens[start..], block), answers: Vec::new() }).collect()
}

pub fn task(corpus: Arc<Corpus>, block: usize, valid_share: f64, seed: u64) -> Result<Task> {
    let own = if corpus.own > 0 { corpus.side(0, Side::Target) } else { &[] };
    let (training, held) = match corpus.len() - corpus.own {
        0 if valid_share == 0.0 => (own, &[][..]),
        0 => own.split_at(own.len() - ((valid_share * own.len() as f64).round() as usize).max(2)),
        _ => (own, corpus.side(corpus.own, Side::Target)),
    };
    if corpus.own > 0 && training.len() <= block {
        let message = format!("is {block}, but there are only {} tokens to train on", grouped(training.len()));
        return Err(Error::at("block", message).help("give more text, or a smaller block"));
    }
    let every = training.len().div_ceil(block * TRAINING_SAMPLE).max(1);
    let text = RunningText { corpus: corpus.clone(), training: training.len(), block, seed };
    Ok(Task {
        validation: stretches(if held.is_empty() { training } else { held }, block, 1),
        training_sample: if held.is_empty() { Vec::new() } else { stretches(training, block, every) },
        measures_on_training: held.is_empty(),
        longest: Longest { source: 1, target: block, both: block + 1 },
        notices: corpus.notices.clone(),
        ..Task::new(corpus.tokenizer.clone(), Supply::Running(text), seed)
    })
}
