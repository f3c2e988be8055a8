//! Compare: variants and forks on shared axes, in one table, and on the same input.

mod grids;
mod table;

pub use table::rows as table;

use super::{Context, Hint, View, ViewName, ZoomDirection, hint};
use crate::controller::{Needs, Snapshot};
use crate::language::t;
use crate::scenario::{Chart, PanelName};
use crate::text::Width;
use crate::ui::curves::Plot;
use crate::ui::widgets::chart;
use crate::ui::{Pen, Screen, Selection, clamped, logged, panels, share, split_bottom, split_left};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CompareView;

impl View for CompareView {
    fn about(&self) -> &'static str {
        t("Compare: variants and forks")
    }

    fn draw(&self, pen: &mut Pen, screen: Screen) {
        draw(pen, screen);
    }

    fn hints(&self, _: Screen) -> Vec<Hint> {
        vec![
            ("↑↓", t("variant")),
            ("c", t("chart")),
            ("f", t("fork")),
            hint::PROBE,
            ("Enter", t("its curves")),
            ("z", t("enlarge")),
        ]
    }

    fn needs(&self, selection: &Selection, snapshot: &Snapshot) -> Needs {
        Needs { compared: selection.groups(snapshot).concat(), ..Needs::default() }
    }

    fn arrow(&mut self, across: isize, down: isize, Context { selection, snapshot, .. }: &mut Context) {
        let groups = selection.groups(snapshot);
        let at = groups.iter().position(|seeds| seeds.contains(&selection.branch)).unwrap_or(0);
        if let Some(seeds) = groups.get(clamped(at, across + down, groups.len())) {
            selection.branch = seeds[0];
        }
    }

    fn zoom(&mut self, _: ZoomDirection, _: &Snapshot) -> Option<ViewName> {
        Some(ViewName::Train)
    }

    fn can_join_words(&self) -> bool {
        true
    }

    fn panels(&self) -> usize {
        3
    }
}

fn draw(pen: &mut Pen, screen: Screen) {
    let count = screen.groups().len();
    let roomy = pen.height() >= 28;
    let frame = if roomy { 2 } else { 0 };
    let advice = usize::from(count == 1);
    let [chart, grids, table] = [PanelName::Curves, PanelName::Grids, PanelName::Table].map(|name| screen.shows(name));
    let setup = &screen.snapshot.inspection.setup;
    let charts = if setup.can.run { usize::MAX } else { logged::charts(screen.snapshot).len() };
    let chart = chart && charts > 0;
    let area = pen.area();
    let table_rows = (1 + count + frame + advice).min(pen.height() / 2);
    let [top, table_area] = share(area, split_bottom(area, table_rows), [chart || grids, table]);
    let halves = if roomy { split_bottom(top, usize::from(top.height) / 2) } else { split_left(top, pen.width() / 2) };
    let [mut chart_area, grid_area] = share(top, halves, [chart, grids]);
    if roomy && chart && charts > 1 && screen.selection.maximized.is_none() && !screen.is_minimal() {
        let second;
        [chart_area, second] = split_left(chart_area, pen.width() / 2);
        curves_of(
            &mut pen.at(second),
            screen,
            screen.selection.chart.companion(screen.snapshot.inspection.setup.headline()),
        );
    }
    panels(
        pen,
        screen,
        &[
            (PanelName::Curves, curves, chart_area),
            (PanelName::Grids, grids::draw, grid_area),
            (PanelName::Table, table::draw, table_area),
        ],
    );
}

fn curves(pen: &mut Pen, screen: Screen) {
    curves_of(pen, screen, screen.selection.chart);
}

fn curves_of(pen: &mut Pen, screen: Screen, chart: Chart) {
    let plot = Plot::of_variants(screen.snapshot, screen.selection, chart, 2 * pen.width());
    // Where the names do not fit, the table below is the legend.
    let fits = plot.lines.iter().map(|line| line.label.width() + 4).sum::<usize>() + 2 <= pen.width();
    chart::panel(pen, &plot, fits || screen.selection.maximized.is_some() || !screen.shows(PanelName::Table));
}
