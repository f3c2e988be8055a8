//! `export`: a figure, a report, the curves or the weights.

use super::arguments::{Common, Export, status_of};
use super::output::{notice, spinner};
use super::train;
use crate::error::{Error, Result};
use crate::export::{self, Format};
use crate::lesson::focused_head;
use crate::run::{History, atomic};
use crate::scenario::{Selector, ViewName, Zoom};
use crate::studio::{Request, Studio};
use crate::view::Selection;

pub fn run(own: &Export, common: &Common) -> Result<u8> {
    let format = Format::of(&own.out)?;
    if format != Format::Svg && (own.view.is_some() || own.screen.is_some() || own.phase.is_some()) {
        notice("--view, --phase and --screen have no effect: only an .svg shows a view");
    }
    atomic::check_writable(&own.out)?;
    let (opened, index) = common.open_at(
        &own.what,
        own.moment.step,
        if format == Format::Html || own.screen.is_some() { History::Full } else { History::Least },
    )?;
    let (mut run, saved) = (opened.run, opened.saved_path.is_some());
    let (name, step) = (run.branches[index].name.clone(), run.branches[index].step());
    let shows_all = common.variant.is_none()
        && (matches!(format, Format::Csv | Format::Html)
            || (format == Format::Svg && own.view == Some(ViewName::Compare)));
    run.branches.retain(|branch| shows_all || branch.name == name);
    // Variants may differ in length, and the curves should hold all of each.
    let last = |branch: &crate::run::Branch| if saved { branch.last_step() } else { branch.planned_steps() };
    let step = if own.moment.step.is_some() || !shows_all {
        step
    } else {
        run.branches.iter().map(last).max().unwrap_or(step)
    };
    for index in 0..run.branches.len() {
        let goal = step.min(last(&run.branches[index]));
        train::reach(&mut run, index, goal)?;
    }

    let (branch, selector) = (run.named(Some(&name))?[0], own.moment.selector());
    let status = if saved { 0 } else { status_of(&run) };
    let head =
        (selector != Selector::default()).then(|| focused_head(&mut run.branches[branch], &selector)).transpose()?;
    let view = own.view.unwrap_or(if own.phase.is_some() { ViewName::Flow } else { ViewName::Train });
    let zoom = if own.moment.head.is_some() { Zoom::Grid } else { Zoom::Heads };
    let selection = Selection {
        view,
        zoom,
        head,
        query: own.query,
        phase: (own.phase.unwrap_or(crate::scenario::Phase::Softmax), 0),
        ..Selection::default()
    };
    let (setup, waiting) = (run.branches[branch].setup().clone(), spinner("exporting"));
    let input = own.moment.input(&setup)?;
    setup.subject(&input, step)?.notice.iter().filter(|_| own.moment.input.is_some()).for_each(|text| notice(text));
    let mut studio = Studio::frozen_at(run, step);
    let (needs, on_its_own) =
        (selection.needs(&studio.scene()), own.moment.input.is_some() && own.moment.target.is_none());
    studio.want(Request { branch, input, on_its_own, needs, ..Request::default() });
    export::write(&mut studio, &selection, &own.out, own.screen)?;
    drop(waiting);
    if let Some(crate::studio::Reply::Failed(problem)) = studio.take_replies().pop() {
        return Err(Error::failure(problem));
    }
    notice(&format!("wrote {}", own.out.display()));
    Ok(status)
}
