//! `verify`: checks a lesson's claims against the run itself.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::arguments::{Common, Verify};
use super::{FAILURE, Output, SUCCESS, opening};
use crate::error::{Error, Result};
use crate::lesson::{self, Lesson};
use crate::limits;
use crate::run::{History, Run};
use crate::scenario::{Document, Slide, Source, built_in, read_limited};
use crate::text::counted;

pub fn run(own: &Verify, common: &Common, output: &mut Output) -> Result<u8> {
    let opened = common.open(&own.what, History::ForSaving)?;
    if opened.is_saved() && !common.settings.is_empty() {
        return Err(Error::new("a saved run is verified as it was recorded, so it takes no --set"));
    }
    let plan = opened.run.plan.clone();
    let mut run = opened.run;
    let (slides, document) = match &own.lesson {
        Some(path) => read_lesson(path)?,
        None => (plan.scenario.lesson.clone(), plan.document.clone()),
    };
    let mut held = 0;
    let mut failed = 0;
    for offset in 0..own.seeds {
        let seed = plan.scenario.seed.wrapping_add(offset.into());
        if offset > 0 {
            run = Run::new(plan.with_settings(&[format!("seed={seed}")])?, History::ForSaving);
        }
        let lesson = Lesson::new(&slides, document.clone(), run.plan.setups[0].probes.first());
        lesson::check(&lesson, &run, crate::ui::check_phase)?;
        for (slide, index, value) in measure(&lesson, &mut run)? {
            let claim = &lesson.pages[slide].slide.claims[index];
            let holds = value.as_ref().is_ok_and(|value| claim.holds(*value));
            held += usize::from(holds);
            failed += usize::from(!holds);
            let shown = value.as_ref().map_or_else(Error::to_string, |value| in_full(*value));
            let bounds =
                [claim.above.map(|bound| format!("above {bound}")), claim.below.map(|bound| format!("below {bound}"))];
            let bounds = bounds.into_iter().flatten().collect::<Vec<_>>().join(" and ");
            output.say(&format!(
                "{} seed {seed}, slide {slide}: {} = {shown}; claimed {bounds}",
                if holds { "✓" } else { "✗" },
                claim.in_words()
            ));
            let written = document.json_at(&format!("lesson.{slide}.claims.{index}"));
            output.emit(&json!({"slide": slide, "seed": seed, "claim": written, "value": value.ok(), "holds": holds}));
        }
        output.flush();
        if output.is_closed() {
            break;
        }
    }
    output.say(&format!("{held} of {} hold", counted(held + failed, "claim")));
    Ok(if failed > 0 { FAILURE } else { SUCCESS })
}

/// (slide, claim, its value), in the lesson's order. They are measured by rising step, so that training never turns back.
fn measure(lesson: &Lesson, run: &mut Run) -> Result<Vec<(usize, usize, Result<f64>)>> {
    let mut pages: Vec<_> = lesson.pages.iter().enumerate().filter(|(_, page)| !page.slide.claims.is_empty()).collect();
    pages.sort_by_key(|(_, page)| page.step);
    let mut values = Vec::new();
    for (slide, page) in pages {
        for branch in lesson::branches_needed(page, run) {
            opening::reach(run, branch, page.step)?;
        }
        values.extend(
            page.slide.claims.iter().enumerate().map(|(index, claim)| (slide, index, lesson::figure(run, page, claim))),
        );
    }
    values.sort_by_key(|(slide, index, _)| (*slide, *index));
    Ok(values)
}

/// The `lesson` of another scenario, or a file that holds nothing else.
fn read_lesson(path: &Path) -> Result<(Vec<Slide>, Arc<Document>)> {
    let name = path.to_string_lossy();
    let source = built_in::source(&name)
        .map_or_else(|| Source::from_bytes(&name, &read_limited(path, limits::SCENARIO_BYTES)?), Ok)?;
    let document = Document::parse(Arc::new(source))?;
    if !document.has("lesson") {
        return Err(Error::new(format!("{name} has no `lesson`")));
    }
    Ok((document.block("lesson")?, Arc::new(document)))
}

fn in_full(value: f64) -> String {
    match value.abs() {
        1000.0.. => format!("{value:.0}"),
        size if size != 0.0 && size < 1e-3 => format!("{value:.2e}"),
        _ => format!("{value:.4}"),
    }
}
