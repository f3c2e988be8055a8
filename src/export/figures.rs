//! Labelled figures of grids and curves, fit for a slide.

use unicode_width::UnicodeWidthStr;

use super::screen;
use super::svg::{Area, FAINT, Font, GREY, INK, Svg, hex};
use crate::scenario::{Axis, Cells, ViewName};
use crate::studio::Scene;
use crate::task::SOURCE;
use crate::text::{brief, grouped};
use crate::view::curves::Plot;
use crate::view::{
    GridData, Scale, Screen, Selection, Theme, ThemeName, clipped, comparison_table, head_caption, sorted_heads,
    token_label,
};

const WIDTH: f64 = 1280.0;
const MARGIN: f64 = 32.0;
/// Points across a chart.
const DETAIL: usize = 600;
const DASHES: [&str; 4] = ["none", "9 4", "2 4", "12 4 2 4"];

fn theme() -> Theme {
    Theme::new(ThemeName::Light, true)
}

/// One figure on white paper.
pub fn sheet(title: &str, (width, height): (f64, f64), draw: impl FnOnce(&mut Svg, Area)) -> String {
    let mut svg = Svg::default();
    draw(&mut svg, Area { x: MARGIN / 2.0, y: MARGIN / 2.0, width: width - MARGIN, height: height - MARGIN });
    svg.finish(title, (width, height), [255; 3], "Helvetica, Arial, sans-serif")
}

pub fn view(scene: &Scene, selection: &Selection) -> String {
    let (look, screen, title) = (&scene.look, Screen::plain(scene, selection), &scene.plan.scenario.title);
    let tiles = match selection.view {
        ViewName::Scores | ViewName::Flow => return screen::view_alone(scene, selection),
        ViewName::Heads if !selection.shows_one_grid(scene) => look.trace.heads.len(),
        ViewName::Compare => look.compared.len(),
        _ => 0,
    };
    let (columns, table) =
        (tiles.clamp(1, 4), if selection.view == ViewName::Compare { comparison_table(screen) } else { Vec::new() });
    let tiles_top = if table.is_empty() { 90.0 } else { 500.0 + 24.0 * table.len() as f64 };
    let height = if tiles == 0 { 720.0 } else { tiles_top + 350.0 * tiles.div_ceil(columns) as f64 };
    sheet(title, (WIDTH, height), |svg, _| {
        svg.text(MARGIN, 36.0, &clipped(title, 90), Font::new(24.0, INK, "start"));
        svg.text(MARGIN, 64.0, &subtitle(scene), Font::new(15.0, GREY, "start"));
        let part = |index: usize, of: usize, y: f64, height: f64| {
            let width = (WIDTH - MARGIN) / of as f64;
            Area { x: MARGIN + index as f64 * width, y, width: width - MARGIN, height }
        };
        let tile = |index: usize| part(index % columns, columns, tiles_top + 350.0 * (index / columns) as f64, 330.0);
        let none = |svg: &mut Svg, area: Area, name: &str| {
            svg.text(area.x, area.y + 10.0, &format!("{name}no attention, so no grid"), Font::new(15.0, GREY, "start"))
        };
        match (selection.view, screen.head()) {
            (ViewName::Compare, _) => {
                let by_length = crate::scenario::Chart { measure: crate::scenario::Measure::Exact, by: Axis::Length };
                for (index, wanted) in
                    [selection.chart, if selection.chart.by == Axis::Step { by_length } else { Default::default() }]
                        .into_iter()
                        .enumerate()
                {
                    chart(svg, part(index, 2, 90.0, 380.0), &Plot::of_variants(scene, selection, wanted, DETAIL));
                }
                for (row, cells) in table.iter().enumerate() {
                    for (cell, (x, anchor)) in cells.iter().zip(
                        [32.0, 290.0, 360.0, 430.0, 500.0, 610.0, 690.0, 800.0, 825.0]
                            .into_iter()
                            .zip(0..)
                            .map(|(x, column)| (x, if column % 8 == 0 { "start" } else { "end" })),
                    ) {
                        svg.text(
                            x,
                            490.0 + 24.0 * row as f64,
                            &clipped(cell, if x > 800.0 { 62 } else { 26 }),
                            Font::new(14.0, if row == 0 { GREY } else { INK }, anchor),
                        );
                    }
                }
                for (index, (branch, _, trace)) in look.compared.iter().enumerate() {
                    let name = &scene.branches[*branch].name;
                    match selection.head_in(trace) {
                        Some(head) => grid(svg, tile(index), name, &GridData::of(head, Cells::Weights)),
                        None => none(svg, tile(index), &format!("{name}: ")),
                    }
                }
            }
            (ViewName::Heads, Some(_)) if tiles > 0 => {
                for (slot, index) in sorted_heads(scene, selection.sort).into_iter().enumerate() {
                    let ([pattern, entropy, muted], head, area) =
                        (head_caption(scene, index), &look.trace.heads[index], tile(slot));
                    grid(
                        svg,
                        Area { height: area.height - 18.0, ..area },
                        &head.id.to_string(),
                        &GridData::of(head, Cells::Weights),
                    );
                    svg.text(
                        area.x,
                        area.y + area.height - 6.0,
                        &format!("{pattern} · entropy {entropy} · muted {muted}"),
                        Font::new(12.0, INK, "start"),
                    );
                }
            }
            (ViewName::Train, head) if look.setup.task.is_some() => {
                chart(
                    svg,
                    part(0, if head.is_some() { 2 } else { 1 }, 90.0, 600.0),
                    &Plot::of_branch(scene, selection, selection.chart, DETAIL),
                );
                if let Some(head) = head {
                    grid(svg, part(1, 2, 90.0, 600.0), &head.id.to_string(), &GridData::of(head, Cells::Weights));
                }
            }
            (_, Some(head)) => {
                grid(svg, part(0, 1, 90.0, 600.0), &head.id.to_string(), &GridData::of(head, selection.cells))
            }
            (_, None) => none(svg, part(0, 1, 90.0, 600.0), "This model has "),
        }
    })
}

