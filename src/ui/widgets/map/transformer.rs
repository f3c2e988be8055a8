//! A Transformer as its towers: side by side, or in a narrow panel the decoder above the encoder.

use super::tower::Tower;
use super::wires::{arrow, wire};
use super::{Map, MapPart};
use crate::language::t;
use crate::nn::{Side, Site, TransformerConfig};
use crate::scenario::BoxName;
use crate::text::Width;
use crate::ui::labels::{clipped, quoted, token_label};
use crate::ui::{Landmark, Pen};

/// A name and an arrow above a tower, and what it reads below.
const ROUND_A_TOWER: usize = 2;
const WIDEST_TOWER: usize = 52;

/// Where a tower's top left corner is, and how wide it is.
#[derive(Clone, Copy)]
struct Footing {
    x: usize,
    y: usize,
    width: usize,
}

pub fn draw(pen: &mut Pen, map: Map, config: &TransformerConfig) {
    let has_encoder = config.encoder_layers > 0 && config.decoder_layers > 0;
    // BERT's one tower stands where a decoder would.
    let last = if config.decoder_layers > 0 { Side::Target } else { Side::Source };
    let is_stacked = has_encoder && pen.width() < 50;
    let towers = |(folded, pitch)| [Side::Source, last].map(|side| Tower { map, config, side, pitch, folded });
    let height = |[encoder, decoder]: &[Tower; 2]| {
        let below = if has_encoder { encoder.height() + ROUND_A_TOWER } else { 0 };
        let above = decoder.height() + ROUND_A_TOWER;
        if is_stacked { above + below } else { above.max(below) }
    };
    // Every layer open if the wires still have room, and otherwise the selected one.
    let plans = [(false, 4), (false, 3), (false, 2), (true, 4), (true, 3), (false, 1), (true, 2)];
    let fitting = plans.into_iter().map(towers).find(|towers| height(towers) <= pen.height());
    let towers = fitting.unwrap_or_else(|| towers((true, 1)));
    let total = height(&towers);
    let [encoder, decoder] = &towers;

    let gutter = if !has_encoder {
        0
    } else if is_stacked {
        3
    } else {
        (pen.width() / 8).clamp(6, 18)
    };
    let abreast = if has_encoder && !is_stacked { 2 } else { 1 };
    let width = (pen.width().saturating_sub(gutter) / abreast).min(WIDEST_TOWER);
    let mut pen = pen.middle(abreast * width + gutter, total);
    let decoder_x = pen.width().saturating_sub(width);
    let decoder_y = if is_stacked { 1 } else { total - 1 - decoder.height() };
    let reads_memory = draw_tower(&mut pen, decoder, Footing { x: decoder_x, y: decoder_y, width });
    if has_encoder {
        let footing = Footing { x: if is_stacked { decoder_x } else { 0 }, y: total - 1 - encoder.height(), width };
        let gutter_x = if is_stacked { 0 } else { width + 1 };
        memory_wire(&mut pen, map, footing, gutter_x..decoder_x, &reads_memory);
        draw_tower(&mut pen, encoder, footing);
    }
}

