//! A vector as a strip of colour, a bar, and the legend of a scale.

use ratatui::style::Style;

use crate::text::brief;
use crate::view::{Pen, Scale};

/// Vectors of more numbers than this are shown as colour.
pub const MOST_SPELLED: usize = 8;
/// What a legend shows of a scale from −1 to 1.
pub const SIGNED_SAMPLES: [f32; 5] = [-1.0, -0.4, 0.0, 0.4, 1.0];

/// How many numbers a strip of this width can show. A cell holds two where there is colour.
pub fn capacity(pen: &Pen, width: usize) -> usize {
    if pen.theme.has_colour() { 2 * width } else { width }
}

/// The columns that `count` numbers take when `width` is on offer.
pub fn used_width(count: usize, width: usize) -> usize {
    if count > width { count.div_ceil(2).min(width) } else { count * (width / count.max(1)).min(3) }
}

/// Never averages: the caller passes no more numbers than [`capacity`].
pub fn draw(pen: &mut Pen, x: usize, y: usize, width: usize, values: &[f32], scale: Scale) {
    let theme = pen.theme;
    if values.len() > width && theme.has_colour() {
        for (pair, x) in values.chunks(2).zip(x..x + width) {
            let left = theme.fill(scale, pair[0]);
            match pair.get(1) {
                Some(&right) => pen.put(x, y, "▐", Style::new().bg(left).fg(theme.fill(scale, right))),
                None => pen.put(x, y, "▌", Style::new().fg(left)),
            }
        }
        return;
    }
    let each = (width / values.len().max(1)).clamp(1, 3);
    for (index, &value) in values.iter().enumerate().take(width) {
        let (letter, style) = theme.cell(scale, value);
        pen.repeat(x + index * each, y, each, letter, style);
    }
}

/// A share from 0 to 1, to an eighth of a cell. Returns the column after it.
pub fn bar(pen: &mut Pen, x: usize, y: usize, width: usize, share: f32, style: Style) -> usize {
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f32).round() as usize;
    pen.repeat(x, y, eighths / 8, "█", style);
    if let Some(last) = ["▏", "▎", "▍", "▌", "▋", "▊", "▉"].get((eighths % 8).wrapping_sub(1)) {
        pen.put(x + eighths / 8, y, last, style);
    }
    x + eighths.div_ceil(8)
}

/// Returns the column after it.
pub fn legend(pen: &mut Pen, x: usize, y: usize, scale: Scale) -> usize {
    legend_between(pen, x, y, scale, ends(scale).map(|end| format!(" {end} ")))
}

/// The low end keeps only its sign: a signed scale is the same both ways.
pub fn short_legend(pen: &mut Pen, x: usize, y: usize, scale: Scale) -> usize {
    let [low, high] = ends(scale);
    legend_between(pen, x, y, scale, [low[..1].into(), high + " "])
}

fn ends(scale: Scale) -> [String; 2] {
    match scale {
        Scale::Share => ["0".into(), "1".into()],
        Scale::Signed(most) => ["-", "+"].map(|sign| format!("{sign}{}", brief(most.into()))),
    }
}

fn legend_between(pen: &mut Pen, x: usize, y: usize, scale: Scale, [low, high]: [String; 2]) -> usize {
    let samples = match scale {
        Scale::Share => [0.0, 0.15, 0.4, 0.7, 1.0],
        Scale::Signed(most) => SIGNED_SAMPLES.map(|share| share * most),
    };
    let x = pen.text(x, y, &low, pen.theme.dim);
    draw(pen, x, y, samples.len(), &samples, scale);
    pen.text(x + samples.len(), y, &high, pen.theme.dim)
}
