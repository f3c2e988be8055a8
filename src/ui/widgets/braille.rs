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
        let cell = &mut self.cells[y / 4 * self.columns + x / 2];
        *cell = (cell.0 | 1 << BITS[x % 2][y % 4], style);
    }

    pub fn segment(&mut self, from: Dot, to: Dot, style: Style) {
        let steps = from.0.abs_diff(to.0).max(from.1.abs_diff(to.1)).max(1);
        for step in 0..=steps {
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
