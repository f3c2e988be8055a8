//! The last phases. They keep two things apart: what this example asks for, and what the whole batch's update did.

use super::forward::needs_right_answer;
use crate::inspect::{HeadTrace, Phase, Trace};
use crate::language::t;
use crate::scenario::{Cells, Hidden};
use crate::text::brief;
use crate::train::{StepMetrics, clip_factor};
use crate::ui::labels::{clipped, fixed};
use crate::ui::widgets::{grid, strip};
use crate::ui::{GridData, HIDDEN, Pen, Screen, split_bottom, split_left};

pub fn draw(pen: &mut Pen, screen: Screen, phase: Phase) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let waiting = if screen.snapshot.branch().has_diverged {
        t("The next step gives a number that is not finite.")
    } else {
        t("Working it out…")
    };
    match (phase, screen.head(), &inspection.next_step) {
        (Phase::Backward | Phase::Update, ..) if screen.hides(Hidden::Weights) => {
            pen.text(1, 0, t(HIDDEN), theme.dim);
        }
        (Phase::Backward, ..) if !inspection.trace.teacher_forced => {
            needs_right_answer(&mut pen.padded(), t("A gradient"));
        }
        (Phase::Backward, Some(head), _) if head.score_gradients.is_some() => {
            grid::unframed(pen, &GridData::of(head, Cells::Gradients), screen.selection.cell(head));
        }
        (Phase::Backward, ..) => by_tensor(&mut pen.padded(), screen),
        (_, _, None) => _ = pen.padded().paragraph(0, waiting, theme.dim),
        (Phase::Clip, _, Some((metrics, _))) => clip(&mut pen.padded(), screen, *metrics),
        (_, head, Some((metrics, after))) => update(pen, screen, head, *metrics, after),
    }
}

fn clip(pen: &mut Pen, screen: Screen, metrics: StepMetrics) {
    let theme = pen.theme;
    let train = &screen.snapshot.inspection.setup.scenario.train;
    let factor = clip_factor(train, metrics.grad_norm);
    let lines = [
        (t!("loss of all {} examples", train.batch), brief(metrics.loss.into())),
        (t("norm of their gradient").into(), brief(metrics.grad_norm.into())),
        (t("clip").into(), if train.clip > 0.0 { train.clip.to_string() } else { t("off").into() }),
        (t("so it is multiplied by").into(), brief(factor.into())),
    ];
    for (y, (name, value)) in lines.iter().enumerate() {
        pen.text(0, y, name, theme.text);
        pen.right(36, y, value, theme.accent);
    }
    by_tensor(&mut pen.below(lines.len() + 1), screen);
}

/// Where this example's gradient is largest.
fn by_tensor(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let names = inspection.setup.model.tensors.list.iter().map(|tensor| tensor.name.as_str());
    let mut norms: Vec<(&str, f64)> = names.zip(inspection.trace.gradient_norms.iter().copied()).collect();
    norms.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(&(_, largest)) = norms.first() else { return };
    pen.text(0, 0, t("This one example's gradient, by tensor"), theme.strong);
    let left = norms.iter().map(|(name, _)| name.len()).max().unwrap_or(0).min(pen.width().saturating_sub(10));
    let bar = pen.width().saturating_sub(left + 9).min(30);
    for (&(name, norm), y) in norms.iter().zip(1..pen.height()) {
        pen.text(0, y, &clipped(name, left), theme.dim);
        pen.right(left + 8, y, &brief(norm), theme.text);
        strip::bar(pen, left + 9, y, bar, (norm / largest) as f32, theme.series(1));
    }
}

fn update(pen: &mut Pen, screen: Screen, head: Option<&HeadTrace>, metrics: StepMetrics, after: &Trace) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let losses =
        inspection.trace.loss().zip(after.loss()).map_or(String::new(), |(before, after)| {
            t!("; this loss {} → {}", brief(before.into()), brief(after.into()))
        });
    let optimizer = inspection.setup.scenario.train.optimizer;
    let rate = brief(metrics.learning_rate.into());
    pen.text(1, 0, &t!("{optimizer}, next rate {rate}{losses}", optimizer, rate, losses), theme.dim);
    let later = head.and_then(|head| after.head(head.id).filter(|later| later.weights.shape() == head.weights.shape()));
    let (Some(head), Some(later)) = (head, later) else { return };
    let cell = screen.selection.cell(head);
    let moved = &later.weights - &head.weights;
    let asked = match head.score_gradients.as_ref().map(|gradients| gradients[cell]) {
        Some(grad) if grad != 0.0 => t!("a {} score here", if grad < 0.0 { t("higher") } else { t("lower") }),
        _ => t("nothing here").into(),
    };
    pen.spans(1, 1, &[(t("This example asks for "), theme.text), (&asked, theme.strong)]);
    let change = format!("{} → {}", fixed(head.weights[cell], 3), fixed(later.weights[cell], 3));
    pen.spans(1, 2, &[(t("The batch moved its weight "), theme.text), (&change, theme.strong)]);
    let wide = pen.width() >= 100;
    let tall = pen.height() >= 2 * head.queries.nrows() + 12;
    let mut pen = pen.below(if wide || tall { 4 } else { 3 });
    let [left, right] = match head.score_gradients {
        Some(_) if wide => split_left(pen.area(), pen.width() / 2),
        Some(_) if tall => split_bottom(pen.area(), pen.height() / 2),
        _ => split_left(pen.area(), 0),
    };
    let grids = [
        (left, t("What this example asks: d loss / d score"), GridData::of(head, Cells::Gradients)),
        (right, t("What the batch did: change in weight"), GridData::signed(head, &moved, t("change"))),
    ];
    for (area, title, data) in grids.into_iter().filter(|(area, ..)| !area.is_empty()) {
        let mut pen = pen.at(area);
        pen.text(1, 0, title, theme.strong);
        grid::unframed(&mut pen.below(1), &data, cell);
    }
}
