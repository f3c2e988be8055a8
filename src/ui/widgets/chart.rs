//! Curves with their axes and legend.

use super::braille::{Canvas, Dot};
use crate::language::t;
use crate::scenario::Axis;
use crate::text::Width;
use crate::ui::curves::{Curve, Plot};
use crate::ui::{Hit, Pen};

/// Lines differ in their marks as well as their colours.
pub fn mark(series: usize) -> &'static str {
    const MARKS: [&str; 7] = ["■", "●", "▲", "◆", "▼", "○", "□"];
    MARKS[series % MARKS.len()]
}

/// A framed chart, with its legend on the bottom border.
pub fn panel(pen: &mut Pen, plot: &Plot, legend: bool) {
    draw(&mut pen.frame(&plot.title), plot);
    let theme = pen.theme;
    let mut footer = pen.footer();
    let mut x = 0;
    let tight = plot.lines.iter().map(|line| line.label.width() + 5).sum::<usize>() > footer.width();
    for line in plot.lines.iter().filter(|_| legend) {
        let sign = if line.marked { mark(line.series) } else { "⠶" };
        let (sign, label) = if tight {
            (format!(" {sign}"), line.label.replace(" 0.", " ."))
        } else {
            (format!(" {sign} "), format!("{} ", line.label))
        };
        x = footer.spans(x, 0, &[(sign, theme.series(line.series)), (label, theme.text)]);
    }
}

/// A plot on so many cells.
struct PlotArea<'a> {
    plot: &'a Plot,
    columns: usize,
    rows: usize,
}

fn draw(pen: &mut Pen, plot: &Plot) {
    let theme = pen.theme;
    let rows = pen.height().saturating_sub(1);
    let y_ticks = plot.y_ticks((rows / 2).clamp(2, 8));
    let left = y_ticks.iter().map(|(_, label)| label.width()).fold(4, usize::max) + 1;
    let columns = pen.width().saturating_sub(left + 1);
    if rows == 0 || columns < 2 {
        return;
    }
    let field = PlotArea { plot, columns, rows };
    field.axes(pen, left, &y_ticks);

    let mut pen = pen.part(left, 0, usize::MAX, rows);
    if let Some(step) = plot.cursor {
        for y in 0..rows {
            pen.put(field.column(step), y, "┊", theme.dim);
        }
    }
    if plot.by == Axis::Step {
        for column in 0..columns {
            pen.hit(column, 0, 1, rows, Hit::Step(plot.step_at(column as f64 / (columns - 1) as f64)));
        }
    }
    field.curves(&mut pen);
    field.marks(&mut pen);
    if plot.lines.iter().all(|line| line.points.is_empty()) {
        pen.text(1, rows / 2, t("no figures yet"), theme.dim);
    }
}

impl PlotArea<'_> {
    /// None for a gap.
    fn dot(&self, x: f64, y: f64) -> Option<Dot> {
        let scaled = |share: f64, dots: usize| (share * (dots - 1) as f64).round() as usize;
        Some((scaled(self.plot.across(x), 2 * self.columns), scaled(self.plot.down(y)?, 4 * self.rows)))
    }

    fn dots(&self, line: &Curve) -> Vec<Option<Dot>> {
        line.points.iter().map(|point| self.dot(point.x, point.y)).collect()
    }

    fn column(&self, x: f64) -> usize {
        self.dot(x, self.plot.y[1]).map_or(0, |(x, _)| x / 2)
    }

    /// The field starts at column `left`.
    fn axes(&self, pen: &mut Pen, left: usize, y_ticks: &[(f64, String)]) {
        let theme = pen.theme;
        for y in 0..self.rows {
            pen.put(left - 1, y, "│", theme.border);
        }
        for (value, label) in y_ticks {
            let Some((_, down)) = self.dot(0.0, *value) else { continue };
            pen.right(left - 1, down / 4, label, theme.dim);
            pen.put(left - 1, down / 4, "┤", theme.border);
        }
        let mut free = 0;
        for (value, label) in self.plot.x_ticks(self.columns / 7) {
            let centred = (left + self.column(value)).saturating_sub(label.len() / 2);
            let start = centred.min(pen.width().saturating_sub(label.len()));
            if start >= free {
                free = pen.text(start, self.rows, &label, theme.dim) + 1;
            }
        }
    }

    fn curves(&self, pen: &mut Pen) {
        let mut canvas = Canvas::new(self.columns, self.rows);
        for line in &self.plot.lines {
            for point in &line.points {
                if let (Some(low), Some(high)) = (self.dot(point.x, point.low), self.dot(point.x, point.high)) {
                    canvas.segment(low, high, pen.theme.faint_series(line.series));
                }
            }
        }
        // Marked lines go under the others: their marks show them anyway.
        let (marked, plain): (Vec<_>, Vec<_>) = self.plot.lines.iter().partition(|line| line.marked);
        for line in marked.into_iter().filter(|_| self.plot.joins_marks).chain(plain) {
            for (from, to) in self.dots(line).windows(2).filter_map(|pair| pair[0].zip(pair[1])) {
                canvas.segment(from, to, pen.theme.series(line.series));
            }
        }
        canvas.draw(pen);
    }

    /// Lines take turns, so that one that lies under another still shows.
    fn marks(&self, pen: &mut Pen) {
        let marked: Vec<&Curve> = self.plot.lines.iter().filter(|line| line.marked).collect();
        let columns_between = 3 * marked.len().max(2);
        for (turn, line) in marked.iter().enumerate() {
            let dots = self.dots(line);
            let width = self.column(line.points.last().map_or(0.0, |point| point.x)).max(1);
            let every = (columns_between * dots.len()).div_ceil(width).max(marked.len());
            let last = dots.last().filter(|_| marked.len() == 1 || dots.len() <= every);
            for (x, y) in dots.iter().skip(turn * every / marked.len()).step_by(every).chain(last).flatten() {
                pen.put(x / 2, y / 4, mark(line.series), pen.theme.series(line.series));
            }
        }
    }
}
