//! Compare: variants and forks on shared axes, in one table, and on the same input.

mod grids;
mod table;

use unicode_width::UnicodeWidthStr;

pub use table::rows as table;

use super::curves::Plot;
use super::widgets::chart;
use super::{Pen, Screen, panels, split_bottom, split_left};
use crate::scenario::Chart;

pub fn draw(pen: &mut Pen, screen: Screen) {
    let (count, roomy) = (screen.groups().len(), pen.height() >= 28);
    let (frame, advice) = (if roomy { 2 } else { 0 }, usize::from(count == 1));
    let [top, table_area] = split_bottom(pen.area(), (1 + count + frame + advice).min(pen.height() / 2));
    let [mut chart_area, grid_area] =
        if roomy { split_bottom(top, usize::from(top.height) / 2) } else { split_left(top, pen.width() / 2) };
    if roomy && screen.selection.maximized.is_none() {
        let second;
        [chart_area, second] = split_left(chart_area, pen.width() / 2);
        curves_of(&mut pen.at(second), screen, screen.selection.chart.companion());
    }
    panels(pen, screen, &[(curves, chart_area), (grids::draw, grid_area), (table::draw, table_area)]);
}

fn curves(pen: &mut Pen, screen: Screen) {
    curves_of(pen, screen, screen.selection.chart);
}

fn curves_of(pen: &mut Pen, screen: Screen, chart: Chart) {
    let plot = Plot::of_variants(screen.snapshot, screen.selection, chart, 2 * pen.width());
    // Where the names do not fit, the table below is the legend.
    let fits = plot.lines.iter().map(|line| line.label.width() + 4).sum::<usize>() + 2 <= pen.width();
    chart::panel(pen, &plot, fits || screen.selection.maximized.is_some());
}
