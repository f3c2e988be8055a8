//! Everything that a frame is drawn from.

use super::lesson_pane::LessonPane;
use super::views::Views;
use super::{Selection, UiState};
use crate::controller::Snapshot;
use crate::inspect::HeadTrace;
use crate::language::t;
use crate::nn::Side;
use crate::scenario::{Cells, Hidden, Intervention, PanelName};

/// (key, what it does)
pub type Hint = (&'static str, &'static str);

pub const HIDDEN: &str = "Hidden until the question is answered.";
pub const GETTING_READY: &str = "Getting ready…";

#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub snapshot: &'a Snapshot,
    pub selection: &'a Selection,
    pub views: &'a Views,
    /// Besides the scenario's own.
    pub interventions: &'a [Intervention],
    pub lesson: Option<&'a LessonPane<'a>>,
    /// The most useful first.
    pub hints: &'a [Hint],
    /// What is being typed over a worked example's number.
    pub typing: Option<&'a str>,
    /// The controller has not yet done all that it was asked.
    pub is_busy: bool,
}

impl<'a> Screen<'a> {
    /// A view alone, as an export wants it.
    pub fn plain(snapshot: &'a Snapshot, ui: &'a UiState) -> Self {
        let UiState { selection, views } = ui;
        Self { snapshot, selection, views, interventions: &[], lesson: None, hints: &[], typing: None, is_busy: false }
    }

    pub fn head(&self) -> Option<&'a HeadTrace> {
        self.selection.head_in(&self.snapshot.inspection.trace)
    }

    /// False for one that the slide leaves out.
    pub fn shows(&self, panel: PanelName) -> bool {
        self.selection.panels.as_ref().is_none_or(|panels| panels.contains(&panel))
    }

    /// A slide that picks its panels wants no word that it has not explained, so titles and hints say less.
    pub fn is_minimal(&self) -> bool {
        self.selection.panels.is_some()
    }

    /// A minimal slide is about a whole row of weights, until a key is picked.
    pub fn singles_out_a_key(&self) -> bool {
        !self.is_minimal() || self.selection.key.is_some()
    }

    pub fn hides(&self, part: Hidden) -> bool {
        self.selection.hides(part)
    }

    pub fn hides_scores(&self) -> bool {
        self.selection.hidden.contains(&Hidden::Weights)
    }

    pub fn switched_title(&self, title: &str, cells: Cells) -> String {
        format!(
            "{title}{}",
            if matches!(cells, Cells::Scores | Cells::Change) { "" } else { self.selection.switches.note() }
        )
    }

    /// Whether the way from q and k to a weight is hidden.
    pub fn hides_working(&self) -> bool {
        self.hides(Hidden::Weights) || self.hides(Hidden::Formula)
    }

    /// Whether the input is written with a space between its tokens.
    pub fn has_spaces(&self) -> bool {
        !self.snapshot.inspection.setup.tokenizer.gap(Side::Source).is_empty()
    }

    pub fn groups(&self) -> Vec<Vec<usize>> {
        self.selection.groups(self.snapshot)
    }

    /// Why there is no grid to show.
    pub fn no_head(&self) -> &'a str {
        match (&self.snapshot.inspection.problem, self.snapshot.inspection.setup.model.heads().is_empty()) {
            (Some(problem), _) => problem,
            (_, true) if self.snapshot.inspection.setup.can.run => {
                t("This model has no attention, so there is no grid. \
                 The decoder gets one fixed vector for the whole input: see 4 Flow.")
            }
            _ => t(GETTING_READY),
        }
    }
}
