//! Drawing that cannot leave its area, and cannot send a user's control characters to the terminal.

use std::any::Any;
use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, Widget};

use super::labels::clipped;
use super::{Hits, Theme};
use crate::text::{Width, printable, wrap};

/// Positions are relative to its area.
pub struct Pen<'a> {
    buffer: &'a mut Buffer,
    hits: &'a mut Hits,
    area: Rect,
    pub theme: &'a Theme,
}

impl<'a> Pen<'a> {
    pub fn new(buffer: &'a mut Buffer, hits: &'a mut Hits, theme: &'a Theme) -> Self {
        Self { area: buffer.area, buffer, hits, theme }
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    pub fn width(&self) -> usize {
        self.area.width.into()
    }

    pub fn height(&self) -> usize {
        self.area.height.into()
    }

    /// A pen for part of the screen.
    pub fn at(&mut self, area: Rect) -> Pen<'_> {
        Pen { area: area.intersection(self.area), buffer: self.buffer, hits: self.hits, theme: self.theme }
    }

    pub fn rect(&self, x: usize, y: usize, width: usize, height: usize) -> Rect {
        let x = x.min(self.width());
        let y = y.min(self.height());
        Rect::new(
            self.area.x + x as u16,
            self.area.y + y as u16,
            width.min(self.width() - x) as u16,
            height.min(self.height() - y) as u16,
        )
    }

