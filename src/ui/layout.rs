//! Sharing out room.

use ratatui::layout::{Constraint, Layout, Rect};

use super::{Landmark, Pen, Screen};
use crate::scenario::PanelName;

/// So many cells, or with 0 whatever is left.
pub fn rows_or_rest(size: usize) -> Constraint {
    if size == 0 { Constraint::Fill(1) } else { Constraint::Length(size.min(u16::MAX.into()) as u16) }
}

/// The area less its last `rows` rows, and those rows.
pub fn split_bottom(area: Rect, rows: usize) -> [Rect; 2] {
    Layout::vertical([Constraint::Fill(1), Constraint::Length(rows.min(area.height.into()) as u16)]).areas(area)
}

/// The first `columns` columns, and the rest.
pub fn split_left(area: Rect, columns: usize) -> [Rect; 2] {
    Layout::horizontal([Constraint::Length(columns.min(area.width.into()) as u16), Constraint::Fill(1)]).areas(area)
}

/// Two parts of an area. If only one of them is shown, it gets all.
pub fn share(area: Rect, parts: [Rect; 2], shown: [bool; 2]) -> [Rect; 2] {
    match shown {
        [true, false] => [area, Rect::ZERO],
        [false, true] => [Rect::ZERO, area],
        _ => parts,
    }
}

pub type Panel = fn(&mut Pen, Screen);

/// Draws each panel in its area, or the one that `z` has enlarged over them all.
pub fn panels(pen: &mut Pen, screen: Screen, panels: &[(PanelName, Panel, Rect)]) {
    if let Some((name, panel, _)) = screen.selection.maximized.and_then(|index| panels.get(index)) {
        pen.mark(Landmark::Panel(*name));
        return panel(pen, screen);
    }
    for (name, panel, area) in panels.iter().filter(|(.., area)| !area.is_empty()) {
        pen.at(*area).mark(Landmark::Panel(*name));
        panel(&mut pen.at(*area), screen);
    }
}

/// The part of `0..total` that fits in `room` and keeps `selected` in sight.
pub fn window(total: usize, room: usize, selected: usize) -> std::ops::Range<usize> {
    let start = selected.saturating_sub(room / 2).min(total.saturating_sub(room));
    start..total.min(start + room)
}

/// `at` moved by `by`, staying within `0..count`.
pub fn clamped(at: usize, by: isize, count: usize) -> usize {
    let last = count.saturating_sub(1);
    at.min(last).saturating_add_signed(by).min(last)
}

/// `at` moved by `by`, going round.
pub fn wrapped(at: usize, by: isize, count: usize) -> usize {
    (at as isize + by).rem_euclid(count.max(1) as isize) as usize
}

pub fn next_of<T: Copy + PartialEq>(all: &[T], now: T, by: isize) -> T {
    all[all.iter().position(|one| *one == now).map_or(0, |at| wrapped(at, by, all.len()))]
}
