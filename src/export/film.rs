//! A view over training: a frame for each of some steps, with that step marked on the loss curve.

use super::Framing;
use super::chart;
use super::figures::{self};
use super::svg::{Area, Drawing, Svg};
use crate::controller::{Controller, Snapshot};
use crate::error::{Error, Result};
use crate::scenario::{Axis, Chart, PanelName, Picture, ViewName};
use crate::ui::UiState;
use crate::ui::curves::Plot;

const FRAMES: usize = 40;
/// In hundredths of a second.
const DELAY: u16 = 15;
const LAST_DELAY: u16 = 250;
/// The height of a curve under a view that has none of its own, as a share of the width.
const STRIP: f64 = 0.15;

/// From step 0 to the controller's, where it ends up again.
pub fn frames<'a>(
    controller: &'a mut Controller,
    ui: &'a UiState,
    framing: Framing,
) -> Result<impl Iterator<Item = Result<(Drawing, u16)>> + 'a> {
    let last = controller.snapshot();
    let size = frame(&last, ui, framing)?.size;
    let end = last.step;
    let step = |frame: usize| {
        let share = frame as f64 / FRAMES as f64;
        (if ui.selection.log_steps { (end as f64 + 1.0).powf(share) - 1.0 } else { end as f64 * share }).round()
            as usize
    };
    let saved_at = |step| last.inspection.setup.timeline.saved_at(step).unwrap_or(step);
    let mut steps: Vec<usize> = (0..=FRAMES).map(step).map(saved_at).collect();
    steps.dedup();
    Ok(steps.into_iter().map(move |step| {
        controller.go_to(step);
        controller.finish();
        let snapshot = controller.snapshot();
        if let Some(problem) = &snapshot.inspection.problem {
            return Err(Error::new(problem));
        }
        Ok((frame(&snapshot, ui, framing)?.fitted(size), if step == end { LAST_DELAY } else { DELAY }))
    }))
}

fn frame(snapshot: &Snapshot, ui: &UiState, framing: Framing) -> Result<Drawing> {
    let selection = &ui.selection;
    let has_curves = match framing.panel {
        Some(panel) => panel == PanelName::Curves,
        None => {
            let is_words = matches!(selection.picture, Some(Picture::Words | Picture::Lines));
            selection.view == ViewName::Train || (selection.view == ViewName::Compare && !is_words)
        }
    };
    if has_curves && selection.chart.by == Axis::Step {
        return figures::figure(snapshot, ui, framing);
    }
    let shorter = framing.size.map(|(width, height)| (width, (height - STRIP * width).max(height / 2.0)));
    let view = figures::figure(snapshot, ui, Framing { size: shorter, ..framing })?;
    let chart = if selection.chart.by == Axis::Step { selection.chart } else { Chart::default() };
    let size = (figures::WIDTH, STRIP * figures::WIDTH);
    let mut svg = Svg::default();
    let area = Area { x: 16.0, y: 0.0, width: size.0 - 32.0, height: size.1 };
    chart::strip(&mut svg, area, &Plot::of_branch(snapshot, selection, chart, figures::DETAIL));
    let strip = svg.finish("", size, view.paper, figures::FONTS).fitted((view.size.0, (STRIP * view.size.0).round()));
    let whole = view.above(strip);
    Ok(if let Some(size) = framing.size { whole.fitted(size) } else { whole })
}
