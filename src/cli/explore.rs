//! `attnlab`, `attnlab WHAT` and `replay`: the explorer.

use std::path::PathBuf;

use itertools::Itertools;

use super::arguments::{Common, ExplorerFlags};
use super::output::notice;
use crate::error::{Error, Result};
use crate::pretrained::hub::{PREFIX, split_revision};
use crate::recording::is_recording;
use crate::run::{History, open_recordings};
use crate::terminal::{self, Start};

pub fn run(all: &[PathBuf], own: &ExplorerFlags, common: &Common, replay: bool) -> Result<u8> {
    let common = &Common { opens_a_screen: terminal::is_available(), ..common.clone() };
    let revisions = as_one_timeline(all);
    let all = revisions.as_ref().map_or(all, std::slice::from_ref);
    let what = all.first();
    let mut opened = match all {
        [] => None,
        [only] => Some(common.open(only, History::Full)?),
        several if several.iter().all(|path| is_recording(path)) => {
            Some(open_recordings(several, &common.settings, History::Full)?)
        }
        [first, second, ..] => {
            let error = Error::new(format!(
                "only recordings open side by side, so `{}` cannot follow `{}`",
                second.display(),
                first.display()
            ));
            return Err(error.help("`attnlab --help` lists the commands"));
        }
    };
    if let (Some(what), Some(opened)) = (what, &mut opened) {
        if replay && !opened.is_saved() {
            let error = Error::new(format!("{} is not a saved run", what.display()));
            return Err(error.help("`attnlab train WHAT --save RUN.attn` makes one"));
        }
        if opened.is_saved() && !common.settings.is_empty() {
            for index in 0..opened.run.branches.len() {
                opened.run.change_at_end(index, &common.settings)?;
            }
        }
    }
    if common.json || !terminal::is_available() {
        let what = what.map_or("dates".into(), |what| what.display().to_string());
        let why = if common.json { "the explorer prints no JSON" } else { "the explorer needs a terminal" };
        return Err(Error::new(why).help(format!("`attnlab train {what}` trains with no screen")));
    }
    let start = Start { slide: own.slide.clone(), variant: common.variant.clone(), replay, ..Start::default() };
    let farewell = terminal::run(opened.map(|opened| (opened, start)), own.theme, &common.settings, drop)?;
    for path in &farewell.kept {
        notice(&format!("the run is kept under recent: {}", path.display()));
    }
    farewell.lost.map_or(Ok(farewell.status), Err)
}

/// `hf:NAME@a hf:NAME@b` is `hf:NAME@a,b`.
fn as_one_timeline(all: &[PathBuf]) -> Option<PathBuf> {
    let names: Vec<_> =
        all.iter().map(|what| Some(split_revision(what.to_str()?.strip_prefix(PREFIX)?))).collect::<Option<_>>()?;
    let model = names.iter().map(|(model, _)| model).all_equal_value().ok().filter(|_| names.len() > 1)?;
    Some(format!("{PREFIX}{model}@{}", names.iter().map(|(_, revision)| revision).join(",")).into())
}
