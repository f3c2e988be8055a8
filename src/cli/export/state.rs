//! What the flags of `export` ask to be shown.

use std::sync::Arc;

use crate::cli::arguments::Export;
use crate::error::Result;
use crate::export::Table;
use crate::inspect::{Measure, Phase, Switches};
use crate::lesson::{Page, focused_head};
use crate::run::{Branch, Setup};
use crate::scenario::{Axis, Cells, Chart, PanelName, Picture, ViewName, Zoom, ending};
use crate::task::Prompts;
use crate::ui::UiState;

/// Whether the flags pick figures that can be written as text.
pub fn is_of_a_table(own: &Export) -> bool {
    matches!(view(own), ViewName::Heads | ViewName::Why) || own.panel == Some(PanelName::Table)
}

/// A pretrained decoder's text is only read.
pub fn generates(own: &Export, setup: &Setup) -> bool {
    let is_answered = !setup.tokenizer.only_reads_input();
    (own.moment.input.is_some() && own.moment.target.is_none() && is_answered) || view(own) == ViewName::Generate
}

pub fn picks_a_position(own: &Export) -> bool {
    matches!(view(own), ViewName::Generate | ViewName::Why)
}

/// The one that is asked for, or else the one that has the panel.
pub fn picture(own: &Export) -> Option<Picture> {
    own.picture.or(match own.panel {
        _ if own.rivals.paths_to.is_some() => Some(Picture::Paths),
        Some(PanelName::Keys | PanelName::Values) => Some(Picture::Arrows),
        Some(PanelName::Rotation) => Some(Picture::Rotation),
        Some(PanelName::Lens) => Some(Picture::Lens),
        _ => None,
    })
}

pub fn chart(own: &Export) -> Chart {
    Chart { measure: own.measure.unwrap_or(Measure::Loss), by: own.by.unwrap_or(Axis::Step) }
}

/// The one that is asked for, or else the first that has the phase or the panel.
pub fn view(own: &Export) -> ViewName {
    let implied = match own.panel {
        _ if own.phase.is_some() => ViewName::Flow,
        _ if own.rivals.are_given() => ViewName::Why,
        _ if own.moment.minus().is_some() => ViewName::Heads,
        None | Some(PanelName::Table) if own.sort.is_none() && matches!(ending(&own.out).as_str(), "tex" | "md") => {
            ViewName::Compare
        }
        Some(PanelName::Table) if ending(&own.out) == "csv" => ViewName::Compare,
        Some(PanelName::Question | PanelName::Parts | PanelName::Largest | PanelName::Lens | PanelName::Pushes) => {
            ViewName::Why
        }
        None if own.sort.is_some() => ViewName::Heads,
        None | Some(PanelName::Curves | PanelName::Measures | PanelName::Attention | PanelName::Answers) => {
            ViewName::Train
        }
        Some(PanelName::Heads | PanelName::Overview) => ViewName::Heads,
        Some(
            PanelName::Table
            | PanelName::Rotation
            | PanelName::Terms
            | PanelName::Numbers
            | PanelName::Keys
            | PanelName::Values,
        ) => ViewName::Scores,
        Some(PanelName::Map | PanelName::Phase) => ViewName::Flow,
        Some(PanelName::Grids) => ViewName::Compare,
        Some(PanelName::Answer | PanelName::Cache | PanelName::NextToken | PanelName::Beam) => ViewName::Generate,
    };
    own.view.unwrap_or(implied)
}

/// The flags, as the state that a slide would set.
pub fn ui_state(own: &Export, branch: &mut Branch) -> Result<UiState> {
    let mut ui = UiState::of(&Page {
        view: view(own),
        chart: chart(own),
        log_steps: own.log_steps,
        position: own.query,
        zoom: match own.panel {
            Some(PanelName::Overview) => Zoom::Overview,
            Some(PanelName::Heads) => Zoom::Tiles,
            _ if own.moment.heads.head.is_some() => Zoom::Grid,
            _ if own.moment.heads.layer.is_some() => Zoom::Tiles,
            _ if own.moment.minus().is_some() || Table::can_be_named(&own.out) => Zoom::Overview,
            _ => Zoom::Heads,
        },
        sort: own.sort,
        switches: Switches {
            without_markers: own.without_markers,
            by_value: own.by_value,
            whole_words: own.moment.words,
        },
        paths_to: own.rivals.paths_to.clone(),
        cells: if own.moment.minus().is_some() { Cells::Change } else { Cells::Weights },
        against: own.rivals.against.clone(),
        patch_from: own.rivals.patch_from.clone(),
        picture: own.phase.map(|_| Picture::Numbers),
        phase: own.phase.unwrap_or(Phase::Softmax),
        ..Page::opening()
    });
    let selector = own.moment.heads.selector();
    ui.selection.query = own.query;
    ui.selection.minus = own.moment.minus();
    ui.views.why.data = own.rivals.data.as_deref().map(Prompts::to_explain).transpose()?.map(Arc::new);
    ui.selection.curve = own.curve.clone();
    ui.selection.head = if selector.is_all() { None } else { Some(focused_head(branch, &selector)?) };
    Ok(ui)
}
