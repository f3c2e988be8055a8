//! `attnlab`, `attnlab WHAT` and `replay`: the explorer.

use std::path::Path;

use super::arguments::{Common, Explorer};
use super::output::notice;
use crate::error::{Error, Result};
use crate::run::History;
use crate::tui::{self, Start};
use crate::view::Theme;

pub fn run(what: Option<&Path>, own: &Explorer, common: &Common, replay: bool) -> Result<u8> {
    let mut opened = what.map(|what| common.open(what, History::Full)).transpose()?;
    if let (Some(what), Some(opened)) = (what, &mut opened) {
        if replay && opened.saved_path.is_none() {
            return Err(Error::new(format!("{} is not a saved run", what.display()))
                .help("`attnlab train WHAT --save RUN.attn` makes one"));
        }
        for index in
            (0..opened.run.branches.len()).filter(|_| opened.saved_path.is_some() && !common.settings.is_empty())
        {
            opened.run.change_at_end(index, &common.settings)?;
        }
    }
    if common.json || !tui::is_available() {
        let what = what.map_or("dates".into(), |what| what.display().to_string());
        return Err(Error::new(if common.json {
            "the explorer prints no JSON"
        } else {
            "the explorer needs a terminal"
        })
        .help(format!("`attnlab train {what}` trains with no screen")));
    }
    let start = Start { slide: own.slide, variant: common.variant.clone(), replay };
    let (status, farewell) =
        tui::run(opened.map(|opened| (opened, start)), Theme::from_environment(own.theme), &common.settings)?;
    farewell.iter().for_each(|text| notice(text));
    Ok(status)
}
