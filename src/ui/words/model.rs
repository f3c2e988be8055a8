//! Models and heads in words.

use std::fmt;

use crate::nn::{HeadId, ModelConfig, Norm, Part, RnnConfig, Score, TransformerConfig, Weighting, Wiring};
use crate::run::Setup;
use crate::text::counted;

impl HeadId {
    pub fn short_name(self) -> String {
        format!("{} L{} H{}", self.attention.site, self.attention.layer, self.head)
    }
}

impl fmt::Display for HeadId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} · layer {} · head {}", self.attention.site, self.attention.layer, self.head)
    }
}

impl Part {
    pub fn name(self) -> String {
        match self {
            Self::Embedding => "embedding".into(),
            Self::Head(id) => id.short_name(),
            Self::FeedForward(layer) => format!("feed-forward L{layer}"),
            Self::Bias => "biases".into(),
        }
    }
}

impl ModelConfig {
    /// The model in one line.
    pub fn summary(&self) -> String {
        match self {
            Self::Rnn(config) => config.summary(),
            Self::Transformer(config) => config.summary(),
            Self::Worked(config) => format!("One head by hand, {} score", config.score()),
            Self::Recorded(config) => {
                let heads = config.attentions.iter().map(|(_, heads)| heads).sum();
                format!("Recorded, {} in {}", counted(heads, "head"), counted(config.attentions.len(), "attention"))
            }
        }
    }
}

impl RnnConfig {
    /// `GRU` or `LSTM`.
    pub fn cell_name(&self) -> String {
        self.cell.to_string().to_uppercase()
    }

    fn summary(&self) -> String {
        let attention = match (self.score, self.query) {
            (Score::None, _) => "no attention".into(),
            (score, Wiring::Bahdanau) => format!("Bahdanau's wiring, {score} score"),
            (score, Wiring::Luong) => format!("Luong's wiring, {score} score"),
        };
        format!("{} {}, {attention}", self.cell_name(), self.decoder_hidden)
    }
}

impl TransformerConfig {
    fn summary(&self) -> String {
        let depth = match self.encoder_layers {
            0 => format!("Decoder-only Transformer, {}", counted(self.decoder_layers, "layer")),
            layers if self.decoder_layers == 0 => format!("Encoder-only Transformer, {}", counted(layers, "layer")),
            layers => format!("Transformer, {layers} + {} layers", self.decoder_layers),
        };
        let newer = [
            (self.kv_heads() < self.heads).then(|| format!(", kv_heads {}", self.kv_heads())),
            (self.positions.are_relative()).then(|| format!(", {} positions", self.positions)),
            self.window.map(|window| format!(", window {window}")),
            (self.attention == Weighting::Linear).then(|| ", linear attention".into()),
            self.qk_norm.then(|| ", q and k normed".into()),
            (!self.residual).then(|| ", no residual".into()),
            (self.norm == Norm::None).then(|| ", no norm".into()),
        ];
        let newer: String = newer.into_iter().flatten().collect();
        format!("{depth}, {}, d_model {}{newer}", counted(self.heads, "head"), self.d_model)
    }
}

impl Setup {
    /// Where it comes from, and its size: at length, and in short.
    pub fn in_words(&self) -> [String; 2] {
        let size = counted(self.model.tensors.parameters(), "parameter");
        match self.scenario.model.pretrained_from() {
            Some(from) => [format!("{from}: pretrained, {size}"), format!("Pretrained, {size}")],
            None if !self.can.run => [self.model.config.summary(), "Recorded".into()],
            None => [format!("{size}, {}", counted(self.steps(), "step")), size],
        }
    }
}
