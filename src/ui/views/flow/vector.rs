//! One token's vector on its way up a Transformer: what each box reads, and what it adds.

use nalgebra::RowDVector;

use super::vector_lines::{self, VectorLine};
use crate::inspect::{HeadTrace, Phase, Trace};
use crate::language::t;
use crate::nn::{ModelConfig, Point, Side, Site, SublayerId, SublayerPlan};
use crate::ui::labels::{fixed, quoted};
use crate::ui::widgets::map::MapPart;
use crate::ui::words::phases::PhaseInfo;
use crate::ui::{Pen, Screen};

struct Token<'a> {
    trace: &'a Trace,
    side: Side,
    position: usize,
}

pub fn draw(pen: &mut Pen, screen: Screen, stage: &PhaseInfo) {
    let inspection = &screen.snapshot.inspection;
    let (ModelConfig::Transformer(config), Some(head)) = (&inspection.setup.model.config, screen.head()) else {
        return;
    };
    let side = if head.id.attention.site == Site::Encoder { Side::Source } else { Side::Target };
    let token = Token { trace: &inspection.trace, side, position: screen.selection.cell(head).0 };
    let plans: Vec<SublayerPlan> = config.all_sublayers(side).collect();
    let opened = SublayerId::Attention(head.id.attention);
    let reached = match MapPart::of(stage) {
        Some(MapPart::Within(_)) => Some(opened),
        Some(MapPart::Sublayer(id) | MapPart::Addition(id)) => Some(id),
        Some(MapPart::Output) => plans.last().map(|plan| plan.id),
        Some(MapPart::Memory) if side == Side::Source => plans.last().map(|plan| plan.id),
        _ => None,
    };

    // From the bottom up.
    let mut lines = token.embedded(plans[0].id);
    for plan in &plans[..plans.iter().position(|plan| Some(plan.id) == reached).map_or(0, |last| last + 1)] {
        // What the next box reads stays lit.
        let read = lines.len() - 1;
        for line in &mut lines[..read] {
            line.is_lit = false;
        }
        if plan.norms_input {
            lines.push(token.line("", t("norm: what the box reads"), Point::SublayerInput(plan.id)));
        }
        let is_inside = plan.id == opened && (Phase::Query..=Phase::Mix).contains(&stage.phase);
        lines.extend(if is_inside { token.inside(head, stage.phase) } else { token.through(plan) });
    }

    let mut top = 0;
    if let Some(position) = head.output_position(token.position).filter(|_| stage.phase == Phase::Output) {
        top = next_token(pen, screen, position);
    }
    let room = pen.height().saturating_sub(top + 1);
    let pitch = if 2 * lines.len() <= room { 2 } else { 1 };
    let shown: Vec<&VectorLine> = lines.iter().rev().take(room).collect();
    // It stands on the floor, so a line stays where it is as the next boxes are added.
    let spare = (room + pitch - 1).saturating_sub(pitch * shown.len());
    vector_lines::draw(&mut pen.below(top + spare), &shown, pitch, 2);
}

/// Returns the row after it.
fn next_token(pen: &mut Pen, screen: Screen, position: usize) -> usize {
    let inspection = &screen.snapshot.inspection;
    if position >= inspection.trace.probabilities.nrows() {
        return 0;
    }
    let theme = pen.theme;
    let mut x = pen.spans(0, 0, &[("▲ ", theme.accent), (t("next token"), theme.strong)]).max(22);
    for (id, chance) in inspection.trace.likeliest(position, 4) {
        let token = quoted(inspection.setup.tokenizer.token(Side::Target, id));
        x = pen.spans(x + 3, 0, &[(token + " ", theme.strong), (fixed(chance, 2), theme.accent)]);
    }
    2
}

impl Token<'_> {
    fn at(&self, point: Point) -> RowDVector<f32> {
        self.trace.points[&point].values.row(self.position).into_owned()
    }

    fn line(&self, sign: &'static str, name: impl Into<String>, point: Point) -> VectorLine {
        VectorLine::new(sign, name, &self.at(point))
    }

    fn embedded(&self, first: SublayerId) -> Vec<VectorLine> {
        let token = quoted(&[&self.trace.source, &self.trace.prefix][self.side][self.position]);
        let mut lines = vec![self.line("", t!("embedding of {token}", token), Point::TokenEmbeddings(self.side))];
        if self.trace.points.contains_key(&Point::PositionEmbeddings(self.side)) {
            lines.push(self.line("+", t!("position {}", self.position), Point::PositionEmbeddings(self.side)));
        }
        let start = self.at(Point::ResidualBefore(first));
        let parts: f32 = lines.iter().map(|line| line.numbers[0]).sum();
        // BERT adds a segment's vector too, and then has a norm.
        let is_their_sum = (start[0] - parts).abs() <= 1e-4 * (1.0 + parts.abs());
        if lines.len() > 1 || !is_their_sum {
            lines.push(VectorLine::new(if is_their_sum { "=" } else { "▲" }, t("its vector"), &start));
        }
        lines
    }

    fn through(&self, plan: &SublayerPlan) -> Vec<VectorLine> {
        let (name, layer) = match plan.id {
            SublayerId::Attention(id) if id.site == Site::Cross => (t("cross attention"), id.layer),
            SublayerId::Attention(id) => (t("self-attention"), id.layer),
            SublayerId::FeedForward { layer, .. } => (t("feed-forward"), layer),
        };
        let output = self.at(Point::SublayerOutput(plan.id));
        let mut lines = vec![VectorLine::new(
            if plan.keeps_input { "+" } else { "▲" },
            t!("{name}, layer {layer}", name, layer),
            &output,
        )];
        if plan.norms_sum && plan.keeps_input {
            lines.push(VectorLine::new("=", t("the sum"), &(self.at(Point::ResidualBefore(plan.id)) + output)));
        }
        let (sign, name) = if plan.norms_sum { ("▲", t("norm: its vector")) } else { ("=", t("its vector")) };
        lines.push(self.line(sign, name, Point::ResidualAfter(plan.id)));
        lines
    }

    fn inside(&self, head: &HeadTrace, phase: Phase) -> Vec<VectorLine> {
        let number = head.id.head;
        if phase < Phase::Context {
            let own = [(t("query"), &head.queries), (t("key"), &head.keys), (t("value"), &head.values)];
            // In cross attention, the keys and values are other tokens'.
            let own = own.into_iter().take(if head.id.attention.site == Site::Cross { 1 } else { 3 }).rev();
            let line = |(role, all): (&str, &nalgebra::DMatrix<f32>)| {
                VectorLine::new("▲", t!("head {number}: {role}", number, role), all.row(self.position).iter())
            };
            return own.map(line).collect();
        }
        let heads = self.trace.heads.iter().filter(|other| other.id.attention == head.id.attention);
        let context = |head: &HeadTrace| {
            VectorLine::new("▲", t!("head {}: context", head.id.head), head.context.row(self.position).iter())
        };
        let mut lines: Vec<VectorLine> = heads.map(context).collect();
        if phase == Phase::Mix {
            let joined: Vec<f32> = lines.iter().flat_map(|line| line.numbers.clone()).collect();
            lines.push(VectorLine::new("▲", t("joined, end to end"), &joined));
            lines.push(self.line(
                "▲",
                t("× Wo: what it adds"),
                Point::SublayerOutput(SublayerId::Attention(head.id.attention)),
            ));
        }
        lines
    }
}
