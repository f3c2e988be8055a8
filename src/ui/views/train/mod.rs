//! Train: the curves, the measures, one grid, and the probes.

mod diagnosis;
mod measures;
mod probes;

use super::{Context, Hint, View, ViewName, ZoomDirection, hint};
use crate::controller::{Needs, Snapshot};
use crate::inspect::{Difference, Measure};
use crate::language::t;
use crate::run::Minus;
use crate::scenario::{Cells, Chart, PanelName, Picture};
use crate::text::{Width, grouped, percent};
use crate::ui::curves::Plot;
use crate::ui::layout::Panel;
use crate::ui::widgets::layer_map::attention_label;
use crate::ui::widgets::{attention, chart};
use crate::ui::{Hit, Pen, Screen, Selection, logged, panels, share, split_bottom, split_left};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrainView;

impl View for TrainView {
    fn about(&self) -> &'static str {
        t("Train: curves, measures, probes")
    }

    fn draw(&self, pen: &mut Pen, screen: Screen) {
        draw(pen, screen);
    }

    fn hints(&self, screen: Screen) -> Vec<Hint> {
        if !screen.shows(PanelName::Attention) {
            return vec![if screen.shows(PanelName::Answers) {
                ("/", t("your input"))
            } else {
                (".", t("one more step"))
            }];
        }
        if !screen.snapshot.inspection.setup.can.run {
            let inputs = (screen.snapshot.inspection.setup.probes.len() > 1).then_some(("[ ]", t("input")));
            let own = [
                hint::cell(screen.selection),
                ("Enter", t("zoom in")),
                (", .", t("step")),
                ("c", t("chart")),
                hint::HEAD,
            ];
            return inputs.into_iter().chain(own).collect();
        }
        if screen.snapshot.inspection.setup.can.are_read_only() {
            return vec![hint::cell(screen.selection), ("Enter", t("zoom in")), hint::PROBE, ("/", t("your input"))];
        }
        vec![
            hint::cell(screen.selection),
            ("Enter", t("zoom in")),
            hint::PROBE,
            ("/", t("your input")),
            ("w", t("wrong one")),
            ("c", t("chart")),
            ("t", t("teacher forcing")),
            (", .", t("step")),
            ("y", t("log")),
            ("f", t("fork")),
        ]
    }

    fn needs(&self, _: &Selection, snapshot: &Snapshot) -> Needs {
        let setup = &snapshot.inspection.setup;
        let minus = setup.timeline.adapter().map(|_| Minus::START);
        Needs { probes: true, curves: setup.has_timeline(), minus, ..Needs::default() }
    }

    fn arrow(&mut self, across: isize, down: isize, context: &mut Context) {
        context.selection.move_in_grid(&context.snapshot.inspection.trace, across, down);
    }

    fn zoom(&mut self, direction: ZoomDirection, _: &Snapshot) -> Option<ViewName> {
        (direction == ZoomDirection::In).then_some(ViewName::Heads)
    }

    fn pictures(&self, _: &Snapshot) -> &'static [Picture] {
        attention::PICTURES
    }

    fn can_join_words(&self) -> bool {
        true
    }

    fn panels(&self) -> usize {
        4
    }
}

fn draw(pen: &mut Pen, screen: Screen) {
    let setup = &screen.snapshot.inspection.setup;
    if setup.can.edit_numbers {
        return alignment(pen, screen);
    }
    if !setup.can.run {
        return draw_recorded(pen, screen);
    }
    let tall = pen.height() >= 26 || screen.is_minimal();
    let probe_rows = if tall {
        probes::answers(screen).len().min((pen.height() / 5).saturating_sub(usize::from(pen.height() < 26)).max(2)) + 2
    } else {
        (pen.height().saturating_sub(14) / 2).clamp(1, 3)
    };
    let [grid, chart, figures, answers] =
        [PanelName::Attention, PanelName::Curves, PanelName::Measures, PanelName::Answers]
            .map(|name| screen.shows(name));
    let chart = chart && setup.has_timeline();
    let area = pen.area();
    let [top, probe_area] = share(area, split_bottom(area, probe_rows), [grid || chart || figures, answers]);
    let left_width = if pen.width() < 100 { (pen.width() * 2 / 5).max(28) } else { pen.width() * 9 / 20 };
    let [left, grid_area] = share(top, split_left(top, left_width), [chart || figures, grid]);
    let [mut chart_area, measure_area] =
        share(left, split_bottom(left, if top.height >= 17 { 6 } else { 4 }), [chart, figures]);
    if chart_area.height >= 24 && screen.selection.maximized.is_none() && !screen.is_minimal() {
        let second;
        [chart_area, second] = split_bottom(chart_area, usize::from(chart_area.height) * 2 / 5);
        let headline = screen.snapshot.inspection.setup.headline();
        let measure = if screen.selection.chart.measure == headline { Measure::Loss } else { headline };
        curves_of(&mut pen.at(second), screen, Chart::by_step(measure));
    }
    panels(
        pen,
        screen,
        &[
            (PanelName::Attention, alignment, grid_area),
            (PanelName::Curves, curves, chart_area),
            (PanelName::Answers, probes::draw, probe_area),
            (PanelName::Measures, measures::draw, measure_area),
        ],
    );
}

