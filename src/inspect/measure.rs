//! Every figure that can be charted or claimed: its name, its family, and how it is shown.

use crate::error::{Error, Result};
use crate::named::Named;
use crate::text::{brief, grouped, percent};

named! {
    Measure {
        Loss = "loss", TokenAccuracy = "token_accuracy", Exact = "exact", Bleu = "bleu",
        Alignment = "alignment", PreviousToken = "previous_token", SamePosition = "same_position", Mirror = "mirror",
        FirstToken = "first_token", Induction = "induction", Entropy = "entropy", TopWeight = "top_weight",
        TrainLoss = "train_loss", LearningRate = "learning_rate", GradNorm = "grad_norm",
        Parameters = "parameters", Weight = "weight", Perplexity = "perplexity",
        TrainExact = "train_exact", TrainTokenAccuracy = "train_token_accuracy",
        AnswerProbability = "answer_probability", TopProbability = "top_probability",
        LogitDifference = "logit_difference", Contribution = "contribution", Lens = "lens",
        Patched = "patched", PatchedStream = "patched_stream",
PatchedPaths = "patched_paths",
TrainedParameters = "trained_parameters", Probability = "probability",
        TopScore = "top_score", StreamLength = "stream_length", StreamLikeness = "stream_likeness",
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
    pub const ON_TRAINING: [Self; 2] = [Self::TrainTokenAccuracy, Self::TrainExact];
    /// Recorded at every step, from the batch.
    pub const OF_STEPS: [Self; 3] = [Self::TrainLoss, Self::LearningRate, Self::GradNorm];

    /// Of one token of the slide's answer.
    pub const OF_WHY: [Self; 7] = [
        Self::LogitDifference,
        Self::Probability,
        Self::Contribution,
        Self::Lens,
        Self::Patched,
        Self::PatchedStream,
        Self::PatchedPaths,
    ];

    /// Of the residual stream as it leaves the last layer, on the slide's input.
    pub const OF_THE_STREAM: [Self; 2] = [Self::StreamLength, Self::StreamLikeness];

    /// All that the validation examples give.
    pub fn evaluated() -> impl Iterator<Item = Self> {
        Self::OF_ANSWERS.into_iter().chain(Self::OF_HEADS).chain([Self::Perplexity])
    }

    /// The same measure on training examples, where there is one.
    pub fn on_training(self) -> Option<Self> {
        Self::ON_TRAINING.into_iter().find(|training| training.on_validation() == self)
    }

    pub fn on_validation(self) -> Self {
        match self {
            Self::TrainExact => Self::Exact,
            Self::TrainTokenAccuracy => Self::TokenAccuracy,
            other => other,
        }
    }

    pub fn is_evaluated(self) -> bool {
        Self::evaluated().any(|known| known == self)
    }

    pub fn is_of_steps(self) -> bool {
        Self::OF_STEPS.contains(&self)
    }

    pub fn is_of_heads(self) -> bool {
        Self::OF_HEADS.contains(&self)
    }

    pub fn require_of_heads(self) -> Result<()> {
        if self.is_of_heads() {
            return Ok(());
        }
        Err(Error::new(format!("`{self}` is no measure of a head")).list(Self::OF_HEADS.map(Named::name)))
    }

    pub fn is_share(self) -> bool {
        matches!(
            self.on_validation(),
            Self::TokenAccuracy | Self::Exact | Self::AnswerProbability | Self::TopProbability | Self::Probability
        ) || Self::PATTERNS.contains(&self)
    }

    pub fn format(self, value: f64) -> String {
        match self {
            _ if self.is_share() => percent(value),
            Self::Bleu => format!("{value:.1}"),
            Self::Weight | Self::TopWeight | Self::Entropy | Self::StreamLikeness => format!("{value:.2}"),
            _ if Self::OF_WHY.contains(&self) => format!("{value:.2}"),
            Self::Parameters | Self::TrainedParameters if value >= 0.0 => grouped(value.round() as usize),
            Self::TopScore | Self::StreamLength if value >= 100.0 => grouped(value.round() as usize),
            _ => brief(value),
        }
    }

    /// A dash where there is no figure.
    pub fn format_known(self, value: Option<f64>) -> String {
        value.map_or("–".into(), |value| self.format(value))
    }
}
