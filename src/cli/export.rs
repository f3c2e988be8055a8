//! `export`: a figure, a report, the curves or the weights.

use std::io::Write;

use itertools::Itertools;

use super::arguments::{Common, Export};
use super::opening::{exit_status, last_step, reach};
use super::output::{notice, spinner};
use crate::controller::{Controller, Reply, Request, memory_factor};
use crate::error::{Error, Result};
use crate::export::{self, ExportFormat, Framing};
use crate::inspect::{Measure, Phase, Switches};
use crate::language::Catalogue;
use crate::lesson::translation::texts_of;
use crate::lesson::{Page, focused_head};
use crate::run::{Branch, Followed, History, Opened, Run, Setup, atomic, file};
use crate::scenario::{Axis, Chart, PanelName, Picture, ViewName, Zoom, ending};
use crate::train::foremost_head;
use crate::ui::UiState;

pub fn run(own: &Export, common: &Common) -> Result<u8> {
    if file::check_name(&own.out).is_ok() {
        return super::train::save_whole(&own.what, &own.out, common);
    }
    if own.slides || ending(&own.out) == "po" {
        return lesson_alone(own, common);
    }
    of_a_moment(own, common)
}

fn of_a_moment(own: &Export, common: &Common) -> Result<u8> {
    let format = ExportFormat::of(&own.out)?;
    if !format.is_figure() && own.shapes_a_figure() {
        notice("flags that shape a figure have no effect: only an .svg, a .png or a .gif shows a view");
    }
    atomic::check_writable(&own.out)?;
    own.sort.map(Measure::require_of_heads).transpose()?;
    chart(own).check().map_err(|error| Error::new(error.message()))?;
    let goes_back = matches!(format, ExportFormat::Html | ExportFormat::Gif) || own.screen.is_some();
    let history = if goes_back { History::Full } else { History::Least };
    let (mut opened, index) =
        common.open_at(&own.what, own.moment.step, history, |run, setup| check(own, run, setup))?;
    let compares = matches!(format, ExportFormat::Csv | ExportFormat::Html)
        || (format.is_figure() && view(own) == ViewName::Compare)
        || own.picture == Some(Picture::Wirings);
    let name = opened.run.branches[index].name.clone();
    let step = bring_along(&mut opened, index, own.moment.step, compares && common.variant.is_none())?;

    let status = exit_status(&opened);
    let mut run = opened.run;
    let branch = run.named(Some(&name))?[0];
    let mut ui = ui_state(own, &mut run.branches[branch])?;
    let setup = run.branches[branch].setup();
    let free_running = generates(own, setup);
    let input = own.moment.input(setup)?;
    if let Some(text) = setup.input(&input, step)?.notice
        && own.moment.input.is_some()
    {
        notice(&text);
    }

    let waiting = spinner("exporting");
    let mut controller = Controller::frozen_at(run, step);
    if let Some(picture) = picture(own) {
        ui.show_picture(picture, &controller.snapshot())?;
    }
    controller.want(Request {
        branch,
        decoding_options: ui.views.generate.decoding_options(&input, branch),
        followed: Followed { input, free_running, interventions: Vec::new() },
        needs: ui.needs(&controller.snapshot()),
        ..Request::default()
    });
    controller.finish();
    if let Some(head) = ui.selection.head_in(&controller.snapshot().inspection.trace).filter(|_| !picks_a_position(own))
    {
        check_query(own.query, head.queries.nrows())?;
    }
    let size = own.size.map(|(width, height)| (width.into(), height.into()));
    let framing =
        Framing { screen: own.screen, panel: own.panel, size, site: own.moment.site, layer: own.moment.layer };
    let said = export::write(&mut controller, &ui, &own.out, framing)?;
    drop(waiting);
    if let Some(Reply::Failed(problem)) = controller.take_replies().pop() {
        return Err(Error::failure(problem));
    }
    notice(&said);
    Ok(status)
}

/// Its slides, or its texts to translate.
fn lesson_alone(own: &Export, common: &Common) -> Result<u8> {
    if own.slides && ExportFormat::of(&own.out).ok() != Some(ExportFormat::Html) {
        return Err(Error::new("--slides writes one page, so end its name in .html"));
    }
    atomic::check_writable(&own.out)?;
    let run = common.open(&own.what, History::Full)?.run;
    let bytes = if own.slides {
        let _waiting = spinner("drawing the slides");
        export::slides(run)?.into_bytes()
    } else {
        // Translations that are in the file already are kept.
        let old = std::fs::read(&own.out)
            .ok()
            .map(|bytes| Catalogue::read(&own.out.to_string_lossy(), &bytes))
            .transpose()?;
        let known = old.as_ref().unwrap_or(&run.plan.translation);
        let current = texts_of(&run.plan.scenario).collect_vec();
        let outdated = known.0.keys().map(String::as_str).filter(|text| !current.contains(text)).sorted();
        known.template(current.iter().copied().chain(outdated)).map_err(|cause| Error::failure(cause.to_string()))?
    };
    atomic::write(&own.out, |file| file.write_all(&bytes))?;
    notice(&format!("wrote {}", own.out.display()));
    Ok(super::SUCCESS)
}

/// A pretrained decoder's text is only read.
fn generates(own: &Export, setup: &Setup) -> bool {
    let is_answered = !setup.tokenizer.only_reads_input();
    (own.moment.input.is_some() && own.moment.target.is_none() && is_answered) || view(own) == ViewName::Generate
}

