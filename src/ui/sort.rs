//! The heads, in the order of what they measurably do.

use crate::controller::Snapshot;
use crate::inspect::{HeadTally, Measure};

/// The order of the heads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Model,
    By(Measure),
    /// The one most missed first.
    Muted,
}

/// Over the validation examples where there are any, or else on this input.
pub fn tally(snapshot: &Snapshot, index: usize) -> HeadTally {
    snapshot
        .evaluation()
        .and_then(|evaluation| evaluation.total.heads.get(index).copied())
        .unwrap_or(snapshot.inspection.trace.heads[index].tally)
}

/// Indexes into the trace's heads.
pub fn sorted(snapshot: &Snapshot, sort: Sort) -> Vec<usize> {
    let rank = |index: usize| match sort {
        // Where the grids are changes, the head that moved farthest comes first.
        Sort::Model => snapshot.inspection.subtraction().map_or(Some(0.0), |own| {
            own.heads.of(snapshot.inspection.trace.heads[index].id).map(|change| -f64::from(change.distance))
        }),
        Sort::By(Measure::Entropy) => tally(snapshot, index).mean(Measure::Entropy),
        Sort::By(measure) => tally(snapshot, index).mean(measure).map(|share| -share),
        Sort::Muted => snapshot.details.muted.get(index).copied(),
    };
    let mut order: Vec<(f64, usize)> =
        (0..snapshot.inspection.trace.heads.len()).map(|index| (rank(index).unwrap_or(f64::MAX), index)).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    order.into_iter().map(|(_, index)| index).collect()
}
