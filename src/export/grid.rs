//! One head's grid as a figure, with its tokens, its answer key and a legend.

use std::collections::BTreeMap;

use super::svg::{Area, Font, GREY, INK, Svg, WHITE, hex, paper_theme};
use crate::text::{Width, brief};
use crate::ui::{GridData, Rgb, Scale, Theme, clipped, label_within};

const MASKED: Rgb = [200, 202, 206];
const ANSWER_KEY: Rgb = [230, 120, 0];

/// Smaller cells than this are pooled, so that a figure stays small however long the input.
const SMALLEST_CELL: f64 = 4.0;

/// Where the cells lie.
#[derive(Clone, Copy)]
struct CellArea {
    area: Area,
    /// A cell's side.
    cell: f64,
}

impl CellArea {
    /// In cells from the top left corner.
    fn at(self, down: f64, across: f64) -> (f64, f64) {
        (self.area.x + across * self.cell, self.area.y + down * self.cell)
    }
}

pub fn draw(svg: &mut Svg, area: Area, title: &str, data: &GridData) {
    let head = data.head;
    let (rows, columns) = data.values.shape();
    let title_size = if area.width < 400.0 { 15.0 } else { 17.0 };
    svg.text(area.x, area.y + 10.0, &clipped(title, (area.width / 8.0) as usize), Font::left(title_size, INK));

    let [queries, keys] = [&head.query_tokens, &head.key_tokens]
        .map(|tokens| tokens.iter().map(|token| label_within(token, 16)).collect::<Vec<_>>());
    let font = (area.width / (columns + 5) as f64).min(area.height / (rows + 8) as f64).clamp(6.0, 15.0);
    let extent =
        |labels: &[String]| 0.62 * font * labels.iter().map(|label| label.width()).max().unwrap_or(1) as f64 + 6.0;
    let left = area.x + 20.0 + extent(&queries);
    let top = area.y + 42.0 + extent(&keys);
    let room_across = area.x + area.width - left;
    let room_down = area.y + area.height - 30.0 - top;
    let cell = (room_across / columns as f64).min(room_down / rows as f64).clamp(0.05, 72.0);
    let width = cell * columns as f64;
    let height = cell * rows as f64;
    let field = CellArea { area: Area { x: left, y: top, width, height }, cell };

    svg.text(left + width / 2.0, area.y + 32.0, "looking at", Font::centred(13.0, GREY));
    svg.text(area.x + 6.0, top + height / 2.0, head.row_verb(), Font::centred(13.0, GREY).upwards());
    tokens(svg, field, &queries, &keys, font);
    if cell >= SMALLEST_CELL {
        cells(svg, field, data);
    } else {
        pooled_cells(svg, field, data);
    }
    for &(query, key) in data.answer_key.iter().step_by((SMALLEST_CELL / cell).ceil() as usize) {
        let (x, y) = field.at(query as f64 + 0.16, key as f64 + 0.84);
        svg.dot(x, y, (cell / 11.0).max(1.2), ANSWER_KEY);
    }
    legend(svg, left.max(area.x + 50.0), top + height + 16.0, data);
}

/// A key's label stands on end where it is wider than its column.
fn tokens(svg: &mut Svg, field: CellArea, queries: &[String], keys: &[String], font: f64) {
    // Labels that would overlap are thinned out.
    let every = (0.9 * font / field.cell).ceil() as usize;
    for (query, label) in queries.iter().enumerate().step_by(every) {
        let (x, y) = field.at(query as f64 + 0.5, 0.0);
        svg.text(x - 5.0, y, label, Font::right(font, INK));
    }
    for (key, label) in keys.iter().enumerate().step_by(every) {
        let (x, y) = field.at(0.0, key as f64 + 0.5);
        if label.chars().count() == 1 || 0.6 * font * (label.width() as f64) < field.cell {
            svg.text(x, y - 0.8 * font, label, Font::centred(font, INK));
        } else {
            svg.text(x, y - 5.0, label, Font::left(font, INK).upwards());
        }
    }
}

