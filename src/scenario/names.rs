//! Words that scenario files, commands and screens share.

use crate::text::{brief, percent};

/// An enum whose values have fixed names in files.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$each])* #[serde(rename = $word)] $variant),+
        }

        impl $crate::scenario::Named for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.pad($crate::scenario::Named::name(*self))
            }
        }
    };
}

pub trait Named: Copy + PartialEq + 'static {
    const ALL: &'static [Self];

    fn name(self) -> &'static str;

    fn parse(word: &str) -> crate::error::Result<Self> {
        let names = Self::ALL.iter().map(|value| value.name());
        let unknown = || crate::error::Error::new(format!("`{word}` is not known here")).suggest(word, names);
        Self::ALL.iter().copied().find(|value| value.name() == word).ok_or_else(unknown)
    }
}

named! {
    /// Where attention happens.
    Site { Encoder = "encoder", Decoder = "decoder", Cross = "cross" }
}

named! {
    ViewName { Train = "train", Heads = "heads", Scores = "scores", Flow = "flow", Compare = "compare" }
}

named! {
    Zoom { Heads = "heads", Grid = "grid", Cell = "cell" }
}

named! {
    /// What a grid's cells show.
    Cells { Weights = "weights", Scores = "scores", Gradients = "gradients" }
}

named! {
    /// What runs along a chart.
    Axis { Step = "step", Length = "length" }
}

named! {
    /// The parts of one training step.
    Phase {
        Tokens = "tokens", Embed = "embed", Encode = "encode", Query = "query", Scores = "scores", Mask = "mask",
        Softmax = "softmax", Context = "context", Mix = "mix", Residual = "residual", FeedForward = "feed_forward",
        Output = "output", Loss = "loss", Backward = "backward", Clip = "clip", Update = "update",
    }
}

named! {
    Measure {
        Loss = "loss", TokenAccuracy = "token_accuracy", Exact = "exact", Bleu = "bleu",
        Alignment = "alignment", PreviousToken = "previous_token", SamePosition = "same_position", Mirror = "mirror",
        FirstToken = "first_token", Induction = "induction", Entropy = "entropy", TopWeight = "top_weight",
        TrainLoss = "train_loss", LearningRate = "learning_rate", GradNorm = "grad_norm",
        Parameters = "parameters", Weight = "weight",
    }
}

impl Measure {
    /// Of what the model answers.
    pub const OF_ANSWERS: [Self; 4] = [Self::Loss, Self::TokenAccuracy, Self::Exact, Self::Bleu];
    /// Shares of a head's weight.
    pub const PATTERNS: [Self; 6] =
        [Self::Alignment, Self::PreviousToken, Self::SamePosition, Self::Mirror, Self::FirstToken, Self::Induction];
    /// The patterns, then the two measures of a row's sharpness.
    pub const OF_HEADS: [Self; 8] = {
        let [a, b, c, d, e, f] = Self::PATTERNS;
        [a, b, c, d, e, f, Self::Entropy, Self::TopWeight]
    };
    /// Recorded at every step, from the batch.
    pub const OF_STEPS: [Self; 3] = [Self::TrainLoss, Self::LearningRate, Self::GradNorm];

    /// All that the validation examples give.
    pub fn evaluated() -> impl Iterator<Item = Self> {
        Self::OF_ANSWERS.into_iter().chain(Self::OF_HEADS)
    }

    pub fn is_share(self) -> bool {
        matches!(self, Self::TokenAccuracy | Self::Exact) || Self::PATTERNS.contains(&self)
    }

    /// In plain words.
    pub fn label(self) -> &'static str {
        match self {
            Self::Loss => "loss",
            Self::TokenAccuracy => "tokens right",
            Self::Exact => "whole answers",
            Self::Bleu => "BLEU",
            Self::Alignment => "answer key",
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
        }
    }

    pub fn format(self, value: f64) -> String {
        match self {
            _ if self.is_share() => percent(value),
            Self::Bleu => format!("{value:.1}"),
            Self::Weight | Self::TopWeight | Self::Entropy => format!("{value:.2}"),
            Self::Parameters if value >= 0.0 => crate::text::grouped(value.round() as usize),
            _ => brief(value),
        }
    }
}
