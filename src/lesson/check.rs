//! Finds, without training, whatever a slide names that does not exist.

use super::figures::{variant_of, weight_selector};
use super::{END, INTACT, Lesson, Page, placeholders, why};
use crate::error::{Error, Result, require};
use crate::inspect::Measure;
use crate::named::Named;
use crate::nn::Site;
use crate::run::{Followed, InputChoice, Run, Setup};
use crate::scenario::{Claim, Intervention, Numbers, Pointer, Question, Selector, WordOr};
use crate::train::{Filter, matching_heads};

/// Whether a view can show what a slide asks of it.
type ViewCheck = fn(&Page, &Setup) -> Result<()>;

pub fn check(lesson: &Lesson, run: &Run, check_view: ViewCheck) -> Result<()> {
    let each = |(index, page)| {
        check_page(page, run, check_view)
            .map_err(|error| lesson.document.locate(error.under(&format!("lesson.{index}"))))
    };
    lesson.pages.iter().enumerate().try_for_each(each)
}

fn setup<'a>(run: &'a Run, name: Option<&str>, key: &str) -> Result<&'a Setup> {
    let branches = run.named(name).map_err(|error| error.under(key))?;
    Ok(run.branches[branches[0]].latest())
}

fn check_page(page: &Page, run: &Run, check_view: ViewCheck) -> Result<()> {
    let slide = &page.slide;
    let own = setup(run, page.variant.as_deref(), "variant")?;
    for name in slide.variants.iter().flatten() {
        setup(run, Some(name), "variants")?;
    }
    let steps = run.planned_steps();
    require(page.step <= steps || page.step == END, "step", || {
        format!("is {}, but the run has {steps} steps", page.step)
    })?;
    check_input(page, own).map_err(|error| if error.key().is_empty() { error.under("input") } else { error })?;
    if slide.focus.is_some() {
        let site = check_heads(own, &page.head).map_err(|error| error.under("focus"))?;
        let [query, key] = [page.focus.query, page.focus.fixed_key()].map(|position| position.map(Numbers::One));
        check_positions(own, page, site, [("focus.query", &query), ("focus.key", &key)])?;
    }
    check_view(page, own)?;
    if let Some(pointer) = &slide.point {
        check_pointer(pointer, page, own).map_err(|error| error.under("point"))?;
    }
    page.chart.check()?;
    slide.sort.map(Measure::require_of_heads).transpose().map_err(|error| error.under("sort"))?;
    why::check_question(page, own)?;
    page.generate.check().map_err(|error| error.under("generate"))?;
    for (index, intervention) in slide.interventions.iter().enumerate() {
        check_intervention(intervention, page, own).map_err(|error| error.under(&format!("interventions.{index}")))?;
    }
    if let Some(question) = &slide.ask {
        check_question(question, steps, run.plan.scenario.homework.is_some()).map_err(|error| error.under("ask"))?;
    }
    check_figures(page, run)
}

fn check_input(page: &Page, setup: &Setup) -> Result<()> {
    let typed = page.slide.types_an_input();
    let from_batch = page.slide.example.is_some();
    require(!(typed && from_batch), "example", || "give a typed input or an `example`, not both".into())?;
    if (typed && setup.can.run) || from_batch {
        setup.task_for_input()?;
    }
    setup.input(&page.followed.input, 0).map(drop)
}

fn check_pointer(pointer: &Pointer, page: &Page, setup: &Setup) -> Result<()> {
    for (index, heads) in pointer.heads.iter().enumerate() {
        let is_focus = heads.role().is_none() || *heads == page.head;
        check_heads(setup, heads)
            .and_then(|_| require(is_focus, "head", || "a head that is named by its role must be the `focus`".into()))
            .map_err(|error| error.under(&format!("heads.{index}")))?;
    }
    if pointer.rows.is_none() && pointer.columns.is_none() && pointer.cells.is_empty() {
        return Ok(());
    }
    let site = check_heads(setup, &page.head)?;
    check_positions(setup, page, site, [("rows", &pointer.rows), ("columns", &pointer.columns)])?;
    pointer.cells.iter().try_for_each(|cell| {
        let [row, column] = cell.map(|position| Some(Numbers::One(position)));
        check_positions(setup, page, site, [("cells", &row), ("cells", &column)])
    })
}

