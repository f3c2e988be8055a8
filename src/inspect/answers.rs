//! What a checkpoint generates: for one input that is to be shown, or for many in batches.

use itertools::Itertools;

use super::{Checkpoint, Input};
use crate::error::{Error, Result};
use crate::generate::{Candidate, Decoding, Generated, Generation, Wanted};
use crate::limits::{self, MIB};
use crate::nn::{Hook, Lengths, Padding, Side};
use crate::tensor::{Buffers, workers};
use crate::tokens::{Example, Id, Template};

/// Rows of the decoder in one batch. Threads never change it, so they change no answer.
const ROWS: usize = 64;
/// Fewer answers are generated at once than would take more than this.
const BATCH_BYTES: f64 = (512 * MIB) as f64;
/// A large model takes a while for each token, so on screen it continues a text by no more than this.
const SHOWN_OF_PRETRAINED: usize = 12;
const ALL_BATCHES_BYTES: f64 = (1024 * MIB) as f64;

/// What someone has changed of how one input is answered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DecodingOptions {
    /// Over the scenario's.
    pub decoding: Decoding,
    /// The answer's first tokens.
    pub picked: Vec<Id>,
    /// The one that is looked at. A trace of running text is the window that predicts it.
    pub position: usize,
}

/// One of many answers that are asked for.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub source: &'a [Id],
    /// (input, sample)
    pub place: [usize; 2],
}

impl Checkpoint {
    pub fn generation(&self) -> Generation<'_> {
        Generation {
            model: &self.model,
            markers: &self.tokenizer.markers,
            decoding: self.decoding,
            max_tokens: self.decoding.max_tokens.unwrap_or(self.max_tokens),
            block: self.tokenizer.block(),
            is_shown: false,
        }
    }

    /// For an input on screen. Unless asked otherwise, running text is sampled, and goes on until its block is full.
    pub fn generation_for(&self, input: &Input) -> Generation<'_> {
        let mut decoding = input.decoding_options.decoding.over(self.decoding);
        let mut max_tokens = self.max_tokens;
        if self.tokenizer.template == Template::Continuation {
            max_tokens = SHOWN_OF_PRETRAINED;
        }
        if let Some(block) = self.tokenizer.block() {
            decoding.temperature = decoding.temperature.or((!decoding.names_a_method()).then_some(1.0));
            max_tokens = (block + 1).saturating_sub(input.example.source.len()).max(block / 2);
        }
        let max_tokens = decoding.max_tokens.unwrap_or(max_tokens).min(limits::POSITIONS);
        Generation { decoding, max_tokens, ..self.generation() }
    }

    /// What it generates for one input, with its logits if it `is_shown`. Nothing, if it predicts no tokens.
    pub fn answer(&self, input: &Input, hooks: &[Hook], is_shown: bool) -> Result<Generated> {
        if !self.model.predicts_tokens() {
            return Ok(Generated::default());
        }
        let generation = Generation { is_shown, ..self.generation_for(input) };
        self.bytes_to_answer(generation, input.example.source.len())?;
        let known = input
            .decoding_options
            .picked
            .iter()
            .take_while(|&&id| (id as usize) < self.tokenizer.sizes()[Side::Target]);
        let wanted = [Wanted { picked: &known.copied().collect::<Vec<_>>(), ..Wanted::default() }];
        let answer = self.answer_batch(generation, &[input.source_alone()], input.padding, &wanted, hooks).remove(0);
        self.weights.check_unchanged().map(|()| answer)
    }

    /// In the order they were asked for.
    pub fn answers(&self, asked: &[Asked], hooks: &[Hook]) -> Result<Vec<Generated>> {
        let generation = self.generation();
        let longest = asked.iter().map(|one| one.source.len()).max().unwrap_or(0);
        let bytes = self.bytes_to_answer(generation, longest)?;
        let size = (ROWS / generation.width()).min((BATCH_BYTES / bytes) as usize).max(1);
        let at_once = ((ALL_BATCHES_BYTES / (bytes * size as f64)) as usize).max(1);
        let one_batch = |asked: &[Asked]| {
            let example = |one: &Asked| Example { source: one.source.to_vec(), ..Example::default() };
            let examples: Vec<Example> = asked.iter().map(example).collect();
            let want = |(example, one): (usize, &Asked)| Wanted { example, place: one.place, picked: &[] };
            let wanted: Vec<Wanted> = asked.iter().enumerate().map(want).collect();
            self.answer_batch(generation, &examples, self.model.padding_to(0), &wanted, hooks)
        };
        // Inputs of like length tend to end together, and then few rows of a batch stand idle.
        let (places, sorted): (Vec<usize>, Vec<Asked>) =
            asked.iter().copied().enumerate().sorted_by_key(|(_, one)| one.source.len()).unzip();
        let rounds = sorted.chunks(size * at_once.min(1024));
        let answers = rounds.flat_map(|round| workers::map(round.chunks(size), one_batch)).flatten();
        let answers = places.into_iter().zip(answers).sorted_by_key(|(place, _)| *place);
        self.weights.check_unchanged()?;
        answers
            .map(|(_, answer)| if answer.log_probability.is_nan() { Err(self.not_finite()) } else { Ok(answer) })
            .collect()
    }

    fn answer_batch(
        &self,
        generation: Generation,
        examples: &[Example],
        padding: Padding,
        wanted: &[Wanted],
        hooks: &[Hook],
    ) -> Vec<Generated> {
        let batch = self.tokenizer.batch(examples, padding);
        let mut buffers = Buffers::default();
        let mut pass = self.pass(hooks, &mut buffers);
        let memory = self.model.encode(&mut pass, &batch);
        generation.answers(&mut pass, memory.as_ref(), &batch, wanted)
    }

    /// About how much memory the answer to a source of so many tokens takes. More than the limit is refused.
    pub fn bytes_to_answer(&self, generation: Generation, source: usize) -> Result<f64> {
        let read = self.tokenizer.lengths(source, 0);
        let longest = Lengths { prefix: generation.positions(read.prefix), ..read };
        let rows = generation.width() as f64;
        let may_slide = generation.block.is_some_and(|block| source + generation.max_tokens > block + 1);
        let each = if may_slide { self.model.bytes_per_example(longest) } else { self.model.bytes_per_answer(longest) };
        // A beam remembers the candidates of every round.
        let rounds = (size_of::<Candidate>() * generation.room(read.prefix)) as f64;
        let bytes = self.model.bytes_per_prompt(read) + rows * (each + rounds);
        // The usual greedy answer is allowed for when a run is planned.
        let is_usual = generation.width() == 1 && generation.decoding.max_tokens.is_none();
        if self.model.weight_bytes() + bytes > limits::MEMORY_BYTES as f64 && !is_usual {
            let error = Error::new("generating so would take this model past the memory limit");
            return Err(error.help("use a narrower beam, or a smaller max_tokens"));
        }
        Ok(bytes)
    }
}
