//! A lesson as homework: the same slides, with all that tells an answer taken out.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Lesson, Page, figure};
use crate::error::{Error, Result};
use crate::run::{Journal, Plan, Run};
use crate::scenario::{Document, Question, Source};

/// Of the title, what trains and what is asked. The answers have no part in it, or they could be found by trying.
pub fn assignment_id(plan: &Plan) -> Result<String> {
    let written = Document::parse(plan.document.source.clone())?;
    let trained = ["seed", "task", "model", "train", "generate", "weights", "interventions", "variants", "repeats"];
    let trained = trained.map(|key| written.json_at(key));
    let asked = questions(plan).map(|(slide, ask)| json!([slide, ask.question, ask.choices])).collect_vec();
    let all = json!([written.json_at("title"), trained, asked]);
    Ok(format!("{:08x}", crc32fast::hash(all.to_string().as_bytes())))
}

/// Each with its slide.
pub fn questions(plan: &Plan) -> impl Iterator<Item = (usize, &Question)> {
    plan.scenario.lesson.iter().enumerate().filter_map(|(slide, own)| Some((slide, own.ask.as_ref()?)))
}

/// Refuses a scenario that cannot be set or marked.
pub fn check(plan: &Plan) -> Result<()> {
    if plan.scenario.homework.is_some() {
        return Err(Error::new("this is homework already, and holds no answers")
            .help("name the scenario that it was made from"));
    }
    questions(plan).next().map(drop).ok_or_else(|| Error::new("this scenario's lesson asks no question"))
}

/// Gives the run a scenario that is written afresh, in the screen's language, so that no comment comes along.
pub fn make(run: &mut Run) -> Result<()> {
    let lesson = Lesson::of(&run.plan);
    let plan = run.plan.clone();
    let mut scenario = plan.document.as_typed();
    for (index, page) in lesson.pages.iter().enumerate() {
        let values: Vec<Option<f64>> =
            page.figures.iter().map(|claim| figure(run, page, claim).map(Some)).try_collect()?;
        rewrite(&mut scenario["lesson"][index], page, &values);
    }
    scenario["title"] = plan.title().into();
    scenario["about"] = plan.translation.get(&plan.scenario.about).into();
    scenario["homework"] = assignment_id(&plan)?.into();
    remove(&mut scenario, &["translations"]);

    let text = serde_yaml::to_string(&scenario).map_err(|cause| Error::failure(cause.to_string()))?;
    let source = Source { name: plan.document.source.name.clone(), text };
    let stripped = Arc::make_mut(&mut run.plan);
    stripped.files.kept.retain(|name, _| !plan.scenario.translations.values().contains(name));
    stripped.document = Arc::new(Document::parse(Arc::new(source))?);
    stripped.scenario.title = plan.title().into();
    stripped.settings.clear();
    run.journal = Journal::default();
    Ok(())
}

fn rewrite(slide: &mut Value, page: &Page, values: &[Option<f64>]) {
    let own = &page.slide;
    remove(slide, &["claims", "recap", "say"]);
    if let Some(axes) = &own.value_axes {
        slide["value_axes"] = json!(axes.each_ref().map(|axis| page.fill(axis, &[])));
    }
    let Some(ask) = &own.ask else {
        slide["title"] = page.fill(&own.title, values).into();
        slide["say"] = page.fill(&own.say, values).into();
        return;
    };
    // Its figures are those of the picture after the answer, unless that is the one that is asked about.
    let values = if ask.follows_evidence() { values } else { &[] };
    slide["title"] = page.fill(&own.title, values).into();
    if !ask.follows_evidence() || !own.hide.is_empty() {
        remove(slide, &["point"]);
    }
    let asked = &mut slide["ask"];
    remove(asked, &["answer", "number", "tolerance", "because", "why_not", "choices"]);
    asked["question"] = page.fill(&ask.question, values).into();
    if ask.takes_number() {
        asked["wants_number"] = true.into();
    } else if !ask.takes_text() {
        asked["choices"] = ask.choices.iter().map(|choice| page.fill(choice, values)).collect();
    }
}

fn remove(block: &mut Value, keys: &[&str]) {
    if let Some(block) = block.as_object_mut() {
        block.retain(|key, _| !keys.contains(&key.as_str()));
    }
}
