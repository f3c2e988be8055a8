//! What is said of one head's numbers.

use crate::inspect::{Adjustment, HeadTrace, ProjectionInput, ScoreRule, Switches};
use crate::language::t;
use crate::named::Named;
use crate::nn::Effect;
use crate::text::excerpt;

impl Switches {
    /// To follow a title.
    pub fn note(self) -> &'static str {
        match (self.without_markers, self.by_value) {
            (false, false) => "",
            (true, false) => t(", no first token or markers"),
            (false, true) => t(" × value's length"),
            (true, true) => t(" × value's length, no first token or markers"),
        }
    }
}

impl ProjectionInput {
    pub fn name(self) -> &'static str {
        match self {
            Self::DecoderState => t("decoder state s"),
            Self::EncoderState => t("encoder state h"),
            Self::LayerInput => t("layer input x"),
            Self::EncoderOutput => t("encoder output"),
            Self::TypedInputs => t("inputs"),
            Self::TypedMemory => t("memory"),
        }
    }
}

impl HeadTrace {
    /// Why a masked cell is.
    pub fn mask_word(&self, query: usize, key: usize) -> &'static str {
        let is_later = key > query && self.visible[query].end == query + 1 && self.window != Some(1);
        if !is_later && self.window.is_some_and(|window| query.abs_diff(key) >= window) {
            t("too far")
        } else {
            t("masked")
        }
    }

    /// Where the context is not the weighted sum: what was done to it.
    pub fn context_change(&self) -> Option<&'static str> {
        let patched = |effect: &Effect| match effect {
            Effect::Patch(patch) => Some(if patch.is_mean { t("set to its mean") } else { t("patched") }),
            _ => None,
        };
        self.is_muted().then_some(t("muted")).or_else(|| self.interventions.iter().rev().find_map(patched))
    }

    /// What a row's token is doing.
    pub fn row_verb(&self) -> &'static str {
        if self.is_writing() { t("writing") } else { t("asking") }
    }

    /// With what its recorder called it.
    pub fn full_name(&self) -> String {
        let says_nothing = ["", "attention", self.id.attention.site.name()].contains(&self.name.as_str());
        if says_nothing { self.id.to_string() } else { format!("{} ({})", self.id, excerpt(&self.name)) }
    }

    pub fn formula(&self) -> String {
        if !self.has_scores() {
            return t("no scores were recorded").into();
        }
        let sum = match &self.rule {
            ScoreRule::Dot => "q·k".into(),
            ScoreRule::Linear { .. } => "φ(q)·φ(k)".into(),
            ScoreRule::Additive { bias, tanh, .. } => {
                format!("v·{}(q + k{})", if *tanh { "tanh" } else { "" }, if bias.is_some() { " + b" } else { "" })
            }
        };
        let adjusted = |so_far, adjustment: &Adjustment| match adjustment {
            Adjustment::Scale(d_k) => format!("{so_far} / √{d_k}"),
            Adjustment::Gain(_) => format!("g × {so_far}"),
            Adjustment::Bias => t!("{so_far} + bias", so_far),
            Adjustment::Temperature(temperature) if self.biases.is_some() => format!("({so_far}) / {temperature}"),
            Adjustment::Temperature(temperature) => format!("{so_far} / {temperature}"),
        };
        let mut formula = t!("score = {}", self.adjustments.iter().fold(sum, adjusted));
        formula.extend(self.unnormed.query.as_ref().map(|_| t(", both normed")));
        formula.extend(self.rotation.as_ref().map(|_| t(", both turned")));
        formula.extend(self.is_linear().then_some(", φ = elu + 1"));
        formula.extend(self.window.map(|window| t!(", window {window}", window)));
        formula
    }
}
