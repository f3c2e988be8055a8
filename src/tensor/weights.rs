//! A model's numbers, wherever they are kept. A [`Param`] names one tensor among them.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::{Matrix, Param, StoredMatrix, StoredWeights};
use crate::error::Result;

/// A copy shares the numbers.
#[derive(Clone, Default)]
pub struct Weights {
    /// One list in memory, which training can change: all of a small model, or a pretrained one's adapter.
    pub learned: Arc<Matrix>,
    /// A pretrained model's, in its files.
    pub frozen: Option<Arc<StoredWeights>>,
}

/// The same, lent to a tape.
#[derive(Clone, Copy)]
pub struct WeightsView<'a> {
    pub learned: &'a [f32],
    pub frozen: Option<&'a StoredWeights>,
}

impl Weights {
    pub fn view(&self) -> WeightsView<'_> {
        WeightsView { learned: self.learned.data(), frozen: self.frozen.as_deref() }
    }

    /// Refuses weights whose file has changed: what was computed from them may come from two models, or from none.
    pub fn check_unchanged(&self) -> Result<()> {
        self.frozen.as_ref().map_or(Ok(()), |stored| stored.check_unchanged())
    }
}

impl<'a> WeightsView<'a> {
    /// Such a model is large: its work is worth sharing out, and its memory worth giving back.
    pub fn are_stored(self) -> bool {
        self.frozen.is_some()
    }

    /// None for one that is learned.
    pub fn stored(self, param: Param) -> Option<StoredMatrix> {
        self.frozen.filter(|_| param.is_frozen).map(|stored| stored.matrix(param))
    }

    /// A bias or a gain.
    pub fn vector(self, param: Param) -> &'a [f32] {
        match self.frozen {
            Some(stored) if param.is_frozen => stored.vector(param),
            _ => &self.learned[param.range()],
        }
    }

    /// [inputs, outputs]
    pub fn transposed(self, param: Param) -> DMatrix<f32> {
        self.stored(param).map_or_else(|| param.transposed(self.learned).clone_owned(), |stored| stored.transposed())
    }
}

impl<'a> From<&'a [f32]> for WeightsView<'a> {
    fn from(learned: &'a [f32]) -> Self {
        Self { learned, frozen: None }
    }
}
