//! A view as a page of labelled figures, fit for a slide.

use super::svg::{Area, Font, GREY, INK, Svg, WHITE};
use super::{chart, grid, screen};
use crate::controller::Snapshot;
use crate::inspect::HeadTrace;
use crate::scenario::{Cells, Picture, ViewName};
use crate::text::{counted, grouped};
use crate::ui::curves::Plot;
use crate::ui::views::compare;
use crate::ui::{Caption, GridData, Screen, UiState, clipped, sorted_heads};

const WIDTH: f64 = 1280.0;
const MARGIN: f64 = 32.0;
/// Under the title and the subtitle.
const TOP: f64 = 90.0;
/// Points across a chart.
const DETAIL: usize = 600;

/// One figure on white paper.
pub fn sheet(title: &str, (width, height): (f64, f64), draw: impl FnOnce(&mut Svg, Area)) -> String {
    let mut svg = Svg::default();
    draw(&mut svg, Area { x: MARGIN / 2.0, y: MARGIN / 2.0, width: width - MARGIN, height: height - MARGIN });
    svg.finish(title, (width, height), WHITE, "Helvetica, Arial, sans-serif")
}

pub fn view(snapshot: &Snapshot, ui: &UiState) -> String {
    let screen = Screen::plain(snapshot, ui);
    match ui.selection.view {
        _ if matches!(ui.selection.picture, Some(Picture::Words | Picture::Lines)) => screen::view_alone(snapshot, ui),
        ViewName::Compare => comparison(screen),
        ViewName::Heads if !ui.views.heads.shows_one_grid(snapshot) => all_heads(screen),
        ViewName::Train if snapshot.inspection.setup.trains() => page(snapshot, 720.0, |svg| training(svg, screen)),
        ViewName::Train | ViewName::Heads => page(snapshot, 720.0, |svg| {
            let area = column(0, 1, TOP, 600.0);
            match screen.head() {
                Some(head) => head_grid(svg, area, head, ui.views.heads.cells),
                None => no_grid(svg, area, "This model has"),
            }
        }),
        _ => screen::view_alone(snapshot, ui),
    }
}

fn page(snapshot: &Snapshot, height: f64, draw: impl FnOnce(&mut Svg)) -> String {
    let title = &snapshot.plan.scenario.title;
    sheet(title, (WIDTH, height), |svg, _| {
        svg.text(MARGIN, 36.0, &clipped(title, 90), Font::left(24.0, INK));
        svg.text(MARGIN, 64.0, &subtitle(snapshot), Font::left(15.0, GREY));
        draw(svg);
    })
}

/// The run, the model, the step and the input.
pub fn subtitle(snapshot: &Snapshot) -> String {
    let inspection = &snapshot.inspection;
    let mut parts = Vec::new();
    if snapshot.branches.len() > 1 {
        parts.push(snapshot.branch().name.clone());
    }
    parts.push(inspection.setup.model.config.summary());
    if inspection.setup.trains() {
        let how = if inspection.trace.teacher_forced { "teacher forcing" } else { "generated on its own" };
        parts.push(format!("step {}", grouped(inspection.step)));
        parts.push(format!(
            "{} → {} ({how})",
            clipped(&inspection.input_text(), 50),
            clipped(&inspection.trace.text, 40)
        ));
    }
    if !inspection.hooks.is_empty() {
        parts.push(format!("{} changed by interventions", counted(inspection.hooks.len(), "head")));
    }
    parts.join(" · ")
}

/// One of `count` equal columns across the page.
fn column(index: usize, count: usize, y: f64, height: f64) -> Area {
    let width = (WIDTH - MARGIN) / count as f64;
    Area { x: MARGIN + index as f64 * width, y, width: width - MARGIN, height }
}

/// Grids in rows of up to four, to the foot of the page.
struct Tiles {
    count: usize,
    top: f64,
}

impl Tiles {
    const PITCH: f64 = 350.0;

