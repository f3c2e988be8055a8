//! Train: the curves, the measures, one grid, and the probes.

use super::curves::Plot;
use super::widgets::{answer, chart, grid};
use super::{GridData, Hit, Pen, Screen, panels, split_bottom, split_left};
use crate::run::Input;
use crate::scenario::{Axis, Cells, Chart, Measure};
use crate::studio::Answer;
use crate::text::{counted, grouped};

pub fn draw(pen: &mut Pen, screen: Screen) {
    if screen.scene.look.setup.task.is_none() {
        return alignment(pen, screen);
    }
    let tall = pen.height() >= 26;
    let probe_rows = if tall {
        answers(screen).len().min(pen.height() / 5) + 2
    } else {
        (pen.height().saturating_sub(14) / 2).clamp(1, 3)
    };
    let [top, probe_area] = split_bottom(pen.area(), probe_rows);
    let [left, grid_area] =
        split_left(top, if pen.width() < 100 { (pen.width() * 2 / 5).max(28) } else { pen.width() * 9 / 20 });
    let [mut chart_area, measure_area] = split_bottom(left, if top.height >= 17 { 6 } else { 4 });
    if chart_area.height >= 24 && screen.selection.maximized.is_none() {
        let second;
        [chart_area, second] = split_bottom(chart_area, usize::from(chart_area.height) * 2 / 5);
        let measure = if screen.selection.chart.measure == Measure::Exact { Measure::Loss } else { Measure::Exact };
        curves_of(&mut pen.at(second), screen, Chart { measure, by: Axis::Step });
    }
    panels(
        pen,
        screen,
        &[(alignment, grid_area), (curves, chart_area), (probes, probe_area), (measures, measure_area)],
    );
}

fn curves(pen: &mut Pen, screen: Screen) {
    curves_of(pen, screen, screen.selection.chart);
}

fn curves_of(pen: &mut Pen, screen: Screen, chart: Chart) {
    chart::panel(pen, &Plot::of_branch(screen.scene, screen.selection, chart, 2 * pen.width()), true);
    let record = &screen.scene.branch().record;
    if screen.scene.branch().divergence.is_some() {
        pen.right(
            pen.width().saturating_sub(2),
            1,
            &format!("diverged after step {}", grouped(record.steps())),
            pen.theme.bad,
        );
    }
}

fn alignment(pen: &mut Pen, screen: Screen) {
    let Some(head) = screen.head() else {
        let style = pen.theme.dim;
        pen.frame("Alignment").padded().paragraph(1, screen.no_head(), style);
        return;
    };
    let look = &screen.scene.look;
    let name = if look.trace.heads.len() > 1 { super::heads::short_name(head.id) } else { "Alignment".into() };
    let title = match (look.setup.task.is_some(), look.trace.given) {
        (false, _) => name,
        (_, true) => format!("{name}, true prefix"),
        (_, false) => format!("{name}, on its own"),
    };
    grid::panel(pen, &title, &GridData::of(head, Cells::Weights).hiding(screen), screen.selection.cell(head));
}

