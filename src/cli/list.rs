//! `list` and `show`.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::arguments::Common;
use super::{Output, SUCCESS};
use crate::error::{Error, Result};
use crate::run::{History, is_of_task};
use crate::scenario::{Document, built_in};
use crate::text::{printable, tidy};

pub fn list(output: &mut Output) -> Result<u8> {
    let mut all = Vec::new();
    let mut part = "";
    for (lesson, source) in built_in::COURSE.iter().filter_map(|lesson| Some((lesson, built_in::source(lesson.name)?)))
    {
        let name = lesson.name;
        if std::mem::replace(&mut part, lesson.part) != lesson.part {
            output.say(part);
        }
        let document = Document::parse(Arc::new(source))?;
        let [title, about] = ["title", "about"].map(|key| document.block::<String>(key).map(|text| tidy(&text)));
        let title = title?;
        let megabytes = built_in::megabytes(name);
        let download = megabytes.map_or(String::new(), |size| format!(" (downloads {size} MB)"));
        output.say(&format!("  {name:<16}{title}{download}"));
        all.push(json!({"name": name, "title": title, "about": about?, "download_megabytes": megabytes, "core": lesson.is_core()}));
    }
    output.emit(&all);
    Ok(SUCCESS)
}

pub fn show(what: &Path, common: &Common, output: &mut Output) -> Result<u8> {
    let takes_no_settings = || {
        Error::new("`show` prints a scenario as it is written, so it takes no --set but a data file's `task` keys")
            .help("edit the copy that it prints")
    };
    let source = match built_in::source(&what.to_string_lossy()) {
        Some(source) if common.settings.is_empty() => Arc::new(source),
        _ if !common.settings.iter().all(|setting| is_of_task(setting)) => return Err(takes_no_settings()),
        _ => {
            let opened = common.open(what, History::Least)?;
            if !opened.is_bare && !common.settings.is_empty() {
                return Err(takes_no_settings());
            }
            opened.run.plan.document.source.clone()
        }
    };
    output.emit(&json!({"name": what.to_string_lossy(), "yaml": source.text}));
    if !output.json {
        let lines = source.text.split('\n').map(|line| line.split('\t').map(printable).collect::<Vec<_>>().join("\t"));
        output.raw(&lines.collect::<Vec<_>>().join("\n"));
    }
    Ok(SUCCESS)
}
