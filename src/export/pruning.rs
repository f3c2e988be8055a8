//! A measure against the share of heads that are muted.

use std::io::Write;
use std::path::Path;

use super::figures::sheet;
use super::raster::Painter;
use super::svg::{Area, FAINT, Font, GREY, Svg, paper_theme};
use crate::error::Result;
use crate::inspect::Measure;
use crate::run::atomic;
use crate::scenario::ending;
use crate::text::percent;

/// Each point is (share, figure). The name ends in `.svg` or `.png`.
pub fn write(path: &Path, measure: Measure, points: &[(f64, f64)]) -> Result<()> {
    let drawing = sheet("Pruning heads", (800.0, 500.0), |svg, area| draw(svg, area, measure, points));
    let bytes = if ending(path) == "png" { Painter::new().png(&drawing)? } else { drawing.svg().into_bytes() };
    atomic::write(path, |file| file.write_all(&bytes))
}

fn draw(svg: &mut Svg, area: Area, measure: Measure, points: &[(f64, f64)]) {
    let [left, right, top, bottom] =
        [area.x + 76.0, area.x + area.width - 16.0, area.y + 12.0, area.y + area.height - 46.0];
    let most =
        if measure.is_share() { 1.0 } else { points.iter().fold(f64::MIN_POSITIVE, |most, point| most.max(point.1)) };
    let at = |&(share, figure): &(f64, f64)| (left + share * (right - left), bottom - figure / most * (bottom - top));
    for part in (0..=5).map(|fifth| f64::from(fifth) / 5.0) {
        let (x, y) = at(&(part, part * most));
        svg.line([(left, y), (right, y)], FAINT, 1.0, "");
        svg.text(left - 8.0, y, &measure.format(part * most), Font::right(13.0, GREY));
        svg.text(x, bottom + 14.0, &percent(part), Font::centred(13.0, GREY));
    }
    svg.line([(left, top), (left, bottom), (right, bottom)], GREY, 1.0, "");
    svg.text(left.midpoint(right), bottom + 36.0, "heads muted, the least important first", Font::centred(14.0, GREY));
    svg.text(area.x + 4.0, top.midpoint(bottom), measure.label(), Font::centred(14.0, GREY).upwards());
    let colour = paper_theme().series_rgb(0);
    svg.line(points.iter().map(at), colour, 2.2, "");
    for (x, y) in points.iter().map(at) {
        svg.dot(x, y, 3.5, colour);
    }
}
