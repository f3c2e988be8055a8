//! `export`: a figure, a report, the curves or the weights.

use std::io::Write;
use std::sync::Arc;

use itertools::Itertools;

use super::arguments::{Common, Export};
use super::opening::{bring_along, exit_status};
use super::output::{notice, spinner};
use crate::controller::{Controller, Reply, Request, memory_factor};
use crate::error::{Error, Result};
use crate::export::{self, ExportFormat, Framing, Table};
use crate::inspect::{Measure, Phase, Switches};
use crate::language::Catalogue;
use crate::lesson::translation::texts_of;
use crate::lesson::{Page, focused_head};
use crate::run::{Branch, Followed, History, Run, Setup, atomic, file};
use crate::scenario::{Axis, Cells, Chart, PanelName, Picture, ViewName, Zoom, ending, is_same_file};
use crate::task::Prompts;
use crate::train::foremost_head;
use crate::ui::UiState;

pub fn run(own: &Export, common: &Common) -> Result<u8> {
    if own.adapter {
        return adapter_alone(own, common);
    }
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
    let is_text = matches!(format, ExportFormat::Csv | ExportFormat::Table);
    if !format.is_figure() && own.shapes_a_figure() && !(is_text && is_of_a_table(own)) {
        notice("flags that shape a figure have no effect: only an .svg, a .png or a .gif shows a view");
    }
    atomic::check_writable(&own.out)?;
    own.sort.map(Measure::require_of_heads).transpose()?;
    chart(own).check().map_err(|error| Error::new(error.message()))?;
    let goes_back = matches!(format, ExportFormat::Html | ExportFormat::Gif) || own.screen.is_some();
    let history = if goes_back { History::Full } else { History::Least };
    let (mut opened, index) =
        common.open_at(&own.what, own.moment.step, history, |run, setup| check(own, run, setup))?;
    let compares = format == ExportFormat::Html
        || (is_text && !matches!(view(own), ViewName::Heads | ViewName::Why))
        || (format.is_figure() && view(own) == ViewName::Compare)
        || own.picture == Some(Picture::Wirings);
    let name = opened.run.branches[index].name.clone();
    let all = (compares && common.variant.is_none()) || own.moment.minus_variant.is_some();
    let step = bring_along(&mut opened, index, own.moment.step, all)?;

    let status = exit_status(&opened);
    write(own, opened.run, &name, step).map(|()| status)
}

/// The variant of this name, at this step.
fn write(own: &Export, mut run: Run, name: &str, step: usize) -> Result<()> {
    let branch = run.named(Some(name))?[0];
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
    for (line, why) in controller.snapshot().details.survey.iter().flat_map(|survey| &survey.left_out) {
        waiting.suspend(|| notice(&format!("line {line} is left out: {why}")));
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
    Ok(())
}

fn adapter_alone(own: &Export, common: &Common) -> Result<u8> {
    let (mut opened, index) = common.open_at(&own.what, own.moment.step, History::Least, |run, setup| {
        if run.plan.files.models.values().any(|folder| is_same_file(folder, &own.out)) {
            return Err(
                Error::new(format!("this run starts from {}", own.out.display())).help("export to another folder")
            );
        }
        export::adapter::check(setup, &own.out)
    })?;
    export::adapter::write(&mut opened.run.branches[index], &own.out)?;
    notice(&format!("wrote {}", own.out.display()));
    Ok(exit_status(&opened))
}

/// Whether the flags pick figures that can be written as text.
fn is_of_a_table(own: &Export) -> bool {
    matches!(view(own), ViewName::Heads | ViewName::Why) || own.panel == Some(PanelName::Table)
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
        _ if own.rivals.paths_to.is_some() => Some(Picture::Paths),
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
        _ if own.rivals.are_given() => ViewName::Why,
        _ if own.moment.minus().is_some() => ViewName::Heads,
        None | Some(PanelName::Table) if own.sort.is_none() && matches!(ending(&own.out).as_str(), "tex" | "md") => {
            ViewName::Compare
        }
        Some(PanelName::Table) if ending(&own.out) == "csv" => ViewName::Compare,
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
    if own.rivals.data.as_ref().is_some_and(|data| is_same_file(data.as_ref(), &own.out)) {
        return Err(Error::new(format!("{} is the data itself", own.out.display())).help("export to another name"));
    }
    own.rivals.paths_to.as_ref().map(|receivers| receivers.check(&setup.model)).transpose()?;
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
            _ if own.moment.minus().is_some() || Table::can_be_named(&own.out) => Zoom::Overview,
            _ => Zoom::Heads,
        },
        sort: own.sort,
        switches: Switches {
            without_markers: own.without_markers,
            by_value: own.by_value,
            whole_words: own.moment.words,
        },
        paths_to: own.rivals.paths_to.clone(),
        cells: if own.moment.minus().is_some() { Cells::Change } else { Cells::Weights },
        against: own.rivals.against.clone(),
        patch_from: own.rivals.patch_from.clone(),
        picture: own.phase.map(|_| Picture::Numbers),
        phase: own.phase.unwrap_or(Phase::Softmax),
        ..Page::opening()
    });
    let selector = own.moment.selector();
    ui.selection.query = own.query;
    ui.selection.minus = own.moment.minus();
    ui.views.why.data = own.rivals.data.as_deref().map(Prompts::to_explain).transpose()?.map(Arc::new);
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
