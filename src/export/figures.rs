//! A view as a page of labelled figures, fit for a slide.

use super::svg::{Area, Drawing, Font, GREY, INK, Svg, WHITE};
use super::{Framing, chart, grid, layer_map, screen};
use crate::controller::Snapshot;
use crate::error::Result;
use crate::inspect::HeadTrace;
use crate::scenario::{Cells, PanelName, Picture, ViewName};
use crate::text::{Width, counted, grouped};
use crate::ui::curves::Plot;
use crate::ui::views::compare;
use crate::ui::{Caption, GridData, Screen, UiState, clipped, sorted_heads};

pub const WIDTH: f64 = 1280.0;
const HEIGHT: f64 = 720.0;
const MARGIN: f64 = 32.0;
/// Under the title and the subtitle.
const TOP: f64 = 90.0;
/// Points across a chart.
pub const DETAIL: usize = 600;
pub const FONTS: &str = "Helvetica, Arial, sans-serif";

/// One figure on white paper.
pub fn sheet(title: &str, (width, height): (f64, f64), draw: impl FnOnce(&mut Svg, Area)) -> Drawing {
    let mut svg = Svg::default();
    draw(&mut svg, Area { x: MARGIN / 2.0, y: MARGIN / 2.0, width: width - MARGIN, height: height - MARGIN });
    svg.finish(title, (width, height), WHITE, FONTS)
}

pub fn figure(snapshot: &Snapshot, ui: &UiState, framing: Framing) -> Result<Drawing> {
    let drawing = match (framing.screen, framing.panel) {
        (Some(size), _) => screen::whole(snapshot, ui, size),
        (None, Some(name)) => panel(snapshot, ui, name, framing)?,
        (None, None) => view(snapshot, ui, framing),
    };
    Ok(if let Some(size) = framing.size { drawing.fitted(size) } else { drawing })
}

/// Words, lines, and the Generate and Why views are drawn as the terminal draws them.
fn shows_grids(ui: &UiState) -> bool {
    !matches!(ui.selection.picture, Some(Picture::Words | Picture::Lines))
        && !matches!(ui.selection.view, ViewName::Generate | ViewName::Why)
}

fn panel(snapshot: &Snapshot, ui: &UiState, name: PanelName, framing: Framing) -> Result<Drawing> {
    const PANEL_WIDTH: f64 = 800.0;
    let size = (PANEL_WIDTH, framing.height_for(PANEL_WIDTH).unwrap_or(600.0));
    let title = &snapshot.plan.scenario.title;
    let selection = &ui.selection;
    let map = ui
        .view(snapshot)
        .table(Screen::plain(snapshot, ui))
        .filter(|_| matches!(name, PanelName::Parts | PanelName::Overview));
    if let Some(map) = map {
        return Ok(sheet(title, size, |svg, area| layer_map::draw(svg, area, &map)));
    }
    match (name, Screen::plain(snapshot, ui).head()) {
        (PanelName::Curves, _) if snapshot.inspection.setup.has_timeline() => {
            let plot = if selection.view == ViewName::Compare { Plot::of_variants } else { Plot::of_branch };
            let plot = plot(snapshot, selection, selection.chart, DETAIL);
            Ok(sheet(title, size, |svg, area| chart::untitled(svg, area, &plot)))
        }
        (PanelName::Attention, Some(head)) if shows_grids(ui) => Ok(sheet(title, size, |svg, area| {
            grid::draw(svg, area, "", &Screen::plain(snapshot, ui).switched_grid(head, ui.views.heads.cells));
        })),
        _ => screen::panel_alone(snapshot, ui, name, framing),
    }
}

fn view(snapshot: &Snapshot, ui: &UiState, framing: Framing) -> Drawing {
    let screen = Screen::plain(snapshot, ui);
    let height = framing.height_for(WIDTH).unwrap_or(HEIGHT);
    let room = height - TOP - 30.0;
    let is_only_a_map = ui.selection.view == ViewName::Heads || ui.views.why.data.is_some();
    if let Some(map) = ui.view(snapshot).table(screen).filter(|_| is_only_a_map) {
        return page(snapshot, height, |svg| layer_map::draw(svg, column(0, 1, TOP, room), &map));
    }
    match ui.selection.view {
        _ if !shows_grids(ui) => screen::view_alone(snapshot, ui, framing),
        ViewName::Compare => comparison(screen),
        ViewName::Heads if ui.views.heads.lists_examples() => screen::view_alone(snapshot, ui, framing),
        ViewName::Heads if !ui.views.heads.shows_one_grid(snapshot) => all_heads(screen, framing),
        ViewName::Train if snapshot.inspection.setup.has_timeline() => {
            page(snapshot, height, |svg| training(svg, screen, room))
        }
        ViewName::Train | ViewName::Heads => page(snapshot, height, |svg| {
            let area = column(0, 1, TOP, room);
            match screen.head() {
                Some(head) => head_grid(svg, area, screen, head, ui.views.heads.cells),
                None => no_grid(svg, area, "This model has"),
            }
        }),
        _ => screen::view_alone(snapshot, ui, framing),
    }
}