    fn columns(&self) -> usize {
        self.count.clamp(1, 4)
    }

    fn area(&self, index: usize) -> Area {
        let y = self.top + Self::PITCH * (index / self.columns()) as f64;
        column(index % self.columns(), self.columns(), y, Self::PITCH - 20.0)
    }

    fn bottom(&self) -> f64 {
        self.top + Self::PITCH * self.count.div_ceil(self.columns()) as f64
    }
}

fn head_grid(svg: &mut Svg, area: Area, head: &HeadTrace, cells: Cells) {
    grid::draw(svg, area, &head.id.to_string(), &GridData::of(head, cells));
}

fn no_grid(svg: &mut Svg, area: Area, lead: &str) {
    svg.text(area.x, area.y + 10.0, &format!("{lead} no attention, so no grid"), Font::left(15.0, GREY));
}

fn training(svg: &mut Svg, screen: Screen) {
    let plot = Plot::of_branch(screen.snapshot, screen.selection, screen.selection.chart, DETAIL);
    let columns = if screen.head().is_some() { 2 } else { 1 };
    chart::draw(svg, column(0, columns, TOP, 600.0), &plot);
    if let Some(head) = screen.head() {
        head_grid(svg, column(1, columns, TOP, 600.0), head, Cells::Weights);
    }
}

fn all_heads(screen: Screen) -> String {
    let heads = &screen.snapshot.inspection.trace.heads;
    let tiles = Tiles { count: heads.len(), top: TOP };
    page(screen.snapshot, tiles.bottom(), |svg| {
        for (slot, index) in sorted_heads(screen.snapshot, screen.selection.sort).into_iter().enumerate() {
            let area = tiles.area(slot);
            head_grid(svg, Area { height: area.height - 18.0, ..area }, &heads[index], Cells::Weights);
            let Caption { pattern, entropy, muted } = Caption::of(screen, index);
            let caption = format!("{pattern} · entropy {entropy} · muted {muted}");
            svg.text(area.x, area.y + area.height - 6.0, &caption, Font::left(12.0, INK));
        }
    })
}

fn comparison(screen: Screen) -> String {
    const TABLE_TOP: f64 = 490.0;
    const LINE: f64 = 24.0;
    let snapshot = screen.snapshot;
    let selection = screen.selection;
    let table = compare::table(screen);
    let tiles = Tiles { count: snapshot.inspection.compared.len(), top: TABLE_TOP + 10.0 + LINE * table.len() as f64 };
    page(snapshot, tiles.bottom(), |svg| {
        for (index, wanted) in [selection.chart, selection.chart.companion()].into_iter().enumerate() {
            chart::draw(svg, column(index, 2, TOP, 380.0), &Plot::of_variants(snapshot, selection, wanted, DETAIL));
        }
        for (index, cells) in table.iter().enumerate() {
            table_row(svg, TABLE_TOP + LINE * index as f64, cells, index == 0);
        }
        for (index, compared) in snapshot.inspection.compared.iter().enumerate() {
            let name = &snapshot.branches[compared.branch].name;
            match selection.head_in(&compared.trace) {
                Some(head) => grid::draw(svg, tiles.area(index), name, &GridData::of(head, Cells::Weights)),
                None => no_grid(svg, tiles.area(index), &format!("{name}:")),
            }
        }
    })
}

fn table_row(svg: &mut Svg, y: f64, cells: &[String], is_titles: bool) {
    const NUMBERS_END: [f64; 7] = [290.0, 360.0, 430.0, 500.0, 610.0, 690.0, 800.0];
    let [name, numbers @ .., description] = cells else { return };
    let colour = if is_titles { GREY } else { INK };
    svg.text(MARGIN, y, &clipped(name, 26), Font::left(14.0, colour));
    for (number, x) in numbers.iter().zip(NUMBERS_END) {
        svg.text(x, y, number, Font::right(14.0, colour));
    }
    svg.text(825.0, y, &clipped(description, 62), Font::left(14.0, colour));
}
