//! One head: three projections, then score, softmax and sum.

use super::wires::{arrow, wire};
use super::{Map, MapPart};
use crate::inspect::Phase;
use crate::nn::WorkedConfig;
use crate::scenario::BoxName;
use crate::ui::{Landmark, Pen};

pub fn draw(pen: &mut Pen, map: Map, config: &WorkedConfig) {
    const LEVELS: usize = 6;
    let pitch = (pen.height().saturating_sub(1) / (LEVELS - 1)).clamp(1, 5);
    let spread = (pen.width().saturating_sub(12) / 2).min(22);
    let mut pen = pen.middle(2 * spread + 12, pitch * (LEVELS - 1) + 1);
    let theme = pen.theme;
    let [context, softmax, scores, vectors, matrices, inputs] = std::array::from_fn(|level| level * pitch);
    let [query, key, value] = [0, 1, 2].map(|column| 5 + column * spread);
    let between = query.midpoint(key);
    let up = |pen: &mut Pen, x: usize, from: usize, phase| {
        if pitch > 1 {
            arrow(pen, &[(x, from - 1), (x, from + 1 - pitch)], map.wire_style(MapPart::Within(phase), theme));
        }
    };
    let named = |pen: &mut Pen, x: usize, y: usize, name: &str, phase, box_name| {
        let part = MapPart::Within(phase);
        let columns = pen.centred(x, y, name, map.style(part, theme));
        pen.hit(columns.start, y, columns.len(), 1, part);
        pen.hit(columns.start, y, columns.len(), 1, Landmark::Box(box_name));
    };

    let from_memory = if config.memory.is_some() { key } else { query };
    wire(
        &mut pen,
        &[(from_memory, inputs - 1), (from_memory, inputs), (value, inputs), (value, inputs - 1)],
        theme.dim,
    );
    let columns = [(query, "queries"), (key, "keys"), (value, "values")];
    for ((x, name), (matrix, typed)) in columns.into_iter().zip(config.projections()) {
        up(&mut pen, x, inputs, Phase::Query);
        up(&mut pen, x, matrices, Phase::Query);
        named(
            &mut pen,
            x,
            matrices,
            &typed.map_or("as it is".into(), |_| format!("× {matrix}")),
            Phase::Query,
            BoxName::Query,
        );
        named(&mut pen, x, vectors, name, Phase::Query, BoxName::Query);
    }
    let sources = if config.memory.is_some() {
        vec![(query, " inputs "), (key.midpoint(value), " memory ")]
    } else {
        vec![(key, " inputs ")]
    };
    for (x, name) in sources {
        let columns = pen.centred(x, inputs, name, theme.text);
        pen.hit(columns.start, inputs, columns.len(), 1, Landmark::Box(BoxName::Input));
    }

    let scoring = map.wire_style(MapPart::Within(Phase::Scores), theme);
    arrow(&mut pen, &[(query, vectors - 1), (query, scores), (between.saturating_sub(4), scores)], scoring);
    arrow(&mut pen, &[(key, vectors - 1), (key, scores), (between + 5, scores)], scoring);
    let summing = map.wire_style(MapPart::Within(Phase::Context), theme);
    arrow(&mut pen, &[(value, vectors - 1), (value, context), (between + 13, context)], summing);
    up(&mut pen, between, scores, Phase::Softmax);
    up(&mut pen, between, softmax, Phase::Context);
    named(&mut pen, between, scores, "scores", Phase::Scores, BoxName::Attention);
    let (name, phase) = match (map.is_lit(MapPart::Within(Phase::Mask)), config.causal_mask) {
        (true, _) => ("mask, softmax: weights", Phase::Mask),
        (false, true) => ("mask, softmax: weights", Phase::Softmax),
        (false, false) => ("softmax: weights", Phase::Softmax),
    };
    named(&mut pen, between, softmax, name, phase, BoxName::Attention);
    named(&mut pen, between, context, "weighted sum: context", Phase::Context, BoxName::Context);
    if let Some(attention) = map.opened() {
        pen.mark(Landmark::Attention(attention));
    }
}
