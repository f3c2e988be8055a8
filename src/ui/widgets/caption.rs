//! What each head measurably does, in words.

use crate::inspect::Measure;
use crate::scenario::Hidden;
use crate::text::percent;
use crate::ui::sort::tally;
use crate::ui::{Screen, Sort};

/// A pattern with less of the weight than this does not describe the head.
const CLEAR_PATTERN: f64 = 0.3;

pub struct Caption {
    pub pattern: String,
    pub entropy: String,
    /// The share of whole answers that are right without this head. A pretrained model is too large to try each.
    pub muted: Option<String>,
}

impl Caption {
    /// For the head at this index of the trace.
    pub fn of(screen: Screen, index: usize) -> Self {
        let tally = tally(screen.snapshot, index);
        let top = tally.mean(Measure::TopWeight).unwrap_or(0.0);
        let inspection = &screen.snapshot.inspection;
        let change = inspection.subtraction().and_then(|own| own.heads.of(inspection.trace.heads[index].id));
        let pattern = match tally.best_pattern() {
            Some((pattern, share)) if share >= CLEAR_PATTERN && share >= top / 2.0 => share_on(pattern, Some(share)),
            _ if top < CLEAR_PATTERN => t!("flat, top {}", percent(top)),
            _ => t!("other, top {}", percent(top)),
        };
        let pattern = change.map_or(pattern, |change| t!("moved {}", percent(change.distance.into())));
        let muted = match screen.snapshot.details.muted.get(index) {
            _ if screen.hides(Hidden::Muted) => "?".into(),
            Some(share) => percent(*share),
            None => "…".into(),
        };
        let muted = screen.snapshot.inspection.setup.trains_whole().then_some(muted);
        Self { pattern, entropy: Measure::Entropy.format(tally.mean(Measure::Entropy).unwrap_or(0.0)), muted }
    }

    /// As [`Self::of`], but it names the measure that the heads are sorted by, whether or not that fits best.
    pub fn as_sorted(screen: Screen, index: usize) -> Self {
        let mut caption = Self::of(screen, index);
        match screen.selection.sort {
            Sort::By(Measure::Entropy) => caption.pattern = t!("entropy {}", caption.entropy),
            Sort::By(measure) => caption.pattern = share_on(measure, tally(screen.snapshot, index).mean(measure)),
            Sort::Model | Sort::Muted => {}
        }
        caption
    }
}

fn share_on(pattern: Measure, share: Option<f64>) -> String {
    format!("{} {}", pattern.label(), share.map_or("–".into(), percent))
}
