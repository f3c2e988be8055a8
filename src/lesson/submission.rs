//! One learner's answers to homework, as the file that is handed in.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::is_right;
use crate::error::{Error, Result};
use crate::limits::MIB;
use crate::scenario::{Question, read_limited};
use crate::text::tidy;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Submission {
    attnlab_submission: u32,
    pub assignment: String,
    pub title: String,
    pub name: String,
    /// In UTC, so that its order is that of its text.
    pub submitted: String,
    pub answers: Vec<HandedAnswer>,
}

#[derive(Serialize, Deserialize)]
pub struct HandedAnswer {
    pub slide: usize,
    pub given: String,
    /// Its place among the choices, which holds in any language.
    pub choice: Option<usize>,
}

impl Submission {
    pub fn new(assignment: &str, title: &str, name: &str, answers: Vec<HandedAnswer>) -> Self {
        let submitted = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Millis, true);
        Self {
            attnlab_submission: FORMAT,
            assignment: assignment.into(),
            title: title.into(),
            name: tidy(name),
            submitted,
            answers,
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let file = path.display().to_string();
        let text = crate::encoding::decode(&file, &read_limited(path, MIB)?)?;
        match serde_json::from_str::<Self>(&text) {
            Ok(read) if read.attnlab_submission <= FORMAT => Ok(Self { name: tidy(&read.name), ..read }),
            Ok(_) => Err(Error::new(format!("{file} needs a newer attnlab"))),
            Err(cause) => Err(Error::new(format!("{file} is damaged, or is no submission: {cause}"))),
        }
    }

    /// In the words of the scenario's own question. Empty where none was given.
    pub fn answer<'a>(&'a self, slide: usize, question: &'a Question) -> &'a str {
        let Some(answer) = self.answers.iter().find(|answer| answer.slide == slide) else { return "" };
        answer.choice.and_then(|choice| question.choices.get(choice)).unwrap_or(&answer.given)
    }

    pub fn is_right(&self, slide: usize, question: &Question) -> bool {
        is_right(question, self.answer(slide, question)) == Some(true)
    }
}