fn cells(svg: &mut Svg, field: CellArea, data: &GridData) {
    let theme = paper_theme();
    let cell = field.cell;
    let (rows, columns) = data.values.shape();
    let (write, widest) = data.writer();
    // Most cells are empty, and one rectangle serves for them all.
    let empty = theme.rgb(data.scale, 0.0);
    svg.rect(field.area, empty);
    for (query, key) in (0..rows).flat_map(|query| (0..columns).map(move |key| (query, key))) {
        let (x, y) = field.at(query as f64, key as f64);
        let value = data.get(query, key);
        let fill = value.map_or(MASKED, |value| theme.rgb(data.scale, value));
        if fill != empty {
            svg.rect(Area { x, y, width: cell, height: cell }, fill);
        }
        match value.map(&write) {
            None if cell >= 6.0 => svg.line([(x, y + cell), (x + cell, y)], WHITE, 1.0, ""),
            Some(text) if cell >= 6.0 * widest as f64 + 2.0 && !text.is_empty() => {
                let ink = if Theme::wants_black(fill) { INK } else { WHITE };
                let font = Font::centred((1.45 * cell / widest as f64).min(16.0), ink);
                svg.text(x + cell / 2.0, y + cell / 2.0, &text, font);
            }
            _ => {}
        }
    }
}

/// Each block shows its largest number, so that no peak is lost. Neighbours of one shade make one stroke.
fn pooled_cells(svg: &mut Svg, field: CellArea, data: &GridData) {
    const SHADES: f32 = 32.0;
    let theme = paper_theme();
    let (rows, columns) = data.values.shape();
    let block = (SMALLEST_CELL / field.cell).ceil() as usize;
    let most = if let Scale::Signed(most) = data.scale { most.max(f32::MIN_POSITIVE) } else { 1.0 };
    let fill = |top: usize, left: usize| {
        let cells = (top..rows.min(top + block))
            .flat_map(|query| (left..columns.min(left + block)).map(move |key| (query, key)));
        let largest = cells.filter_map(|(query, key)| data.get(query, key)).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        largest.map_or(MASKED, |value| theme.rgb(data.scale, (value / most * SHADES).round() / SHADES * most))
    };
    let empty = theme.rgb(data.scale, 0.0);
    svg.rect(field.area, empty);
    let mut paths: BTreeMap<Rgb, String> = BTreeMap::new();
    for top in (0..rows).step_by(block) {
        let fills: Vec<Rgb> = (0..columns).step_by(block).map(|left| fill(top, left)).collect();
        let mut left = 0;
        for run in fills.chunk_by(|a, b| a == b) {
            let width = (run.len() * block).min(columns - left);
            if run[0] != empty {
                *paths.entry(run[0]).or_default() +=
                    &format!("M{left} {top}h{width}v{}h-{width}z", block.min(rows - top));
            }
            left += width;
        }
    }
    let place = format!("translate({:.1} {:.1}) scale({:.4})", field.area.x, field.area.y, field.cell);
    for (fill, path) in paths {
        svg.raw(format!(r#"<path transform="{place}" fill="{}" d="{path}"/>"#, hex(fill)));
    }
}

fn legend(svg: &mut Svg, x: f64, y: f64, data: &GridData) {
    const SHADES: u8 = 20;
    let (low, high, [low_label, high_label]) = match data.scale {
        Scale::Share => (0.0, 1.0, ["0".into(), "1".into()]),
        Scale::UpTo(most) => (0.0, most, ["0".into(), brief(most.into())]),
        Scale::Signed(most) => (-most, most, [-most, most].map(|end| brief(end.into()))),
    };
    svg.text(x - 4.0, y, &low_label, Font::right(12.0, GREY));
    for shade in 0..SHADES {
        let value = low + (high - low) * f32::from(shade) / f32::from(SHADES - 1);
        let area = Area { x: x + 3.0 * f64::from(shade), y: y - 5.0, width: 3.2, height: 10.0 };
        svg.rect(area, paper_theme().rgb(data.scale, value));
    }
    let dots = if data.answer_key.is_empty() { "" } else { " · dots: right place" };
    let grey = if data.head.masks_anything() { " · grey: masked" } else { "" };
    svg.text(x + 64.0, y, &format!("{high_label} {}{dots}{grey}", data.name), Font::left(12.0, GREY));
}