/// Returns the rows at which it reads the encoder's output.
fn draw_tower(pen: &mut Pen, tower: &Tower, Footing { x, y, width }: Footing) -> Vec<usize> {
    let theme = pen.theme;
    let map = tower.map;
    let stream = x + Tower::stream(width);
    let below = y + tower.height();
    let reads_memory = tower.draw(&mut pen.part(x, y, width, tower.height()));
    let name = [t("encoder"), t("decoder")][tower.side];
    pen.text(x + 1, y - 1, name, theme.strong);
    pen.hit(x, y - 1, name.width() + 1, 1, Landmark::Box([BoxName::Encoder, BoxName::Decoder][tower.side]));
    if tower.side == Side::Target || tower.config.decoder_layers == 0 {
        pen.put(stream, y, "▲", theme.series(2));
        let mut pen = pen.part(x + name.width() + 2, y - 1, width.saturating_sub(name.width() + 2), 1);
        let text = clipped(&prediction(map), pen.width());
        pen.centred(stream.saturating_sub(x + name.width() + 2), 0, &text, map.style(MapPart::Output, theme));
        pen.mark(MapPart::Output);
        pen.mark(Landmark::Box(BoxName::Output));
    }

    let is_followed = map.opened().is_some_and(|opened| (opened.site == Site::Encoder) == (tower.side == Side::Source));
    let is_lit = map.is_lit(MapPart::Tokens) || (is_followed && map.is_lit(MapPart::Embeddings));
    let tokens = [&map.trace.source, &map.trace.prefix][tower.side];
    let gap = map.tokenizer.gap(tower.side);
    let text = tokens.iter().map(|token| token_label(token).replace('␣', " ")).collect::<Vec<_>>().join(gap);
    let plus = if tower.config.positions.are_added() { t(" + positions") } else { "" };
    let mut pen = pen.part(x, below, width, 1);
    let text = if width >= 30 { clipped(&text, width - plus.width() - 1) } else { t("tokens").into() };
    pen.spans(1, 0, &[(text.as_str(), theme.label(is_lit)), (plus, if is_lit { theme.accent } else { theme.dim })]);
    pen.mark(MapPart::Embeddings);
    pen.mark(Landmark::Box(BoxName::Input));
    reads_memory.into_iter().map(|row| y + row).collect()
}

/// The likeliest token at the selected position, where the selected head is at one.
fn prediction(map: Map) -> String {
    let position = map.head().and_then(|head| head.output_position(map.screen.selection.cell(head).0));
    let position = position.filter(|position| *position < map.trace.probabilities.nrows());
    let Some((id, chance)) = position.map(|position| map.trace.likeliest(position, 1)[0]) else {
        return match map.tokenizer.mask_token() {
            Some(mask) => t!("a token for each {mask}", mask),
            None if map.tokenizer.answers_at_once() => t("a vector for each token").into(),
            None => t("next token").into(),
        };
    };
    format!(
        "{}: {} {chance:.2}",
        map.tokenizer.mask_token().unwrap_or(t("next")),
        quoted(map.tokenizer.token(Side::Target, id))
    )
}

/// From the top of the encoder, through the gutter, to each cross attention.
fn memory_wire(pen: &mut Pen, map: Map, encoder: Footing, gutter: std::ops::Range<usize>, rows: &[usize]) {
    let style = if map.is_lit(MapPart::Memory) { pen.theme.accent } else { pen.theme.series(1) };
    let stream = encoder.x + Tower::stream(encoder.width);
    let level = encoder.y - 1;
    let end = gutter.end.saturating_sub(1).max(gutter.start + 1);
    let top = rows.iter().copied().fold(level, usize::min);
    let bottom = rows.iter().copied().fold(level, usize::max);
    for &row in rows {
        arrow(
            pen,
            &[(stream, encoder.y), (stream, level), (gutter.start, level), (gutter.start, row), (end, row)],
            style,
        );
        let mut pen = pen.part(gutter.start + 1, row, (end - gutter.start).saturating_sub(1), 1);
        let label =
            [t(" keys, values "), "k,v"].into_iter().find(|label| label.width() <= pen.width()).unwrap_or_default();
        pen.centred(pen.width().saturating_sub(1) / 2, 0, label, style);
    }
    wire(pen, &[(gutter.start, top), (gutter.start, bottom)], style);
    for (x, y, width, height) in [
        (gutter.start, top, gutter.len(), bottom - top + 1),
        (stream.min(gutter.start), level, stream.abs_diff(gutter.start) + 1, 1),
    ] {
        pen.hit(x, y, width, height, MapPart::Memory);
        pen.hit(x, y, width, height, Landmark::Box(BoxName::Memory));
    }
}
