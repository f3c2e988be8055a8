//! `export`: a figure, a report, the curves or the weights.

use super::arguments::{Common, Export};
use super::opening::{exit_status, last_step, reach};
use super::output::{notice, spinner};
use crate::controller::{Controller, Reply, Request, Snapshot};
use crate::error::{Error, Result};
use crate::export::{self, Format};
use crate::inspect::Phase;
use crate::lesson::{Page, focused_head};
use crate::run::{Branch, History, Opened, atomic};
use crate::scenario::{ViewName, Zoom};
use crate::ui::{Selection, UiState};

pub fn run(own: &Export, common: &Common) -> Result<u8> {
    let format = Format::of(&own.out)?;
    if format != Format::Svg && (own.view.is_some() || own.screen.is_some() || own.phase.is_some()) {
        notice("--view, --phase and --screen have no effect: only an .svg shows a view");
    }
    atomic::check_writable(&own.out)?;
    let history = if format == Format::Html || own.screen.is_some() { History::Full } else { History::Least };
    let (mut opened, index) = common.open_at(&own.what, own.moment.step, history)?;
    let compares =
        matches!((format, own.view), (Format::Csv | Format::Html, _) | (Format::Svg, Some(ViewName::Compare)));
    let name = opened.run.branches[index].name.clone();
    let step = bring_along(&mut opened, index, own.moment.step, compares && common.variant.is_none())?;

    let status = exit_status(&opened);
    let mut run = opened.run;
    let branch = run.named(Some(&name))?[0];
    let ui = ui_state(own, &mut run.branches[branch])?;
    let setup = run.branches[branch].setup();
    let input = own.moment.input(setup)?;
    if let Some(text) = setup.input(&input, step)?.notice
        && own.moment.input.is_some()
    {
        notice(&text);
    }

    let waiting = spinner("exporting");
    let mut controller = Controller::frozen_at(run, step);
    let on_its_own = own.moment.input.is_some() && own.moment.target.is_none();
    controller.want(Request {
        branch,
        input,
        on_its_own,
        needs: ui.needs(&controller.snapshot()),
        ..Request::default()
    });
    controller.finish();
    check_query(&ui.selection, &controller.snapshot())?;
    export::write(&mut controller, &ui, &own.out, own.screen)?;
    drop(waiting);
    if let Some(Reply::Failed(problem)) = controller.take_replies().pop() {
        return Err(Error::failure(problem));
    }
    notice(&format!("wrote {}", own.out.display()));
    Ok(status)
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
        view: own.view.unwrap_or(if own.phase.is_some() { ViewName::Flow } else { ViewName::Train }),
        zoom: if own.moment.head.is_some() { Zoom::Grid } else { Zoom::Heads },
        phase: own.phase.unwrap_or(Phase::Softmax),
        ..Page::opening()
    });
    let selector = own.moment.selector();
    ui.selection.query = own.query;
    ui.selection.head = if selector.is_all() { None } else { Some(focused_head(branch, &selector)?) };
    Ok(ui)
}

fn check_query(selection: &Selection, snapshot: &Snapshot) -> Result<()> {
    match selection.head_in(&snapshot.inspection.trace).map(|head| head.queries.nrows()) {
        Some(rows) if selection.query >= rows => {
            Err(Error::new(format!("--query is {}, but this grid has rows 0 to {}", selection.query, rows - 1)))
        }
        _ => Ok(()),
    }
}
