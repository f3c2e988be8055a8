//! The main measures, as bars where there is a line for each.

use crate::inspect::Measure;
use crate::language::{counted, t};
use crate::task::Task;
use crate::text::grouped;
use crate::ui::{Pen, Screen};

struct Gauge {
    measure: Measure,
    short_name: &'static str,
    name: &'static str,
    meaning: &'static str,
}

const BAR_START: usize = 20;
const MEANING_WIDTH: usize = 25;

fn gauges(task: &Task) -> Vec<Gauge> {
    let gauge = |measure, short_name, name, meaning| Gauge { measure, short_name, name, meaning };
    let of_attention = if task.has_answer_key() {
        gauge(Measure::Alignment, t("aligned"), t("right place"), t("share of the attention"))
    } else {
        gauge(Measure::TopWeight, t("top wt"), t("top weight"), t("share of the attention"))
    };
    let tokens = gauge(Measure::TokenAccuracy, t("tokens"), t("tokens right"), t("with teacher forcing"));
    if task.validation.iter().all(|held| held.answers.is_empty()) {
        return vec![
            gauge(Measure::Perplexity, t("perpl."), t("perplexity"), t("tokens it wavers among")),
            tokens,
            of_attention,
        ];
    }
    let whole = gauge(Measure::Exact, t("whole"), t("whole answers"), t("generating on its own"));
    vec![whole, tokens, gauge(Measure::Bleu, "BLEU", "BLEU", t("overlap with the answers")), of_attention]
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let inspection = &screen.snapshot.inspection;
    let evaluation = screen.snapshot.evaluation();
    let Some(task) = &inspection.setup.task else { return };
    let kind = match (inspection.setup.can.train, task.measures_on_training) {
        (true, true) => "training example",
        (true, false) => "unseen example",
        _ if task.random.is_empty() => "example",
        _ => "sentence",
    };
    let examples = counted(task.validation.len() - task.random.len(), kind);
    let title = match evaluation.filter(|evaluation| evaluation.step != inspection.step) {
        Some(earlier) => t!("Step {}: {examples}", grouped(earlier.step), examples),
        None => t!("On {examples}", examples),
    };
    let mut inside = pen.frame(&title);
    let mut pen = inside.padded();
    let gauges = gauges(task);
    let draw_one = if pen.height() < gauges.len() { two_to_a_line } else { with_bar };
    for (index, gauge) in gauges.iter().enumerate() {
        draw_one(&mut pen, index, gauge, evaluation.and_then(|evaluation| evaluation.get(gauge.measure)));
    }
}

fn two_to_a_line(pen: &mut Pen, index: usize, gauge: &Gauge, value: Option<f64>) {
    let half = pen.width() / 2 + 1;
    let x = index % 2 * half;
    let y = index / 2;
    pen.text(x, y, gauge.short_name, pen.theme.dim);
    pen.right(x + (half - 2).min(12), y, &gauge.measure.format_known(value), pen.theme.strong);
}

fn with_bar(pen: &mut Pen, y: usize, gauge: &Gauge, value: Option<f64>) {
    let theme = pen.theme;
    let explained = pen.width() >= 50;
    pen.text(0, y, gauge.name, theme.text);
    pen.right(BAR_START - 1, y, &gauge.measure.format_known(value), theme.strong);
    let bar = pen.width().saturating_sub(BAR_START + if explained { MEANING_WIDTH } else { 0 });
    let full = if gauge.measure == Measure::Bleu { 100.0 } else { 1.0 };
    let share = (value.unwrap_or(0.0) / full).clamp(0.0, 1.0);
    if gauge.measure != Measure::Perplexity {
        pen.repeat(BAR_START, y, bar, "─", theme.border);
        pen.repeat(BAR_START, y, (share * bar as f64).round() as usize, "━", theme.series(1));
    }
    if explained {
        pen.text(BAR_START + bar + 1, y, gauge.meaning, theme.dim);
    }
}
