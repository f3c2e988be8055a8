//! What no scenario sets in a Transformer, but a pretrained model may.

use super::Lora;
use crate::tensor::Activation;

#[derive(Clone, Debug, PartialEq)]
pub struct Extras {
    /// Added to a norm's variance.
    pub epsilon: f32,
    /// In place of the one that `activation` names.
    pub function: Option<Activation>,
    /// In place of `bias`: for W_Q, W_K and W_V, for W_O, for the feed-forward networks, and for the output layer.
    pub qkv_bias: Option<bool>,
    pub joining_bias: Option<bool>,
    pub feed_forward_bias: Option<bool>,
    pub output_bias: Option<bool>,
    /// As in GPT-NeoX: a block's sublayers all read what entered the block.
    pub is_parallel: bool,
    /// As in Gemma: what a sublayer gives is normalised too, before it is added.
    pub norms_outputs: bool,
    /// As in Gemma: scores are divided by the root of this, in place of d_k's.
    pub score_width: Option<usize>,
    /// Each layer's, in place of `window`.
    pub windows: Option<Vec<Option<usize>>>,
    /// W_Q, W_K and W_V are one layer, so they share an adapter's A.
    pub joins_qkv: bool,
    pub rope_scaling: RopeScaling,
    /// As in GPT-NeoX: only so many of a head's dimensions are turned.
    pub rotated_width: Option<usize>,
    /// As in Gemma: the layers with a window turn by angles of their own.
    pub window_rope: Option<Rope>,
    /// For `relative`: how many, and the distance from which all share the last.
    pub buckets: usize,
    pub last_bucket_from: usize,
    /// As in RoBERTa: positions count from after the padding token's id, and pass over that token.
    pub padding_id: Option<usize>,
    /// The encoder and the decoder have one table of embeddings.
    pub shares_embeddings: bool,
    /// As in BERT: one of so many vectors says which text of a pair a token is in, and the embeddings are normalised.
    pub segments: Option<usize>,
    pub norms_embeddings: bool,
    /// The last features are divided by √d_model before the output layer, as T5's are.
    pub scales_output: bool,
    pub transform: Option<Transform>,
    /// A classifier's output layer has so many labels in place of the vocabulary.
    pub labels: Option<usize>,
    /// What its weights take, where they are frozen in files.
    pub stored_bytes: Option<usize>,
    pub lora: Option<Lora>,
}

impl Default for Extras {
    fn default() -> Self {
        Self {
            epsilon: 1e-5,
            function: None,
            qkv_bias: None,
            joining_bias: None,
            feed_forward_bias: None,
            output_bias: None,
            is_parallel: false,
            norms_outputs: false,
            score_width: None,
            windows: None,
            joins_qkv: false,
            rope_scaling: RopeScaling::None,
            rotated_width: None,
            window_rope: None,
            buckets: 32,
            last_bucket_from: 128,
            padding_id: None,
            shares_embeddings: false,
            segments: None,
            norms_embeddings: false,
            scales_output: false,
            transform: None,
            labels: None,
            stored_bytes: None,
            lora: None,
        }
    }
}

/// As in BERT: one more layer comes before the output layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub function: Activation,
    pub is_normed: bool,
}

/// The angles of rotary positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rope {
    pub base: f64,
    pub scaling: RopeScaling,
}

/// How rotations are slowed, so that a model can read more positions than it was first trained on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RopeScaling {
    None,
    /// All are divided by this.
    Linear(f64),
    /// A pair that makes under `turns[0]` whole turns in `positions` is divided by `factor`, one that makes over
    /// `turns[1]` is left alone, and those between get a blend.
    Llama3 {
        factor: f64,
        turns: [f64; 2],
        positions: f64,
    },
}
