//! A checkpoint, and what can be asked of one: an answer, a trace, the patterns of its heads.
//!
//! A worked example and a step of a run are both checkpoints, so nothing that looks at a model needs to know which.

mod answers;
mod difference;
mod examples;
mod finding;
mod measure;
mod patterns;
mod phase;
mod trace;
mod why;

use crate::text::counted;
use std::sync::Arc;

pub use answers::{Asked, DecodingOptions};
pub use difference::{Difference, HeadChange};
pub use examples::{HeadExamples, StrongCell};
pub use finding::{Finding, Symptom};
pub use measure::Measure;
pub use patterns::{HeadTally, Patterns};
pub use phase::{Phase, Rows};
pub use trace::{Adjustment, HeadTrace, ProjectionInput, Rotation, ScoreRule, Switches, Trace, TraceMode};
pub use why::{Activations, Attributions, Explanation, Figures, Guess, Mean, Pushes, Receivers, Subject, Wanted, Why};

use crate::error::{Error, Result};
use crate::generate::Decoding;
use crate::limits;
use crate::nn::{Hook, Lengths, Model, Padding, Pass};
use crate::tensor::{Buffers, Weights};
use crate::tokens::{Example, Id, Tokenizer};

/// All that it takes to run a model. A copy shares the weights.
#[derive(Clone)]
pub struct Checkpoint {
    pub model: Arc<Model>,
    pub weights: Weights,
    pub tokenizer: Arc<Tokenizer>,
    pub decoding: Decoding,
    /// The most tokens in one answer, unless `decoding` says.
    pub max_tokens: usize,
    /// With its step, where the model ran elsewhere.
    pub recorded: Option<(Arc<dyn TraceSource>, usize)>,
}

/// Traces that are read, and not computed.
pub trait TraceSource: Send + Sync {
    /// For the input of this name.
    fn trace(&self, step: usize, input: &str) -> Result<Trace>;
}

/// An input as tokens, with what is known of its answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub example: Example,
    /// The source as it was typed, if it was.
    pub typed: Option<String>,
    /// The targets that count as right. The example's own is one of them, unless there are none.
    pub answers: Vec<Vec<Id>>,
    /// The target was given with the input, and not worked out.
    pub target_given: bool,
    pub padding: Padding,
    pub notice: Option<String>,
    /// It is text to continue, so no answer counts as wrong.
    pub is_open_ended: bool,
    pub decoding_options: DecodingOptions,
}

impl Checkpoint {
    pub fn pass<'a>(&'a self, hooks: &'a [Hook], buffers: &'a mut Buffers) -> Pass<'a> {
        self.model.pass(self.weights.view(), hooks, buffers)
    }

    fn not_finite(&self) -> Error {
        if self.weights.view().are_stored() {
            return Error::new("the model gives numbers that are not finite").help("its weights may be damaged");
        }
        let error = Error::new("a number overflowed: it is too large for 32 bits, so the weights cannot be computed");
        error.help(if self.model.predicts_tokens() { "go back to an earlier step" } else { "use smaller numbers" })
    }
}

impl Input {
    fn is_teacher_forced(&self, mode: TraceMode) -> bool {
        mode != TraceMode::Generating && !self.answers.is_empty()
    }

    fn source_alone(&self) -> Example {
        Example { source: self.example.source.clone(), ..Example::default() }
    }
}

/// Refuses an example that learned positions or the memory limit have no room for.
pub fn check_fits(model: &Model, tokenizer: &Tokenizer, example: &Example, padding: Padding) -> Result<()> {
    let lengths = tokenizer.longest([example]).max(padding.to);
    let longest = lengths.longer();
    if let Some(block) = tokenizer.block().filter(|block| longest > *block) {
        return Err(Error::new(format!(
            "this input takes {longest} positions with its target, but task.block is {block}"
        )));
    }
    if let Some(limit) = model.config.position_limit().filter(|limit| longest > *limit) {
        return Err(Error::new(format!(
            "this input takes {longest} positions with its markers, but {} {limit}",
            if model.config.is_frozen() { "the model has only" } else { "model.max_positions is" }
        )));
    }
    let masked_positions = tokenizer.label_count(example);
    if tokenizer.predicts_masked() && ![0, masked_positions].contains(&example.target.len()) {
        let mask = tokenizer.mask_token().ok_or_else(|| tokenizer.nothing_masked())?;
        let [tokens, masked_positions] = [counted(example.target.len(), "token"), counted(masked_positions, mask)];
        return Err(Error::new(format!("the target has {tokens}, but the input has {masked_positions}"))
            .help("give one token for each"));
    }
    check_memory(model, lengths, model.bytes_per_prompt(lengths) / model.bytes_per_example(lengths).max(1.0))
}

/// Refuses an input if so many times its training memory would be too much.
pub fn check_memory(model: &Model, lengths: Lengths, times: f64) -> Result<()> {
    if model.weight_bytes() + times * model.bytes_per_example(lengths) > limits::MEMORY_BYTES as f64 {
        let tokens = lengths.longer();
        let error = Error::new(format!("an input of {tokens} tokens would take this model past the memory limit"));
        return Err(error.help("use a shorter one"));
    }
    Ok(())
}
