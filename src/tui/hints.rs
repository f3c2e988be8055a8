//! The few keys that matter on each screen.

use super::explorer::Explorer;
use crate::scenario::ViewName;
use crate::view::Depth;

/// (key, what it does)
type Hint = (&'static str, &'static str);

const CELL: Hint = ("←↑↓→", "cell");
const PROBE: Hint = ("[ ]", "probe");
const HEAD: Hint = ("{ }", "head");
const MUTE: Hint = ("m", "mute");
const EDIT: Hint = ("e", "edit the numbers");

const TRAIN: &[Hint] = &[
    CELL,
    ("Enter", "zoom in"),
    PROBE,
    ("/", "your input"),
    ("w", "wrong one"),
    ("c", "chart"),
    ("t", "teacher forcing"),
    (", .", "step"),
    ("y", "log"),
    ("f", "fork"),
];
const ONE_GRID: &[Hint] =
    &[CELL, ("Enter", "arithmetic"), ("g", "weights/scores/gradients"), MUTE, ("Esc", "out"), HEAD, PROBE];
const ALL_HEADS: &[Hint] = &[("←↑↓→", "head"), ("Enter", "one grid"), MUTE, ("o", "order"), PROBE, ("Esc", "out")];
const ROW: &[Hint] = &[("↑↓", "key"), ("←→", "query"), ("Enter", "each dimension"), ("Esc", "grid"), HEAD, PROBE];
const WORKED_ROW: &[Hint] = &[("↑↓", "key"), ("←→", "query"), EDIT, ("Enter", "each dimension"), ("Esc", "grid")];
const TERMS: &[Hint] = &[("↑↓", "dimension"), ("←→", "q, k or value"), ("Enter", "row × matrix"), ("Esc", "back")];
const PRODUCT: &[Hint] = &[("↑↓", "product"), ("←→", "column of W"), ("Esc", "back")];
const NUMBERS: &[Hint] = &[("←↑↓→", "number"), ("0–9", "type one"), ("+ -", "by one"), ("Esc", "done")];
const FLOW: &[Hint] = &[("↑↓", "phase"), ("←→", "token"), ("b", "a row of the batch"), (".", "take the step"), HEAD];
const WORKED_FLOW: &[Hint] = &[("↑↓", "phase"), ("←→", "token"), EDIT, ("3", "arithmetic")];
const COMPARE: &[Hint] =
    &[("↑↓", "variant"), ("c", "chart"), ("f", "fork"), PROBE, ("Enter", "its curves"), ("z", "enlarge")];

impl Explorer {
    /// The most useful first.
    pub(super) fn hints(&self) -> Vec<Hint> {
        let (selection, trains) = (&self.selection, self.snapshot.inspection.setup.trains());
        let mut hints = Vec::new();
        if trains {
            hints.push(("Space", if self.snapshot.heading_to.is_some() { "pause" } else { "play" }));
        }
        if self.slides.hidden && self.slides.count() > 0 {
            hints.push(("n", "lesson"));
        }
        if selection.maximized.is_some() {
            hints.push(("z", "next panel"));
        }
        hints.extend(match (selection.view, selection.depth) {
            (ViewName::Train, _) => TRAIN,
            (ViewName::Heads, _) if selection.shows_one_grid(&self.snapshot) => ONE_GRID,
            (ViewName::Heads, _) => ALL_HEADS,
            (ViewName::Scores, Depth::Row) if trains => ROW,
            (ViewName::Scores, Depth::Row) => WORKED_ROW,
            (ViewName::Scores, Depth::Terms) => TERMS,
            (ViewName::Scores, Depth::Product) => PRODUCT,
            (ViewName::Scores, Depth::Numbers) => NUMBERS,
            (ViewName::Flow, _) if trains => FLOW,
            (ViewName::Flow, _) => WORKED_FLOW,
            (ViewName::Compare, _) => COMPARE,
        });
        hints.retain(|(key, _)| !self.answers_with(key));
        hints.extend([("q", "quit"), ("?", "keys")]);
        hints
    }
}
