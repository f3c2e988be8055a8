//! One training step as a list of phases, each with its formula and a sentence, made from a model's config.

mod rnn;
mod transformer;

use crate::error::{Result, require};
use crate::inspect::{Phase, Rows};
use crate::language::t;
use crate::lesson::Page;
use crate::named::Named;
use crate::nn::{AttentionId, ModelConfig, Point, Site};
use crate::run::Setup;
use crate::scenario::ViewName;
use crate::train::foremost_head;

#[derive(Clone, Debug, PartialEq)]
pub enum Shows {
    /// Whatever the phase is about: the selected head's numbers, the loss, and so on.
    Phase,
    /// These tensors, each with a name. The last is the stage's result.
    Points(Vec<(&'static str, Point, Rows)>),
}

/// A line drawn beside the boxes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loop {
    /// These boxes run once for each token, and the last feeds the first.
    EachToken,
    /// The first box's input skips ahead to the last.
    Skip,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PhaseInfo {
    pub phase: Phase,
    pub title: String,
    pub formula: String,
    pub says: String,
    pub shows: Shows,
    pub within: Option<Loop>,
}

impl PhaseInfo {
    fn new(phase: Phase, title: impl Into<String>, formula: impl Into<String>, says: impl Into<String>) -> Self {
        Self {
            phase,
            title: title.into(),
            formula: formula.into(),
            says: says.into(),
            shows: Shows::Phase,
            within: None,
        }
    }

    fn showing(self, points: impl IntoIterator<Item = (&'static str, Point, Rows)>) -> Self {
        Self { shows: Shows::Points(points.into_iter().collect()), ..self }
    }

    fn within(self, kind: Loop) -> Self {
        Self { within: Some(kind), ..self }
    }
}

/// Query to context. The score's formula is left to the head, which knows its own.
fn attention_stages(query_formula: &str, query_says: &str, causal: bool) -> Vec<PhaseInfo> {
    let (masked, why) = if causal {
        (
            t("padding and later tokens"),
            t("A token may not look ahead: when the model writes, later tokens do not exist yet."),
        )
    } else {
        (t("padding"), t("Padding only fills the batch out to one length, so nothing may look at it."))
    };
    vec![
        PhaseInfo::new(Phase::Query, t("query"), query_formula, query_says),
        PhaseInfo::new(
            Phase::Scores,
            t("scores"),
            "",
            t("Each query is compared with each key: one number for every pair."),
        ),
        PhaseInfo::new(Phase::Mask, t("mask"), t!("score = −∞ for {masked}", masked), why),
        PhaseInfo::new(
            Phase::Softmax,
            "softmax",
            t("weight = exp(score) / Σ exp(score)"),
            t("Each row of scores becomes weights that sum to 1."),
        ),
        PhaseInfo::new(
            Phase::Context,
            t("context"),
            t("context = Σ weight × value"),
            t("Each row mixes the values by its own weights."),
        ),
    ]
}

/// One training step, with one attention opened up.
pub fn phases(setup: &Setup, opened: Option<AttentionId>) -> Vec<PhaseInfo> {
    let config = &setup.model.config;
    let own = match config {
        ModelConfig::Rnn(config) => rnn::stages(config),
        ModelConfig::Transformer(config) => transformer::stages(
            config,
            opened.unwrap_or(AttentionId {
                site: if config.decoder_layers > 0 { Site::Decoder } else { Site::Encoder },
                layer: 0,
            }),
        ),
        ModelConfig::Recorded(_) => return Vec::new(),
        ModelConfig::Worked(config) => {
            let says = t("Each row of numbers is multiplied by three matrices.");
            return attention_stages(t("query = input × w_query, and so for key and value"), says, config.causal_mask);
        }
    };
    let tokens = PhaseInfo::new(
        Phase::Tokens,
        t("tokens"),
        t("text → ids"),
        t("Text is cut into tokens, and each is replaced by its number in the vocabulary."),
    );
    let output_formula = match config {
        ModelConfig::Transformer(config) => transformer::output_formula(config),
        _ => "p = softmax(W x + b)".into(),
    };
    let rest = [
        PhaseInfo::new(
            Phase::Output,
            t("output"),
            output_formula,
            t("Each position gives every token of the vocabulary a probability."),
        ),
        PhaseInfo::new(
            Phase::Loss,
            t("loss"),
            t("loss = mean of −ln p(right token)"),
            t("The less probability the right token got, the higher the loss."),
        ),
        PhaseInfo::new(
            Phase::Backward,
            t("backward"),
            t("d loss / d score, by the chain rule"),
            t("The gradient flows back. Where it is negative, this example wants a higher score."),
        ),
        PhaseInfo::new(
            Phase::Clip,
            t("clip"),
            t("gradient × min(1, clip / norm)"),
            t("The whole batch's gradient is scaled down if it is too long."),
        ),
        PhaseInfo::new(
            Phase::Update,
            t("update"),
            t("parameters ← parameters − rate × direction"),
            t("The whole batch moves the parameters, so a cell need not move as this one example asked."),
        ),
    ];
    let reached = rest.into_iter().filter(|stage| stage.phase <= Phase::Loss || setup.can.find_gradients);
    [vec![tokens], own, reached.collect()].concat()
}

/// Refuses a slide that names a phase which this model lacks.
pub fn check_phase(page: &Page, setup: &Setup) -> Result<()> {
    if page.slide.phase.is_none() || page.view != ViewName::Flow {
        return Ok(());
    }
    let place = foremost_head(&setup.model.heads(), &page.head).ok().map(|head| head.attention);
    let own: indexmap::IndexSet<Phase> = phases(setup, place).into_iter().map(|stage| stage.phase).collect();
    require(own.contains(&page.phase), "phase", || t!("this model has no `{}` phase", page.phase))
        .map_err(|error| error.list(own.iter().map(|phase| phase.name())))
}
