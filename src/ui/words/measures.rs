//! Measures, claims and interventions in words.

use crate::inspect::Measure;
use crate::scenario::{Claim, Intervention, Selector};

impl Measure {
    /// In plain words.
    pub fn label(self) -> &'static str {
        match self {
            Self::Loss => "loss",
            Self::TokenAccuracy => "tokens right",
            Self::Exact => "whole answers",
            Self::Bleu => "BLEU",
            Self::Alignment => "right place",
            Self::PreviousToken => "previous token",
            Self::SamePosition => "same position",
            Self::Mirror => "mirror",
            Self::FirstToken => "first token",
            Self::Induction => "induction",
            Self::Entropy => "entropy",
            Self::TopWeight => "top weight",
            Self::TrainLoss => "training loss",
            Self::LearningRate => "learning rate",
            Self::GradNorm => "gradient norm",
            Self::Parameters => "parameters",
            Self::Weight => "weight",
            Self::Perplexity => "perplexity",
            Self::TrainExact => "whole answers in training",
            Self::TrainTokenAccuracy => "tokens right in training",
            Self::AnswerProbability => "the answer's probability",
            Self::TopProbability => "the likeliest token's chance",
            Self::LogitDifference => "logit difference",
            Self::Probability => "the token's probability",
            Self::Contribution => "contribution",
            Self::TopScore => "the largest score",
            Self::StreamLength => "the vectors' length",
            Self::StreamLikeness => "the vectors' likeness",
            Self::Lens => "logit difference in the lens",
            Self::Patched => "logit difference when patched",
            Self::PatchedStream => "logit difference with the stream patched",
        }
    }
}

impl Claim {
    /// What is measured, in a few words.
    pub fn in_words(&self) -> String {
        let mut words =
            self.variant.as_ref().map_or(String::new(), |variant| format!("{variant}: ")) + self.measure.label();
        let selector = self.selector();
        let parts = [
            self.part.map(|part| format!(" of {part}")),
            self.queries.as_ref().map(|queries| format!(" of row {queries}")),
            self.keys.as_ref().map(|keys| format!(" on column {keys}")),
            (!selector.is_all()).then(|| format!(", {selector}")),
            self.length.as_ref().map(|length| format!(", length {length}")),
            self.subset.map(|subset| format!(", {subset} words")),
            self.unpadded.then(|| ", one at a time".into()),
            self.minus.as_ref().map(|other| format!(", minus {other}")),
        ];
        words.extend(parts.into_iter().flatten());
        words
    }
}

impl std::fmt::Display for Selector {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let role = self.role_in_words().map(|(end, measure)| format!("{end} {}", measure.label()));
        let head = self.number().map(|head| format!("H{head}")).or(role);
        let parts = [self.site.map(|site| site.to_string()), self.layer.map(|layer| format!("L{layer}")), head];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        if parts.is_empty() { out.write_str("all attention") } else { out.write_str(&parts.join(" ")) }
    }
}

impl std::fmt::Display for Intervention {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.kind)?;
        if let Some(value) = self.value {
            write!(out, " {value}")?;
        }
        if let (Some(query), Some(key)) = (self.query, self.key) {
            write!(out, " {query}→{key}")?;
        }
        write!(out, " {}", self.selector())
    }
}
