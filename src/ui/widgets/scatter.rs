//! Labelled points and lines on a plane, drawn in Braille dots.

use ratatui::style::Style;

use super::braille::Dot;
use crate::text::Width;
use crate::ui::Pen;
use crate::ui::labels::label_within;

pub type PlanePoint = (f32, f32);

/// From a plane to the dots of a pen.
pub struct Scatter {
    /// The plane's point at the top left dot.
    corner: PlanePoint,
    /// Dots for each unit.
    scale: (f32, f32),
    /// Cells that hold a point or a label: (row, first column, last column).
    taken: Vec<(usize, usize, usize)>,
}

impl Scatter {
    /// Shows all these points, with room for their labels. With `to_scale`, a unit is as long across as up.
    pub fn fitting(pen: &Pen, points: &[PlanePoint], to_scale: bool) -> Self {
        let range = |of: fn(&PlanePoint) -> f32| {
            let low = points.iter().map(of).fold(f32::INFINITY, f32::min);
            let high = points.iter().map(of).fold(f32::NEG_INFINITY, f32::max);
            (low.midpoint(high), (high - low).max(1e-6))
        };
        let (middle_x, span_x) = range(|point| point.0);
        let (middle_y, span_y) = range(|point| point.1);
        let across = (2 * pen.width()) as f32;
        let down = (4 * pen.height()) as f32;
        let mut scale = ((across * 0.8).max(across - 30.0) / span_x, (down - 6.0).max(1.0) / span_y);
        if to_scale {
            scale = (scale.0.min(scale.1), scale.0.min(scale.1));
        }
        let corner = (middle_x - (across - 1.0) / 2.0 / scale.0, middle_y + (down - 1.0) / 2.0 / scale.1);
        Self { corner, scale, taken: Vec::new() }
    }

    pub fn dot(&self, (x, y): PlanePoint) -> Dot {
        let dot = |offset: f32| offset.round().clamp(0.0, 9999.0) as usize;
        (dot((x - self.corner.0) * self.scale.0), dot((self.corner.1 - y) * self.scale.1))
    }

    pub fn cell(&self, point: PlanePoint) -> (usize, usize) {
        let (x, y) = self.dot(point);
        (x / 2, y / 4)
    }

    pub fn mark(&mut self, pen: &mut Pen, point: PlanePoint, letter: &str, style: Style) {
        let (x, y) = self.cell(point);
        pen.put(x, y, letter, style);
        self.taken.push((y, x, x));
    }

    /// Keeps labels off a line.
    pub fn reserve(&mut self, from: PlanePoint, to: PlanePoint) {
        const PLACES: u8 = 60;
        for share in (0..=PLACES).map(|place| f32::from(place) / f32::from(PLACES)) {
            let (x, y) = self.cell((from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1)));
            self.taken.push((y, x, x));
        }
    }

    /// At the far end of each axis that runs through `origin`, or as near to it as there is room.
    pub fn name_axes(&mut self, pen: &mut Pen, origin: PlanePoint, [across, up]: &[String; 2]) {
        let (x, y) = self.cell(origin);
        let across = format!("{} →", label_within(across, 14));
        let up = format!("{} ↑", label_within(up, 14));
        let right_end = pen.width().saturating_sub(across.width() + 1);
        let beside = x.saturating_sub(up.width() + 1);
        for (text, left, rows) in [(across, right_end, [y, y + 1, y + 2]), (up, beside, [0, 1, 2])] {
            if let Some(row) = rows.into_iter().find(|&row| self.is_free(pen, left, row, text.width())) {
                pen.text(left, row, &text, pen.theme.strong);
            }
        }
    }

    fn is_free(&self, pen: &Pen, left: usize, row: usize, width: usize) -> bool {
        let touches =
            |&(other, first, last): &(usize, usize, usize)| other == row && first <= left + width && last + 1 >= left;
        left + width <= pen.width() && row < pen.height() && !self.taken.iter().any(touches)
    }

    /// Keeps labels off so many columns on each side of a point.
    pub fn reserve_beside(&mut self, point: PlanePoint, columns: usize) {
        let (x, y) = self.cell(point);
        self.taken.push((y, x.saturating_sub(columns), x + columns));
    }

    /// Keeps labels off the cells above and below a point.
    pub fn reserve_round(&mut self, point: PlanePoint) {
        let (x, y) = self.cell(point);
        self.taken.extend([y.saturating_sub(1), y + 1].map(|row| (row, x, x)));
    }

    /// Keeps a point's label off the side on which another point lies.
    pub fn reserve_toward(&mut self, point: PlanePoint, other: PlanePoint) {
        let (x, y) = self.cell(point);
        let side = if other.0 > point.0 { x + 2 } else { x.saturating_sub(2) };
        self.taken.push((y, side, side));
    }

    /// Beside its point, wherever it covers no other point or label. Returns (column, row), if there is such a place.
    pub fn label(&mut self, pen: &mut Pen, point: PlanePoint, text: &str, style: Style) -> Option<(usize, usize)> {
        let (x, y) = self.cell(point);
        let width = text.width();
        let (x, y, wide) = (x as isize, y as isize, width as isize);
        let places = [
            (2, 0),
            (-1 - wide, 0),
            (-wide / 2, -1),
            (-wide / 2, 1),
            (1, -1),
            (-wide, -1),
            (1, 1),
            (-wide, 1),
            (-wide, -2),
            (-wide, 2),
            (1, -2),
            (1, 2),
        ];
        let inside = places
            .into_iter()
            .filter_map(|(right, down)| usize::try_from(x + right).ok().zip(usize::try_from(y + down).ok()));
        let (left, row) = inside.into_iter().find(|&(left, row)| self.is_free(pen, left, row, width))?;
        pen.text(left, row, text, style);
        self.taken.push((row, left, left + width.saturating_sub(1)));
        Some((left, row))
    }
}
