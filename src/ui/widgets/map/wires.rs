//! Wires of box-drawing letters, which join where they meet.

use ratatui::style::Style;

use crate::ui::Pen;

const LEFT: usize = 1;
const RIGHT: usize = 2;
const UP: usize = 4;
const DOWN: usize = 8;
/// By the directions that it leaves its cell in.
const LETTERS: [&str; 16] = [" ", "─", "─", "─", "│", "╯", "╰", "┴", "│", "╮", "╭", "┬", "│", "┤", "├", "┼"];

/// From corner to corner, each level or upright from the one before, ending in an arrowhead.
pub fn arrow(pen: &mut Pen, corners: &[(usize, usize)], style: Style) {
    wire(pen, corners, style);
    if let [.., from, to] = *corners {
        let head = match direction(from, to) {
            LEFT => "◀",
            RIGHT => "▶",
            DOWN => "▼",
            _ => "▲",
        };
        pen.put(to.0, to.1, head, style);
    }
}

pub fn wire(pen: &mut Pen, corners: &[(usize, usize)], style: Style) {
    let mut cells = corners[..1].to_vec();
    for &corner in &corners[1..] {
        while let Some(&(x, y)) = cells.last().filter(|&&last| last != corner) {
            cells.push(match direction((x, y), corner) {
                LEFT => (x - 1, y),
                RIGHT => (x + 1, y),
                DOWN => (x, y + 1),
                _ => (x, y - 1),
            });
        }
    }
    for (index, &(x, y)) in cells.iter().enumerate() {
        let neighbours =
            cells[index.saturating_sub(1)..cells.len().min(index + 2)].iter().filter(|&&other| other != (x, y));
        let own = neighbours.fold(0, |all, &other| all | direction((x, y), other));
        let there = LETTERS.iter().rposition(|letter| *letter == pen.letter_at(x, y)).unwrap_or(0);
        pen.put(x, y, LETTERS[if own == 0 { UP } else { own | there }], style);
    }
}

fn direction(from: (usize, usize), to: (usize, usize)) -> usize {
    match (to.0.cmp(&from.0), to.1 > from.1) {
        (std::cmp::Ordering::Less, _) => LEFT,
        (std::cmp::Ordering::Greater, _) => RIGHT,
        (_, true) => DOWN,
        (_, false) => UP,
    }
}

/// An upright wire as thick as the weight that it carries.
pub fn thickness(weight: f32) -> &'static str {
    match weight {
        ..0.03 => "┊",
        ..0.12 => "│",
        ..0.35 => "┃",
        _ => "█",
    }
}