fn check_intervention(intervention: &Intervention, page: &Page, setup: &Setup) -> Result<()> {
    intervention.check()?;
    setup.require(setup.can.intervene, "nothing in it can be changed")?;
    require(!intervention.training, "training", || "a slide cannot change training; use a variant".into())?;
    setup
        .check_patches(std::slice::from_ref(intervention), &setup.input(&page.followed.input, 0)?)
        .map_err(|error| error.under("from"))?;
    let site = check_heads(setup, &intervention.selector())?;
    let [query, key] = [intervention.query, intervention.key].map(|position| position.map(Numbers::One));
    check_positions(setup, page, site, [("query", &query), ("key", &key)])
}

/// The claims, and every `${name}` of the text.
fn check_figures(page: &Page, run: &Run) -> Result<()> {
    let (claims, in_text) = page.figures.split_at(page.slide.claims.len());
    for (index, claim) in claims.iter().enumerate() {
        require(claim.above.or(claim.below).is_some(), "measure", || "a claim needs `above`, `below` or both".into())
            .and_then(|()| check_claim(claim, page, run))
            .map_err(|error| error.under(&format!("claims.{index}")))?;
    }
    for figure in in_text {
        check_claim(figure, page, run).map_err(|error| error.under("say"))?;
    }
    let names: Vec<&str> = page.figures.iter().filter_map(|figure| figure.name.as_deref()).collect();
    let Some(unknown) = placeholders(&page.slide).find(|name| !names.contains(name)) else { return Ok(()) };
    let error = Error::at("say", format!("${{{unknown}}} is neither a claim's name nor a measure"));
    Err(error.suggest(unknown, names.into_iter().chain(Measure::evaluated().map(|measure| -> &str { measure.name() }))))
}

/// Returns the site of the head that would be shown.
fn check_heads(setup: &Setup, selector: &Selector) -> Result<Site> {
    selector.check()?;
    let heads = setup.model.heads();
    let found = matching_heads(&heads, selector)?;
    if let Some((measure, _)) = selector.role() {
        check_has_figure(setup, measure, found.iter().map(|&index| heads[index].attention.site))
            .map_err(|error| error.under("head"))?;
    }
    Ok(heads[found[found.len() - 1]].attention.site)
}

fn check_has_figure(setup: &Setup, measure: Measure, mut sites: impl Iterator<Item = Site>) -> Result<()> {
    let has_key = setup.task.as_ref().is_some_and(|task| task.has_answer_key());
    let has_it = |site| match measure {
        Measure::Alignment => has_key && (site == Site::Cross || setup.model.config.is_decoder_only()),
        Measure::Induction => site != Site::Cross,
        _ => true,
    };
    if setup.can.take_input && sites.any(has_it) {
        Ok(())
    } else {
        Err(Error::new(format!("these heads have no `{measure}` figure on this task")))
    }
}

/// `wanted` is the queries, then the keys.
fn check_positions(setup: &Setup, page: &Page, site: Site, wanted: [(&str, &Option<Numbers>); 2]) -> Result<()> {
    let input = setup.input(&page.followed.input, if page.step == END { setup.steps() } else { page.step })?;
    let sizes = <[usize; 2]>::from(setup.grid_size(&input, site, page.followed.free_running));
    for ((key, positions), size) in wanted.into_iter().zip(sizes) {
        let Some(positions) = positions else { continue };
        let varies =
            if matches!(page.followed.input, InputChoice::Typed(_)) || !setup.can.train { "" } else { " on this seed" };
        require(positions.largest().is_some_and(|last| last < size), key, || {
            format!("is {positions}, but positions run from 0 to {}{varies}", size - 1)
        })?;
    }
    Ok(())
}

