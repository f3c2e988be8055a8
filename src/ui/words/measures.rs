//! Measures, claims and interventions in words.

use crate::inspect::Measure;
use crate::language::t;
use crate::scenario::{Claim, Intervention, Selector};

impl Measure {
    /// In plain words.
    pub fn label(self) -> &'static str {
        match self {
            Self::Loss => t("loss"),
            Self::TokenAccuracy => t("tokens right"),
            Self::Exact => t("whole answers"),
            Self::Bleu => "BLEU",
            Self::Alignment => t("right place"),
            Self::PreviousToken => t("previous token"),
            Self::SamePosition => t("same position"),
            Self::Mirror => t("mirror"),
            Self::FirstToken => t("first token"),
            Self::Induction => t("induction"),
            Self::Entropy => t("entropy"),
            Self::TopWeight => t("top weight"),
            Self::TrainLoss => t("training loss"),
            Self::LearningRate => t("learning rate"),
            Self::GradNorm => t("gradient norm"),
            Self::Parameters => t("parameters"),
            Self::Weight => t("weight"),
            Self::Perplexity => t("perplexity"),
            Self::TrainExact => t("whole answers in training"),
            Self::TrainTokenAccuracy => t("tokens right in training"),
            Self::AnswerProbability => t("the answer's probability"),
            Self::TopProbability => t("the likeliest token's chance"),
            Self::LogitDifference => t("logit difference"),
            Self::Probability => t("the token's probability"),
            Self::Contribution => t("contribution"),
            Self::TopScore => t("the largest score"),
            Self::StreamLength => t("the vectors' length"),
            Self::StreamLikeness => t("the vectors' likeness"),
            Self::Lens => t("logit difference in the lens"),
            Self::Patched => t("logit difference when patched"),
            Self::PatchedPaths => t("logit difference with the paths patched"),
            Self::TrainedParameters => t("trained parameters"),
            Self::PatchedStream => t("logit difference with the stream patched"),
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
            self.part.map(|part| t!(" of {part}", part)),
            self.queries.as_ref().map(|queries| t!(" of row {queries}", queries)),
            self.keys.as_ref().map(|keys| t!(" on column {keys}", keys)),
            (!selector.is_all()).then(|| format!(", {selector}")),
            self.length.as_ref().map(|length| t!(", length {length}", length)),
            self.subset.map(|subset| t!(", {subset} words", subset)),
            self.unpadded.then(|| t(", one at a time").into()),
            self.minus.as_ref().map(|other| t!(", minus {other}", other)),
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
        if parts.is_empty() { out.write_str(t("all attention")) } else { out.write_str(&parts.join(" ")) }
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
