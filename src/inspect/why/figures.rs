//! All that is asked of one input, as plain numbers; and their means over many.

use super::attributions::Attributions;
use super::explanation::{Explanation, Subject};
use super::lens::Guess;
use super::paths::Receivers;
use crate::error::Result;
use crate::inspect::Checkpoint;
use crate::nn::{Hook, Part};

/// Besides the logit difference and the contributions. Patches need another input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wanted {
    pub lens: bool,
    pub patches: bool,
    pub paths_to: Option<Receivers>,
    pub stream: bool,
    pub attributions: bool,
}

impl Wanted {
    /// The memory that one input may take, besides its own pass.
    pub fn working_bytes(&self) -> f64 {
        if self.attributions { super::attributions::BYTES_AT_ONCE } else { super::trials::BYTES_AT_ONCE }
    }
}

/// What was not wanted is empty.
pub struct Figures {
    pub subject: Subject,
    pub logit_difference: f32,
    pub other_logit_difference: Option<f32>,
    pub contributions: Vec<(Part, f32)>,
    pub lens: Vec<Guess>,
    /// For each head, and for each sender, in the model's order.
    pub patches: Vec<f32>,
    pub paths: Vec<f32>,
    /// For each layer, each position.
    pub stream: Vec<Vec<f32>>,
    pub attributions: Option<Attributions>,
}

impl Checkpoint {
    /// `report` hears how many more passes are done.
    pub fn figures(
        &self,
        subject: Subject,
        wanted: &Wanted,
        hooks: &[Hook],
        report: impl Fn(usize),
    ) -> Result<Figures> {
        let explanation = &self.explain(subject, hooks)?;
        let sweep = |is_wanted: bool, next: &dyn Fn(usize) -> Vec<f32>| {
            let mut all = Vec::new();
            while let Some(more) = is_wanted.then(|| next(all.len())).filter(|more| !more.is_empty()) {
                report(more.len());
                all.extend(more);
            }
            all
        };
        let paths = |receivers| sweep(true, &|done| self.patch_next_paths(explanation, receivers, done, hooks));
        let stream = sweep(wanted.stream, &|done| self.patch_next_positions(explanation, done, hooks));
        let Explanation { subject, own, other, contributions, .. } = explanation;
        let figures = Figures {
            subject: subject.clone(),
            logit_difference: own.logit_difference,
            other_logit_difference: other.as_ref().map(|other| other.logit_difference),
            contributions: contributions.iter().map(|one| (one.part, one.value)).collect(),
            lens: if wanted.lens { self.lens_of_the_answer(explanation) } else { Vec::new() },
            patches: sweep(wanted.patches, &|done| self.patch_next_heads(explanation, done, hooks)),
            paths: wanted.paths_to.as_ref().map(paths).unwrap_or_default(),
            stream: stream.chunks(self.stream_shape(explanation).1.max(1)).map(<[f32]>::to_vec).collect(),
            attributions: wanted.attributions.then(|| self.attributions(explanation, hooks)).transpose()?,
        };
        self.weights.check_unchanged().map(|()| figures)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mean {
    pub value: f64,
    /// Of a sample: √(Σ (x − mean)² / (n − 1)). None for a single figure.
    pub deviation: Option<f64>,
    pub count: usize,
}

impl Mean {
    /// None if there are no figures.
    pub fn of<T: Into<f64>>(figures: impl IntoIterator<Item = T>) -> Option<Self> {
        let figures: Vec<f64> = figures.into_iter().map(Into::into).collect();
        let count = Some(figures.len()).filter(|count| *count > 0)?;
        let value = figures.iter().sum::<f64>() / count as f64;
        let squares: f64 = figures.iter().map(|figure| (figure - value).powi(2)).sum();
        Some(Self { value, deviation: (count > 1).then(|| (squares / (count - 1) as f64).sqrt()), count })
    }

    /// How far the mean itself is likely to be off.
    pub fn standard_error(self) -> Option<f64> {
        self.deviation.map(|deviation| deviation / (self.count as f64).sqrt())
    }
}