fn draw_recorded(pen: &mut Pen, screen: Screen) {
    let [grid, chart, findings] =
        [PanelName::Attention, PanelName::Curves, PanelName::Measures].map(|name| screen.shows(name));
    let charts = if chart { logged::charts(screen.snapshot).len() } else { 0 };
    let area = pen.area();
    let rows = diagnosis::height(screen, pen.width()).min(pen.height() / 2);
    let [top, bottom] = share(area, split_bottom(area, rows), [grid || chart, findings]);
    let [mut left, right] = share(top, split_left(top, pen.width() * 9 / 20), [charts > 0, grid]);
    if charts > 1 && left.height >= 22 && screen.selection.maximized.is_none() {
        let second;
        [left, second] = split_bottom(left, usize::from(left.height) * 2 / 5);
        curves_of(&mut pen.at(second), screen, screen.selection.chart.companion(Measure::Loss));
    }
    let areas: [(_, Panel, _); 3] = [
        (PanelName::Attention, alignment, right),
        (PanelName::Curves, curves, left),
        (PanelName::Measures, diagnosis::draw, bottom),
    ];
    panels(pen, screen, &areas);
}

fn curves(pen: &mut Pen, screen: Screen) {
    if !screen.snapshot.inspection.setup.has_timeline() {
        return pen.empty_frame(t("Curves"), t("There is only this one step, so there are no curves."));
    }
    curves_of(pen, screen, screen.selection.chart);
}

fn curves_of(pen: &mut Pen, screen: Screen, chart: Chart) {
    chart::panel(pen, &Plot::of_branch(screen.snapshot, screen.selection, chart, 2 * pen.width()), true);
    let branch = screen.snapshot.branch();
    if branch.has_diverged {
        let message = t!("diverged after step {}", grouped(branch.record.steps()));
        pen.right(pen.width().saturating_sub(2), 1, &message, pen.theme.bad);
    }
}

fn alignment(pen: &mut Pen, screen: Screen) {
    let Some(head) = screen.head() else { return pen.empty_frame(t("Attention"), screen.no_head()) };
    let inspection = &screen.snapshot.inspection;
    let name = if inspection.trace.heads.len() > 1 { head.id.short_name() } else { t("Attention").into() };
    let title = match (inspection.setup.can.take_input && !screen.is_minimal(), inspection.trace.teacher_forced) {
        (false, _) => name,
        (_, true) => t!("{name}, teacher forcing", name),
        (_, false) => t!("{name}, on its own", name),
    };
    let subtraction = inspection.subtraction().filter(|_| !screen.is_minimal());
    let [top, bottom] = split_bottom(pen.area(), usize::from(subtraction.is_some()));
    attention::panel(&mut pen.at(top), screen, head, &title, Cells::Weights);
    if let Some(subtraction) = subtraction.filter(|_| inspection.step > 0) {
        moved_most(&mut pen.at(bottom), screen, &subtraction.heads);
    }
}

fn moved_most(pen: &mut Pen, screen: Screen, difference: &Difference) {
    let mut x = pen.text(1, 0, t("moved most:"), pen.theme.dim);
    for change in difference.ranked() {
        let layer = attention_label(&screen.snapshot.inspection.setup.model, change.id.attention);
        let text = format!("{layer} H{} {}", change.id.head, percent(change.distance.into()));
        if x + 2 + text.width() > pen.width() {
            break;
        }
        pen.hit(x + 2, 0, text.width(), 1, Hit::Head(change.id));
        x = pen.text(x + 2, 0, &text, pen.theme.text);
    }
}
