//! Finds, without training, whatever a slide names that does not exist.

use super::{Lesson, Page, placeholders};
use crate::error::{Error, Result, require};
use crate::run::{Input, Run, Setup};
use crate::scenario::{Claim, Measure, ModelSpec, Named, Numbers, Question, Selector, Site, ViewName};
use crate::train::{Filter, matching_heads};

pub fn check(lesson: &Lesson, run: &Run) -> Result<()> {
    let each = |(index, page)| {
        check_page(page, run).map_err(|error| lesson.document.locate(error.under(&format!("lesson.{index}"))))
    };
    lesson.pages.iter().enumerate().try_for_each(each)
}

fn setup<'a>(run: &'a Run, name: Option<&String>, key: &str) -> Result<&'a Setup> {
    Ok(run.branches[run.named(name.map(String::as_str)).map_err(|error| error.under(key))?[0]].latest())
}

fn check_page(page: &Page, run: &Run) -> Result<()> {
    let (slide, own) = (&page.slide, setup(run, page.variant.as_ref(), "variant")?);
    slide.variants.iter().flatten().try_for_each(|name| setup(run, Some(name), "variants").map(drop))?;
    let steps = run.branches.iter().map(|branch| branch.planned_steps()).max().unwrap_or(0);
    require(page.step <= steps || page.step == usize::MAX, "step", || {
        format!("is {}, but the run has {steps} steps", page.step)
    })?;
    let typed = slide.input.is_some() || slide.target.is_some() || slide.pad_to.is_some();
    require(!(typed && slide.example.is_some()), "example", || "give a typed input or an `example`, not both".into())?;
    require(own.task.is_some() || !(typed || slide.example.is_some()), "input", || {
        "a worked example has no input but its own numbers".into()
    })?;
    let subject = own.subject(&page.input, 0).and_then(|subject| {
        own.task.as_ref().map_or(Ok(()), |_| own.model.check_fits(&subject.example, subject.padding))
    });
    subject.map_err(|error| if error.key().is_empty() { error.under("input") } else { error })?;

    if slide.focus.is_some() {
        let one = |position: Option<usize>| position.map(Numbers::One);
        let site = check_heads(own, &page.focus.selector()).map_err(|error| error.under("focus"))?;
        check_positions(
            own,
            page,
            site,
            [("focus.query", &one(page.focus.query)), ("focus.key", &one(page.focus.key))],
        )?;
    }
    if slide.phase.is_some() && page.view == ViewName::Flow {
        let heads = own.model.heads();
        let place = matching_heads(&heads, &page.focus.selector())
            .ok()
            .and_then(|found| found.last().map(|&index| heads[index].place));
        let phases: Vec<_> = own.model.diagram(place).into_iter().map(|stage| stage.phase).collect();
        if !phases.contains(&page.phase) {
            return Err(Error::at("phase", format!("this model has no `{}` phase", page.phase))
                .suggest("", phases.iter().map(|phase| phase.name())));
        }
    }
    page.chart.check()?;
    for (index, intervention) in slide.interventions.iter().enumerate() {
        let checked = intervention.check().and_then(|()| {
            require(!intervention.training, "training", || "a slide cannot change training; use a variant".into())?;
            let [query, key] = [intervention.query, intervention.key].map(|position| position.map(Numbers::One));
            check_positions(own, page, check_heads(own, &intervention.selector())?, [("query", &query), ("key", &key)])
        });
        checked.map_err(|error| error.under(&format!("interventions.{index}")))?;
    }
    slide.ask.iter().try_for_each(check_question).map_err(|error| error.under("ask"))?;
    for (index, claim) in page.figures.iter().enumerate() {
        let is_claim = index < slide.claims.len();
        let checked = require(!is_claim || claim.above.or(claim.below).is_some(), "measure", || {
            "a claim needs `above`, `below` or both".into()
        });
        let key = if is_claim { format!("claims.{index}") } else { "say".into() };
        checked.and_then(|()| check_claim(claim, page, run)).map_err(|error| error.under(&key))?;
    }
    let names = || page.figures.iter().filter_map(|figure| figure.name.as_deref());
    match placeholders(slide).find(|name| names().all(|known| known != *name)) {
        Some(name) => Err(Error::at("say", format!("${{{name}}} is neither a claim's name nor a measure"))
            .suggest(name, names().chain(Measure::evaluated().map(|measure| -> &str { measure.name() })))),
        None => Ok(()),
    }
}

/// Returns the site of the head that would be shown.
fn check_heads(setup: &Setup, selector: &Selector) -> Result<Site> {
    selector.check()?;
    let heads = setup.model.heads();
    let found = matching_heads(&heads, selector)?;
    if let Some((measure, _)) = selector.role() {
        check_has_figure(setup, measure, found.iter().map(|&index| heads[index].place.site))
            .map_err(|error| error.under("head"))?;
    }
    Ok(heads[found[found.len() - 1]].place.site)
}