fn check_question(question: &Question, steps: usize, is_homework: bool) -> Result<()> {
    let choices = question.choices.len();
    let step = question.step.and_then(WordOr::value).unwrap_or(0);
    require(step <= steps, "step", || format!("is {step}, but the run has {steps} steps"))?;
    require(question.why_not.is_empty() || question.why_not.len() + 1 == choices, "why_not", || {
        "needs one reason for each wrong choice".into()
    })?;
    match (question.number, question.answer) {
        (Some(_), None) if choices == 0 => {
            require(question.tolerance >= 0.0, "tolerance", || "must be 0 or more".into())
        }
        (None, Some(answer)) if (2..=9).contains(&choices) => require(answer < choices, "answer", || {
            format!("is {answer}, but the choices count from 0 to {}", choices - 1)
        }),
        (None, None) if is_homework && choices != 1 && choices <= 9 => Ok(()),
        (None, None) if question.takes_text() && question.tolerance == 0.0 => Ok(()),
        _ => Err(Error::new(
            "a question has 2 to 9 `choices` and an `answer`, or else a `number`; with none of them it takes free text",
        )),
    }
}

fn check_claim(claim: &Claim, page: &Page, run: &Run) -> Result<()> {
    let own = setup(run, variant_of(claim, page), "variant")?;
    let other = match claim.minus.as_deref() {
        None | Some(INTACT) => None,
        name => Some(setup(run, name, "minus")?),
    };
    require(claim.above.zip(claim.below).is_none_or(|(above, below)| above < below), "below", || {
        "must be more than `above`".into()
    })?;
    let measure = claim.measure;
    let is_weight = claim.measure == Measure::Weight;
    require(
        measure.is_of_heads() || is_weight || Measure::OF_WHY.contains(&measure) || claim.selector().is_all(),
        "measure",
        || format!("`{measure}` is not a head's, so it takes no site, layer or head"),
    )?;
    require(claim.part.is_none() || measure == Measure::Contribution, "part", || {
        "only `contribution` takes a `part`".into()
    })?;
    require(
        (is_weight == claim.keys.is_some() || measure == Measure::PatchedStream)
            && (is_weight || claim.queries.is_none()),
        "keys",
        || "`weight`, and only `weight`, takes `keys` and `queries`".into(),
    )?;
    require(measure.is_evaluated() || (claim.length.is_none() && claim.subset.is_none()), "measure", || {
        format!("`{measure}` takes no length or subset")
    })?;
    require(page.step > 0 || !measure.is_of_steps(), "measure", || format!("step 0 has no `{measure}`"))?;
    std::iter::once(own).chain(other).try_for_each(|setup| check_can_measure(claim, page, setup))
}

/// Whether this variant has the heads, positions and examples that the claim is about.
fn check_can_measure(claim: &Claim, page: &Page, setup: &Setup) -> Result<()> {
    let heads = setup.model.heads();
    for intervention in &page.followed.interventions {
        matching_heads(&heads, &intervention.selector())?;
    }
    if Measure::OF_WHY.contains(&claim.measure) {
        return why::check(claim, page, setup);
    }
    if claim.measure == Measure::Weight {
        let site = check_heads(setup, &weight_selector(claim, page))?;
        let teacher_forced =
            Page { followed: Followed { free_running: false, ..page.followed.clone() }, ..page.clone() };
        return check_positions(setup, &teacher_forced, site, [("queries", &claim.queries), ("keys", &claim.keys)]);
    }
    if claim.measure == Measure::TopScore {
        return check_heads(setup, &claim.selector()).map(drop);
    }
    let has_stream = setup.model.as_transformer().is_some();
    require(has_stream || !Measure::OF_THE_STREAM.contains(&claim.measure), "measure", || {
        "only a Transformer has a residual stream".into()
    })?;
    let Some(task) = &setup.task else {
        return Err(Error::at("measure", "with no task, the only measures are `weight` and `top_score`"));
    };
    if claim.measure.is_of_heads() {
        check_heads(setup, &claim.selector())?;
        let sites = matching_heads(&heads, &claim.selector())?.into_iter().map(|index| heads[index].attention.site);
        check_has_figure(setup, claim.measure, sites).map_err(|error| error.under("measure"))?;
    }
    let filter = Filter { lengths: claim.length.as_ref(), subset: claim.subset };
    let mut examples = task.validation.iter().map(|held| &held.example);
    let any = examples.any(|example| filter.admits(task.length_of(example), task.has_unknown(example)));
    let key = if claim.length.is_some() { "length" } else { "subset" };
    require(any, key, || "no validation example is of this kind".into())
}
