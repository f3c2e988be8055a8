//! What one update does to one embedding, and so to one score, its weight and the loss.

use super::forward::needs_right_answer;
use super::vector_lines::{self, VectorLine};
use crate::inspect::{HeadTrace, Phase, Trace};
use crate::language::t;
use crate::nn::{ModelConfig, Point, Side, Site};
use crate::scenario::Hidden;
use crate::ui::labels::{fixed, quoted};
use crate::ui::{Pen, Screen};

pub fn draw(pen: &mut Pen, screen: Screen, phase: Phase) {
    let inspection = &screen.snapshot.inspection;
    let Some(head) = screen.head() else { return };
    if !inspection.trace.teacher_forced {
        return needs_right_answer(pen, t("A gradient"));
    }
    let after = inspection.next_step.as_ref().map(|(_, after)| after).filter(|_| phase == Phase::Update);
    let after = after.filter(|after| {
        after.prefix_ids == inspection.trace.prefix_ids && after.source_ids == inspection.trace.source_ids
    });
    let lines = embedding(screen, head, after);
    vector_lines::draw(pen, &lines.iter().collect::<Vec<_>>(), 1, 3);
    figures(&mut pen.below(lines.len() + 2), screen, head, after);
}

/// Of the selected key's token, as its row of the table.
fn embedding(screen: Screen, head: &HeadTrace, after: Option<&Trace>) -> Vec<VectorLine> {
    let inspection = &screen.snapshot.inspection;
    let trace = &inspection.trace;
    let ModelConfig::Transformer(config) = &inspection.setup.model.config else { return Vec::new() };
    let (_, key) = screen.selection.cell(head);
    let side = if head.id.attention.site == Site::Decoder { Side::Target } else { Side::Source };
    let scale = if config.scale_embeddings { (config.d_model as f32).sqrt() } else { 1.0 };
    let row = |trace: &Trace| trace.points[&Point::TokenEmbeddings(side)].values.row(key) / scale;
    let mut lines = vec![VectorLine::new("", t!("embedding of {}", quoted(&head.key_tokens[key])), &row(trace))];

    let name = ["source_embedding.weight", "target_embedding.weight"][side];
    let table = inspection.setup.model.tensors.list.iter().find(|tensor| tensor.name == name);
    let own = table.map(|table| table.param.row_block([&trace.source_ids, &trace.prefix_ids][side][key], 1).range());
    let gradient = trace.gradients.as_ref().zip(own).and_then(|(all, own)| all.get(own));
    lines.extend(gradient.map(|gradient| VectorLine::new("", t("this input's gradient"), gradient)));
    let is_hidden = screen.hides(Hidden::LaterSteps);
    lines.extend(
        after.map(|after| VectorLine { is_hidden, ..VectorLine::new("▸", t("after the update"), &row(after)) }),
    );
    lines
}

fn figures(pen: &mut Pen, screen: Screen, head: &HeadTrace, after: Option<&Trace>) {
    let theme = pen.theme;
    let trace = &screen.snapshot.inspection.trace;
    let cell @ (query, key) = screen.selection.cell(head);
    let position = head.output_position(query).filter(|position| *position < trace.output.len());
    let read = |trace: &Trace| {
        let head = trace.head(head.id).unwrap_or(head);
        let chance = position.map(|position| trace.probabilities[(position, trace.output_ids[position])]);
        [(!head.is_masked(query, key)).then(|| head.scores[cell]), Some(head.weights[cell]), chance, trace.loss()]
    };
    let names = [
        t!("score, {} on {}", quoted(&head.query_tokens[query]), quoted(&head.key_tokens[key])),
        t("its weight").into(),
        position.map_or(String::new(), |position| t!("probability of {}", quoted(&trace.output[position]))),
        t("loss").into(),
    ];
    let [now_at, gradient_at, after_at] = [38, 49, 59].map(|x: usize| x - 59usize.saturating_sub(pen.width()).min(x));
    pen.right(now_at, 0, t("now"), theme.dim);
    if let Some(gradients) = head.score_gradients.as_ref().filter(|_| !head.is_masked(query, key)) {
        pen.right(gradient_at, 0, t("gradient"), theme.dim);
        pen.right(gradient_at, 1, &fixed(gradients[cell], 3), theme.text);
    }
    for ((name, now), y) in names.iter().zip(read(trace)).zip(1..) {
        pen.part(2, y, now_at.saturating_sub(9), 1).text(0, 0, name, theme.strong);
        pen.right(now_at, y, &now.map_or(String::new(), |now| fixed(now, 3)), theme.text);
    }
    let Some(after) = after else { return };
    pen.right(after_at, 0, t("after"), theme.dim);
    for (figure, y) in read(after).into_iter().zip(1..) {
        let shown = |figure| if screen.hides(Hidden::LaterSteps) { "?".into() } else { fixed(figure, 3) };
        pen.right(after_at, y, &figure.map_or(String::new(), shown), theme.accent);
    }
}
