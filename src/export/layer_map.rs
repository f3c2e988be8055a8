//! Layers × heads, or layers × positions, as a figure with a colour bar and as a table.

use super::svg::{Area, FAINT, Font, GREY, INK, Svg, WHITE, paper_theme};
use super::table::{Cell, Table};
use crate::text::{Width, brief};
use crate::ui::{LayerTable, Scale, Theme, clipped};

const BAR_SHADES: u8 = 64;
/// Room for the colour bar and its labels.
const BAR_ROOM: f64 = 120.0;

pub fn draw(svg: &mut Svg, area: Area, map: &LayerTable) {
    let theme = paper_theme();
    let widest = |labels: &[String]| labels.iter().map(|label| label.width().min(16)).max().unwrap_or(0) as f64;
    svg.text(area.x, area.y + 10.0, &clipped(&map.title, (area.width / 8.5) as usize), Font::left(17.0, INK));
    let left = area.x + 30.0 + 8.0 * widest(&map.rows);
    let width = ((area.x + area.width - BAR_ROOM - left) / map.columns.len() as f64).min(72.0);
    let is_upright = 7.5 * widest(&map.columns) > width;
    let under = 42.0 + if is_upright { 7.5 * widest(&map.columns) } else { 0.0 };
    let top = area.y + 34.0;
    let height = ((area.y + area.height - under - top) / map.rows.len() as f64).min(72.0);
    let [right, bottom] = [left + width * map.columns.len() as f64, top + height * map.rows.len() as f64];

    for (row, label) in map.rows.iter().enumerate() {
        let y = top + height * row as f64;
        svg.text(left - 8.0, y + height / 2.0, label, Font::right(height.min(13.0), INK));
        for (column, cell) in map.cells[row].iter().enumerate() {
            let Some(mean) = cell else { continue };
            let (x, fill) = (left + width * column as f64, theme.rgb(map.scale, mean.value as f32));
            svg.rect(Area { x, y, width, height }, fill);
            if width >= 34.0 && height >= 16.0 && map.stands_out(mean.value) {
                let ink = if Theme::wants_black(fill) { INK } else { WHITE };
                svg.text(x + width / 2.0, y + height / 2.0, &format!("{:.2}", mean.value), Font::centred(12.0, ink));
            }
        }
    }
    svg.line([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], FAINT, 1.0, "");
    for (column, label) in map.columns.iter().enumerate().step_by((11.0 / width).ceil() as usize) {
        let x = left + width * (column as f64 + 0.5);
        let (y, font) =
            if is_upright { (6.0, Font::right(13.0, INK).upwards()) } else { (14.0, Font::centred(13.0, INK)) };
        svg.text(x, bottom + y, &clipped(label, 16), font);
    }
    svg.text(left.midpoint(right), bottom + under - 8.0, map.across, Font::centred(14.0, GREY));
    svg.text(area.x + 8.0, top.midpoint(bottom), "layer", Font::centred(14.0, GREY).upwards());
    colour_bar(svg, Area { x: right + 20.0, y: top, width: 16.0, height: (bottom - top).max(90.0) }, map);
}

fn colour_bar(svg: &mut Svg, bar: Area, map: &LayerTable) {
    let [low, high] = match map.scale {
        Scale::Share => [0.0, 1.0],
        Scale::UpTo(most) => [0.0, most],
        Scale::Signed(most) => [-most, most],
    };
    let step = bar.height / f64::from(BAR_SHADES);
    for shade in 0..BAR_SHADES {
        let value = high - (high - low) * (f32::from(shade) + 0.5) / f32::from(BAR_SHADES);
        svg.rect(
            Area { y: bar.y + step * f64::from(shade), height: step + 0.3, ..bar },
            paper_theme().rgb(map.scale, value),
        );
    }
    for (value, share) in [(high, 0.0), (high.midpoint(low), 0.5), (low, 1.0)] {
        svg.text(bar.x + bar.width + 6.0, bar.y + share * bar.height, &brief(value.into()), Font::left(12.0, INK));
    }
    svg.text(bar.x + 84.0, bar.y + bar.height / 2.0, &map.quantity, Font::centred(13.0, GREY).upwards());
}

/// A row for each cell, which any program can pivot.
pub fn table(map: &LayerTable) -> Table {
    let has_errors = map.cells.iter().flatten().flatten().any(|mean| mean.deviation.is_some());
    let titles = ["layer", map.across, "value"].into_iter().chain(has_errors.then_some("standard_error"));
    let mut rows = Vec::new();
    for (layer, cells) in map.rows.iter().zip(&map.cells) {
        for (column, mean) in map.columns.iter().zip(cells).filter_map(|(column, mean)| Some((column, (*mean)?))) {
            let figures = [Some(mean.value)].into_iter().chain(has_errors.then(|| mean.standard_error()));
            rows.push(
                [layer, column]
                    .map(|label| Cell::Text(label.clone()))
                    .into_iter()
                    .chain(figures.map(Cell::Number))
                    .collect(),
            );
        }
    }
    Table { titles: titles.map(String::from).collect(), rows }
}
