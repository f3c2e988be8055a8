//! `attnlab`, `attnlab WHAT` and `replay`: the explorer.

use std::path::Path;

use super::arguments::{Common, ExplorerFlags};
use super::output::notice;
use crate::error::{Error, Result};
use crate::run::History;
use crate::terminal::{self, Start};

pub fn run(what: Option<&Path>, own: &ExplorerFlags, common: &Common, replay: bool) -> Result<u8> {
    let common = &Common { opens_a_screen: terminal::is_available(), ..common.clone() };
    let mut opened = what.map(|what| common.open(what, History::Full)).transpose()?;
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
    let farewell = terminal::run(opened.map(|opened| (opened, start)), own.theme, &common.settings)?;
    for path in &farewell.kept {
        notice(&format!("the run is kept under recent: {}", path.display()));
    }
    farewell.lost.map_or(Ok(farewell.status), Err)
}