    pub fn part(&mut self, x: usize, y: usize, width: usize, height: usize) -> Pen<'_> {
        self.at(self.rect(x, y, width, height))
    }

    /// Everything from row `y` down.
    pub fn below(&mut self, y: usize) -> Pen<'_> {
        self.part(0, y, usize::MAX, usize::MAX)
    }

    /// Makes a place clickable. The target is a [`super::Hit`], or a type of the open view's own.
    pub fn hit(&mut self, x: usize, y: usize, width: usize, height: usize, target: impl Any) {
        self.hits.add(self.rect(x, y, width, height), target);
    }

    /// As [`Self::hit`], for the whole area.
    pub fn mark(&mut self, target: impl Any) {
        self.hits.add(self.area, target);
    }

    pub fn hits(&self) -> &Hits {
        self.hits
    }

    /// What has been drawn at a place.
    pub fn letter_at(&self, x: usize, y: usize) -> &str {
        let cell = self.rect(x, y, 1, 1);
        if cell.is_empty() { "" } else { self.buffer[cell.as_position()].symbol() }
    }

    /// Lets what has been drawn here step back, wherever `keep` does not hold.
    pub fn fade(&mut self, keep: impl Fn(Position) -> bool) {
        for position in self.area.positions().filter(|&position| !keep(position)) {
            self.theme.fade(&mut self.buffer[position]);
        }
    }

    /// One narrow letter of our own.
    pub fn put(&mut self, x: usize, y: usize, letter: &str, style: Style) {
        if x < self.width() && y < self.height() {
            let cell = &mut self.buffer[(self.area.x + x as u16, self.area.y + y as u16)];
            cell.reset();
            cell.set_symbol(letter).set_style(style);
        }
    }

    pub fn repeat(&mut self, x: usize, y: usize, count: usize, letter: &str, style: Style) {
        for x in x..x.saturating_add(count).min(self.width()) {
            self.put(x, y, letter, style);
        }
    }

    /// Marks row `y` in the first column, if it is the selected one.
    pub fn pointer(&mut self, y: usize, selected: bool) {
        self.put(0, y, if selected { "▸" } else { " " }, self.theme.accent);
    }

    /// Arrows on the first and the last line of a list of `count`, where it goes on beyond those `shown`.
    pub fn scroll_marks(&mut self, x: usize, [first, last]: [usize; 2], shown: &Range<usize>, count: usize) {
        if shown.start > 0 {
            self.put(x, first, "↑", self.theme.accent);
        }
        if shown.end < count {
            self.put(x, last, "↓", self.theme.accent);
        }
    }

    /// Returns the column after it. Text that does not fit ends in `…`.
    pub fn text(&mut self, x: usize, y: usize, text: &str, style: Style) -> usize {
        let text = clipped(&printable(text), self.width().saturating_sub(x));
        if y < self.height() && !text.is_empty() {
            self.repeat(x, y, text.width(), " ", Style::new());
            let room = self.width() - x;
            self.buffer.set_stringn(self.area.x + x as u16, self.area.y + y as u16, &text, room, style);
        }
        x + text.width()
    }

    /// Text that ends just before column `end`. Returns where it starts.
    pub fn right(&mut self, end: usize, y: usize, text: &str, style: Style) -> usize {
        let start = end.saturating_sub(printable(text).width());
        self.text(start, y, text, style);
        start
    }

    /// Text with its middle at column `middle`, or as near as the edges allow. Returns the columns that it takes.
    pub fn centred(&mut self, middle: usize, y: usize, text: &str, style: Style) -> Range<usize> {
        let width = printable(text).width();
        let start = middle.saturating_sub(width.saturating_sub(1) / 2).min(self.width().saturating_sub(width));
        start..self.text(start, y, text, style)
    }

    /// The first of these that fits from column `x` on.
    pub fn first_that_fits<S: AsRef<str>>(&mut self, x: usize, y: usize, choices: &[S], style: Style) -> usize {
        let fitting = choices.iter().map(AsRef::as_ref).find(|text| x + text.width() <= self.width());
        self.text(x, y, fitting.unwrap_or_default(), style)
    }

    /// A pen for so much room in the middle of this one's.
    pub fn middle(&mut self, width: usize, height: usize) -> Pen<'_> {
        self.part(self.width().saturating_sub(width) / 2, self.height().saturating_sub(height) / 2, width, height)
    }

    pub fn spans<S: AsRef<str>>(&mut self, x: usize, y: usize, spans: &[(S, Style)]) -> usize {
        spans.iter().fold(x, |x, (text, style)| self.text(x, y, text.as_ref(), *style))
    }

    /// Wrapped text. Returns the row after it.
    pub fn paragraph(&mut self, y: usize, text: &str, style: Style) -> usize {
        let lines = wrap(text, self.width());
        for (line, y) in lines.iter().zip(y..) {
            self.text(0, y, line, style);
        }
        y + lines.len()
    }

    /// Draws a titled border, and returns a pen for the inside.
    pub fn frame(&mut self, title: &str) -> Pen<'_> {
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.theme.border)
            .render(self.area, self.buffer);
        let width = self.width().saturating_sub(2);
        let style = self.theme.strong;
        if !title.is_empty() {
            self.part(1, 0, width, 1).text(0, 0, &format!(" {title} "), style);
        }
        self.inside()
    }

    /// A frame that only says why it is empty.
    pub fn empty_frame(&mut self, title: &str, why: &str) {
        let style = self.theme.dim;
        self.frame(title).padded().paragraph(1, why, style);
    }

    pub fn inside(&mut self) -> Pen<'_> {
        self.at(self.area.inner(Margin::new(1, 1)))
    }

    /// A pen for the bottom border of a frame.
    pub fn footer(&mut self) -> Pen<'_> {
        self.part(1, self.height().saturating_sub(1), self.width().saturating_sub(2), 1)
    }

    /// A column narrower on each side.
    pub fn padded(&mut self) -> Pen<'_> {
        self.at(self.area.inner(Margin::new(1, 0)))
    }

    /// Blanks the area for a popup. A wide letter that would reach into it from the left goes too.
    pub fn clear(&mut self) {
        for y in 0..self.height() {
            self.repeat(0, y, usize::MAX, " ", Style::new());
            let left = self.area.x.checked_sub(1).and_then(|x| self.buffer.cell_mut((x, self.area.y + y as u16)));
            if let Some(cell) = left.filter(|cell| cell.symbol().width() > 1) {
                cell.set_symbol(" ");
            }
        }
    }
}
