//! Flow: the whole model as a map, and one training step on it, a phase at a time.

mod adapter;
mod backward;
mod equation;
mod formula;
mod forward;
mod heads;
mod projections;
mod shapes;
mod state;
mod tensors;
mod update;
mod vector;
mod vector_lines;
mod waves;

use ratatui::layout::Rect;

pub use state::{FlowView, PhaseBox};

use super::View;
use crate::controller::Inspection;
use crate::inspect::Phase;
use crate::language::t;
use crate::named::Named;
use crate::run::InputChoice;
use crate::scenario::{Hidden, PanelName, Picture};
use crate::text::{Width, wrap};
use crate::ui::widgets::map::{Map, MapPart};
use crate::ui::words::phases::{PhaseInfo, phases};
use crate::ui::{GETTING_READY, HIDDEN, Landmark, Pen, Screen, split_bottom, split_left};

fn draw(pen: &mut Pen, screen: Screen) {
    let inspection = &screen.snapshot.inspection;
    if screen.hides(Hidden::Model) {
        return pen.empty_frame(t("Flow"), t(HIDDEN));
    }
    if inspection.trace.prefix.is_empty() {
        return pen.empty_frame(t("Flow"), inspection.problem.as_deref().unwrap_or(t(GETTING_READY)));
    }
    let view = &screen.views.flow;
    let stages = state::stages(screen.selection, inspection);
    let selected = view.stage(&stages);
    let stage = &stages[selected];
    match screen.selection.picture_among(view.pictures(screen.snapshot)) {
        Picture::Adapter => adapter::draw(pen, screen),
        Picture::Wirings => wirings(pen, screen, view.phase),
        Picture::Shapes => {
            let least = if pen.width() < 80 { 24 } else { 31 };
            let [left, right] = split_left(pen.area(), (pen.width() * 3 / 10).clamp(least, 44));
            pen.at(left).mark(Landmark::Panel(PanelName::Map));
            shapes::draw(&mut pen.at(left), screen, &stages, selected);
            explain(&mut pen.at(right), screen, stage);
        }
        picture => {
            let map = Map::of(screen, MapPart::of(stage));
            let [map_area, phase_area] = share_room(pen, screen, map, picture == Picture::Map);
            if !map_area.is_empty() {
                map_panel(&mut pen.at(map_area), map, phase_area.is_empty().then_some(stage));
            }
            if !phase_area.is_empty() {
                explain(&mut pen.at(phase_area), screen, stage);
            }
            let lowest = if phase_area.is_empty() { map_area } else { phase_area };
            if !screen.is_minimal() {
                trail(&mut pen.at(lowest).footer(), &stages, selected);
            }
        }
    }
}

/// The map's area and the phase's. Where there is no room for both, the one that was asked for gets it all.
fn share_room(pen: &Pen, screen: Screen, map: Map, map_first: bool) -> [Rect; 2] {
    let area = pen.area();
    let wants_both =
        screen.selection.maximized.is_none() && screen.shows(PanelName::Map) && screen.shows(PanelName::Phase);
    match (map.is_wide(), map_first) {
        (true, true) if wants_both && pen.height() >= 34 => split_bottom(area, pen.height() * 2 / 5),
        (true, false) if wants_both && pen.height() >= 27 => split_bottom(area, pen.height() - 11),
        (false, true) if wants_both && pen.width() >= 140 => split_left(area, pen.width() / 2),
        (false, false) if wants_both && pen.width() >= 110 => split_left(area, 38),
        (_, true) => [area, Rect::ZERO],
        (_, false) => [Rect::ZERO, area],
    }
}

/// With the phase's formula and sentence under it, if they have no panel of their own.
fn map_panel(pen: &mut Pen, map: Map, caption: Option<&PhaseInfo>) {
    let theme = pen.theme;
    let screen = map.screen;
    pen.mark(Landmark::Panel(PanelName::Map));
    let mut inside = pen.frame(&if screen.is_minimal() { t("The whole model").into() } else { map.config.summary() });
    // As many rows for every phase, so that the map keeps still.
    let caption = caption.filter(|_| screen.shows(PanelName::Phase));
    let rows = if caption.is_some() { inside.height().saturating_sub(12).min(3) } else { 0 };
    let [top, bottom] = split_bottom(inside.area(), rows);
    map.draw(&mut inside.at(top));
    if let Some(stage) = caption {
        let mut pen = inside.at(bottom);
        let mut pen = pen.padded();
        pen.spans(
            0,
            0,
            &[(&stage.title, theme.strong), (&"  ".into(), theme.text), (&formula(screen, stage), theme.accent)],
        );
        pen.paragraph(1, &stage.says, theme.text);
    }
}

