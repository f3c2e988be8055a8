//! The key and value cache at the selected position: what it must hold, and the work that it saves.

use crate::controller::Inspection;
use crate::nn::{Lengths, ModelConfig, TransformerConfig, Weighting};
use crate::scenario::Hidden;
use crate::text::{bytes, counted, grouped};
use crate::ui::{HIDDEN, Pen, Screen};

pub const ROWS: usize = 5;

/// None for a model that cannot keep one.
pub fn config(inspection: &Inspection) -> Option<&TransformerConfig> {
    let ModelConfig::Transformer(config) = &inspection.setup.model.config else { return None };
    config.can_cache().then_some(config)
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let title = "Key and value cache";
    let Some(config) = config(inspection) else {
        return pen.empty_frame(title, "Only a Transformer with a causal mask keeps one.");
    };
    let tokenizer = &inspection.setup.tokenizer;
    let prompt = tokenizer.lengths(inspection.answer.input.example.source.len(), 0);
    let position = screen.views.generate.position_in(inspection);
    let now = Lengths { prefix: prompt.prefix + position, ..prompt };
    if let Some(block) = tokenizer.block().filter(|block| now.prefix > *block) {
        let why =
            format!("Past {block} tokens the text slides. Every position changes, so all {block} are read again.");
        return pen.empty_frame(title, &why);
    }
    if screen.hides(Hidden::Model) {
        return pen.empty_frame(title, HIDDEN);
    }
    let each = if inspection.decoding().beam() > 1 { " for each answer in the beam" } else { "" };
    let size = bytes(inspection.setup.model.cache_bytes(now).unwrap_or(0));
    let mut inside = pen.frame(&format!("{title}: it needs {size}{each}"));
    let mut pen = inside.padded();
    let mut pen = pen.middle(usize::MAX, pen.height().min(config.decoder_layers.max(2) + 3));

    let last = prompt.prefix + inspection.answer.generated.logits.len() - 1;
    let y = slots(&mut pen, config, now.prefix, last);
    pen.text(0, y, &contents(config, now), theme.text);
    let afresh: usize = (prompt.prefix..=now.prefix).sum();
    let saved =
        format!("Tokens run through the layers so far: {}. With no cache: {}.", grouped(now.prefix), grouped(afresh));
    let saved = if afresh == now.prefix {
        "The prompt is read once. The cache saves work from the next token on.".into()
    } else {
        saved
    };
    pen.text(0, y + 1, &saved, theme.text);
}

/// A mark for each token, on a line for each layer if there is room. Returns the row after them.
fn slots(pen: &mut Pen, config: &TransformerConfig, tokens: usize, last: usize) -> usize {
    let theme = pen.theme;
    let layers = if config.decoder_layers + 2 <= pen.height() { config.decoder_layers } else { 1 };
    let is_summed = config.attention == Weighting::Linear && config.window.is_none();
    let first_kept = if is_summed { tokens } else { tokens.saturating_sub(config.window.unwrap_or(tokens)) };
    for y in 0..layers {
        let name =
            if layers == config.decoder_layers { format!("layer {:<3}", layers - 1 - y) } else { "each layer ".into() };
        let left = pen.text(0, y, &name, theme.dim);
        let room = pen.width().saturating_sub(left + 2).max(1);
        let pitch = if 2 * last <= room { 2 } else { 1 };
        for (token, x) in (tokens.saturating_sub(room)..last).zip((left..).step_by(pitch)) {
            let (mark, style) = match token {
                _ if token >= tokens => ("·", theme.border),
                _ if token + 1 == tokens => (if is_summed { "Σ" } else { "■" }, theme.accent),
                _ if token < first_kept => ("□", theme.dim),
                _ => ("■", theme.series(0)),
            };
            pen.put(x, y, mark, style);
        }
    }
    layers + usize::from(pen.height() > layers + 2)
}

/// The product that gives its bytes.
fn contents(config: &TransformerConfig, lengths: Lengths) -> String {
    let [d_k, d_v] = [config.d_k(), config.d_v()];
    let own = lengths.prefix.min(config.window.unwrap_or(usize::MAX));
    let tokens =
        if lengths.source > 0 { format!("({own} + {} source) tokens", lengths.source) } else { counted(own, "token") };
    let numbers = match (config.attention, config.window, lengths.source) {
        (Weighting::Softmax, ..) | (_, Some(_), 0) => format!("{tokens} × ({d_k} + {d_v})"),
        (_, None, 0) => format!("sums of {d_k} × ({d_v} + 1)"),
        (_, None, _) => format!("2 sums of {d_k} × ({d_v} + 1)"),
        (_, Some(_), _) => format!("({own} × ({d_k} + {d_v}) + {d_k} × ({d_v} + 1))"),
    };
    format!(
        "{numbers} × {} × {} × 4 bytes",
        counted(config.kv_heads(), "kv head"),
        counted(config.decoder_layers, "layer")
    )
}
