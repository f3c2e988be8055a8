//! The terminal's own drawing, as SVG.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Color, Modifier};
use unicode_segmentation::UnicodeSegmentation;

use super::Framing;
use super::svg::{Area, Drawing, INK, Svg, WHITE, escape, hex};
use crate::controller::Snapshot;
use crate::error::{Error, Result};
use crate::scenario::PanelName;
use crate::text::Width;
use crate::ui::{self, Hits, Landmark, Pen, Rgb, Screen, Theme, ThemeName, UiState};

const CELL: (f64, f64) = (9.0, 18.0);

/// The whole explorer, dark, as the manual shows it.
pub fn whole(snapshot: &Snapshot, ui: &UiState, size: (u16, u16)) -> Drawing {
    let (buffer, _) = drawn(snapshot, ui, size, ThemeName::Dark);
    to_svg(&buffer, buffer.area, &snapshot.plan.scenario.title, [215, 218, 224], [16, 18, 22])
}

/// The title bar and one view, light, for a slide.
pub fn view_alone(snapshot: &Snapshot, ui: &UiState, framing: Framing) -> Drawing {
    let keys = Screen::plain(snapshot, ui).head().map_or(0, |head| head.keys.nrows().max(head.queries.nrows()));
    let (columns, rows) = cells_for(framing).unwrap_or((140, (keys as u16 + 14).clamp(38, 98)));
    // Without the keys and the timeline.
    let (buffer, _) = drawn(snapshot, ui, (columns, rows + 2), ThemeName::Light);
    to_svg(&buffer, Rect::new(0, 0, columns, rows), &snapshot.plan.scenario.title, INK, WHITE)
}

/// A slide's picture, light.
pub fn of_slide(screen: Screen, title: &str, (columns, rows): (u16, u16)) -> Drawing {
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
    ui::picture(&mut Pen::new(&mut buffer, &mut Hits::default(), &Theme::new(ThemeName::Light, true)), screen);
    to_svg(&buffer, buffer.area, title, INK, WHITE)
}

/// What is inside one panel's frame.
pub fn panel_alone(snapshot: &Snapshot, ui: &UiState, name: PanelName, framing: Framing) -> Result<Drawing> {
    let mut ui = ui.clone();
    ui.selection.panels = Some(name.with_its_parts());
    let (columns, rows) = cells_for(framing).unwrap_or((100, 26));
    let (buffer, hits) = drawn(snapshot, &ui, (columns + 2, rows + 5), ThemeName::Light);
    let missing = || Error::new(format!("the {} view has no panel `{name}` for this run", ui.selection.view));
    let area_of = |name| hits.areas(&|mark: Landmark| mark == Landmark::Panel(name)).pop();
    // In the table, the values have no frame of their own.
    let area = area_of(PanelName::Table).filter(|_| name == PanelName::Values).or_else(|| area_of(name));
    let area = area.filter(|area| area.width > 2 && area.height > 2).ok_or_else(missing)?;
    Ok(to_svg(&buffer, area.inner(Margin::new(1, 1)), &snapshot.plan.scenario.title, INK, WHITE))
}

/// The columns and rows that fill the size that is asked for, with letters that can be read on a slide.
fn cells_for(framing: Framing) -> Option<(u16, u16)> {
    let columns = (framing.size?.0 / CELL.0).clamp(80.0, 140.0).floor();
    Some((columns as u16, ((framing.height_for(columns * CELL.0)? / CELL.1) as u16).max(16)))
}

fn drawn(snapshot: &Snapshot, ui: &UiState, (columns, rows): (u16, u16), theme: ThemeName) -> (Buffer, Hits) {
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
    let mut hits = Hits::default();
    ui::draw(&mut Pen::new(&mut buffer, &mut hits, &Theme::new(theme, true)), Screen::plain(snapshot, ui));
    (buffer, hits)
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
        '┃' => Some([0.33, 0.0, 0.34, 1.0]),
        _ => None,
    }
}

