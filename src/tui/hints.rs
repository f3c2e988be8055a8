//! The few keys that matter on each screen.

use super::explorer::Explorer;
use crate::scenario::ViewName;
use crate::view::Depth;

impl Explorer {
    /// (key, what it does), the most useful first.
    pub(super) fn hints(&self) -> Vec<(&'static str, &'static str)> {
        let (selection, trains) = (&self.selection, self.scene.look.setup.task.is_some());
        let own: &[_] = match (selection.view, selection.depth) {
            (ViewName::Train, _) => &[
                ("←↑↓→", "cell"),
                ("Enter", "zoom in"),
                ("[ ]", "probe"),
                ("/", "your input"),
                ("w", "wrong one"),
                ("c", "chart"),
                ("t", "true prefix or own"),
                (", .", "step"),
                ("y", "log"),
                ("f", "fork"),
            ],
            (ViewName::Heads, _) if selection.shows_one_grid(&self.scene) => &[
                ("←↑↓→", "cell"),
                ("Enter", "arithmetic"),
                ("g", "weights/scores/gradients"),
                ("m", "mute"),
                ("Esc", "out"),
                ("{ }", "head"),
                ("[ ]", "probe"),
            ],
            (ViewName::Heads, _) => &[
                ("←↑↓→", "head"),
                ("Enter", "one grid"),
                ("m", "mute"),
                ("o", "order"),
                ("[ ]", "probe"),
                ("Esc", "out"),
            ],
            (ViewName::Scores, Depth::Row) if !trains => &[
                ("↑↓", "key"),
                ("←→", "query"),
                ("e", "edit the numbers"),
                ("Enter", "each dimension"),
                ("Esc", "grid"),
            ],
            (ViewName::Scores, Depth::Row) => &[
                ("↑↓", "key"),
                ("←→", "query"),
                ("Enter", "each dimension"),
                ("Esc", "grid"),
                ("{ }", "head"),
                ("[ ]", "probe"),
            ],
            (ViewName::Scores, Depth::Terms) => {
                &[("↑↓", "dimension"), ("←→", "q, k or value"), ("Enter", "row × matrix"), ("Esc", "back")]
            }
            (ViewName::Scores, Depth::Product) => &[("↑↓", "product"), ("←→", "column of W"), ("Esc", "back")],
            (ViewName::Scores, Depth::Numbers) => {
                &[("←↑↓→", "number"), ("0–9", "type one"), ("+ -", "by one"), ("Esc", "done")]
            }
            (ViewName::Flow, _) if !trains => {
                &[("↑↓", "phase"), ("←→", "token"), ("e", "edit the numbers"), ("3", "arithmetic")]
            }
            (ViewName::Flow, _) => &[
                ("↑↓", "phase"),
                ("←→", "token"),
                ("b", "a row of the batch"),
                (".", "take the step"),
                ("{ }", "head"),
            ],
            (ViewName::Compare, _) => &[
                ("↑↓", "variant"),
                ("c", "chart"),
                ("f", "fork"),
                ("[ ]", "probe"),
                ("Enter", "its curves"),
                ("z", "enlarge"),
            ],
        };
        let play = trains.then_some(("Space", if self.scene.heading_to.is_some() { "pause" } else { "play" }));
        let lesson = (self.slides.hidden && self.slides.count() > 0).then_some(("n", "lesson"));
        let whole = selection.maximized.map(|_| ("z", "next panel"));
        play.into_iter()
            .chain(lesson)
            .chain(whole)
            .chain(own.iter().copied())
            .chain([("q", "quit"), ("?", "keys")])
            .collect()
    }
}