fn measures(pen: &mut Pen, screen: Screen) {
    let (theme, scene, evaluation) = (pen.theme, screen.scene, screen.scene.evaluation());
    let Some(task) = &scene.look.setup.task else { return };
    let examples =
        counted(task.validation.len(), if task.measures_on_training { "training example" } else { "unseen example" });
    let title = match evaluation.filter(|evaluation| evaluation.step != scene.look.step) {
        Some(earlier) => format!("Step {}: {examples}", grouped(earlier.step)),
        None => format!("On {examples}"),
    };
    let mut pen = pen.frame(&title);
    let (mut pen, last) = (pen.padded(), if task.has_answer_key() { Measure::Alignment } else { Measure::TopWeight });
    let rows = [
        (Measure::Exact, "whole", "whole answers", "writing on its own"),
        (Measure::TokenAccuracy, "tokens", "tokens right", "given the true prefix"),
        (Measure::Bleu, "BLEU", "BLEU", "overlap with the answers"),
        (
            last,
            if task.has_answer_key() { "on key" } else { "top wt" },
            if task.has_answer_key() { "on answer key" } else { "top weight" },
            "share of the attention",
        ),
    ];
    for (index, (measure, short, name, meaning)) in rows.into_iter().enumerate() {
        let value = evaluation.and_then(|evaluation| evaluation.get(measure));
        let figure = value.map_or("–".into(), |value| measure.format(value));
        if pen.height() < rows.len() {
            let (half, y) = (pen.width() / 2 + 1, index / 2);
            pen.text(index % 2 * half, y, short, theme.dim);
            pen.right(index % 2 * half + (half - 2).min(12), y, &figure, theme.strong);
            continue;
        }
        pen.text(0, index, name, theme.text);
        pen.right(19, index, &figure, theme.strong);
        let explained = pen.width() >= 50;
        let bar = pen.width().saturating_sub(if explained { 45 } else { 20 });
        let share = value.unwrap_or(0.0) / if measure == Measure::Bleu { 100.0 } else { 1.0 };
        pen.repeat(20, index, bar, "─", theme.border);
        pen.repeat(20, index, (share.clamp(0.0, 1.0) * bar as f64).round() as usize, "━", theme.series(1));
        if explained {
            pen.text(21 + bar, index, meaning, theme.dim);
        }
    }
}

/// (its probe number, the answer), with an input that is no probe first.
fn answers(screen: Screen<'_>) -> Vec<(Option<usize>, &Answer)> {
    let look = &screen.scene.look;
    let listed = matches!(look.input, Input::Probe(index) if index < look.probes.len());
    let is_shown = |probe: &Answer| {
        (&probe.subject.example, probe.subject.padding) == (&look.answer.subject.example, look.answer.subject.padding)
    };
    let own = (!listed && look.problem.is_none() && !look.probes.is_empty() && !look.probes.iter().any(is_shown))
        .then_some((None, &look.answer));
    own.into_iter().chain(look.probes.iter().enumerate().map(|(index, probe)| (Some(index), probe))).collect()
}

fn probes(pen: &mut Pen, screen: Screen) {
    let (theme, look, answers) = (pen.theme, &screen.scene.look, answers(screen));
    let Some(task) = &look.setup.task else { return };
    let mut pen = if pen.height() > 3 || pen.height() == answers.len() + 2 {
        pen.frame("What it writes on its own")
    } else {
        pen.below(0)
    };
    let selected =
        answers.iter().position(|(_, answer)| answer.subject.example == look.answer.subject.example).unwrap_or(0);
    let room = pen.width().saturating_sub(3);
    let lines: Vec<_> = answers.iter().map(|(_, answer)| answer::line(answer, &task.language, theme, room)).collect();
    // Columns depend on the inputs and not on what is written, so that they keep still during training.
    let likely = |(_, answer): &(_, &Answer)| {
        let example = &answer.subject.example;
        unicode_width::UnicodeWidthStr::width(
            &*(task.language.text(0, &example.source) + &task.language.text(1, &example.target).repeat(2)),
        ) + 11
    };
    let fitting = (pen.width() / answers.iter().map(likely).max().unwrap_or(1).max(30)).max(1);
    let columns = fitting.min(answers.len().div_ceil(pen.height().max(1))).max(1);
    let (width, slots) = (pen.width() / columns, columns * pen.height());
    for (slot, index) in (selected / slots.max(1) * slots..answers.len()).take(slots).enumerate() {
        let (x, y) = (slot % columns * width, slot / columns);
        let spans = if answer::width(&lines[index]) + 3 > width {
            &answer::line(answers[index].1, &task.language, theme, width.saturating_sub(3))
        } else {
            &lines[index]
        };
        let mut cell = pen.part(x, y, width, 1);
        cell.put(0, 0, if index == selected { "▸" } else { " " }, theme.accent);
        cell.spans(2, 0, spans);
        if let Some(probe) = answers[index].0 {
            cell.hit(0, 0, width, 1, Hit::Probe(probe));
        }
    }
}
