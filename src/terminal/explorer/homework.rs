//! Handing homework in.

use std::io::Write;
use std::path::Path;

use itertools::Itertools;

use super::Explorer;
use crate::error::{Error, Result};
use crate::language::t;
use crate::lesson::homework::questions;
use crate::lesson::submission::{HandedAnswer, Submission};
use crate::run::atomic::{self, Stamp};
use crate::run::recent;

impl Explorer {
    /// It replaces only a file that it has itself written for the same name.
    pub fn submit(&mut self, name: &str, folder: &Path) -> Result<String> {
        let plan = &self.snapshot.plan;
        let id = plan
            .scenario
            .homework
            .as_deref()
            .ok_or_else(|| Error::new(t("this is not homework, so there is nothing to hand in")))?;
        let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let in_file_name: String = words.into_iter().join("-").chars().take(40).collect();
        if name.trim().is_empty() {
            return Err(Error::new(t("write your name after `submit`")));
        }
        let answers = questions(plan).filter_map(|(slide, ask)| {
            let given = self.slides.answers.get(&slide)?.clone();
            Some(HandedAnswer { slide, choice: ask.choices.iter().position(|choice| *choice == given), given })
        });
        let submission = Submission::new(id, &plan.scenario.title, name, answers.collect());
        let fill = |file: &mut std::fs::File| file.write_all(&serde_json::to_vec_pretty(&submission)?);
        let path = match self.submitted.take().filter(|(earlier, file)| earlier == name && file.is_current()) {
            Some((_, file)) => atomic::write(&file.path, fill).map(|()| file.path)?,
            None => atomic::write_new(folder, &format!("{}-{in_file_name}", recent::file_stem(plan)), "json", fill)?,
        };
        self.submitted = Stamp::of(&path).map(|file| (name.into(), file));
        Ok(t!("Wrote {}, to hand in. {}", path.display(), self.slides.still_open()))
    }
}
