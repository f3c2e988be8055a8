//! The models, and the record of one forward pass. The code that trains is the code that is looked at.

mod attention;
mod batch;
mod diagram;
mod layers;
mod pass;
mod patterns;
mod rnn;
mod tensors;
mod trace;
mod transformer;
pub mod weights_file;
mod worked;
mod writing;

pub use attention::{AttentionId, Change, Edit, HeadId, KEY, QUERY, VALUE};
pub use batch::{Batch, Padding};
pub use diagram::{Loop, Rows, Shows, Stage};
pub use pass::{Pass, Tap};
pub use patterns::{HeadTally, Patterns};
pub use tensors::Tensors;
pub use trace::{HeadTrace, ScoreRule, Trace, TraceRequest};
pub use writing::Generated;

use crate::scenario::{Fault, ModelConfig, Positions};
use crate::task::{TARGET, Task};
use crate::tensor::Var;
use batch::Sequences;
use writing::{Rereader, Writer};

/// What the encoder leaves for the decoder.
pub struct Memory {
    /// [source tokens, width]
    states: Var,
    /// An RNN's last states, one row an example.
    summary: Option<Var>,
    /// Keys and values for each layer that attends to the states.
    projected: Vec<[Var; 2]>,
    source: Sequences,
}

/// What every kind of model can do.
trait Network: Send + Sync {
    /// None for a model with no encoder.
    fn encode(&self, pass: &mut Pass, source: &Sequences) -> Option<Memory>;

    /// A row of features for each token of the prefixes. Prefix n belongs to the memory's example `examples[n]`.
    fn decode(&self, pass: &mut Pass, memory: Option<&Memory>, prefix: &Sequences, examples: &[usize]) -> Var;

    /// Features → a logit for each token of the vocabulary.
    fn output(&self, pass: &mut Pass, features: Var) -> Var;

    /// A decoder that keeps its state between tokens, where that gives the same numbers as reading everything again.
    fn writer(
        &self,
        _: &mut Pass,
        _: Option<&Memory>,
        _examples: &[usize],
        _room: usize,
    ) -> Option<Box<dyn Writer + '_>> {
        None
    }

    /// Every attention, in the order it runs.
    fn places(&self) -> Vec<AttentionId>;

    fn heads(&self) -> usize {
        1
    }

    /// The forward pass from the embeddings to the features, with the attention at `place` opened up.
    fn diagram(&self, place: Option<AttentionId>) -> Vec<Stage>;

    /// About how many numbers the forward pass keeps for one example.
    fn activations(&self, source: f64, prefix: f64) -> f64;

    /// How many layers or time steps must run one after another in training.
    fn sequential_steps(&self, source: usize, prefix: usize) -> usize;
}

pub struct Model {
    pub config: ModelConfig,
    pub tensors: Tensors,
    network: Box<dyn Network>,
    vocabulary: [usize; 2],
    /// Lines of text have no source to close with `<eos>`.
    is_text: bool,
    /// The most tokens that it writes for one input.
    pub max_tokens: usize,
}

pub struct Forward {
    /// [labels, 1]
    pub losses: Var,
    /// [labels, vocabulary]
    pub probabilities: Var,
    pub memory: Option<Memory>,
}

impl Model {
    /// Lays out the tensors. No weight exists yet.
    pub fn new(config: &ModelConfig, task: Option<&Task>) -> Self {
        let vocabulary = task.map_or([0; 2], |task| task.tokenizer.vocabularies.each_ref().map(|side| side.size()));
        let mut tensors = Tensors::default();
        let network: Box<dyn Network> = match config {
            ModelConfig::Rnn(config) => Box::new(rnn::Rnn::new(config, vocabulary, &mut tensors)),
            ModelConfig::Transformer(config) => {
                Box::new(transformer::Transformer::new(config, vocabulary, &mut tensors))
            }
            ModelConfig::Worked(config) => Box::new(worked::Worked::new(config, &mut tensors)),
        };
        let (is_text, max_tokens) = task.map_or((false, 0), |task| (task.is_text, 2 * task.longest.target + 10));
        Self { config: config.clone(), tensors, network, vocabulary, is_text, max_tokens }
    }

    /// The decoder is given each example's true prefix.
    pub fn forward(&self, pass: &mut Pass, batch: &Batch, smoothing: f32) -> Forward {
        let memory = self.network.encode(pass, &batch.source);
        let examples: Vec<usize> = (0..batch.prefix.spans.len()).collect();
        let mut features = self.network.decode(pass, memory.as_ref(), &batch.prefix, &examples);
        if batch.labels.len() < batch.prefix.ids.len() {
            features = pass.tape.gather(features, batch.labelled_rows());
        }
        let logits = self.network.output(pass, features);
        pass.note(Tap::Logits, logits);
        let (losses, probabilities) = pass.tape.cross_entropy(logits, batch.labels.clone(), smoothing);
        Forward { losses, probabilities, memory }
    }

    /// Every head, in the order they run.
    pub fn heads(&self) -> Vec<HeadId> {
        let each = |place| (0..self.network.heads()).map(move |head| HeadId { place, head });
        self.network.places().into_iter().flat_map(each).collect()
    }

    /// The most tokens in one sequence, markers included, if there is a limit.
    pub fn position_limit(&self) -> Option<usize> {
        match &self.config {
            ModelConfig::Transformer(config) if config.positions == Positions::Learned => Some(config.max_positions),
            _ => None,
        }
    }

    /// About how many bytes one example takes in training, gradients included.
    pub fn bytes_per_example(&self, [source, prefix]: [usize; 2]) -> f64 {
        let logits = 3.0 * prefix as f64 * self.vocabulary[TARGET] as f64;
        6.0 * (self.network.activations(source as f64, prefix as f64) + logits)
    }

    pub fn sequential_steps(&self, [source, prefix]: [usize; 2]) -> usize {
        self.network.sequential_steps(source, prefix)
    }

    fn has_fault(&self, fault: Fault) -> bool {
        self.config.faults().contains(&fault)
    }

    fn writer(
        &self,
        pass: &mut Pass,
        memory: Option<&Memory>,
        examples: &[usize],
        room: usize,
    ) -> Box<dyn Writer + '_> {
        let keeping_state = self.network.writer(pass, memory, examples, room);
        keeping_state.unwrap_or_else(|| {
            Box::new(Rereader { network: &*self.network, examples: examples.to_vec(), mark: pass.tape.mark() })
        })
    }
}
