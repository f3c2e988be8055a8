//! The models: the course's last chapter. They know token ids and numbers, and no file, screen or English.
//!
//! Start at [`Model::forward`], and follow the reading order in `docs/architecture.md`. Four things recur:
//!
//! - A [`Var`] names a matrix on the tape, as a tensor does in PyTorch, and `pass.tape.linear(x, …)` is an operation
//!   that autograd will remember. A layer holds a `Param`, which says where its numbers lie among all the weights.
//! - There is no batch axis. Examples lie one after another, so [batch, time, width] is [tokens, width] here, and a
//!   `Layout` says which queries see which keys.
//! - `x = pass.hook(point, x)` returns x unchanged, unless someone is recording or intervening. Skip it at first.
//! - `pass.free(x)` only recycles memory. Skip it too.

mod attention;
mod batch;
mod config;
mod cost;
mod faults;
mod hooks;
mod incremental;
mod layers;
mod pass;
mod recorded;
mod rnn;
mod tensors;
#[cfg(test)]
mod tests;
mod transformer;
mod worked;

pub use attention::{Attention, AttentionId, HeadId, Qkv, RelativePositions, Role, Scoring, Site, Stage};
pub use batch::{Batch, Lengths, Padding, Sequences, Side};
pub use config::*;
pub use hooks::{Effect, Hook, Patch, Point, Recorded, Recording, SublayerId};
pub use incremental::IncrementalDecoder;
pub use layers::Linear;
pub use pass::Pass;
pub use tensors::{Adaptable, Tensor, Tensors};
pub use transformer::{Part, Transformer};

use crate::tensor::Var;
use attention::KeysAndValues;

/// A network and the names and shapes of its tensors. The weights are kept apart, so one model serves every step.
pub struct Model {
    pub config: ModelConfig,
    pub tensors: Tensors,
    network: Box<dyn Network>,
    output_size: usize,
    /// The config's faults, as hooks.
    faults: Vec<Hook>,
}

/// What the RNN, the Transformer and a worked example each provide.
trait Network: Send + Sync {
    /// None for a model with no encoder.
    fn encode(&self, pass: &mut Pass, source: &Sequences) -> Option<Memory>;

    /// The features of each token of the prefixes: [tokens, width]. Prefix n reads the memory's example `examples[n]`.
    fn decode(&self, pass: &mut Pass, memory: Option<&Memory>, prefix: &Sequences, examples: &[usize]) -> Var;

    /// What a few pretrained models do to their features just before the output layer.
    fn prepare_output(&self, _: &mut Pass, features: Var) -> Var {
        features
    }

    fn as_transformer(&self) -> Option<&Transformer> {
        None
    }

    /// Features → a logit for each token of the vocabulary. None for a model that predicts no tokens.
    fn output_layer(&self) -> Option<Linear>;

    /// Every attention, in the order it runs.
    fn attentions(&self) -> Vec<&Attention>;

    /// A decoder that keeps its state between tokens, where that gives the same numbers as reading everything again.
    /// No sequence will be longer than `room`.
    fn incremental(
        &self,
        _: &mut Pass,
        _memory: Option<&Memory>,
        _examples: &[usize],
        _room: usize,
    ) -> Option<Box<dyn IncrementalDecoder + '_>> {
        None
    }
}

/// What the encoder leaves for the decoder.
pub struct Memory {
    source: Sequences,
    /// For each of the decoder's layers. They are the same for every token generated, so they are made once.
    keys_and_values: Vec<KeysAndValues>,
    /// An RNN's last states: [examples, width].
    summary: Option<Var>,
    /// [tokens, width]
    states: Var,
}

impl Model {
    /// `vocabulary` is the number of source tokens and of target tokens.
    pub fn new(config: &ModelConfig, vocabulary: [usize; 2]) -> Self {
        let mut tensors = Tensors { is_freezing: config.is_frozen(), ..Tensors::default() };
        let network: Box<dyn Network> = match config {
            ModelConfig::Rnn(config) => Box::new(rnn::Rnn::new(config, vocabulary, &mut tensors)),
            ModelConfig::Transformer(config) => Box::new(Transformer::new(config, vocabulary, &mut tensors)),
            ModelConfig::Worked(config) => Box::new(worked::Worked::new(config, &mut tensors)),
            ModelConfig::Recorded(config) => Box::new(recorded::Outline::new(config)),
        };
        let faults = faults::as_hooks(config.faults(), &network.attentions());
        let output_size = network.output_layer().map_or(vocabulary[Side::Target], |layer| layer.weight.rows);
        Self { config: config.clone(), tensors, network, output_size, faults }
    }

    /// One pass with teacher forcing: at each position the decoder reads the right tokens so far, and predicts the next.
    ///
    /// `batch.prefix.ids` is nanoGPT's `idx`, and `batch.labels` its `targets`. A decoder-only model has no memory.
    pub fn forward(&self, pass: &mut Pass, batch: &Batch) -> Var {
        let memory = self.encode(pass, batch);
        let features = self.labelled_features(pass, memory.as_ref(), batch); // [labels, width]
        self.logits(pass, features) // [labels, vocabulary]
    }

    pub fn labelled_features(&self, pass: &mut Pass, memory: Option<&Memory>, batch: &Batch) -> Var {
        let examples: Vec<usize> = (0..batch.prefix.len()).collect();
        // For a Transformer, read on at `Transformer::run`.
        let features = self.network.decode(pass, memory, &batch.prefix, &examples); // [tokens, width]
        // Rows with nothing to predict are dropped here, where PyTorch would give them an `ignore_index`.
        batch.labelled_rows(&mut pass.tape, features)
    }

    pub fn encode(&self, pass: &mut Pass, batch: &Batch) -> Option<Memory> {
        self.network.encode(pass, &batch.source)
    }

    /// What the output layer reads.
    pub fn output_features(&self, pass: &mut Pass, features: Var) -> Var {
        self.network.prepare_output(pass, features)
    }

    pub fn logits(&self, pass: &mut Pass, features: Var) -> Var {
        let Some(output) = self.network.output_layer() else { return features };
        let features = self.output_features(pass, features);
        let logits = output.forward(&mut pass.tape, features);
        pass.hook(Point::Logits, logits)
    }

    /// Only a Transformer has a residual stream.
    pub fn as_transformer(&self) -> Option<&Transformer> {
        self.network.as_transformer()
    }

    /// How many tokens or labels it chooses among.
    pub fn output_size(&self) -> usize {
        self.output_size
    }

    /// False for a worked example, which ends at its context vectors.
    pub fn predicts_tokens(&self) -> bool {
        self.network.output_layer().is_some()
    }

    /// Every attention, in the order it runs.
    pub fn attentions(&self) -> Vec<&Attention> {
        self.network.attentions()
    }

    /// Every head, in the order it runs.
    pub fn heads(&self) -> Vec<HeadId> {
        self.attentions().into_iter().flat_map(Attention::head_ids).collect()
    }
}