pub fn subtitle(scene: &Scene) -> String {
    let look = &scene.look;
    let input = look.setup.task.as_ref().map(|task| {
        let source = clipped(&task.language.text(SOURCE, &look.answer.subject.example.source), 50);
        format!(
            "step {} · {source} → {} ({})",
            grouped(look.step),
            clipped(&look.trace.text, 40),
            if look.trace.given { "given the true prefix" } else { "written on its own" }
        )
    });
    let changed = (!look.edits.is_empty())
        .then(|| format!("{} changed by interventions", crate::text::counted(look.edits.len(), "head")));
    let parts = [
        (scene.branches.len() > 1).then(|| scene.branch().name.clone()),
        Some(look.setup.model.spec.summary()),
        input,
        changed,
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

pub fn chart(svg: &mut Svg, area: Area, plot: &Plot) {
    svg.text(area.x, area.y + 10.0, &plot.title, Font::new(17.0, INK, "start"));
    let (theme, mut legend) = (theme(), (area.x + 56.0, area.y + 36.0));
    let dash = |index: usize| format!(r#"stroke-dasharray="{}""#, DASHES[index % DASHES.len()]);
    for (index, line) in plot.lines.iter().enumerate() {
        let (label, colour) = (clipped(&line.label, 30), theme.series_rgb(line.series));
        let width = 52.0 + 7.5 * label.width() as f64;
        if legend.0 + width > area.x + area.width && legend.1 < area.y + area.height / 3.0 {
            legend = (area.x + 56.0, legend.1 + 20.0);
        }
        svg.line([legend, (legend.0 + 28.0, legend.1)], colour, 2.5, &dash(index));
        svg.text(legend.0 + 34.0, legend.1, &label, Font::new(14.0, INK, "start"));
        legend.0 += width;
    }
    let (left, right, top, bottom) =
        (area.x + 56.0, area.x + area.width - 12.0, legend.1 + 20.0, area.y + area.height - 44.0);
    let at = |x: f64, y: f64| Some((left + plot.across(x) * (right - left), top + plot.down(y)? * (bottom - top)));
    for ((_, y), label) in plot.y_ticks(6).iter().filter_map(|(value, label)| Some((at(0.0, *value)?, label))) {
        svg.line([(left, y), (right, y)], FAINT, 1.0, "");
        svg.text(left - 8.0, y, label, Font::new(13.0, GREY, "end"));
    }
    for (value, label) in plot.x_ticks(6) {
        svg.text(left + plot.across(value) * (right - left), bottom + 14.0, &label, Font::new(13.0, GREY, "middle"));
    }
    svg.line([(left, top), (left, bottom), (right, bottom)], GREY, 1.0, "");
    svg.text(
        (left + right) / 2.0,
        bottom + 34.0,
        if plot.by == Axis::Step { "step" } else { "input length, in tokens" },
        Font::new(14.0, GREY, "middle"),
    );
    svg.text(
        area.x + 4.0,
        (top + bottom) / 2.0,
        plot.measure.label(),
        Font { turn: 90.0, ..Font::new(14.0, GREY, "middle") },
    );
    for (index, line) in plot.lines.iter().enumerate() {
        let colour = theme.series_rgb(line.series);
        let edge = line
            .points
            .iter()
            .filter_map(|point| at(point.x, point.high))
            .chain(line.points.iter().rev().filter_map(|point| at(point.x, point.low)));
        let edge: Vec<String> = edge.map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        svg.raw(format!(
            r#"<polygon points="{}" fill="{1}" stroke="{1}" opacity="0.25"/>"#,
            edge.join(" "),
            hex(colour)
        ));
        let points: Vec<_> = line.points.iter().filter_map(|point| at(point.x, point.y)).collect();
        points.iter().filter(|_| line.marked && points.len() <= 60).for_each(|&(x, y)| svg.dot(x, y, 3.0, colour));
        svg.line(points, colour, 2.2, &dash(index));
    }
}

pub fn grid(svg: &mut Svg, area: Area, title: &str, data: &GridData) {
    let (theme, head, (rows, columns)) = (theme(), data.head, data.values.shape());
    svg.text(
        area.x,
        area.y + 10.0,
        &clipped(title, (area.width / 8.0) as usize),
        Font::new(if area.width < 400.0 { 15.0 } else { 17.0 }, INK, "start"),
    );
    let labels = |tokens: &[String]| tokens.iter().map(|token| clipped(&token_label(token), 16)).collect::<Vec<_>>();
    let (queries, keys) = (labels(&head.query_tokens), labels(&head.key_tokens));
    let font = (area.width / (columns + 5) as f64).min(area.height / (rows + 8) as f64).clamp(3.0, 15.0);
    let extent =
        |labels: &[String]| 0.62 * font * labels.iter().map(|label| label.width()).max().unwrap_or(1) as f64 + 6.0;
    let (left, top) = (area.x + 20.0 + extent(&queries), area.y + 42.0 + extent(&keys));
    let cell = ((area.x + area.width - left) / columns as f64)
        .min((area.y + area.height - 30.0 - top) / rows as f64)
        .clamp(0.5, 72.0);
    let (width, height, (write, widest)) = (cell * columns as f64, cell * rows as f64, data.writer());
    svg.text(left + width / 2.0, area.y + 32.0, "looking at", Font::new(13.0, GREY, "middle"));
    svg.text(area.x + 6.0, top + height / 2.0, head.row_verb(), Font { turn: 90.0, ..Font::new(13.0, GREY, "middle") });
    for (query, label) in queries.iter().enumerate() {
        svg.text(left - 5.0, top + (query as f64 + 0.5) * cell, label, Font::new(font, INK, "end"));
    }
    for (key, label) in keys.iter().enumerate() {
        let (x, fits) = (
            left + (key as f64 + 0.5) * cell,
            label.chars().count() == 1 || 0.6 * font * (label.width() as f64) < cell,
        );
        let upright = Font::new(font, INK, "middle");
        svg.text(
            x,
            top - if fits { 0.8 * font } else { 5.0 },
            label,
            if fits { upright } else { Font { turn: 90.0, anchor: "start", ..upright } },
        );
    }
    let empty = theme.rgb(data.scale, 0.0);
    svg.rect(Area { x: left, y: top, width, height }, empty);
    for (query, key) in (0..rows).flat_map(|query| (0..columns).map(move |key| (query, key))) {
        let (x, y, value) = (left + key as f64 * cell, top + query as f64 * cell, data.get(query, key));
        let fill = value.map_or([200, 202, 206], |value| theme.rgb(data.scale, value));
        if fill != empty {
            svg.rect(Area { x, y, width: cell, height: cell }, fill);
        }
        let ink = if Theme::wants_black(fill) { INK } else { [255; 3] };
        match value.map(&write) {
            None if cell >= 6.0 => svg.line([(x, y + cell), (x + cell, y)], [255; 3], 1.0, ""),
            Some(text) if cell >= 6.0 * widest as f64 + 2.0 && !text.is_empty() => svg.text(
                x + cell / 2.0,
                y + cell / 2.0,
                &text,
                Font::new((1.45 * cell / widest as f64).min(16.0), ink, "middle"),
            ),
            _ => {}
        }
    }
    for &(query, key) in &head.answer_key {
        svg.dot(
            left + (key as f64 + 0.84) * cell,
            top + (query as f64 + 0.16) * cell,
            (cell / 11.0).max(1.2),
            [230, 120, 0],
        );
    }
    let (y, (low, high)) =
        (top + height + 16.0, if let Scale::Signed(most) = data.scale { (-most, most) } else { (0.0, 1.0) });
    let (small, x) = (Font::new(12.0, GREY, "start"), left.max(area.x + 50.0));
    let end = |value: f32| if data.scale == Scale::Share { value.to_string() } else { brief(value.into()) };
    svg.text(x - 4.0, y, &end(low), Font { anchor: "end", ..small });
    (0..20).for_each(|step| {
        svg.rect(
            Area { x: x + 3.0 * f64::from(step), y: y - 5.0, width: 3.2, height: 10.0 },
            theme.rgb(data.scale, low + (high - low) * step as f32 / 19.0),
        )
    });
    let masked = if head.visible.iter().any(|seen| *seen < columns) { " · grey: masked" } else { "" };
    svg.text(
        x + 64.0,
        y,
        &format!(
            "{} {}{}{masked}",
            end(high),
            data.name,
            if head.answer_key.is_empty() { "" } else { " · dots: answer key" }
        ),
        small,
    );
}
