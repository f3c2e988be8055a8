//! The key and value cache at the selected position: what it must hold, and the work that it saves.

use crate::controller::Inspection;
use crate::language::{counted, t};
use crate::nn::{Lengths, ModelConfig, Side, TransformerConfig, Weighting};
use crate::scenario::Hidden;
use crate::text::{Width, bytes, grouped};
use crate::ui::labels::{label_within, sign_if_too_wide};
use crate::ui::{HIDDEN, Pen, Screen};

pub const ROWS: usize = 5;
/// Where there is room: the rows of a layer, and those under the layers for the tokens, a gap and two lines of text.
const SPACED: usize = 2;
const BELOW: usize = 4;
const WIDEST_SLOT: usize = 8;

/// None for a model that cannot keep one.
pub fn config(inspection: &Inspection) -> Option<&TransformerConfig> {
    let ModelConfig::Transformer(config) = &inspection.setup.model.config else { return None };
    (config.can_cache() && !inspection.setup.tokenizer.answers_at_once()).then_some(config)
}

pub fn draw(pen: &mut Pen, screen: Screen) {
    let theme = pen.theme;
    let inspection = &screen.snapshot.inspection;
    let title = t("Key and value cache");
    let Some(config) = config(inspection) else {
        return pen.empty_frame(title, t("Only a Transformer with a causal mask keeps one."));
    };
    let tokenizer = &inspection.setup.tokenizer;
    let prompt = tokenizer.lengths(inspection.answer.input.example.source.len(), 0);
    let position = screen.views.generate.position_in(inspection);
    let now = Lengths { prefix: prompt.prefix + position, ..prompt };
    if let Some(block) = tokenizer.block().filter(|block| now.prefix > *block) {
        let why =
            t!("Past {block} tokens the text slides. Every position changes, so all {block} are read again.", block);
        return pen.empty_frame(title, &why);
    }
    if screen.hides(Hidden::Model) {
        return pen.empty_frame(title, t(HIDDEN));
    }
    let each = if inspection.decoding().beam() > 1 { t(" for each answer in the beam") } else { "" };
    let size = bytes(inspection.setup.model.cache_bytes(now).unwrap_or(0));
    let mut inside = pen.frame(&t!("{title}: it needs {size}{each}", title, size, each));
    let mut pen = inside.padded();
    let mut pen = pen.middle(usize::MAX, pen.height().min(SPACED * config.decoder_layers + BELOW));

    let last = prompt.prefix + inspection.answer.generated.logits.len() - 1;
    let y = slots(&mut pen, config, now.prefix, last, &tokens_read(inspection, prompt.prefix, position));
    pen.text(0, y, &contents(config, now), theme.text);
    let afresh: usize = (prompt.prefix..=now.prefix).sum();
    let saved =
        t!("Tokens run through the layers so far: {}. With no cache: {}.", grouped(now.prefix), grouped(afresh));
    let saved = if afresh == now.prefix {
        t("The prompt is read once. The cache saves work from the next token on.").into()
    } else {
        saved
    };
    pen.text(0, y + 1, &saved, theme.text);
}

/// The tokens that the decoder has read when it chooses the one at `position`. Empty where running text has slid.
fn tokens_read(inspection: &Inspection, prompt: usize, position: usize) -> Vec<&str> {
    let trace = &inspection.trace;
    let Some(prompt) = trace.prefix.get(..prompt).filter(|_| trace.first_position == 0) else { return Vec::new() };
    let answer = inspection.answer.generated.tokens.iter().take(position);
    let answer = answer.map(|&id| inspection.setup.tokenizer.token(Side::Target, id as usize));
    prompt.iter().map(String::as_str).chain(answer).collect()
}

/// A mark for each token, on a line for each layer if there is room, and the tokens under them. Returns the row after them.
fn slots(pen: &mut Pen, config: &TransformerConfig, tokens: usize, last: usize, read: &[&str]) -> usize {
    let theme = pen.theme;
    let layers = if config.decoder_layers + 2 <= pen.height() { config.decoder_layers } else { 1 };
    let spacing = if SPACED * layers + BELOW <= pen.height() { SPACED } else { 1 };
    let is_summed = config.attention == Weighting::Linear && config.window.is_none();
    // One line for all the layers shows what any of them keeps.
    let windows: Vec<usize> = config.windows().map(|window| window.unwrap_or(tokens)).collect();
    let window = |row: usize| {
        if layers == windows.len() {
            windows[layers - 1 - row]
        } else {
            windows.iter().copied().max().unwrap_or(tokens)
        }
    };
    let first_kept = |row: usize| if is_summed { tokens } else { tokens.saturating_sub(window(row)) };
    let left = t("each layer ").width();
    let room = pen.width().saturating_sub(left + 2).max(1);
    let pitch = (room / last.max(1)).clamp(1, WIDEST_SLOT);
    let columns = (tokens.saturating_sub(room)..last).zip((left..).step_by(pitch));
    for row in 0..layers {
        let y = spacing * row;
        let name =
            if layers == config.decoder_layers { t!("layer {}", layers - 1 - row) } else { t("each layer").into() };
        pen.text(0, y, &name, theme.dim);
        for (token, x) in columns.clone() {
            let (mark, style) = match token {
                _ if token >= tokens => ("·", theme.border),
                _ if token + 1 == tokens => (if is_summed { "Σ" } else { "■" }, theme.accent),
                _ if token < first_kept(row) => ("□", theme.dim),
                _ => ("■", theme.series(0)),
            };
            pen.put(x, y, mark, style);
        }
    }
    let y = spacing * layers;
    if pitch > 1 && pen.height() > y + 2 {
        for (token, x) in columns.take_while(|(token, _)| *token < read.len()) {
            let label = sign_if_too_wide(read[token], pitch - 1).unwrap_or(read[token]);
            pen.text(x, y, &label_within(label, pitch - 1), if token + 1 == tokens { theme.accent } else { theme.dim });
        }
    }
    y + pen.height().saturating_sub(y + 2).min(2)
}

/// The product that gives its bytes.
fn contents(config: &TransformerConfig, lengths: Lengths) -> String {
    let [d_k, d_v] = [config.d_k(), config.d_v()];
    let kept: Vec<usize> = config.windows().map(|window| lengths.prefix.min(window.unwrap_or(usize::MAX))).collect();
    let own = kept[0];
    if kept.iter().any(|other| *other != own) {
        let tokens = counted(kept.iter().sum(), "token");
        return t!(
            "{tokens} over all layers × ({d_k} + {d_v}) × {} × 4 bytes",
            counted(config.kv_heads(), "kv head"),
            tokens,
            d_k,
            d_v
        );
    }
    let tokens =
        if lengths.source > 0 { t!("({own} + {} source) tokens", lengths.source, own) } else { counted(own, "token") };
    let numbers = match (config.attention, config.window, lengths.source) {
        (Weighting::Softmax, ..) | (_, Some(_), 0) => format!("{tokens} × ({d_k} + {d_v})"),
        (_, None, 0) => t!("sums of {d_k} × ({d_v} + 1)", d_k, d_v),
        (_, None, _) => t!("2 sums of {d_k} × ({d_v} + 1)", d_k, d_v),
        (_, Some(_), _) => format!("({own} × ({d_k} + {d_v}) + {d_k} × ({d_v} + 1))"),
    };
    t!(
        "{numbers} × {} × {} × 4 bytes",
        counted(config.kv_heads(), "kv head"),
        counted(config.decoder_layers, "layer"),
        numbers
    )
}
