//! Vectors as lines of numbers, each under the same columns.

use crate::language::t;
use crate::text::{Width, brief};
use crate::ui::labels::fixed;
use crate::ui::{Pen, Scale};

pub struct VectorLine {
    /// How it follows from its neighbour: `+`, `=` and the like.
    pub sign: &'static str,
    pub name: String,
    pub numbers: Vec<f32>,
    pub is_lit: bool,
    pub is_hidden: bool,
}

impl VectorLine {
    pub fn new<'a>(sign: &'static str, name: impl Into<String>, numbers: impl IntoIterator<Item = &'a f32>) -> Self {
        Self {
            sign,
            name: name.into(),
            numbers: numbers.into_iter().copied().collect(),
            is_lit: true,
            is_hidden: false,
        }
    }
}

/// The columns of "how many" and "length".
const SUMMARY: usize = 20;

/// A line of titles, and then a line for each, `pitch` rows apart.
pub fn draw(pen: &mut Pen, lines: &[&VectorLine], pitch: usize, decimals: usize) {
    let theme = pen.theme;
    let left = lines.iter().map(|line| line.name.width() + 3).max().unwrap_or(0).max(24).min(pen.width() / 2);
    let widest = lines.iter().map(|line| line.numbers.len()).max().unwrap_or(0);
    let numbers = || lines.iter().flat_map(|line| line.numbers.iter().take(16)).copied();
    let each = numbers().map(|number| fixed(number, decimals).len() + 1).max().unwrap_or(0).max(6);
    let count = (pen.width().saturating_sub(left + SUMMARY) / each).min(widest).min(16);
    let scale = Scale::around_zero(numbers());
    let end = left + count * each;
    pen.text(
        left + 1,
        0,
        &if count < widest { t!("the first {count} numbers", count) } else { t("its numbers").into() },
        theme.dim,
    );
    pen.right(end + 11, 0, t("in all"), theme.dim);
    pen.right(end + SUMMARY, 0, t("length"), theme.dim);
    for (line, y) in lines.iter().zip((1..).step_by(pitch)) {
        let style = if line.is_lit { theme.strong } else { theme.dim };
        pen.text(0, y, line.sign, theme.accent);
        pen.part(2, y, left.saturating_sub(3), 1).text(0, 0, &line.name, style);
        if line.is_hidden {
            pen.right(left + each, y, "?", style);
            continue;
        }
        for (&number, x) in line.numbers.iter().take(count).zip((left..).step_by(each)) {
            let style = if line.is_lit && theme.has_colour() { theme.cell(scale, number).1 } else { style };
            pen.text(x, y, &format!("{:>each$}", fixed(number, decimals)), style);
        }
        if count < line.numbers.len() {
            pen.put(end + 1, y, "…", theme.dim);
        }
        let length = line.numbers.iter().map(|number| f64::from(*number).powi(2)).sum::<f64>().sqrt();
        pen.right(end + 11, y, &line.numbers.len().to_string(), style);
        pen.right(end + SUMMARY, y, &brief(length), style);
    }
}
