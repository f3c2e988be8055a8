//! `export`: a figure, a report, the curves or the weights.

mod state;

use std::io::Write;
use std::path::PathBuf;

use itertools::Itertools;

use super::arguments::{Common, Export};
use super::opening::{bring_along, exit_status};
use super::output::{notice, spinner};
use crate::controller::{Controller, Reply, Request, memory_factor};
use crate::error::{Error, Result};
use crate::export::{self, ExportFormat, Framing, Table};
use crate::inspect::Measure;
use crate::lesson::translation::texts_of;
use crate::run::{Followed, History, Run, Setup, atomic, file};
use crate::scenario::{Picture, ViewName, ending, is_same_file};
use crate::train::foremost_head;
use crate::ui::Screen;
use state::{chart, generates, is_of_a_table, picks_a_position, picture, ui_state, view};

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
    let snapshot = controller.snapshot();
    let has_table = ui.view(&snapshot).table(Screen::plain(&snapshot, &ui)).is_some();
    if view(own) == ViewName::Heads && Table::can_be_named(&own.out) && !has_table {
        return Err(Error::new("only the overview of heads is a table").help("leave out --head, --layer and --panel"));
    }
    let size = own.size.map(|(width, height)| (width.into(), height.into()));
    let framing = Framing {
        screen: own.screen,
        panel: own.panel,
        size,
        site: own.moment.heads.site,
        layer: own.moment.heads.layer,
    };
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
        // A model is named by its folder, by a file in that, or by the folder of its checkpoints.
        let is_checkpoint = own.out.file_name().is_some_and(|name| name.to_string_lossy().starts_with("checkpoint-"));
        let is_source = |from: &PathBuf| {
            let folder = if from.is_file() { from.with_file_name(".") } else { from.clone() };
            is_same_file(&folder, &own.out) || (is_checkpoint && is_same_file(&folder, &own.out.join("..")))
        };
        if run.plan.files.models.values().any(is_source) {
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
        let old = std::fs::read(&own.out).ok();
        run.plan.translation.template(texts_of(&run.plan.scenario), &own.out.to_string_lossy(), old.as_deref())?
    };
    atomic::write(&own.out, |file| file.write_all(&bytes))?;
    notice(&format!("wrote {}", own.out.display()));
    Ok(super::SUCCESS)
}

/// All that can be refused without the weights.
fn check(own: &Export, run: &Run, setup: &Setup) -> Result<()> {
    export::check(run, setup, &own.out)?;
    atomic::check_is_not_data(&own.out, &own.rivals.data)?;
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
    if (heads.is_empty() || picks_a_position(own)) && own.moment.heads.selector().is_all() {
        return Ok(());
    }
    let site = foremost_head(&heads, &own.moment.heads.selector())?.attention.site;
    check_query(own.query, setup.grid_size(&input, site, generates(own, setup)).0)
}

fn check_query(query: usize, rows: usize) -> Result<()> {
    if query < rows {
        Ok(())
    } else {
        Err(Error::new(format!("--query is {query}, but this grid has rows 0 to {}", rows - 1)))
    }
}
