//! Curves in Braille dots, with axes.

use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use crate::scenario::Axis;
use crate::view::curves::{Line, Plot};
use crate::view::{Hit, Pen};

/// Lines differ in their marks as well as their colours.
pub const MARKS: [&str; 7] = ["■", "●", "▲", "◆", "▼", "○", "□"];

/// Two dots across and four down in each cell.
struct Dots {
    cells: Vec<(u8, Style)>,
    size: (usize, usize),
}

impl Dots {
    fn set(&mut self, x: usize, y: usize, style: Style) {
        let bit = [[0, 1, 2, 6], [3, 4, 5, 7]][x % 2][y % 4];
        let cell = &mut self.cells[y / 4 * self.size.0 + x / 2];
        *cell = (cell.0 | 1 << bit, style);
    }

    fn segment(&mut self, from: (usize, usize), to: (usize, usize), style: Style) {
        let steps = from.0.abs_diff(to.0).max(from.1.abs_diff(to.1)).max(1);
        let between = |a: usize, b: usize, step: usize| (a * (steps - step) + b * step + steps / 2) / steps;
        (0..=steps).for_each(|step| self.set(between(from.0, to.0, step), between(from.1, to.1, step), style));
    }
}

/// A framed chart, with its legend on the bottom border.
pub fn panel(pen: &mut Pen, plot: &Plot, legend: bool) {
    draw(&mut pen.frame(&plot.title), plot);
    let (theme, mut footer, mut x) = (pen.theme, pen.footer(), 0);
    let tight = plot.lines.iter().map(|line| line.label.width() + 5).sum::<usize>() > footer.width();
    for line in plot.lines.iter().filter(|_| legend) {
        let sign = if line.marked { MARKS[line.series % MARKS.len()] } else { "⠶" };
        let (sign, label) = if tight {
            (format!(" {sign}"), line.label.replace(" 0.", " ."))
        } else {
            (format!(" {sign} "), format!("{} ", line.label))
        };
        x = footer.spans(x, 0, &[(sign, theme.series(line.series)), (label, theme.text)]);
    }
}

fn draw(pen: &mut Pen, plot: &Plot) {
    let (theme, rows) = (pen.theme, pen.height().saturating_sub(1));
    let ticks = plot.y_ticks((rows / 2).clamp(2, 8));
    let left = ticks.iter().map(|(_, label)| label.width()).max().unwrap_or(0).max(4) + 1;
    let columns = pen.width().saturating_sub(left + 1);
    if rows == 0 || columns < 2 {
        return;
    }
    let dot = |x: f64, y: f64| {
        Some((
            (plot.across(x) * (2 * columns - 1) as f64).round() as usize,
            (plot.down(y)? * (4 * rows - 1) as f64).round() as usize,
        ))
    };
    let column_of = |x: f64| dot(x, plot.y[1]).map_or(0, |(x, _)| x / 2);
    (0..rows).for_each(|y| pen.put(left - 1, y, "│", theme.border));
    for (y, label) in ticks.iter().filter_map(|(value, label)| Some((dot(0.0, *value)?.1 / 4, label))) {
        pen.right(left - 1, y, label, theme.dim);
        pen.put(left - 1, y, "┤", theme.border);
    }
    let mut free = 0;
    for (value, label) in plot.x_ticks(columns / 7) {
        let start =
            (left + column_of(value)).saturating_sub(label.len() / 2).min(pen.width().saturating_sub(label.len()));
        free = if start >= free { pen.text(start, rows, &label, theme.dim) + 1 } else { free };
    }
    if let Some(step) = plot.cursor {
        (0..rows).for_each(|y| pen.put(left + column_of(step), y, "┊", theme.dim));
    }
    for column in (0..columns).filter(|_| plot.by == Axis::Step) {
        pen.hit(
            left + column,
            0,
            1,
            rows,
            Hit::Step((plot.x[1] * column as f64 / (columns - 1) as f64).round() as usize),
        );
    }

    let mut dots = Dots { cells: vec![(0, Style::new()); columns * rows], size: (columns, rows) };
    for line in &plot.lines {
        let ranges = line.points.iter().filter_map(|point| dot(point.x, point.low).zip(dot(point.x, point.high)));
        ranges.for_each(|(low, high)| dots.segment(low, high, theme.faint_series(line.series)));
    }
    let places = |line: &Line| line.points.iter().map(|point| dot(point.x, point.y)).collect::<Vec<_>>();
    // Marked lines go under the others: their marks show them anyway.
    for line in plot.lines.iter().filter(|line| line.marked).chain(plot.lines.iter().filter(|line| !line.marked)) {
        places(line)
            .windows(2)
            .filter_map(|pair| pair[0].zip(pair[1]))
            .for_each(|(from, to)| dots.segment(from, to, theme.series(line.series)));
    }
    for (index, (bits, style)) in dots.cells.iter().enumerate().filter(|(_, (bits, _))| *bits != 0) {
        let letter = char::from_u32(0x2800 + u32::from(*bits)).unwrap_or(' ');
        pen.put(left + index % columns, index / columns, letter.encode_utf8(&mut [0; 4]), *style);
    }
    let marked: Vec<&Line> = plot.lines.iter().filter(|line| line.marked).collect();
    for (turn, line) in marked.iter().enumerate() {
        // Lines take turns, so that one that lies under another still shows.
        let (places, gap) = (places(line), 3 * marked.len().max(2));
        let every = (gap * places.len())
            .div_ceil(column_of(line.points.last().map_or(0.0, |point| point.x)).max(1))
            .max(marked.len());
        let last = places.last().filter(|_| marked.len() == 1 || places.len() <= every);
        for (x, y) in places.iter().skip(turn * every / marked.len()).step_by(every).chain(last).flatten() {
            pen.put(left + x / 2, y / 4, MARKS[line.series % MARKS.len()], theme.series(line.series));
        }
    }
    if plot.lines.iter().all(|line| line.points.is_empty()) {
        pen.text(left + 1, rows / 2, "no figures yet", theme.dim);
    }
}