fn picks_a_position(own: &Export) -> bool {
    matches!(view(own), ViewName::Generate | ViewName::Why)
}

/// The one that is asked for, or else the one that has the panel.
fn picture(own: &Export) -> Option<Picture> {
    own.picture.or(match own.panel {
        Some(PanelName::Keys | PanelName::Values) => Some(Picture::Arrows),
        Some(PanelName::Rotation) => Some(Picture::Rotation),
        Some(PanelName::Lens) => Some(Picture::Lens),
        _ => None,
    })
}

fn chart(own: &Export) -> Chart {
    Chart { measure: own.measure.unwrap_or(Measure::Loss), by: own.by.unwrap_or(Axis::Step) }
}

/// The one that is asked for, or else the first that has the phase or the panel.
fn view(own: &Export) -> ViewName {
    let implied = match own.panel {
        _ if own.phase.is_some() => ViewName::Flow,
        _ if own.rivals.against.is_some() || own.rivals.patch_from.is_some() => ViewName::Why,
        Some(PanelName::Question | PanelName::Parts | PanelName::Largest | PanelName::Lens | PanelName::Pushes) => {
            ViewName::Why
        }
        None if own.sort.is_some() => ViewName::Heads,
        None | Some(PanelName::Curves | PanelName::Measures | PanelName::Attention | PanelName::Answers) => {
            ViewName::Train
        }
        Some(PanelName::Heads | PanelName::Overview) => ViewName::Heads,
        Some(
            PanelName::Table
            | PanelName::Rotation
            | PanelName::Terms
            | PanelName::Numbers
            | PanelName::Keys
            | PanelName::Values,
        ) => ViewName::Scores,
        Some(PanelName::Map | PanelName::Phase) => ViewName::Flow,
        Some(PanelName::Grids) => ViewName::Compare,
        Some(PanelName::Answer | PanelName::Cache | PanelName::NextToken | PanelName::Beam) => ViewName::Generate,
    };
    own.view.unwrap_or(implied)
}

/// All that can be refused without the weights.
fn check(own: &Export, run: &Run, setup: &Setup) -> Result<()> {
    export::check(run, setup, &own.out)?;
    let input = setup.input(&own.moment.input(setup)?, 0)?;
    if ExportFormat::of(&own.out)?.shows_an_input() {
        setup.check_memory(&input, memory_factor(setup))?;
    }
    let curves = || setup.timeline.named_curves().into_iter().flat_map(|curves| curves.keys());
    if let Some(name) = own.curve.as_ref().filter(|name| !curves().contains(name)) {
        return Err(Error::new(format!("no curve `{name}` was recorded")).suggest(name, curves()));
    }
    let heads = setup.model.heads();
    if (heads.is_empty() || picks_a_position(own)) && own.moment.selector().is_all() {
        return Ok(());
    }
    let site = foremost_head(&heads, &own.moment.selector())?.attention.site;
    check_query(own.query, setup.grid_size(&input, site, generates(own, setup)).0)
}

/// Brings the chosen branch's other seeds, or with `all` every branch, to its step, and drops the rest.
/// Returns the step to show.
fn bring_along(opened: &mut Opened, chosen: usize, asked: Option<usize>, all: bool) -> Result<usize> {
    let saved = opened.is_saved();
    let run = &mut opened.run;
    let name = run.branches[chosen].name.clone();
    let mut step = run.branches[chosen].step();
    run.branches.retain(|branch| all || branch.name == name);
    if all && asked.is_none() {
        // Variants may differ in length, and the curves should hold all of each.
        step = run.branches.iter().map(|branch| last_step(branch, saved)).max().unwrap_or(step);
    }
    for index in 0..run.branches.len() {
        reach(run, index, step.min(last_step(&run.branches[index], saved)))?;
    }
    Ok(step)
}

/// The flags, as the state that a slide would set.
fn ui_state(own: &Export, branch: &mut Branch) -> Result<UiState> {
    let mut ui = UiState::of(&Page {
        view: view(own),
        chart: chart(own),
        log_steps: own.log_steps,
        position: own.query,
        zoom: match own.panel {
            Some(PanelName::Overview) => Zoom::Overview,
            Some(PanelName::Heads) => Zoom::Tiles,
            _ if own.moment.head.is_some() => Zoom::Grid,
            _ if own.moment.layer.is_some() => Zoom::Tiles,
            _ => Zoom::Heads,
        },
        sort: own.sort,
        switches: Switches { without_markers: own.without_markers, by_value: own.by_value },
        against: own.rivals.against.clone(),
        patch_from: own.rivals.patch_from.clone(),
        picture: own.phase.map(|_| Picture::Numbers),
        phase: own.phase.unwrap_or(Phase::Softmax),
        ..Page::opening()
    });
    let selector = own.moment.selector();
    ui.selection.query = own.query;
    ui.selection.curve = own.curve.clone();
    ui.selection.head = if selector.is_all() { None } else { Some(focused_head(branch, &selector)?) };
    Ok(ui)
}

fn check_query(query: usize, rows: usize) -> Result<()> {
    if query < rows {
        Ok(())
    } else {
        Err(Error::new(format!("--query is {query}, but this grid has rows 0 to {}", rows - 1)))
    }
}
