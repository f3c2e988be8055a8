//! Models and heads in words.

use std::fmt;

use crate::language::{counted, t};
use crate::named::Named;
use crate::nn::{HeadId, ModelConfig, Norm, Part, RnnConfig, Score, TransformerConfig, Weighting, Wiring};
use crate::run::Setup;
use crate::text::grouped;

impl HeadId {
    pub fn short_name(self) -> String {
        format!("{} L{} H{}", t(self.attention.site.name()), self.attention.layer, self.head)
    }
}

impl fmt::Display for HeadId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&t!("{} · layer {} · head {}", t(self.attention.site.name()), self.attention.layer, self.head))
    }
}

impl Part {
    pub fn name(self) -> String {
        match self {
            Self::Embedding => t("embedding").into(),
            Self::Head(id) => id.short_name(),
            Self::FeedForward(layer) => t!("feed-forward L{layer}", layer),
            Self::Bias => t("biases").into(),
        }
    }
}

impl ModelConfig {
    /// The model in one line.
    pub fn summary(&self) -> String {
        match self {
            Self::Rnn(config) => config.summary(),
            Self::Transformer(config) => config.summary(),
            Self::Worked(config) => t!("One head by hand, {} score", config.score()),
            Self::Recorded(config) => {
                let heads = config.attentions.iter().map(|(_, heads)| heads).sum();
                t!("Recorded, {} in {}", counted(heads, "head"), counted(config.attentions.len(), "attention"))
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
            (Score::None, _) => t("no attention").into(),
            (score, Wiring::Bahdanau) => t!("Bahdanau's wiring, {score} score", score),
            (score, Wiring::Luong) => t!("Luong's wiring, {score} score", score),
        };
        format!("{} {}, {attention}", self.cell_name(), self.decoder_hidden)
    }
}

impl TransformerConfig {
    fn summary(&self) -> String {
        let depth = match self.encoder_layers {
            0 => t!("Decoder-only Transformer, {}", counted(self.decoder_layers, "layer")),
            layers if self.decoder_layers == 0 => t!("Encoder-only Transformer, {}", counted(layers, "layer")),
            layers => t!("Transformer, {layers} + {} layers", self.decoder_layers, layers),
        };
        let newer = [
            (self.kv_heads() < self.heads).then(|| format!(", kv_heads {}", self.kv_heads())),
            (self.positions.are_relative()).then(|| t!(", {} positions", self.positions)),
            self.windows().flatten().next().map(|window| t!(", window {window}", window)),
            self.extras.is_parallel.then(|| t(", parallel").into()),
            self.extras.norms_outputs.then(|| t(", norms on both sides").into()),
            self.extras.labels.map(|labels| format!(", {}", counted(labels, "label"))),
            self.extras.lora.as_ref().map(|lora| t!(", LoRA of rank {}", lora.rank)),
            (self.attention == Weighting::Linear).then(|| t(", linear attention").into()),
            self.qk_norm.then(|| t(", q and k normed").into()),
            (!self.residual).then(|| t(", no residual").into()),
            (self.norm == Norm::None).then(|| t(", no norm").into()),
        ];
        let newer: String = newer.into_iter().flatten().collect();
        t!("{depth}, {}, d_model {}{newer}", counted(self.heads, "head"), self.d_model, depth, newer)
    }
}

impl Setup {
    pub fn size_in_words(&self) -> String {
        let all = counted(self.model.tensors.parameters(), "parameter");
        let adapter = grouped(self.model.tensors.learned_parameters());
        if self.model.config.lora().is_some() {
            t!("{all}, {adapter} of them in its adapter", all, adapter)
        } else {
            all
        }
    }

    /// Where it comes from, and its size: at length, and in short.
    pub fn in_words(&self) -> [String; 2] {
        let size = self.size_in_words();
        match self.scenario.model.pretrained_from() {
            Some(from) => [t!("{from}: pretrained, {size}", from, size), t!("Pretrained, {size}", size)],
            None if !self.can.run => [self.model.config.summary(), t("Recorded").into()],
            None => [format!("{size}, {}", counted(self.steps(), "step")), size],
        }
    }
}
