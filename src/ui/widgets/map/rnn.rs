//! An RNN unrolled over its tokens: the encoder below, the decoder above, and attention's wires between them.

use std::ops::Range;

use super::wires::{arrow, thickness, wire};
use super::{Map, MapPart};
use crate::inspect::{HeadTrace, Phase};
use crate::language::t;
use crate::nn::{RnnConfig, Wiring};
use crate::scenario::{BoxName, Cells};
use crate::text::Width;
use crate::ui::widgets::token_row::TokenRow;
use crate::ui::{Hit, Landmark, Pen};

/// The row of each part, from the top.
struct RnnRows {
    predicted: usize,
    /// Luong's attention vectors.
    combined: Option<usize>,
    decoder: usize,
    bar: usize,
    encoder: usize,
    input: usize,
}

impl RnnRows {
    /// Spare rows go to the wires, most of them to those that carry the weights.
    fn within(height: usize, has_combined: bool) -> Self {
        let [mut top, mut middle, mut asking, mut fan, mut bottom] = [0, 0, 1, 1, 0];
        let least = 8 + usize::from(has_combined);
        for turn in 0..height.saturating_sub(least).min(30) {
            match turn {
                0 | 14 => top += 1,
                1 | 6 | 12 | 19 => asking += 1,
                3 | 15 if has_combined => middle += 1,
                4 | 17 => bottom += 1,
                _ => fan += 1,
            }
        }
        let predicted = height.saturating_sub(least + 30) / 2;
        let combined = has_combined.then_some(predicted + top + 1);
        let decoder = combined.map_or(predicted + top, |combined| combined + middle) + 1;
        let bar = decoder + asking + 1;
        let encoder = bar + fan + 2;
        Self { predicted, combined, decoder, bar, encoder, input: encoder + bottom + 1 }
    }
}

struct Unrolled<'a> {
    map: Map<'a>,
    config: &'a RnnConfig,
    rows: RnnRows,
    /// Right of the rows' names.
    columns: Range<usize>,
    source: TokenRow<'a>,
    /// The first state, and then one for each token predicted.
    states: TokenRow<'a>,
    /// The selected one of those.
    now: usize,
}

pub fn draw(pen: &mut Pen, map: Map, config: &RnnConfig) {
    let trace = map.trace;
    let selection = map.screen.selection;
    let (query, key) = map.head().map_or((selection.query, trace.source.len()), |head| selection.cell(head));
    let now = 1 + query.min(trace.output.len() - 1);
    let columns = if pen.width() >= 56 { 10 } else { 2 }..pen.width().saturating_sub(1);
    let predicted: Vec<String> = std::iter::once(String::new()).chain(trace.output.iter().cloned()).collect();
    let unrolled = Unrolled {
        map,
        config,
        rows: RnnRows::within(pen.height(), config.query == Wiring::Luong && map.head().is_some()),
        source: TokenRow::new(&trace.source, columns.clone(), 2, key),
        states: TokenRow::new(&predicted, columns.clone(), 5, now),
        columns,
        now,
    };
    unrolled.names(pen);
    unrolled.encoder(pen);
    unrolled.decoder(pen);
    match map.head() {
        Some(head) => {
            unrolled.fan(pen, head);
            unrolled.query_and_context(pen);
        }
        None => unrolled.bottleneck(pen),
    }
}

