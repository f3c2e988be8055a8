//! A canvas of Braille dots: two across and four down in each cell.

use ratatui::style::Style;

use crate::ui::Pen;

const BLANK: u32 = 0x2800;
/// Each dot's bit in the letter's code, by column and row.
const BITS: [[u8; 4]; 2] = [[0, 1, 2, 6], [3, 4, 5, 7]];

/// (across, down), in dots.
pub type Dot = (usize, usize);

pub struct Canvas {
    cells: Vec<(u8, Style)>,
    columns: usize,
}

impl Canvas {
    pub fn new(columns: usize, rows: usize) -> Self {
        Self { cells: vec![(0, Style::new()); columns * rows], columns }
    }

    /// A cell has one colour: that of its latest dot.
    fn set(&mut self, (x, y): Dot, style: Style) {
        if let Some(cell) = self.cells.get_mut(y / 4 * self.columns + x / 2).filter(|_| x / 2 < self.columns) {
            *cell = (cell.0 | 1 << BITS[x % 2][y % 4], style);
        }
    }

    pub fn segment(&mut self, from: Dot, to: Dot, style: Style) {
        self.dotted(from, to, 1, style);
    }

    /// A line as strong as a weight: dotted if that is slight, and up to three dots thick.
    pub fn weighted(&mut self, from: Dot, to: Dot, weight: f32, style: Style) {
        let (every, thickness) = match weight {
            ..0.04 => (4, 1),
            ..0.1 => (2, 1),
            ..0.25 => (1, 1),
            ..0.55 => (1, 2),
            _ => (1, 3),
        };
        let is_steep = from.1.abs_diff(to.1) > from.0.abs_diff(to.0);
        for offset in [0, 1, -1].into_iter().take(thickness) {
            let beside = |(x, y): Dot| {
                if is_steep { (x.saturating_add_signed(offset), y) } else { (x, y.saturating_add_signed(offset)) }
            };
            self.dotted(beside(from), beside(to), every, style);
        }
    }

    pub fn dotted(&mut self, from: Dot, to: Dot, every: usize, style: Style) {
        let steps = from.0.abs_diff(to.0).max(from.1.abs_diff(to.1)).max(1);
        for step in (0..=steps).step_by(every) {
            let between = |a: usize, b: usize| (a * (steps - step) + b * step + steps / 2) / steps;
            self.set((between(from.0, to.0), between(from.1, to.1)), style);
        }
    }

    pub fn draw(&self, pen: &mut Pen) {
        for (index, &(bits, style)) in self.cells.iter().enumerate().filter(|(_, (bits, _))| *bits != 0) {
            let letter = char::from_u32(BLANK + u32::from(bits)).unwrap_or(' ');
            pen.put(index % self.columns, index / self.columns, letter.encode_utf8(&mut [0; 4]), style);
        }
    }
}

/// The dots of a Braille letter; None for any other.
pub fn dots_of(letter: char) -> Option<Vec<Dot>> {
    let bits = u8::try_from(u32::from(letter).checked_sub(BLANK)?).ok()?;
    let mut dots: Vec<Dot> = (0..2).flat_map(|x| (0..4).map(move |y| (x, y))).collect();
    dots.retain(|&(x, y)| bits >> BITS[x][y] & 1 == 1);
    dots.sort_by_key(|&(x, y)| BITS[x][y]);
    Some(dots)
}