/// Runs of plain letters make one element, so that words can be searched and copied.
fn go_together(a: &Cell, b: &Cell) -> bool {
    let is_word = |cell: &Cell| cell.symbol().len() == 1 || (cell.symbol().width() == 1 && cell.symbol() < "─");
    let is_one_bar = a.symbol() == b.symbol() && matches!(a.symbol(), "─" | "━" | "█" | "▀");
    a.style() == b.style() && ((is_word(a) && is_word(b)) || is_one_bar)
}

/// The letters are kept apart, to lie over all the fills.
struct Picture {
    ink: Rgb,
    paper: Rgb,
    fills: Svg,
    letters: Vec<String>,
}

fn to_svg(buffer: &Buffer, area: Rect, title: &str, ink: Rgb, paper: Rgb) -> Drawing {
    let mut picture = Picture { ink, paper, fills: Svg::default(), letters: Vec::new() };
    // Without it, hairlines show between neighbouring cells.
    picture.fills.raw(r#"<g shape-rendering="crispEdges">"#.into());
    for (y, row) in (0_u16..).zip(area.rows()) {
        let line = &buffer.content[buffer.index_of(row.x, row.y)..][..row.width.into()];
        let mut left = 0.0;
        for run in line.chunk_by(go_together) {
            picture.add(run, left, f64::from(y) * CELL.1);
            left += CELL.0 * run.len() as f64;
        }
    }
    let Picture { mut fills, letters, .. } = picture;
    fills.raw(format!("</g>\n<g font-size=\"15\">\n{}\n</g>", letters.join("\n")));
    let size = (CELL.0 * f64::from(area.width), CELL.1 * f64::from(area.height));
    fills.finish(title, size, paper, "DejaVu Sans Mono, Menlo, Consolas, monospace")
}

impl Picture {
    /// The foreground and the background.
    fn colours(&self, cell: &Cell) -> (Rgb, Rgb) {
        let rgb =
            |colour, default| if let Color::Rgb(red, green, blue) = colour { [red, green, blue] } else { default };
        let fore = rgb(cell.fg, self.ink);
        let back = rgb(cell.bg, self.paper);
        if cell.modifier.contains(Modifier::REVERSED) { (back, fore) } else { (fore, back) }
    }

    /// Blocks and Braille are drawn as shapes, since fonts leave gaps round them.
    fn add(&mut self, run: &[Cell], left: f64, top: f64) {
        let (fore, back) = self.colours(&run[0]);
        let text: String = run.iter().map(Cell::symbol).collect();
        let span = CELL.0 * text.width().max(run.len()) as f64;
        let first = text.chars().next().unwrap_or(' ');
        if back != self.paper {
            self.fills.rect(Area { x: left, y: top, width: span, height: CELL.1 }, back);
        }
        if let Some([x, y, across, down]) = block(first) {
            let area = Area { x: left + x * span, y: top + y * CELL.1, width: across * span, height: down * CELL.1 };
            self.fills.rect(area, fore);
        } else if let Some(dots) = ui::dots_of(first) {
            for (x, y) in dots {
                let x = (x as f64 + 0.5) * CELL.0 / 2.0;
                let y = (y as f64 + 0.5) * CELL.1 / 4.0;
                self.fills.dot(left + x, top + y, 1.4, fore);
            }
        } else {
            self.add_words(&text, (left, top + 13.5), fore, run[0].modifier.contains(Modifier::BOLD));
        }
    }

    /// Each letter is placed in its own cell, whatever the font's widths and whether or not `textLength` is honoured.
    fn add_words(&mut self, text: &str, (mut left, baseline): (f64, f64), colour: Rgb, bold: bool) {
        if text.trim().is_empty() {
            return;
        }
        let mut letters = String::new();
        for letter in text.graphemes(true) {
            letters +=
                &if letter == " " { " ".into() } else { format!(r#"<tspan x="{left}">{}</tspan>"#, escape(letter)) };
            left += CELL.0 * letter.width() as f64;
        }
        let weight = if bold { r#" font-weight="bold""# } else { "" };
        self.letters.push(format!(r#"<text y="{baseline}" fill="{}"{weight}>{}</text>"#, hex(colour), letters.trim()));
    }
}
