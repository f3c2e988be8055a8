//! One grid, large, with the selected cell's history and the head's caption under it.

use crate::inspect::HeadTrace;
use crate::language::t;
use crate::scenario::{Cells, Hidden, PanelName};
use crate::text::{Width, grouped};
use crate::ui::widgets::attention;
use crate::ui::{Caption, Landmark, Pen, Screen, split_bottom};

const LEVELS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

pub fn draw(pen: &mut Pen, screen: Screen, head: &HeadTrace) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let cell = screen.selection.cell(head);
    let lines_below = match pen.height() {
        _ if inspection.setup.can.edit_numbers || !screen.shows(PanelName::Measures) => 0,
        _ if !inspection.setup.has_timeline() => 1,
        ..16 => 1,
        _ => 2,
    };
    let [top, bottom] = split_bottom(pen.area(), lines_below);
    let shown = match screen.views.heads.cells {
        Cells::Weights => t("weights"),
        Cells::Change => {
            &inspection.subtraction().map_or(t("weights").into(), |own| t!("weights minus those of {}", own.minus))
        }
        Cells::Scores if screen.selection.switches.whole_words => t("weights (a whole word has no score)"),
        Cells::Scores if head.has_scores() => t("scores"),
        Cells::Scores => t("weights (no scores were recorded)"),
        Cells::Gradients if inspection.setup.can.are_read_only() => t("weights (gradients need training)"),
        Cells::Gradients if head.score_gradients.is_none() => t("weights (gradients need teacher forcing)"),
        Cells::Gradients => t("d loss / d score"),
    };
    let name = if inspection.trace.heads.len() > 1 { head.full_name() } else { t("Attention").into() };
    let title =
        format!("{name}: {shown}{}", head.context_change().map_or(String::new(), |change| format!(", {change}")));
    attention::panel(&mut pen.at(top), screen, head, &title, screen.views.heads.cells);

    // The room stays taken, so that the grid keeps its size when the answer is revealed.
    if screen.hides(Hidden::Weights) {
        return;
    }
    let mut pen = pen.at(bottom);
    pen.mark(Landmark::Panel(PanelName::Measures));
    let index = inspection.trace.heads.iter().position(|other| other.id == head.id).unwrap_or(0);
    let history = screen.snapshot.details.history.iter().flat_map(|past| past.iter());
    let past: Vec<_> = history.filter_map(|(step, heads)| Some((*step, *heads.get(index)?.get(cell)?))).collect();
    let y = usize::from(inspection.setup.has_timeline());
    if y > 0 {
        sparkline(&mut pen, &past);
    }
    let Caption { pattern, entropy, muted } = Caption::of(screen, index);
    let mut x = 1;
    let muted = muted.map(|figure| (t(" · whole answers if muted "), figure));
    for (name, figure) in [(t("this head: "), pattern), (t(" · entropy "), entropy)].into_iter().chain(muted) {
        x = pen.spans(x, y, &[(name, theme.dim), (&figure, theme.text)]);
    }
}

/// `past` is (step, weight), by rising step.
fn sparkline(pen: &mut Pen, past: &[(usize, f32)]) {
    let theme = pen.theme;
    let x = pen.text(1, 0, t("this cell's weight over training "), theme.dim);
    match past {
        [] => _ = pen.text(x, 0, "…", theme.dim),
        [(step, only)] => _ = pen.text(x, 0, &t!("{} at step {}", format!("{only:.2}"), grouped(*step)), theme.text),
        [(_, first), .., (last_step, last)] => {
            let x = pen.text(x, 0, &format!("{first:.2} "), theme.text);
            let end = t!("{} at step {}", format!(" {last:.2}"), grouped(*last_step));
            let cells = pen.width().saturating_sub(x + end.width() + 1).clamp(2, 48);
            for cell in 0..cells {
                let step = cell * last_step / (cells - 1);
                let (_, weight) = past[past.partition_point(|(known, _)| *known <= step).saturating_sub(1)];
                let level = ((weight * LEVELS.len() as f32) as usize).min(LEVELS.len() - 1);
                pen.put(x + cell, 0, LEVELS[level], theme.series(0));
            }
            pen.text(x + cells, 0, &end, theme.text);
        }
    }
}
