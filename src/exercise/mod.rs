//! Exercises: a learner writes a function in Python, and it is judged by its numbers.
//!
//! This is the only code that starts another program, and only `attnlab exercise` reaches it.

mod checker;
mod done;
mod slides;
mod trained;

use std::path::PathBuf;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

pub use checker::{Checker, Verdict};
pub use done::{done, mark_done};

use crate::error::{Error, Result};
use crate::text::wrap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exercise {
    pub name: String,
    pub title: String,
    /// Those whose recap points to it.
    pub lessons: Vec<String>,
    signature: String,
    task: String,
    equation: String,
    shapes: String,
    hints: Vec<String>,
}

pub static EXERCISES: LazyLock<Vec<Exercise>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("exercises.yaml")).expect("a test reads the exercises"));

impl Exercise {
    pub fn named(name: &str) -> Result<&'static Self> {
        let unknown = || {
            Error::new(format!("there is no exercise `{name}`")).suggest(name, EXERCISES.iter().map(|one| &one.name))
        };
        EXERCISES.iter().find(|exercise| exercise.name == name.replace('_', "-")).ok_or_else(unknown)
    }

    pub fn after_lesson(lesson: &str) -> Option<&'static Self> {
        EXERCISES.iter().find(|exercise| exercise.lessons.iter().any(|own| own == lesson))
    }

    /// A name that Python can import.
    pub fn file(&self) -> PathBuf {
        format!("{}.py", self.name.replace('-', "_")).into()
    }

    pub fn starter(&self, with_torch: bool) -> String {
        let import = if with_torch { "import torch" } else { "import numpy as np" };
        let parts = [&self.task, &self.equation, &self.shapes].map(|text| wrap(text, 84).join("\n    "));
        let Self { name, title, signature, .. } = self;
        format!(
            "# {title}. While `attnlab exercise {name}` is open, each save is checked.\n{import}\n\n\n\
             def {signature}:\n    \"\"\"{}\n    \"\"\"\n    raise NotImplementedError\n",
            parts.iter().join("\n\n    ")
        )
    }
}
