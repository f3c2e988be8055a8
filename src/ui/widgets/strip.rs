//! A vector as a strip of colour, a bar, and the legend of a scale.

use ratatui::style::Style;

use crate::text::brief;
use crate::ui::{Pen, Scale};

/// Vectors of more numbers than this are shown as colour.
pub const MOST_SPELLED: usize = 8;
const SHARE_SAMPLES: [f32; 5] = [0.0, 0.15, 0.4, 0.7, 1.0];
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

/// Returns the column after it. Short of room, the low end keeps only its sign: a signed scale is the same both ways.
pub fn legend(pen: &mut Pen, x: usize, y: usize, scale: Scale) -> usize {
    let ([low, high], size, samples) = match scale {
        Scale::Share => (["0", "1"], String::new(), SHARE_SAMPLES),
        Scale::UpTo(most) => {
            let x = pen.text(x, y, " 0 ", pen.theme.dim);
            draw(pen, x, y, SHARE_SAMPLES.len(), &SHARE_SAMPLES, Scale::Share);
            return pen.text(x + SHARE_SAMPLES.len(), y, &format!(" {} ", brief(most.into())), pen.theme.dim);
        }
        // Nothing has been measured yet, or everything is zero.
        Scale::Signed(0.0) => return x,
        Scale::Signed(most) => (["-", "+"], brief(most.into()), SIGNED_SAMPLES.map(|share| share * most)),
    };
    let full = [low, high].map(|end| format!(" {end}{size} "));
    let fits = x + full[0].len() + samples.len() + full[1].len() <= pen.width();
    let [low, high] = if fits { full } else { [low.into(), format!("{high}{size} ")] };
    let x = pen.text(x, y, &low, pen.theme.dim);
    draw(pen, x, y, samples.len(), &samples, scale);
    pen.text(x + samples.len(), y, &high, pen.theme.dim)
}

#[cfg(test)]
mod tests {
    use ratatui::buffer::Buffer;
    use ratatui::layout::Rect;

    use super::*;
    use crate::ui::{Hits, Theme, ThemeName};

    #[test]
    fn a_narrow_legend_keeps_its_number_whole() {
        let theme = Theme::new(ThemeName::Dark, true);
        for (most, number) in [(7.74, "7.74"), (1.0, "1.00"), (0.999, "0.999"), (3.2e-5, "3.2e-5")] {
            let full = 2 * number.len() + 11;
            for room in number.len() + 8..30 {
                let mut buffer = Buffer::empty(Rect::new(0, 0, 3 + room as u16, 1));
                legend(&mut Pen::new(&mut buffer, &mut Hits::default(), &theme), 3, 0, Scale::Signed(most));
                let line: String = buffer.content.iter().map(|cell| cell.symbol()).collect();
                assert!(line.contains(&format!("+{number} ")), "{line:?}");
                assert_eq!(line.contains(&format!("-{number} ")), room >= full, "{line:?}");
            }
        }
    }
}
