//! One stack of a Transformer. The residual stream runs up its right side, and each sublayer reads it and adds to it.

use std::ops::Range;

use super::wires::{arrow, wire};
use super::{Map, MapPart};
use crate::language::t;
use crate::nn::{AttentionId, HeadId, Side, Site, SublayerId, SublayerPlan, TransformerConfig, Weighting};
use crate::scenario::BoxName;
use crate::text::Width;
use crate::ui::{Hit, Landmark, Pen};

/// One line of a tower's plan, from the top.
enum Storey {
    Open(usize),
    Folded(Range<usize>),
}

pub struct Tower<'a> {
    pub map: Map<'a>,
    pub config: &'a TransformerConfig,
    pub side: Side,
    /// The rows that a sublayer takes.
    pub pitch: usize,
    /// Only the selected layer is open.
    pub folded: bool,
}

impl Tower<'_> {
    /// From the top.
    fn sublayers(&self, layer: usize) -> Vec<SublayerPlan> {
        self.config.sublayers(self.side, layer).into_iter().rev().collect()
    }

    fn storeys(&self) -> Vec<Storey> {
        let depth = self.config.depth(self.side);
        if !self.folded {
            return (0..depth).rev().map(Storey::Open).collect();
        }
        let open = self.map.opened().map_or(0, |attention| attention.layer).min(depth - 1);
        let folded = |layers: Range<usize>| (!layers.is_empty()).then_some(Storey::Folded(layers));
        folded(open + 1..depth).into_iter().chain([Storey::Open(open)]).chain(folded(0..open)).collect()
    }

    /// From its top border to its bottom one.
    pub fn height(&self) -> usize {
        let rows = |storey: &Storey| match storey {
            Storey::Open(layer) => 1 + self.pitch * self.sublayers(*layer).len(),
            Storey::Folded(_) => 1,
        };
        1 + self.storeys().iter().map(rows).sum::<usize>()
    }

    /// The stream's column in a tower of this width.
    pub fn stream(width: usize) -> usize {
        width.saturating_sub(if width >= 40 { 9 } else { 3 })
    }

    /// Returns the rows at which the encoder's output is read.
    pub fn draw(&self, pen: &mut Pen) -> Vec<usize> {
        let theme = pen.theme;
        let right = pen.width().saturating_sub(1);
        let bottom = self.height() - 1;
        let stream = Self::stream(pen.width());
        pen.mark(Landmark::Box([BoxName::Encoder, BoxName::Decoder][self.side]));
        wire(pen, &[(1, 0), (right, 0), (right, bottom), (0, bottom), (0, 0), (1, 0)], theme.border);
        pen.hit(stream, 0, 1, bottom + 1, Landmark::Box(BoxName::Residual));
        let mut reads_memory = Vec::new();
        let mut rows = Vec::new();
        let mut y = 0;
        for storey in self.storeys() {
            wire(pen, &[(0, y), (right, y)], theme.border);
            let name = match &storey {
                Storey::Folded(layers) if layers.len() > 1 => {
                    t!(" layers {}–{} ", layers.start, layers.end - 1)
                }
                Storey::Folded(Range { start: layer, .. }) | Storey::Open(layer) => t!(" layer {layer} ", layer),
            };
            pen.part(1, y, stream.saturating_sub(1), 1).text(0, 0, &name, theme.dim);
            match storey {
                Storey::Open(layer) => {
                    rows.extend(self.sublayers(layer).into_iter().zip((y + 1..).step_by(self.pitch)));
                    y += self.pitch * self.sublayers(layer).len();
                }
                Storey::Folded(layers) => reads_memory.extend(self.mark_folded(pen, layers, y).then_some(y)),
            }
            y += 1;
        }
        for y in 0..=bottom {
            pen.put(stream, y, "┃", theme.series(2));
        }
        for (plan, top) in rows {
            let name_row = self.sublayer(&mut pen.part(0, top, usize::MAX, self.pitch), plan);
            if plan.site() == Some(Site::Cross) {
                reads_memory.push(top + name_row);
            }
        }
        reads_memory
    }

    /// A click opens the nearest of them. True if they have cross attention.
    fn mark_folded(&self, pen: &mut Pen, layers: Range<usize>, y: usize) -> bool {
        let is_above = self.map.opened().is_some_and(|opened| opened.layer < layers.start);
        let nearest = if is_above { layers.start } else { layers.end - 1 };
        let mut has_cross = false;
        for plan in layers.flat_map(|layer| self.sublayers(layer)) {
            let SublayerId::Attention(attention) = plan.id else { continue };
            has_cross |= attention.site == Site::Cross;
            pen.hit(0, y, usize::MAX, 1, Landmark::Attention(attention));
            if attention.layer == nearest {
                pen.hit(0, y, usize::MAX, 1, Hit::Head(HeadId { attention, head: 0 }));
            }
        }
        has_cross
    }

    /// Returns the row of its name.
    fn sublayer(&self, pen: &mut Pen, plan: SublayerPlan) -> usize {
        let id = plan.id;
        let theme = pen.theme;
        let stream = Self::stream(pen.width());
        let is_opened = self.map.opened().is_some_and(|opened| id == SublayerId::Attention(opened));
        let is_lit =
            self.map.is_lit(MapPart::Sublayer(id)) || (is_opened && matches!(self.map.lit, Some(MapPart::Within(_))));
        let wires = if is_lit { theme.accent } else { theme.dim };
        let row = usize::from(self.pitch > 1);
        let end = self.label(pen, plan, row, is_lit);
        let turn = stream.saturating_sub(if stream > end + 6 { 4 } else { 2 }).max(end);
        match self.pitch {
            1 => arrow(pen, &[(end.min(stream.saturating_sub(2)), 0), (stream.saturating_sub(1), 0)], wires),
            2 => {
                arrow(pen, &[(4, 0), (stream.saturating_sub(1), 0)], wires);
                pen.put(3, 0, "╭", wires);
                arrow(pen, &[(turn + 1, 1), (end, 1)], wires);
                pen.repeat(turn + 1, 1, stream.saturating_sub(turn + 1), "─", wires);
                pen.put(stream, 1, "┨", theme.series(2));
            }
            _ => {
                arrow(pen, &[(4, 0), (stream.saturating_sub(1), 0)], wires);
                pen.put(3, 0, "╭", wires);
                wire(pen, &[(4, 2), (stream.saturating_sub(1), 2)], wires);
                pen.put(3, 2, "╰", wires);
                pen.put(stream, 2, "┨", theme.series(2));
            }
        }
        let addition = MapPart::Addition(id);
        if !plan.keeps_input {
            self.cut_the_stream(pen, stream);
        }
        let junction = if plan.keeps_input { "⊕" } else { "┚" };
        pen.put(stream, 0, junction, if self.map.is_lit(addition) { theme.selected } else { theme.strong });
        if self.pitch > 1 {
            self.annotate(pen, plan, stream);
        }
        if plan.norms_sum && stream + 7 < pen.width() {
            pen.text(stream + 2, 0, t("norm"), self.map.wire_style(addition, theme));
        } else if plan.norms_input && self.pitch > 2 {
            pen.right(stream.saturating_sub(2), 2, t(" norm "), wires);
        }
        pen.hit(stream.saturating_sub(1), 0, 3, 1, addition);
        row
    }

    /// With no residual connection, all of the stream goes through the sublayer.
    fn cut_the_stream(&self, pen: &mut Pen, stream: usize) {
        let reads_at = self.pitch.min(3) - 1;
        pen.put(stream, 1.min(reads_at), " ", pen.theme.text);
        pen.put(stream, reads_at, "┒", pen.theme.series(2));
    }

    /// On the wire out of the sublayer, and what does not fit there on the wire into it.
    fn annotate(&self, pen: &mut Pen, plan: SublayerPlan, stream: usize) {
        let mut wires = [String::new(), String::new()];
        for note in self.notes(plan) {
            let overflows = 5 + wires[0].width() + note.width() + 2 > stream.saturating_sub(2);
            let wire = &mut wires[usize::from(overflows && self.pitch > 2 && !wires[0].is_empty())];
            *wire += &format!("{} {note} ", if wire.is_empty() { "" } else { "─" });
        }
        let style = pen.theme.series(1);
        pen.part(0, 0, stream.saturating_sub(2), 1).text(5, 0, &wires[0], style);
        pen.part(0, 2, stream.saturating_sub(8), 1).text(5, 0, &wires[1], style);
    }

    /// How it differs from the 2017 paper's.
    fn notes(&self, plan: SublayerPlan) -> Vec<String> {
        let config = self.config;
        let of_both = [
            plan.is_parallel.then(|| t("beside attention").into()),
            plan.norms_output.then(|| t("then norm").into()),
            self.is_adapted(plan).then(|| "W + BA".into()),
        ];
        let is_partly_turned = config.rotated_width() < config.d_k();
        let of_attention = [
            (config.kv_heads() < config.heads).then(|| t!("{} heads share k,v", config.heads / config.kv_heads())),
            config.qk_norm.then(|| t("q,k normed").into()),
            plan.positions.map(|positions| {
                if is_partly_turned {
                    t!("{positions} on {} of {}", config.rotated_width(), config.d_k(), positions)
                } else {
                    positions.to_string()
                }
            }),
            plan.window().map(|window| t!("window {window}", window)),
            (config.attention == Weighting::Linear).then(|| t("linear").into()),
        ];
        of_both.into_iter().chain(of_attention.into_iter().filter(|_| plan.site().is_some())).flatten().collect()
    }

    fn is_adapted(&self, plan: SublayerPlan) -> bool {
        let Some(lora) = &self.config.extras.lora else { return false };
        let (SublayerId::Attention(AttentionId { layer, .. }) | SublayerId::FeedForward { layer, .. }) = plan.id;
        let own = format!("{}.layers.{layer}.", ["encoder", "decoder"][self.side]);
        let site_of = |name: &str| name.contains("_attn.").then(|| name.starts_with("multihead_attn."));
        lora.layers
            .iter()
            .filter_map(|name| name.strip_prefix(&own))
            .any(|name| site_of(name) == plan.site().map(|site| site == Site::Cross))
    }

    /// Its name, and a square for each head. Returns the column after them.
    fn label(&self, pen: &mut Pen, plan: SublayerPlan, row: usize, is_lit: bool) -> usize {
        let stream = Self::stream(pen.width());
        let (names, box_name): (&[&str], _) = match plan.site() {
            None => (&[t("feed-forward")], BoxName::FeedForward),
            Some(Site::Cross) => (&[t("cross attention"), t("cross")], BoxName::CrossAttention),
            _ if plan.is_causal() => {
                (&[t("masked self-attention"), t("masked self"), t("masked")], BoxName::SelfAttention)
            }
            _ => (&[t("self-attention"), t("self")], BoxName::SelfAttention),
        };
        pen.hit(1, 0, stream, usize::MAX, Landmark::Box(box_name));
        pen.hit(1, 0, stream.saturating_sub(2), usize::MAX, MapPart::Sublayer(plan.id));
        let room = stream.saturating_sub(5);
        let name = names
            .iter()
            .find(|name| name.width() + 1 + self.config.heads.min(8) <= room)
            .unwrap_or(&names[names.len() - 1]);
        let x = pen.text(2, row, name, pen.theme.label(is_lit)) + 1;
        let SublayerId::Attention(attention) = plan.id else { return x };
        pen.hit(1, 0, stream, usize::MAX, Landmark::Attention(attention));
        pen.hit(1, 0, stream, usize::MAX, Landmark::Box(BoxName::Attention));
        self.heads(pen, attention, x..room + 2, row) + 1
    }

    fn heads(&self, pen: &mut Pen, attention: AttentionId, columns: Range<usize>, row: usize) -> usize {
        let theme = pen.theme;
        let count = self.config.heads;
        let selected = self.map.head().map(|head| head.id);
        if count > columns.len() {
            let text = match selected.filter(|head| head.attention == attention) {
                Some(head) => (format!("■{}/{count}", head.head), theme.accent),
                None => (format!("□×{count}"), theme.dim),
            };
            pen.hit(columns.start, row, text.0.width(), 1, Hit::Head(HeadId { attention, head: 0 }));
            return pen.spans(columns.start, row, &[text]);
        }
        let pitch = if 2 * count <= columns.len() { 2 } else { 1 };
        let group = count / self.config.kv_heads();
        // Heads that share keys and values are joined, or where there is no room for that, stand together.
        let apart = usize::from(pitch == 1 && group > 1 && count + count / group <= columns.len());
        let place = |head: usize| columns.start + pitch * head + apart * (head / group);
        for head in 0..count {
            let x = place(head);
            if pitch == 2 && head % group > 0 {
                pen.put(x - 1, row, "═", theme.series(1));
            }
            let id = HeadId { attention, head };
            let (letter, style) = match self.map.trace.head(id) {
                Some(head) if head.is_muted() => ("×", theme.bad),
                _ if selected == Some(id) => ("■", theme.accent),
                _ => ("□", theme.dim),
            };
            pen.put(x, row, letter, style);
            pen.hit(x, row, pitch, 1, Hit::Head(id));
        }
        place(count - 1) + 1
    }
}
