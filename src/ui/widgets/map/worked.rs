//! One head: three projections, then score, softmax and sum.

use ratatui::style::Style;

use super::wires::{arrow, wire};
use super::{Map, MapPart};
use crate::inspect::Phase;
use crate::language::t;
use crate::nn::WorkedConfig;
use crate::scenario::BoxName;
use crate::text::Width;
use crate::ui::labels::token_label;
use crate::ui::{Landmark, Pen};

const LEVELS: usize = 6;

struct Wired<'a> {
    map: Map<'a>,
    config: &'a WorkedConfig,
    /// Rows from one level to the next.
    pitch: usize,
    /// Those of the queries, the keys and the values.
    columns: [usize; 3],
}

pub fn draw(pen: &mut Pen, map: Map, config: &WorkedConfig) {
    let pitch = (pen.height().saturating_sub(1) / (LEVELS - 1)).clamp(1, 5);
    let spread = (pen.width().saturating_sub(12) / 2).min(22);
    let mut pen = pen.middle(2 * spread + 12, pitch * (LEVELS - 1) + 1);
    let wired = Wired { map, config, pitch, columns: [0, 1, 2].map(|column| 5 + column * spread) };
    wired.projections(&mut pen);
    wired.attention(&mut pen);
    if let Some(attention) = map.opened() {
        pen.mark(Landmark::Attention(attention));
    }
}

impl Wired<'_> {
    /// From the top.
    fn rows(&self) -> [usize; LEVELS] {
        std::array::from_fn(|level| level * self.pitch)
    }

    fn wire_style(&self, pen: &Pen, phase: Phase) -> Style {
        self.map.wire_style(MapPart::Within(phase), pen.theme)
    }

    fn up(&self, pen: &mut Pen, x: usize, from: usize, phase: Phase) {
        if self.pitch > 1 {
            arrow(pen, &[(x, from - 1), (x, from + 1 - self.pitch)], self.wire_style(pen, phase));
        }
    }

    fn name(&self, pen: &mut Pen, (x, y): (usize, usize), name: &str, phase: Phase, box_name: BoxName) {
        let part = MapPart::Within(phase);
        let columns = pen.centred(x, y, name, self.map.style(part, pen.theme));
        pen.hit(columns.start, y, columns.len(), 1, part);
        pen.hit(columns.start, y, columns.len(), 1, Landmark::Box(box_name));
    }

    fn projections(&self, pen: &mut Pen) {
        let theme = pen.theme;
        let [.., vectors, matrices, inputs] = self.rows();
        let [query, key, value] = self.columns;
        let has_memory = self.config.memory.is_some();
        let first = if has_memory { key } else { query };
        wire(pen, &[(first, inputs - 1), (first, inputs), (value, inputs), (value, inputs - 1)], theme.dim);
        let columns = self.columns.into_iter().zip([t("queries"), t("keys"), t("values")]);
        for ((x, name), (matrix, typed)) in columns.zip(self.config.projections()) {
            self.up(pen, x, inputs, Phase::Query);
            self.up(pen, x, matrices, Phase::Query);
            let product = typed.map_or(t("as it is").into(), |_| format!("× {matrix}"));
            self.name(pen, (x, matrices), &product, Phase::Query, BoxName::Query);
            self.name(pen, (x, vectors), name, Phase::Query, BoxName::Query);
        }
        let named = self.named_inputs(value - query);
        let sources: &[_] =
            if has_memory { &[(query, t(" inputs ")), (key.midpoint(value), t(" memory "))] } else { &[(key, &named)] };
        let style = self.map.style(MapPart::Within(Phase::Query), theme);
        for &(x, name) in sources {
            let columns = pen.centred(x, inputs, name, style);
            pen.hit(columns.start, inputs, columns.len(), 1, Landmark::Box(BoxName::Input));
        }
    }

    /// With their tokens, where those fit.
    fn named_inputs(&self, room: usize) -> String {
        let tokens = self.map.head().map(|head| Vec::from_iter(head.query_tokens.iter().map(|one| token_label(one))));
        let named = tokens.map(|tokens| t!(" inputs: {} ", tokens.join(", ")));
        named.filter(|named| named.width() + 2 < room).unwrap_or(t(" inputs ").into())
    }

    fn attention(&self, pen: &mut Pen) {
        let [context, softmax, scores, vectors, ..] = self.rows();
        let [query, key, value] = self.columns;
        let between = query.midpoint(key);
        let scoring = self.wire_style(pen, Phase::Scores);
        arrow(pen, &[(query, vectors - 1), (query, scores), (between.saturating_sub(4), scores)], scoring);
        arrow(pen, &[(key, vectors - 1), (key, scores), (between + 5, scores)], scoring);
        let summing = self.wire_style(pen, Phase::Context);
        arrow(pen, &[(value, vectors - 1), (value, context), (between + 13, context)], summing);
        self.up(pen, between, scores, Phase::Softmax);
        self.up(pen, between, softmax, Phase::Context);
        self.name(pen, (between, scores), t("scores"), Phase::Scores, BoxName::Attention);
        let (name, phase) = match (self.map.is_lit(MapPart::Within(Phase::Mask)), self.config.causal_mask) {
            (true, _) => (t("mask, softmax: weights"), Phase::Mask),
            (false, true) => (t("mask, softmax: weights"), Phase::Softmax),
            (false, false) => (t("softmax: weights"), Phase::Softmax),
        };
        self.name(pen, (between, softmax), name, phase, BoxName::Attention);
        self.name(pen, (between, context), t("weighted sum: context"), Phase::Context, BoxName::Context);
    }
}
