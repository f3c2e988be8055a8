//! The terminal's own drawing, as SVG.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

use super::svg::{Area, INK, Rgb, Svg, escape, hex};
use crate::studio::Scene;
use crate::view::{self, Pen, Screen, Selection, Theme, ThemeName};

const CELL: (f64, f64) = (9.0, 18.0);

/// The whole explorer, dark, as the manual shows it.
pub fn whole(scene: &Scene, selection: &Selection, size: (u16, u16)) -> String {
    let buffer = drawn(scene, selection, size, ThemeName::Dark);
    to_svg(&buffer, 0..size.1, &scene.plan.scenario.title, [215, 218, 224], [16, 18, 22])
}

/// The title bar and one view, light, for a slide.
pub fn view_alone(scene: &Scene, selection: &Selection) -> String {
    let keys = Screen::plain(scene, selection).head().map_or(0, |head| head.keys.nrows().max(head.queries.nrows()));
    let rows = (keys as u16 + 16).clamp(30, 100);
    to_svg(
        &drawn(scene, selection, (140, rows), ThemeName::Light),
        0..rows - 2,
        &scene.plan.scenario.title,
        INK,
        [255; 3],
    )
}

fn drawn(scene: &Scene, selection: &Selection, (columns, rows): (u16, u16), theme: ThemeName) -> Buffer {
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
    view::draw(&mut Pen::new(&mut buffer, &mut Vec::new(), &Theme::new(theme, true)), Screen::plain(scene, selection));
    buffer
}

/// The part of a cell that a block letter fills: left, top, width, height.
fn block(letter: char) -> Option<[f64; 4]> {
    let eighths = |from: char| f64::from(letter as u32 - from as u32) / 8.0;
    match letter {
        '▀' => Some([0.0, 0.0, 1.0, 0.5]),
        '▐' => Some([0.5, 0.0, 0.5, 1.0]),
        '▁'..='█' => Some([0.0, 1.0 - eighths('▀'), 1.0, eighths('▀')]),
        '▉'..='▏' => Some([0.0, 0.0, 1.0 - eighths('█'), 1.0]),
        '─' => Some([0.0, 0.47, 1.0, 0.06]),
        '━' => Some([0.0, 0.42, 1.0, 0.16]),
        '│' => Some([0.44, 0.0, 0.12, 1.0]),
        _ => None,
    }
}

fn to_svg(buffer: &Buffer, rows: std::ops::Range<u16>, title: &str, ink: Rgb, paper: Rgb) -> String {
    let colours = |cell: &Cell| {
        let [fore, back] = [(cell.fg, ink), (cell.bg, paper)].map(|(colour, default)| {
            if let Color::Rgb(red, green, blue) = colour { [red, green, blue] } else { default }
        });
        if cell.modifier.contains(Modifier::REVERSED) { (back, fore) } else { (fore, back) }
    };
    let (mut fills, mut letters, width) = (Svg::default(), Vec::new(), usize::from(buffer.area.width));
    // Without it, hairlines show between neighbouring cells.
    fills.raw(r#"<g shape-rendering="crispEdges">"#.into());
    for y in rows.clone() {
        let (line, top) = (&buffer.content[usize::from(y) * width..][..width], f64::from(y) * CELL.1);
        let mut left = 0.0;
        // Runs of plain letters make one element, so that words can be searched and copied.
        let is_word = |cell: &Cell| cell.symbol().len() == 1 || (cell.symbol().width() == 1 && cell.symbol() < "─");
        let together = |a: &Cell, b: &Cell| {
            a.style() == b.style()
                && ((is_word(a) && is_word(b))
                    || (a.symbol() == b.symbol() && matches!(a.symbol(), "─" | "━" | "█" | "▀")))
        };
        for run in line.chunk_by(together) {
            let ((fore, back), text) = (colours(&run[0]), run.iter().map(Cell::symbol).collect::<String>());
            let (span, first) = (CELL.0 * text.width().max(run.len()) as f64, text.chars().next().unwrap_or(' '));
            if back != paper {
                fills.rect(Area { x: left, y: top, width: span, height: CELL.1 }, back);
            }
            if let Some([x, y, across, down]) = block(first) {
                fills.rect(
                    Area { x: left + x * span, y: top + y * CELL.1, width: across * span, height: down * CELL.1 },
                    fore,
                );
            } else if ('\u{2800}'..='\u{28FF}').contains(&first) {
                let dots = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
                    .into_iter()
                    .enumerate()
                    .filter(|(bit, _)| first as u32 >> bit & 1 == 1);
                dots.for_each(|(_, (x, y))| {
                    fills.dot(
                        left + (f64::from(x) + 0.5) * CELL.0 / 2.0,
                        top + (f64::from(y) + 0.5) * CELL.1 / 4.0,
                        1.4,
                        fore,
                    )
                });
            } else {
                let mut x = left;
                for words in text.split("  ") {
                    let (indent, trimmed) = (CELL.0 * (words.len() - words.trim_start().len()) as f64, words.trim());
                    let bold = if run[0].modifier.contains(Modifier::BOLD) { r#" font-weight="bold""# } else { "" };
                    let place = format!(
                        r#"x="{}" y="{}" textLength="{}""#,
                        x + indent,
                        top + 13.5,
                        CELL.0 * trimmed.width() as f64
                    );
                    letters
                        .extend((!trimmed.is_empty()).then(|| {
                            format!(r#"<text {place} fill="{}"{bold}>{}</text>"#, hex(fore), escape(trimmed))
                        }));
                    x += CELL.0 * (words.width() + 2) as f64;
                }
            }
            left += CELL.0 * run.len() as f64;
        }
    }
    fills.raw(format!("</g>\n<g font-size=\"15\">\n{}\n</g>", letters.join("\n")));
    fills.finish(
        title,
        (CELL.0 * width as f64, CELL.1 * rows.len() as f64),
        paper,
        "DejaVu Sans Mono, Menlo, Consolas, monospace",
    )
}
