//! Curves as a figure, with a legend and labelled axes.

use super::svg::{Area, FAINT, Font, GREY, INK, Svg, paper_theme};
use crate::scenario::Axis;
use crate::text::{Width, grouped};
use crate::ui::curves::Plot;
use crate::ui::{Rgb, clipped};

const CURSOR: Rgb = [190, 60, 120];
/// Room for the upright axis's labels.
const LEFT: f64 = 56.0;
/// A line with more points than this has no dot on each.
const MOST_DOTS: usize = 60;

/// Lines differ in their dashes as well as their colours.
fn dashes(index: usize) -> String {
    const DASHES: [&str; 4] = ["none", "9 4", "2 4", "12 4 2 4"];
    format!(r#"stroke-dasharray="{}""#, DASHES[index % DASHES.len()])
}

pub fn draw(svg: &mut Svg, area: Area, plot: &Plot) {
    svg.text(area.x, area.y + 10.0, &plot.title, Font::left(17.0, INK));
    untitled(svg, Area { y: area.y + 26.0, height: area.height - 26.0, ..area }, plot);
}

pub fn untitled(svg: &mut Svg, area: Area, plot: &Plot) {
    let top = legend(svg, area, plot) + 20.0;
    curves(svg, area, top, plot);
}

/// Low and wide, with no legend.
pub fn strip(svg: &mut Svg, area: Area, plot: &Plot) {
    curves(svg, area, area.y + 16.0, plot);
}

fn curves(svg: &mut Svg, area: Area, top: f64, plot: &Plot) {
    let left = area.x + LEFT;
    let right = area.x + area.width - 12.0;
    let bottom = area.y + area.height - 44.0;
    let across = |x: f64| left + plot.across(x) * (right - left);
    let down = |y: f64| Some(top + plot.down(y)? * (bottom - top));
    let at = |x: f64, y: f64| Some((across(x), down(y)?));

    for (y, label) in plot
        .y_ticks((((bottom - top) / 40.0) as usize).clamp(2, 6))
        .iter()
        .filter_map(|(value, label)| Some((down(*value)?, label)))
    {
        svg.line([(left, y), (right, y)], FAINT, 1.0, "");
        svg.text(left - 8.0, y, label, Font::right(13.0, GREY));
    }
    for (value, label) in plot.x_ticks(6) {
        svg.text(across(value), bottom + 14.0, &label, Font::centred(13.0, GREY));
    }
    svg.line([(left, top), (left, bottom), (right, bottom)], GREY, 1.0, "");
    if let Some(step) = plot.cursor {
        svg.line([(across(step), top), (across(step), bottom)], CURSOR, 2.0, "");
        let label = format!("step {}", grouped(step as usize));
        let (x, font) =
            if plot.across(step) < 0.5 { (6.0, Font::left(14.0, CURSOR)) } else { (-6.0, Font::right(14.0, CURSOR)) };
        svg.text(across(step) + x, top + 8.0, &label, font);
    }
    let along = match plot.by {
        Axis::Step => "step",
        Axis::Length => "input length, in tokens",
        Axis::TargetLength => "target length, in tokens",
    };
    svg.text(left.midpoint(right), bottom + 34.0, along, Font::centred(14.0, GREY));
    svg.text(area.x + 4.0, top.midpoint(bottom), plot.measure.label(), Font::centred(14.0, GREY).upwards());

    for (index, line) in plot.lines.iter().enumerate() {
        let colour = paper_theme().series_rgb(line.series);
        let highs = line.points.iter().filter_map(|point| at(point.x, point.high));
        let lows = line.points.iter().filter_map(|point| at(point.x, point.low));
        svg.shade(highs.chain(lows.rev()), colour);
        let points: Vec<_> = line.points.iter().filter_map(|point| at(point.x, point.y)).collect();
        if line.marked && points.len() <= MOST_DOTS {
            for &(x, y) in &points {
                svg.dot(x, y, 3.0, colour);
            }
        }
        svg.line(points, colour, 2.2, &dashes(index));
    }
}

/// Wraps, but over no more than a third of the area. Returns the middle of its last line.
fn legend(svg: &mut Svg, area: Area, plot: &Plot) -> f64 {
    let mut x = area.x + LEFT;
    let mut y = area.y + 10.0;
    for (index, line) in plot.lines.iter().enumerate() {
        let label = clipped(&line.label, 30);
        let width = 52.0 + 7.5 * label.width() as f64;
        if x + width > area.x + area.width && y < area.y + area.height / 3.0 {
            x = area.x + LEFT;
            y += 20.0;
        }
        svg.line([(x, y), (x + 28.0, y)], paper_theme().series_rgb(line.series), 2.5, &dashes(index));
        svg.text(x + 34.0, y, &label, Font::left(14.0, INK));
        x += width;
    }
    y
}
