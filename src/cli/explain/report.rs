//! The figures of one input, or their means over several.

use crate::cli::output::notice;
use crate::inspect::{Figures, Mean, Receivers};
use crate::nn::{HeadId, Part, Side};
use crate::run::Setup;
use crate::text::{counted, percent};

pub struct Report<'a> {
    pub setup: &'a Setup,
    pub step: usize,
    pub receivers: Option<&'a Receivers>,
    /// Never empty.
    pub rows: &'a [Figures],
}

impl Report<'_> {
    pub fn token(&self, id: usize) -> &str {
        self.setup.tokenizer.token(Side::Target, id)
    }

    /// Some where it is of one input.
    pub fn only(&self) -> Option<&Figures> {
        if let [only] = self.rows { Some(only) } else { None }
    }

    pub fn mean(&self, figure: impl Fn(&Figures) -> f32) -> Mean {
        Mean::of(self.rows.iter().map(figure)).unwrap_or_default()
    }

    pub fn other(&self) -> Option<Mean> {
        Mean::of(self.rows.iter().filter_map(|row| row.other_logit_difference))
    }

    pub fn contributions(&self) -> Vec<(Part, Mean)> {
        let parts = self.rows[0].contributions.iter().enumerate();
        parts.map(|(index, (part, _))| (*part, self.mean(|row| row.contributions[index].1))).collect()
    }

    pub fn lens(&self) -> Vec<Mean> {
        (0..self.rows[0].lens.len()).map(|layer| self.mean(|row| row.lens[layer].logit_difference)).collect()
    }

    pub fn patches(&self) -> Vec<(HeadId, Patched)> {
        self.by_head(self.setup.model.heads(), |row| &row.patches)
    }

    pub fn paths(&self) -> Vec<(HeadId, Patched)> {
        self.by_head(self.receivers.map(|receivers| receivers.senders(&self.setup.model)).unwrap_or_default(), |row| {
            &row.paths
        })
    }

    fn by_head(&self, heads: Vec<HeadId>, figures: fn(&Figures) -> &[f32]) -> Vec<(HeadId, Patched)> {
        heads
            .into_iter()
            .zip(0..figures(&self.rows[0]).len())
            .map(|(id, index)| (id, self.patched(|row| figures(row)[index])))
            .collect()
    }

    /// For each layer, each position. Where inputs differ in length, positions count from their ends: −1 is the last.
    pub fn stream(&self) -> Vec<Vec<(isize, Patched)>> {
        let lengths = || self.rows.iter().filter_map(|row| Some(row.stream.first()?.len()));
        let shortest = lengths().min().unwrap_or(0);
        let first = if lengths().all(|length| length == shortest) { 0 } else { -(shortest as isize) };
        let cell =
            |layer: usize, at: usize| self.patched(|row| row.stream[layer][row.stream[layer].len() - shortest + at]);
        (0..self.rows[0].stream.len())
            .map(|layer| (0..shortest).map(|at| (first + at as isize, cell(layer, at))).collect())
            .collect()
    }

    fn patched(&self, figure: impl Fn(&Figures) -> f32) -> Patched {
        Patched { figure: self.mean(&figure), change: self.mean(|row| figure(row) - row.logit_difference) }
    }

    pub fn warn_of_attributions(&self) {
        let missed: Vec<_> =
            self.rows.iter().filter_map(|row| row.attributions.as_ref()).filter(|own| !own.add_up()).collect();
        let Some(first) = missed.first() else { return };
        let which = if self.only().is_some() {
            ":".into()
        } else {
            format!(" in {}; in the first,", counted(missed.len(), "row"))
        };
        notice(&format!(
            "after {} steps the attributions still do not add up{which} their sum is {:.3}, and should be {:.3}: off by {}",
            first.steps,
            first.sum(),
            first.change,
            percent(((first.sum() - first.change) / first.change).abs().into())
        ));
    }
}

/// The logit difference with something patched, and how far that is from the input's own.
pub struct Patched {
    pub figure: Mean,
    pub change: Mean,
}
