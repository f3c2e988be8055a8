//! The `model` block.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{below_one, idle, within};
use crate::error::{Error, Result, require};
use crate::limits;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "kind")]
pub enum ModelSpec {
    /// An encoder-decoder RNN, with Bahdanau's attention, Luong's or none.
    Rnn(RnnSpec),
    Transformer(TransformerSpec),
    /// One attention head with numbers typed by hand, and no training.
    Worked(WorkedSpec),
}

named! { Cell { Gru = "gru", Lstm = "lstm" } }
named! { Score { None = "none", Dot = "dot", ScaledDot = "scaled_dot", General = "general", Additive = "additive" } }
named! {
    /// Which decoder state asks: `previous` is Bahdanau's wiring, `current` is Luong's.
    Query { Previous = "previous", Current = "current" }
}
named! { Norm { Post = "post", Pre = "pre" } }
named! { FeedActivation { Relu = "relu", Gelu = "gelu" } }
named! { Positions { Sinusoidal = "sinusoidal", Learned = "learned", None = "none" } }
named! {
    /// A mistake that has been made in public code.
    Fault {
        NoTanh = "no_tanh", UnmaskedPadding = "unmasked_padding",
        SoftmaxOverQueries = "softmax_over_queries", ScrambledHeads = "scrambled_heads",
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RnnSpec {
    pub cell: Cell,
    pub embedding: usize,
    pub encoder_hidden: usize,
    pub decoder_hidden: usize,
    pub bidirectional: bool,
    pub score: Score,
    pub query: Query,
    /// The additive score's hidden width. Default: `decoder_hidden`.
    pub score_units: Option<usize>,
    /// Additive: g v / ‖v‖ and a bias. Other scores: one learned gain.
    pub normalize: bool,
    /// The width of the layer over context and state. Default: 0 for `previous`, else `decoder_hidden`.
    pub attention_layer: Option<usize>,
    pub attention_tanh: bool,
    pub input_feeding: bool,
    pub dropout: f32,
    pub faults: Vec<Fault>,
}

impl Default for RnnSpec {
    fn default() -> Self {
        Self {
            cell: Cell::Gru,
            embedding: 32,
            encoder_hidden: 32,
            decoder_hidden: 64,
            bidirectional: true,
            score: Score::Additive,
            query: Query::Previous,
            score_units: None,
            normalize: false,
            attention_layer: None,
            attention_tanh: true,
            input_feeding: false,
            dropout: 0.0,
            faults: Vec::new(),
        }
    }
}

impl RnnSpec {
    pub fn memory_width(&self) -> usize {
        self.encoder_hidden * if self.bidirectional { 2 } else { 1 }
    }

    pub fn score_units(&self) -> usize {
        self.score_units.unwrap_or(self.decoder_hidden)
    }

    pub fn attention_layer(&self) -> usize {
        self.attention_layer.unwrap_or(if self.query == Query::Previous { 0 } else { self.decoder_hidden })
    }

    fn check(&self) -> Result<()> {
        width("embedding", self.embedding, 1)?;
        width("encoder_hidden", self.encoder_hidden, 1)?;
        width("decoder_hidden", self.decoder_hidden, 1)?;
        width("score_units", self.score_units(), 1)?;
        width("attention_layer", self.attention_layer(), 0)?;
        below_one("dropout", self.dropout.into())?;
        let (memory, state) = (self.memory_width(), self.decoder_hidden);
        if matches!(self.score, Score::Dot | Score::ScaledDot) && memory != state {
            let message = format!(
                "`{}` needs equal widths, but the memory is {memory} wide and decoder_hidden is {state}",
                self.score
            );
            return Err(Error::at("score", message).help(format!("set decoder_hidden to {memory}, or use `general`")));
        }
        let blind = self.score == Score::None && self.query == Query::Current && self.attention_layer() == 0;
        require(!blind, "attention_layer", || {
            "0 with `score: none` and `query: current` would give every position the same output; use a width above 0"
                .into()
        })?;
        only_faults(&self.faults, |fault| match fault {
            Fault::NoTanh if self.score != Score::Additive => Some("`score: additive`"),
            Fault::SoftmaxOverQueries | Fault::ScrambledHeads => Some("a transformer"),
            _ => None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TransformerSpec {
    pub d_model: usize,
    pub heads: usize,
    /// 0 is attention only.
    pub d_ff: usize,
    /// Default: d_model / heads.
    pub d_k: Option<usize>,
    /// Default: d_model / heads.
    pub d_v: Option<usize>,
    /// 0 is decoder-only.
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    pub norm: Norm,
    pub activation: FeedActivation,
    pub positions: Positions,
    /// The size of the table of learned positions.
    pub max_positions: usize,
    /// Divides scores by √d_k.
    pub scale: bool,
    pub causal_mask: bool,
    pub tie_embeddings: bool,
    pub dropout: f32,
    pub faults: Vec<Fault>,
}

impl Default for TransformerSpec {
    fn default() -> Self {
        Self {
            d_model: 64,
            heads: 4,
            d_ff: 128,
            d_k: None,
            d_v: None,
            encoder_layers: 2,
            decoder_layers: 2,
            norm: Norm::Post,
            activation: FeedActivation::Relu,
            positions: Positions::Sinusoidal,
            max_positions: 128,
            scale: true,
            causal_mask: true,
            tie_embeddings: false,
            dropout: 0.0,
            faults: Vec::new(),
        }
    }
}

impl TransformerSpec {
    pub fn d_k(&self) -> usize {
        self.d_k.unwrap_or(self.d_model / self.heads)
    }

    pub fn d_v(&self) -> usize {
        self.d_v.unwrap_or(self.d_model / self.heads)
    }

    fn check(&self) -> Result<()> {
        width("d_model", self.d_model, 1)?;
        within("heads", self.heads, 1, 1024)?;
        width("d_ff", self.d_ff, 0)?;
        width("max_positions", self.max_positions, 1)?;
        within("encoder_layers", self.encoder_layers, 0, 256)?;
        within("decoder_layers", self.decoder_layers, 1, 256)?;
        if !self.d_model.is_multiple_of(self.heads) && (self.d_k.is_none() || self.d_v.is_none()) {
            let error = Error::at("heads", format!("{} heads do not divide d_model, {}", self.heads, self.d_model));
            return Err(error.help("choose a number that divides it, or give both d_k and d_v"));
        }
        width("d_k", self.d_k(), 1)?;
        width("d_v", self.d_v(), 1)?;
        below_one("dropout", self.dropout.into())?;
        only_faults(&self.faults, |fault| (fault == Fault::NoTanh).then_some("an rnn with `score: additive`"))
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkedSpec {
    /// A row for each token.
    pub inputs: Vec<Vec<f32>>,
    /// What is looked at. Default: `inputs`.
    pub memory: Option<Vec<Vec<f32>>>,
    pub tokens: Option<Vec<String>>,
    pub memory_tokens: Option<Vec<String>>,
    /// Multiplies a row from the right. Default: the identity.
    pub w_query: Option<Vec<Vec<f32>>>,
    pub w_key: Option<Vec<Vec<f32>>>,
    pub w_value: Option<Vec<Vec<f32>>>,
    /// `scaled_dot` (default), `dot`, or `additive` with `v`.
    pub score: Option<Score>,
    pub v: Option<Vec<f32>>,
    #[serde(default)]
    pub causal_mask: bool,
}

impl WorkedSpec {
    pub fn score(&self) -> Score {
        self.score.unwrap_or(Score::ScaledDot)
    }

    pub fn memory(&self) -> &[Vec<f32>] {
        self.memory.as_ref().unwrap_or(&self.inputs)
    }

    fn check(&self) -> Result<()> {
        let (input_width, memory_width) = (columns("inputs", &self.inputs)?, columns("memory", self.memory())?);
        let projected = |key: &str, matrix: &Option<Vec<Vec<f32>>>, from: usize| {
            let Some(matrix) = matrix else { return Ok(from) };
            require(matrix.len() == from, key, || {
                format!("has {} rows, but multiplies rows of {from} numbers", matrix.len())
            })?;
            columns(key, matrix)
        };
        let (q, k) =
            (projected("w_query", &self.w_query, input_width)?, projected("w_key", &self.w_key, memory_width)?);
        projected("w_value", &self.w_value, memory_width)?;
        require(q == k, "w_key", || {
            format!("keys are {k} wide and queries {q}; w_query and w_key must make them equal")
        })?;
        let labelled =
            [("tokens", &self.tokens, self.inputs.len()), ("memory_tokens", &self.memory_tokens, self.memory().len())];
        for (key, labels, rows) in labelled {
            let count = labels.as_ref().map_or(rows, Vec::len);
            require(count == rows, key, || format!("has {count} labels for {rows} rows"))?;
        }
        match self.score() {
            Score::Dot | Score::ScaledDot => Ok(()),
            Score::Additive => require(self.v.as_ref().is_some_and(|v| v.len() == q), "v", || {
                format!("the additive score needs `v`, a list of {q} numbers")
            }),
            other => Err(Error::at("score", format!("a worked example has no `{other}` score"))
                .help("use scaled_dot, dot or additive")),
        }
    }
}

impl ModelSpec {
    pub fn is_worked(&self) -> bool {
        matches!(self, Self::Worked(_))
    }

    pub fn is_decoder_only(&self) -> bool {
        matches!(self, Self::Transformer(spec) if spec.encoder_layers == 0)
    }

    pub fn faults(&self) -> &[Fault] {
        match self {
            Self::Rnn(RnnSpec { faults, .. }) | Self::Transformer(TransformerSpec { faults, .. }) => faults,
            Self::Worked(_) => &[],
        }
    }

    /// The model in one line.
    pub fn summary(&self) -> String {
        match self {
            Self::Rnn(spec) => {
                let attention = match (spec.score, spec.query) {
                    (Score::None, _) => "no attention".into(),
                    (score, Query::Previous) => format!("Bahdanau's wiring, {score} score"),
                    (score, Query::Current) => format!("Luong's wiring, {score} score"),
                };
                format!("{} {}, {attention}", spec.cell.to_string().to_uppercase(), spec.decoder_hidden)
            }
            Self::Transformer(spec) => {
                let depth = match spec.encoder_layers {
                    0 => format!("Decoder-only Transformer, {}", crate::text::counted(spec.decoder_layers, "layer")),
                    layers => format!("Transformer, {layers} + {} layers", spec.decoder_layers),
                };
                format!("{depth}, {}, d_model {}", crate::text::counted(spec.heads, "head"), spec.d_model)
            }
            Self::Worked(spec) => format!("One head by hand, {} score", spec.score()),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Rnn(spec) => spec.check(),
            Self::Transformer(spec) => spec.check(),
            Self::Worked(spec) => spec.check(),
        }
    }

    pub(super) fn idle_keys(&self) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Rnn(spec) => idle([
                (spec.score != Score::Additive, "model.score_units", "only the additive score has hidden units"),
                (spec.score == Score::None, "model.normalize", "there is no score"),
                (spec.attention_layer() == 0, "model.attention_tanh", "there is no attention layer"),
                (spec.query == Query::Previous, "model.input_feeding", "Bahdanau's wiring always feeds the context in"),
            ]),
            Self::Transformer(spec) => idle([
                (spec.positions != Positions::Learned, "model.max_positions", "the positions are not learned"),
                (spec.d_ff == 0, "model.activation", "there is no feed-forward layer"),
            ]),
            Self::Worked(spec) => {
                idle([(spec.score() != Score::Additive, "model.v", "only the additive score uses it")])
            }
        }
    }
}

/// The bound keeps the count of parameters from overflowing before it is checked.
fn width(key: &str, value: usize, least: usize) -> Result<()> {
    within(key, value, least, usize::MAX)?;
    require(value <= 1_000_000, key, || {
        format!("is {value}, too wide for the limit of {} parameters", crate::text::grouped(limits::PARAMETERS))
    })
}

/// `needs` says what a fault lacks in this model.
fn only_faults(faults: &[Fault], needs: impl Fn(Fault) -> Option<&'static str>) -> Result<()> {
    faults.iter().enumerate().try_for_each(|(index, &fault)| match needs(fault) {
        Some(model) => Err(Error::at(&format!("faults.{index}"), format!("`{fault}` needs {model}"))),
        None => Ok(()),
    })
}

/// The width of a typed matrix.
fn columns(key: &str, rows: &[Vec<f32>]) -> Result<usize> {
    let width = rows.first().map_or(0, Vec::len);
    require(width > 0, key, || "is empty; give a list of rows, such as [[1, 0], [0, 1]]".into())?;
    require(rows.len().max(width) <= limits::TOKENS, key, || {
        format!("is {} × {width}, and the limit is {} each way", rows.len(), limits::TOKENS)
    })?;
    for (index, row) in rows.iter().enumerate() {
        require(row.len() == width, &format!("{key}.{index}"), || {
            format!("has {} numbers, but the first row has {width}", row.len())
        })?;
    }
    Ok(width)
}