/// Each variant's map, with the same phase lit.
fn wirings(pen: &mut Pen, screen: Screen, phase: Phase) {
    const LEAST: (usize, usize) = (38, 12);
    let compared = &screen.snapshot.inspection.compared;
    let stacked = (pen.height() / LEAST.1).clamp(1, compared.len().max(1));
    let abreast = compared.len().div_ceil(stacked).clamp(1, (pen.width() / LEAST.0).max(1));
    let selected = compared.iter().position(|other| other.branch == screen.selection.branch).unwrap_or(0);
    let width = pen.width() / abreast;
    let height = pen.height() / stacked;
    for (slot, index) in crate::ui::window(compared.len(), abreast * stacked, selected).enumerate() {
        let branch = &screen.snapshot.branches[compared[index].branch];
        let config = &branch.setup.model.config;
        let trace = &compared[index].trace;
        let stages = phases(&branch.setup, screen.selection.head_in(trace).map(|head| head.id.attention));
        let lit = stages.iter().find(|stage| stage.phase == phase).and_then(MapPart::of);
        let mut pen = pen.part(slot % abreast * width, slot / abreast * height, width, height);
        pen.mark(Landmark::Panel(PanelName::Map));
        let title = format!("{}: {}", branch.name, config.summary());
        let title = if title.width() + 4 <= width && !screen.is_minimal() { &title } else { &branch.name };
        Map { screen, config, tokenizer: &branch.setup.tokenizer, trace, lit }.draw(&mut pen.frame(title));
    }
}

/// The phases in a row, as many round the selected one as fit.
fn trail(pen: &mut Pen, stages: &[PhaseInfo], selected: usize) {
    let names: Vec<String> = stages.iter().map(|stage| stage.phase.to_string().replace('_', "-")).collect();
    let width =
        |shown: &std::ops::Range<usize>| names[shown.clone()].iter().map(|name| name.len() + 3).sum::<usize>() + 3;
    let mut windows = (1..=names.len()).rev().map(|count| crate::ui::window(names.len(), count, selected));
    let shown = windows.find(|shown| width(shown) <= pen.width()).unwrap_or(selected..selected + 1);
    let theme = pen.theme;
    let mut x = pen.text(0, 0, if shown.start > 0 { " ‹ " } else { " " }, theme.dim);
    for index in shown {
        pen.hit(x, 0, names[index].len(), 1, PhaseBox(index));
        x = pen.text(x, 0, &names[index], if index == selected { theme.selected } else { theme.dim });
        x = pen.text(x, 0, if index + 1 < names.len() { " › " } else { " " }, theme.dim);
    }
}

/// A phase's formula, its sentence and its numbers.
fn explain(pen: &mut Pen, screen: Screen, stage: &PhaseInfo) {
    let theme = pen.theme;
    pen.mark(Landmark::Panel(PanelName::Phase));
    let role = screen.selection.vector;
    let is_one_product = projections::shows_one(screen)
        && screen.snapshot.inspection.setup.can.edit_numbers
        && stage.phase == Phase::Query;
    let (title, formula) = if is_one_product && projections::shows_inputs(screen) {
        (t("The inputs").into(), String::new())
    } else if screen.is_minimal() && screen.selection.picture == Some(Picture::Vector) {
        (title(&screen.snapshot.inspection, stage), String::new())
    } else if is_one_product && !screen.hides(Hidden::Formula) {
        (t!("Making a {}", t(role.name())), t!("{role} = input × w_{role}", role))
    } else {
        (title(&screen.snapshot.inspection, stage), formula(screen, stage))
    };
    let mut inside = pen.frame(&title);
    let mut y = inside.padded().paragraph(0, &formula, theme.accent);
    // A slide says it in its own words, and needs the room.
    let has_room = inside.height() > 20 + wrap(&stage.says, inside.width()).len();
    if screen.lesson.is_none() || (has_room && !screen.is_minimal()) {
        y = inside.padded().paragraph(y, &stage.says, theme.text);
    }
    let gap = usize::from(inside.height() > y + 14);
    let mut body = inside.below(y + gap);
    let follows_a_vector =
        screen.selection.picture_among(screen.views.flow.pictures(screen.snapshot)) == Picture::Vector;
    match stage.phase {
        Phase::Backward | Phase::Update if follows_a_vector => update::draw(&mut body.padded(), screen, stage.phase),
        Phase::Backward | Phase::Clip | Phase::Update => backward::draw(&mut body, screen, stage.phase),
        phase if follows_a_vector && phase != Phase::Loss => vector::draw(&mut body.padded(), screen, stage),
        _ => forward::draw(&mut body, screen, stage),
    }
}

fn title(inspection: &Inspection, stage: &PhaseInfo) -> String {
    match inspection.input {
        InputChoice::Example(row) if !inspection.setup.can.edit_numbers => {
            t!("{} · row {row} of this batch of {}", stage.title, inspection.setup.scenario.train.batch, row)
        }
        _ if inspection.setup.can.edit_numbers || inspection.input_text().is_empty() => stage.title.clone(),
        _ => format!("{} · {}", stage.title, inspection.input_text()),
    }
}

fn formula(screen: Screen, stage: &PhaseInfo) -> String {
    match screen.head() {
        _ if screen.hides(Hidden::Formula) => "?".into(),
        Some(head) if stage.formula.is_empty() => head.formula(),
        Some(head) if stage.phase == Phase::Softmax && head.sums_columns => {
            t("weight = exp(score) / Σ exp down its column").into()
        }
        _ => stage.formula.clone(),
    }
}
