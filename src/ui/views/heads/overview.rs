//! Every head as one cell, coloured by a measure, beside the selected head's grid.

use ratatui::layout::Rect;

use crate::inspect::{HeadTrace, Mean, Measure};
use crate::language::{counted, t};
use crate::nn::HeadId;
use crate::scenario::{Hidden, PanelName};
use crate::text::{Width, capitalized};
use crate::ui::sort::tally;
use crate::ui::widgets::layer_map::{LayerCell, LayerMap, attention_label};
use crate::ui::widgets::{attention, strip, thumbnail};
use crate::ui::{Caption, Hit, Landmark, LayerTable, Pen, Scale, Screen, Sort, share, split_left};

/// Few heads have much of it, so they stand out.
pub const FIRST_MEASURE: Measure = Measure::PreviousToken;
/// A narrower panel has no room for a grid's labels.
const FULL_GRID: usize = 44;

/// What the heads are coloured by.
struct Colouring {
    name: String,
    /// For each of the trace's heads.
    figures: Vec<Option<f64>>,
    scale: Scale,
    note: String,
}

fn colouring(screen: Screen) -> Colouring {
    let inspection = &screen.snapshot.inspection;
    let up_to_the_largest =
        |figures: &[Option<f64>]| Scale::UpTo(figures.iter().flatten().copied().fold(1e-6, f64::max) as f32);
    if let Some(own) = inspection.subtraction() {
        let figures: Vec<_> =
            inspection.trace.heads.iter().map(|head| Some(own.heads.of(head.id)?.distance.into())).collect();
        let name = t!("weight moved since {}", own.minus);
        return Colouring { name, scale: up_to_the_largest(&figures), figures, note: t("on this input").into() };
    }
    let measure = if let Sort::By(measure) = screen.selection.sort { measure } else { FIRST_MEASURE };
    let figures: Vec<_> =
        (0..inspection.trace.heads.len()).map(|index| tally(screen.snapshot, index).mean(measure)).collect();
    // Entropy is no share.
    let scale = if measure == Measure::Entropy { up_to_the_largest(&figures) } else { Scale::Share };
    Colouring { name: measure.label().into(), figures, scale, note: measured_on(screen, measure) }
}

pub fn table(screen: Screen) -> LayerTable {
    let inspection = &screen.snapshot.inspection;
    let attentions = inspection.trace.attentions();
    let Colouring { name, figures, scale, note } = colouring(screen);
    let mut figures = figures.into_iter().map(Mean::of);
    LayerTable {
        title: format!("{}, {note}", capitalized(&name)),
        quantity: name,
        across: "head",
        rows: attentions.iter().map(|(id, _)| LayerTable::row_label(&inspection.setup.model, *id)).collect(),
        columns: (0..attentions.iter().map(|(_, heads)| *heads).max().unwrap_or(1))
            .map(|head| head.to_string())
            .collect(),
        cells: attentions.iter().map(|(_, heads)| figures.by_ref().take(*heads).collect()).collect(),
        scale,
    }
}

pub fn draw(pen: &mut Pen, screen: Screen, selected: &HeadTrace) {
    let inspection = &screen.snapshot.inspection;
    let model = &inspection.setup.model;
    let attentions = inspection.trace.attentions();
    let per_layer = attentions.iter().map(|(_, heads)| *heads).max().unwrap_or(1);
    let index_of = |row: usize, head: usize| attentions[..row].iter().map(|(_, heads)| heads).sum::<usize>() + head;
    let Colouring { name, figures, scale, note } = colouring(screen);
    let cell = |row: usize, head: usize| match figures.get(index_of(row, head)).filter(|_| head < attentions[row].1)? {
        _ if screen.hides(Hidden::Weights) => Some(LayerCell::Unknown("?")),
        Some(figure) => Some(LayerCell::Figure(*figure as f32)),
        None => Some(LayerCell::Unknown("–")),
    };
    let row = attentions.iter().position(|(id, _)| *id == selected.id.attention).unwrap_or(0);
    let map = LayerMap {
        columns: (0..per_layer)
            .map(|head| if per_layer > 16 { head.to_string() } else { format!("H{head}") })
            .collect(),
        rows: attentions.iter().map(|(id, _)| attention_label(model, *id)).collect(),
        scale,
        selected: (row, selected.id.head),
        widths: [1, 9],
        cell: &cell,
        mark: &|pen, row, head| pen.mark(Hit::Head(HeadId { attention: attentions[row].0, head })),
    };
    let width = map.wanted_width().max(pen.width() * 2 / 5).min(pen.width().saturating_sub(20));
    let shown = [PanelName::Overview, PanelName::Attention].map(|panel| screen.shows(panel));
    let area = under_the_text(pen, screen, shown[1] && pen.height() > attentions.len().min(14) + 3);
    let [left, right] = share(area, split_left(area, width), shown);

    let mut own = pen.at(left);
    own.mark(Landmark::Panel(PanelName::Overview));
    map.draw(&mut own.frame(&t!("All {} heads, coloured by: {}", figures.len(), name)));
    let mut footer = own.footer();
    let x = strip::legend(&mut footer, 0, 0, scale);
    footer.text(x, 0, &format!(" {note} "), footer.theme.dim);
    if !right.is_empty() {
        preview(&mut pen.at(right), screen, selected, index_of(row, selected.id.head));
    }
}

/// With room for it, a line says which text the grid is of. Returns the rest.
fn under_the_text(pen: &mut Pen, screen: Screen, has_room: bool) -> Rect {
    let inspection = &screen.snapshot.inspection;
    if has_room {
        let arrow = if inspection.setup.tokenizer.is_text() || !inspection.setup.can.run { "" } else { " → " };
        let answer = format!("{arrow}{}", inspection.trace.text);
        pen.spans(1, 0, &[(inspection.input_text(), pen.theme.text), (answer, pen.theme.dim)]);
    }
    pen.below(has_room.into()).area()
}

fn measured_on(screen: Screen, measure: Measure) -> String {
    let has_random = screen.snapshot.inspection.setup.task.as_ref().is_some_and(|task| !task.random.is_empty());
    match screen.snapshot.evaluation() {
        None if !screen.snapshot.inspection.setup.can.take_input => t("on this input").into(),
        None => t("on this input, until more is measured").into(),
        Some(_) if has_random && measure == Measure::Induction => t("on repeated random tokens").into(),
        Some(all) => {
            t!("on {}", counted(all.total.examples as usize, if has_random { "sentence" } else { "example" }))
        }
    }
}

fn preview(pen: &mut Pen, screen: Screen, head: &HeadTrace, index: usize) {
    let name = head.id.short_name();
    if pen.width() >= FULL_GRID {
        return attention::panel(pen, screen, head, &name, screen.views.heads.small_cells());
    }
    pen.mark(Landmark::Panel(PanelName::Attention));
    let theme = pen.theme;
    let mut inside = pen.frame(&name);
    if !screen.hides(Hidden::Weights) {
        inside.text(0, 0, &Caption::as_sorted(screen, index).pattern, theme.text);
    }
    thumbnail::labelled(&mut inside.below(1), &screen.switched_grid(head, screen.views.heads.small_cells()));
    let note = screen.selection.switches.note().trim_start_matches([',', ' ']);
    if note.width() > 0 {
        pen.footer().text(0, 0, note, theme.dim);
    }
}