impl Unrolled<'_> {
    fn band(&self, pen: &mut Pen, rows: Range<usize>, name: BoxName, part: MapPart) {
        pen.hit(0, rows.start, usize::MAX, rows.len(), Landmark::Box(name));
        pen.hit(0, rows.start, self.columns.start, rows.len(), part);
    }

    fn names(&self, pen: &mut Pen) {
        let RnnRows { predicted, combined, decoder, encoder, input, .. } = self.rows;
        let mut named = vec![
            (t("to write"), predicted..combined.unwrap_or(decoder), BoxName::Output, MapPart::Output),
            (t("decoder"), decoder..decoder + 1, BoxName::Decoder, MapPart::Cell),
            (t("encoder"), encoder..encoder + 1, BoxName::Encoder, MapPart::Memory),
            (t("reads"), input..input + 1, BoxName::Input, MapPart::Tokens),
        ];
        named.extend(
            combined.map(|row| (t("combines"), row..row + 1, BoxName::AttentionLayer, MapPart::AttentionLayer)),
        );
        for (name, rows, box_name, part) in named {
            if self.columns.start > name.width() {
                pen.text(1, rows.start, name, if self.map.is_lit(part) { pen.theme.selected } else { pen.theme.dim });
            }
            self.band(pen, rows, box_name, part);
        }
        self.band(pen, encoder + 1..input, BoxName::Input, MapPart::Embeddings);
    }

    fn encoder(&self, pen: &mut Pen) {
        let theme = pen.theme;
        let RnnRows { encoder, input, .. } = self.rows;
        let source = &self.source;
        let state = if self.map.is_lit(MapPart::Memory) { theme.accent } else { theme.text };
        let links = self.map.wire_style(MapPart::Memory, theme);
        let reach = usize::from(source.pitch >= 4);
        source.draw_labels(pen, input, |_| self.map.style(MapPart::Tokens, theme));
        for index in source.shown.clone() {
            let x = source.x(index);
            if index + 1 < source.shown.end {
                let gap = x + reach + 1..x + source.pitch - reach;
                pen.repeat(gap.start, encoder, gap.len(), "─", links);
                pen.put(
                    gap.end - 1,
                    encoder,
                    if self.config.bidirectional && gap.len() < 2 { "⇄" } else { "▸" },
                    links,
                );
                if self.config.bidirectional && gap.len() >= 2 {
                    pen.put(gap.start, encoder, "◂", links);
                }
            }
            pen.centred(x, encoder, ["h", "(h)"][reach], state);
            if input > encoder + 1 {
                arrow(pen, &[(x, input - 1), (x, encoder + 1)], self.map.wire_style(MapPart::Embeddings, theme));
            }
            pen.hit(source.start(index), encoder, source.pitch, 1, MapPart::Memory);
            pen.hit(source.start(index), input, source.pitch, 1, Landmark::Key(index));
        }
    }

    /// What is still to come is faint.
    fn decoder(&self, pen: &mut Pen) {
        let theme = pen.theme;
        let RnnRows { predicted, combined, decoder, .. } = self.rows;
        let states = &self.states;
        // While Bahdanau's decoder asks, its latest state is the one before the selected one.
        let is_asking = self.map.is_lit(MapPart::Within(Phase::Query));
        let latest = self.now - usize::from(is_asking && self.config.query == Wiring::Bahdanau);
        let style = |index: usize, part: MapPart| match index.cmp(&latest) {
            std::cmp::Ordering::Less => theme.text,
            std::cmp::Ordering::Equal if self.map.is_lit(part) || (is_asking && part == MapPart::Cell) => {
                theme.selected
            }
            std::cmp::Ordering::Equal => theme.accent,
            std::cmp::Ordering::Greater => theme.border,
        };
        states.draw_labels(pen, predicted, |index| style(index, MapPart::Output));
        for index in states.shown.clone() {
            let x = states.x(index);
            let links = if index <= latest { theme.dim } else { theme.border };
            if index > states.shown.start {
                arrow(pen, &[(states.x(index - 1) + 2, decoder), (x - 2, decoder)], links);
            }
            pen.centred(x, decoder, "(s)", style(index, MapPart::Cell));
            if index == 0 {
                // The first state predicts nothing.
                pen.put(x, predicted, " ", links);
                continue;
            }
            if let Some(row) = combined {
                let name = if self.config.attention_layer() > 0 { "(a)" } else { "(c)" };
                pen.centred(x, row, name, style(index, MapPart::AttentionLayer));
            }
            let levels: Vec<usize> = [Some(predicted), combined, Some(decoder)].into_iter().flatten().collect();
            // With no attention layer, Luong's state reaches the output only through the context.
            let count = if self.config.attention_layer() == 0 { 1 } else { 2 };
            for pair in levels.windows(2).take(count).filter(|pair| pair[1] > pair[0] + 1) {
                arrow(pen, &[(x, pair[1] - 1), (x, pair[0] + 1)], links);
            }
            pen.hit(states.start(index), predicted, states.pitch, decoder - predicted + 1, Hit::Query(index - 1));
        }
        if states.shown.contains(&self.now) {
            pen.hit(states.x(self.now) - 1, decoder, 3, 1, MapPart::Cell);
        }
    }

    /// A wire from each encoder state, as strong as its weight.
    fn fan(&self, pen: &mut Pen, head: &HeadTrace) {
        let theme = pen.theme;
        let RnnRows { bar, encoder, .. } = self.rows;
        let data = self.map.screen.grid(head, Cells::Weights);
        let weights = data.row(self.now - 1);
        pen.hit(0, bar, usize::MAX, encoder - bar, Landmark::Box(BoxName::Attention));
        pen.hit(0, bar, usize::MAX, encoder - bar, Landmark::Attention(head.id.attention));
        if self.columns.start > 2 {
            pen.text(1, bar + 1, t("weights"), theme.dim);
        }
        self.source.draw_weights(pen, bar + 1, &data, self.now - 1);
        for key in self.source.shown.clone() {
            let letter = if head.is_masked(self.now - 1, key) { "╱" } else { thickness(weights[key]) };
            for y in bar + 2..encoder {
                pen.put(self.source.x(key), y, letter, theme.wire(weights[key]));
            }
            pen.hit(
                self.source.start(key),
                bar + 1,
                self.source.pitch,
                encoder - bar - 1,
                Hit::Cell(self.now - 1, key),
            );
        }
        let last = self.columns.end.saturating_sub(1);
        wire(pen, &[(self.columns.start, bar), (last, bar)], theme.dim);
        pen.put(self.columns.start - 1, bar, "╭", theme.dim);
        pen.put(last + 1, bar, "╮", theme.dim);
        self.name_the_bar(pen, &weights);
    }

    /// On the side of the bar that the two wires leave more of.
    fn name_the_bar(&self, pen: &mut Pen, weights: &[f32]) {
        let steps = [
            (t("score"), Phase::Scores),
            (t("mask"), Phase::Mask),
            ("softmax", Phase::Softmax),
            (t("sum"), Phase::Context),
        ];
        let names_all = pen.width() >= 100 && !self.map.screen.is_minimal();
        let is_shown = |phase| phase != Phase::Mask || self.map.is_lit(MapPart::Within(phase)) || names_all;
        let steps: Vec<_> = steps.into_iter().filter(|(_, phase)| is_shown(*phase)).collect();
        let width: usize = steps.iter().map(|(name, _)| name.width() + 3).sum::<usize>() - 1;
        let (query_x, context_x) = self.wire_columns();
        let on_the_left = query_x.saturating_sub(self.columns.start) > self.columns.end.saturating_sub(context_x);
        let mut x = if on_the_left { query_x.saturating_sub(width + 2).max(self.columns.start) } else { context_x + 2 };
        x = x.min(self.columns.end.saturating_sub(width + 1));
        for (index, (name, phase)) in steps.into_iter().enumerate() {
            let part = MapPart::Within(phase);
            let start = pen.text(x, self.rows.bar, if index == 0 { " " } else { "→ " }, pen.theme.dim);
            x = pen.spans(start, self.rows.bar, &[(name, self.map.style(part, pen.theme)), (" ", pen.theme.dim)]);
            pen.hit(start, self.rows.bar, name.width(), 1, part);
        }
        if let Some(note) = self.source.weight_out_of_sight(weights).filter(|_| self.rows.encoder > self.rows.bar + 3) {
            pen.right(self.columns.end, self.rows.bar + 2, &note, pen.theme.dim);
        }
    }

    /// Where the query leaves the decoder and the context comes back: all that the two wirings differ in.
    fn wire_columns(&self) -> (usize, usize) {
        let x = self.states.x(self.now);
        match self.config.query {
            Wiring::Bahdanau => (x.saturating_sub(self.states.pitch), x),
            Wiring::Luong => (x, x + 3),
        }
    }

    fn query_and_context(&self, pen: &mut Pen) {
        let theme = pen.theme;
        let RnnRows { combined, decoder, bar, .. } = self.rows;
        let (query_x, context_x) = self.wire_columns();
        let [asks, answers] = [theme.series(1), theme.series(2)];
        let label_row = decoder.midpoint(bar);
        wire(pen, &[(query_x, decoder + 1), (query_x, bar - 1)], asks);
        pen.put(query_x, bar - 1, "▼", asks);
        match combined {
            None => arrow(pen, &[(context_x, bar - 1), (context_x, decoder + 1)], answers),
            Some(row) => {
                pen.put(context_x, decoder, " ", answers);
                arrow(pen, &[(context_x, bar - 1), (context_x, row), (context_x - 1, row)], answers);
                pen.hit(context_x - 1, row, 2, decoder - row + 1, Landmark::Box(BoxName::Context));
                self.input_feeding(pen, row);
            }
        }
        let lit_or = |part, style| if self.map.is_lit(part) { theme.selected } else { style };
        let query = MapPart::Within(Phase::Query);
        let start = pen.right(query_x.saturating_sub(1), label_row, t("query"), lit_or(query, asks));
        let mut own = pen.part(start, decoder + 1, query_x + 1 - start, bar - decoder - 1);
        own.mark(query);
        own.mark(Landmark::Box(BoxName::Query));

        let through_layer = combined.is_none() && self.config.attention_layer() > 0;
        let (name, part) = if through_layer {
            (t("context, combined"), MapPart::AttentionLayer)
        } else {
            (t("context"), MapPart::Within(Phase::Context))
        };
        let has_room = context_x + 2 + name.width() <= pen.width();
        let label_x = if has_room { context_x + 2 } else { start.saturating_sub(name.width() + 3) };
        pen.text(label_x, label_row, name, lit_or(part, answers));
        for (x, width) in [(context_x, 1), (label_x, name.width())] {
            let mut own = pen.part(x, decoder + 1, width, bar - decoder - 1);
            own.mark(part);
            own.mark(Landmark::Box(BoxName::Context));
        }
    }

    /// The attention vector before this one goes into the cell.
    fn input_feeding(&self, pen: &mut Pen, row: usize) {
        if self.config.input_feeding && self.now > 1.max(self.states.shown.start) {
            let x = self.states.x(self.now - 1) + 2;
            wire(pen, &[(x, row), (x + 1, row), (x + 1, self.rows.decoder)], pen.theme.series(3));
            pen.put(self.states.x(self.now) - 2, self.rows.decoder, "▶", pen.theme.series(3));
            pen.hit(x, row, self.states.pitch - 3, self.rows.decoder - row + 1, Landmark::Box(BoxName::AttentionLayer));
        }
    }

    /// With no attention, one wire is all that joins the encoder to the decoder.
    fn bottleneck(&self, pen: &mut Pen) {
        let RnnRows { decoder, encoder, .. } = self.rows;
        let part = MapPart::Within(Phase::Context);
        let style = pen.theme.series(2);
        let from = self.source.x(self.source.shown.end - 1);
        let to = self.states.x(self.states.shown.start);
        let level = decoder.midpoint(encoder);
        arrow(pen, &[(from, encoder - 1), (from, level), (to, level), (to, decoder + 1)], style);
        let numbers = self.config.memory_width();
        let labels = [
            t!(" one vector of {numbers} numbers: all that the decoder gets ", numbers),
            t!(" one vector of {numbers} numbers ", numbers),
            t!(" {numbers} numbers ", numbers),
        ];
        let label = labels.iter().find(|label| label.width() + 2 <= from.abs_diff(to)).unwrap_or(&labels[2]);
        pen.centred(
            from.midpoint(to),
            level,
            label,
            if self.map.is_lit(part) { pen.theme.selected } else { pen.theme.strong },
        );
        let mut own = pen.part(0, decoder + 1, usize::MAX, encoder - decoder - 1);
        own.mark(part);
        own.mark(Landmark::Box(BoxName::Summary));
    }
}