fn check_has_figure(setup: &Setup, measure: Measure, mut sites: impl Iterator<Item = Site>) -> Result<()> {
    let has_key = setup.task.as_ref().is_some_and(|task| task.has_answer_key());
    let has_it = |site| match measure {
        Measure::Alignment => has_key && (site == Site::Cross || setup.model.spec.is_decoder_only()),
        Measure::Induction => site != Site::Cross,
        _ => true,
    };
    if setup.task.is_some() && sites.any(has_it) {
        Ok(())
    } else {
        Err(Error::new(format!("these heads have no `{measure}` figure on this task")))
    }
}

/// `wanted` is the queries, then the keys.
fn check_positions(setup: &Setup, page: &Page, site: Site, wanted: [(&str, &Option<Numbers>); 2]) -> Result<()> {
    let subject = setup.subject(&page.input, if page.step == usize::MAX { setup.steps() } else { page.step })?;
    let sizes = match &setup.model.spec {
        ModelSpec::Worked(spec) => [spec.inputs.len(), spec.memory().len()],
        _ => {
            // Where the model writes on its own, only the longest possible answer is known.
            let own = subject.answers.is_empty() || page.on_its_own;
            let target = if own {
                2 * setup.task.as_ref().map_or(0, |task| task.longest[1]) + 9
            } else {
                subject.example.target.len()
            };
            let [source, prefix] = setup.model.lengths(subject.example.source.len(), target);
            let (source, prefix) = (source.max(subject.padding.source), prefix.max(subject.padding.prefix));
            [if site == Site::Encoder { source } else { prefix }, if site == Site::Decoder { prefix } else { source }]
        }
    };
    for ((key, positions), size) in wanted.into_iter().zip(sizes) {
        let Some(positions) = positions else { continue };
        let varies = if matches!(page.input, Input::Typed(_)) || setup.task.is_none() { "" } else { " on this seed" };
        require(positions.largest().is_some_and(|last| last < size), key, || {
            format!("is {positions}, but positions run from 0 to {}{varies}", size - 1)
        })?;
    }
    Ok(())
}

fn check_question(question: &Question) -> Result<()> {
    let choices = question.choices.len();
    match (question.number, question.answer) {
        (Some(_), None) if choices == 0 => {
            require(question.tolerance >= 0.0, "tolerance", || "must be 0 or more".into())
        }
        (None, Some(answer)) if (2..=9).contains(&choices) => require(answer < choices, "answer", || {
            format!("is {answer}, but the choices count from 0 to {}", choices - 1)
        }),
        _ => Err(Error::new("a question has 2 to 9 `choices` and an `answer`, or else a `number`")),
    }
}

fn check_claim(claim: &Claim, page: &Page, run: &Run) -> Result<()> {
    let own = setup(run, claim.variant.as_ref().or(page.variant.as_ref()), "variant")?;
    let other = claim
        .minus
        .as_ref()
        .filter(|name| *name != "intact")
        .map(|name| setup(run, Some(name), "minus"))
        .transpose()?;
    require(claim.above.zip(claim.below).is_none_or(|(above, below)| above < below), "below", || {
        "must be more than `above`".into()
    })?;
    let (measure, of_heads) = (claim.measure, Measure::OF_HEADS.contains(&claim.measure));
    let (is_weight, evaluated) = (measure == Measure::Weight, Measure::evaluated().any(|known| known == measure));
    require(of_heads || is_weight || claim.selector() == Selector::default(), "measure", || {
        format!("`{measure}` is not a head's, so it takes no site, layer or head")
    })?;
    require(is_weight == claim.keys.is_some() && (is_weight || claim.queries.is_none()), "keys", || {
        "`weight`, and only `weight`, takes `keys` and `queries`".into()
    })?;
    require(evaluated || (claim.length.is_none() && claim.subset.is_none()), "measure", || {
        format!("`{measure}` takes no length or subset")
    })?;
    require(page.step > 0 || !Measure::OF_STEPS.contains(&measure), "measure", || {
        format!("step 0 has no `{measure}`")
    })?;
    for setup in std::iter::once(own).chain(other) {
        let heads = setup.model.heads();
        page.slide.interventions.iter().try_for_each(|one| matching_heads(&heads, &one.selector()).map(drop))?;
        if is_weight {
            let site = check_heads(setup, &super::figures::weight_selector(claim, page))?;
            check_positions(
                setup,
                &Page { on_its_own: false, ..page.clone() },
                site,
                [("queries", &claim.queries), ("keys", &claim.keys)],
            )?;
            continue;
        }
        let task = setup
            .task
            .as_ref()
            .ok_or_else(|| Error::at("measure", "a worked example has only the measure `weight`"))?;
        if of_heads {
            check_heads(setup, &claim.selector())?;
            let sites = matching_heads(&heads, &claim.selector())?.into_iter().map(|index| heads[index].place.site);
            check_has_figure(setup, measure, sites).map_err(|error| error.under("measure"))?;
        }
        let filter = Filter { lengths: claim.length.as_ref(), subset: claim.subset };
        let any = task
            .validation
            .iter()
            .any(|held| filter.admits(task.length_of(&held.example), task.has_unknown(&held.example)));
        require(any, if claim.length.is_some() { "length" } else { "subset" }, || {
            "no validation example is of this kind".into()
        })?;
    }
    Ok(())
}