fn page(snapshot: &Snapshot, height: f64, draw: impl FnOnce(&mut Svg)) -> Drawing {
    let title = &snapshot.plan.scenario.title;
    sheet(title, (WIDTH, height), |svg, _| {
        svg.text(MARGIN, 36.0, &clipped(title, 90), Font::left(24.0, INK));
        let subtitle = subtitle(snapshot);
        let size = ((WIDTH - MARGIN) / (0.56 * subtitle.width() as f64)).min(15.0);
        svg.text(MARGIN, 64.0, &subtitle, Font::left(size, GREY));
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
    if inspection.setup.can.take_input {
        let how = if inspection.trace.teacher_forced { "teacher forcing" } else { "generated on its own" };
        parts.extend(inspection.setup.has_timeline().then(|| format!("step {}", grouped(inspection.step))));
        let input =
            format!("{} → {} ({how})", clipped(&inspection.input_text(), 50), clipped(&inspection.trace.text, 40));
        parts.push(snapshot.details.survey.as_ref().map_or(input, |survey| survey.asked.prompts.file.clone()));
    }
    if let Some(step) = inspection.trace.recorded_at {
        parts.extend(inspection.setup.has_timeline().then(|| format!("step {}", grouped(step))));
        parts.extend(Some(clipped(&inspection.input_text(), 50)).filter(|name| !name.is_empty()));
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

fn head_grid(svg: &mut Svg, area: Area, screen: Screen, head: &HeadTrace, cells: Cells) {
    grid::draw(svg, area, &screen.switched_title(&head.full_name(), cells), &screen.switched_grid(head, cells));
}

fn no_grid(svg: &mut Svg, area: Area, lead: &str) {
    svg.text(area.x, area.y + 10.0, &format!("{lead} no attention, so no grid"), Font::left(15.0, GREY));
}

fn training(svg: &mut Svg, screen: Screen, height: f64) {
    let plot = Plot::of_branch(screen.snapshot, screen.selection, screen.selection.chart, DETAIL);
    let columns = if screen.head().is_some() { 2 } else { 1 };
    chart::draw(svg, column(0, columns, TOP, height), &plot);
    if let Some(head) = screen.head() {
        head_grid(svg, column(1, columns, TOP, height), screen, head, Cells::Weights);
    }
}

fn all_heads(screen: Screen, Framing { site, layer, .. }: Framing) -> Drawing {
    let heads = &screen.snapshot.inspection.trace.heads;
    let mut order = sorted_heads(screen.snapshot, screen.selection.sort);
    order.retain(|&index| {
        let own = heads[index].id.attention;
        site.is_none_or(|site| site == own.site) && layer.is_none_or(|layer| layer == own.layer)
    });
    let tiles = Tiles { count: order.len(), top: TOP };
    page(screen.snapshot, tiles.bottom(), |svg| {
        for (slot, index) in order.into_iter().enumerate() {
            let area = tiles.area(slot);
            head_grid(
                svg,
                Area { height: area.height - 18.0, ..area },
                screen,
                &heads[index],
                screen.views.heads.small_cells(),
            );
            let Caption { pattern, entropy, muted } = Caption::of(screen, index);
            let muted = muted.map_or(String::new(), |muted| format!(" · muted {muted}"));
            let caption = format!("{pattern} · entropy {entropy}{muted}");
            svg.text(area.x, area.y + area.height - 6.0, &caption, Font::left(12.0, INK));
        }
    })
}

fn comparison(screen: Screen) -> Drawing {
    const TABLE_TOP: f64 = 490.0;
    const LINE: f64 = 24.0;
    let snapshot = screen.snapshot;
    let selection = screen.selection;
    let table = compare::table(screen);
    let widest =
        |column: usize| table.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..table.first().map_or(0, Vec::len)).map(widest).collect();
    let tiles = Tiles { count: snapshot.inspection.compared.len(), top: TABLE_TOP + 10.0 + LINE * table.len() as f64 };
    page(snapshot, tiles.bottom(), |svg| {
        for (index, wanted) in
            [selection.chart, selection.chart.companion(snapshot.inspection.setup.headline())].into_iter().enumerate()
        {
            chart::draw(svg, column(index, 2, TOP, 380.0), &Plot::of_variants(snapshot, selection, wanted, DETAIL));
        }
        for (index, cells) in table.iter().enumerate() {
            table_row(svg, TABLE_TOP + LINE * index as f64, cells, &widths, index == 0);
        }
        for (index, compared) in snapshot.inspection.compared.iter().enumerate() {
            let name = &snapshot.branches[compared.branch].name;
            match selection.head_in(&compared.trace) {
                Some(head) => {
                    let title = format!("{}: {}", clipped(name, 20), head.id.short_name());
                    grid::draw(svg, tiles.area(index), &title, &GridData::of(head, Cells::Weights));
                }
                None => no_grid(svg, tiles.area(index), &format!("{name}:")),
            }
        }
    })
}

/// `widths` are the columns', in letters.
fn table_row(svg: &mut Svg, y: f64, cells: &[String], widths: &[usize], is_titles: bool) {
    const LETTER: f64 = 8.4;
    const GAP: f64 = 16.0;
    const LONGEST_NAME: usize = 26;
    let [name, numbers @ .., description] = cells else { return };
    let colour = if is_titles { GREY } else { INK };
    svg.text(MARGIN, y, &clipped(name, LONGEST_NAME), Font::left(14.0, colour));
    let mut x = MARGIN + LETTER * widths[0].min(LONGEST_NAME) as f64;
    for (number, width) in numbers.iter().zip(&widths[1..]) {
        x += GAP + LETTER * *width as f64;
        svg.text(x, y, number, Font::right(14.0, colour));
    }
    svg.text(x + 24.0, y, &clipped(description, ((WIDTH - x - 30.0) / 7.4) as usize), Font::left(14.0, colour));
}
