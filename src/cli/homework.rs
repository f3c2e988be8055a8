//! `assign` and `marks`.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;

use super::arguments::Common;
use super::opening::exit_status;
use super::output::notice;
use super::{Output, SUCCESS, train};
use crate::error::{Error, Result};
use crate::export::as_csv;
use crate::lesson::submission::Submission;
use crate::lesson::{self, Lesson, glossary, homework};
use crate::run::{History, Plan, atomic, file};
use crate::scenario::{Question, ending};
use crate::text::{counted, excerpt, tidy};

pub fn assign(what: &Path, out: &Path, common: &Common) -> Result<u8> {
    file::check_name(out)?;
    atomic::check_writable(out)?;
    let mut opened = common.open(what, History::ForSaving)?;
    homework::check(&opened.run.plan)?;
    if opened.run.came_from(out) || crate::scenario::is_same_file(what, out) {
        return Err(Error::new(format!("{} holds the answers: give the homework another name", out.display())));
    }
    lesson::check(&Lesson::of(&opened.run.plan), &opened.run, crate::ui::check_phase)?;
    train::finish(&mut opened, None)?;
    homework::make(&mut opened.run)?;
    train::save(&mut opened.run, out).map(|()| exit_status(&opened))
}

pub fn marks(what: &Path, files: &[PathBuf], common: &Common, output: &mut Output) -> Result<u8> {
    let plan = common.open(what, History::Least)?.run.plan;
    homework::check(&plan)?;
    let class = read_class(&plan, files)?;
    let questions = homework::questions(&plan).collect_vec();
    let mut rows = vec![["name".into(), "score".into()].into_iter().chain(questions.iter().map(heading)).collect_vec()];
    for own in &class {
        let score = questions.iter().filter(|(slide, ask)| own.is_right(*slide, ask)).count();
        let answers = questions.iter().map(|(slide, ask)| own.answer(*slide, ask)).collect_vec();
        output.emit(&serde_json::json!({"name": own.name, "score": score, "answers": answers}));
        rows.push(
            [own.name.clone(), score.to_string()].into_iter().chain(answers.into_iter().map(String::from)).collect(),
        );
    }
    if !output.json {
        output.raw(&as_csv(&rows));
    }
    let hard = questions.iter().filter_map(|question| hardship(question, &class));
    for (_, text) in hard.sorted_by_key(|(right, _)| *right) {
        notice(&text);
    }
    Ok(SUCCESS)
}

/// A folder stands for the `.json` files in it, since Windows does not expand a `*`.
fn listed(path: &PathBuf) -> Vec<PathBuf> {
    let Ok(inside) = std::fs::read_dir(path) else { return vec![path.clone()] };
    inside.flatten().map(|entry| entry.path()).filter(|path| ending(path) == "json").sorted().collect()
}

fn read_class(plan: &Plan, files: &[PathBuf]) -> Result<Vec<Submission>> {
    let id = homework::assignment_id(plan)?;
    let mut class: IndexMap<String, (PathBuf, Submission)> = IndexMap::new();
    for path in files.iter().flat_map(listed) {
        let own = match Submission::read(&path) {
            Ok(own) if own.assignment == id => own,
            Ok(own) => {
                let title = excerpt(&own.title);
                notice(&format!(
                    "{} is left out: it answers another assignment, or version, of \"{title}\"",
                    path.display()
                ));
                continue;
            }
            Err(error) => {
                notice(&format!("left out: {}", error.message()));
                continue;
            }
        };
        let name = own.name.to_lowercase();
        let mut counts = (path, own);
        if let Some(other) = class.get_mut(&name) {
            if counts.1.submitted > other.1.submitted {
                std::mem::swap(other, &mut counts);
            }
            let [left_out, kept] = [&counts.0, &other.0].map(|path| path.display());
            notice(&format!(
                "{left_out} is left out: {kept} has the same name, {}, and is no older",
                excerpt(&other.1.name)
            ));
        } else {
            class.insert(name, counts);
        }
    }
    Ok(class.into_values().map(|(_, own)| own).collect())
}

/// With its slide's number as the screen gives it.
fn heading((slide, ask): &(usize, &Question)) -> String {
    format!("{}. {}", slide + 1, tidy(&glossary::unmarked(&ask.question)))
}

/// For a question that under 70% got right: how many did, and what to say.
fn hardship(question @ &(slide, ask): &(usize, &Question), class: &[Submission]) -> Option<(usize, String)> {
    let wrong = class.iter().filter(|own| !own.is_right(slide, ask)).map(|own| own.answer(slide, ask)).collect_vec();
    let right = class.len() - wrong.len();
    if ask.takes_text() || 10 * right >= 7 * class.len() {
        return None;
    }
    let counts = wrong.into_iter().filter(|given| !given.is_empty()).counts();
    let commonest = counts.into_iter().max_by_key(|&(given, count)| (count, std::cmp::Reverse(given)));
    let drew = commonest
        .map_or(String::new(), |(given, count)| format!("; \"{}\" drew {}", excerpt(given), counted(count, "answer")));
    Some((right, format!("hard: {} of {} got \"{}\" right{drew}", right, class.len(), excerpt(&heading(question)))))
}
