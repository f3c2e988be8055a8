//! A model's numbers, wherever they are kept. A [`Param`] names one tensor among them.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::{Matrix, Param, StoredWeights};
use crate::error::Result;

/// A copy shares the numbers.
#[derive(Clone)]
pub enum Weights {
    /// One list in memory, which training can change.
    Flat(Arc<Matrix>),
    Mapped(Arc<StoredWeights>),
}

/// The same, lent to a tape.
#[derive(Clone, Copy)]
pub enum WeightsView<'a> {
    Flat(&'a [f32]),
    Mapped(&'a StoredWeights),
}

impl Weights {
    pub fn view(&self) -> WeightsView<'_> {
        match self {
            Self::Flat(numbers) => WeightsView::Flat(numbers.data()),
            Self::Mapped(stored) => WeightsView::Mapped(stored),
        }
    }

    /// Refuses weights whose file has changed: what was computed from them may come from two models, or from none.
    pub fn check_unchanged(&self) -> Result<()> {
        if let Self::Mapped(stored) = self { stored.check_unchanged() } else { Ok(()) }
    }
}

impl<'a> WeightsView<'a> {
    /// No gradient can be found, so nothing need be kept for one.
    pub fn are_frozen(self) -> bool {
        matches!(self, Self::Mapped(_))
    }

    /// Empty for frozen ones.
    pub fn flat(self) -> &'a [f32] {
        if let Self::Flat(numbers) = self { numbers } else { &[] }
    }

    /// A bias or a gain.
    pub fn vector(self, param: Param) -> &'a [f32] {
        match self {
            Self::Flat(numbers) => &numbers[param.range()],
            Self::Mapped(stored) => stored.vector(param),
        }
    }

    /// [inputs, outputs]
    pub fn transposed(self, param: Param) -> DMatrix<f32> {
        match self {
            Self::Flat(numbers) => param.transposed(numbers).clone_owned(),
            Self::Mapped(stored) => stored.matrix(param).transposed(),
        }
    }
}

impl<'a> From<&'a [f32]> for WeightsView<'a> {
    fn from(numbers: &'a [f32]) -> Self {
        Self::Flat(numbers)
    }
}
