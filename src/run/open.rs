//! From what the user named to a run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::{History, Plan, Run, file};
use crate::error::{Error, Result};
use crate::scenario::{Document, Files, Scenario, Source, built_in, ending, in_any_form, read_limited};
use crate::task::{as_flags, scenario_for_data};
use crate::{limits, pretrained, recording};

pub struct Opened {
    pub run: Run,
    /// The scenario file, to watch for changes.
    pub scenario_path: Option<PathBuf>,
    /// The saved run that it came from. Settings have not been applied to it.
    pub saved_path: Option<PathBuf>,
    /// Its scenario was written to suit a data file.
    pub is_bare: bool,
    pub notices: Vec<String>,
}

impl Opened {
    pub fn is_saved(&self) -> bool {
        self.saved_path.is_some()
    }
}

pub fn is_scenario_file(path: &Path) -> bool {
    matches!(ending(path).as_str(), "yaml" | "yml")
}

/// `what` is a built-in scenario's name, a scenario file, a saved run, a file of pairs, a pretrained model, or recordings.
pub fn open(what: &Path, settings: &[String], history: History) -> Result<Opened> {
    open_for(what, settings, None, history)
}

/// As [`open`]. With a variant, no other one can be the cause of an error.
pub fn open_for(what: &Path, settings: &[String], variant: Option<&str>, history: History) -> Result<Opened> {
    let name = what.to_string_lossy();
    let files = Files::in_folder(what.parent().unwrap_or(Path::new("")));
    let mut scenario_path = None;
    let what = &in_any_form(what);
    let recordings = if recording::is_recording(what) { vec![what.clone()] } else { recording::recordings_in(what) };
    if !recordings.is_empty() && built_in::source(&name).is_none() {
        return open_recordings(&recordings, settings, history);
    }
    if let Some(model) = pretrained::model_named(what).filter(|_| built_in::source(&name).is_none()) {
        return open_model(&model.to_string_lossy(), settings, history);
    }
    let source = match (built_in::source(&name), ending(what).as_str()) {
        (Some(source), _) => source,
        (_, ending) if !what.exists() && (ending.is_empty() || pretrained::what_to_type(&name).is_some()) => {
            let error = Error::new(format!("`{name}` is neither a built-in scenario nor a file"));
            return Err(match pretrained::what_to_type(&name) {
                Some(advice) => error.help(advice),
                None => error.suggest(&name, built_in::names()),
            });
        }
        _ if file::is_named_as_run(what) || file::looks_saved(what) => {
            let (run, notices) = file::load(what, history)?;
            return Ok(Opened { run, scenario_path, saved_path: Some(what.into()), is_bare: false, notices });
        }
        _ if is_scenario_file(what) || reads_like_a_scenario(what) => {
            scenario_path = Some(what.into());
            Source::from_bytes(&name, &read_limited(what, limits::SCENARIO_BYTES)?)?
        }
        _ => return open_bare(&name, settings, history).map_err(|error| error.rewording_help(as_flags)),
    };
    let plan = Plan::new(Arc::new(source), settings, files, variant.as_slice())?;
    let notices = plan.notices.clone();
    Ok(Opened { run: Run::new(plan, history), scenario_path, saved_path: None, is_bare: false, notices })
}

/// A lesson's or a scenario file's keys, with no data or model read. None if they are not sound by themselves.
pub fn scenario_as_written(what: &Path) -> Option<Scenario> {
    document_at(what)?.scenario().ok()
}

fn document_at(what: &Path) -> Option<Document> {
    let name = what.to_string_lossy();
    let from_file = || Source::from_bytes(&name, &read_limited(what, limits::SCENARIO_BYTES).ok()?).ok();
    Document::parse(Arc::new(built_in::source(&name).or_else(from_file)?)).ok()
}

fn open_model(name: &str, settings: &[String], history: History) -> Result<Opened> {
    let title = Path::new(name).file_name().map_or(name.into(), |last| last.to_string_lossy());
    let [title, from] = [&title, name].map(serde_json::Value::from);
    let text = format!("title: {title}\nmodel: {{kind: pretrained, from: {from}}}\n");
    open_written(name, text, settings, history)
}

/// Several are variants of one run.
pub fn open_recordings(paths: &[PathBuf], settings: &[String], history: History) -> Result<Opened> {
    let last_part = |path: &PathBuf| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
    let whole = |path: &PathBuf| path.to_string_lossy().into_owned();
    let names: Vec<String> =
        paths.iter().map(if paths.iter().map(last_part).all_unique() { last_part } else { whole }).collect();
    let model = |path: &PathBuf| json!({"kind": "recording", "from": path.to_string_lossy()});
    let mut text = format!("title: {}\nmodel: {}\n", json!(names.join(", ")), model(&paths[0]));
    if paths.len() > 1 {
        // A dot would split the name, as it does any key's.
        let variant =
            |(name, path): (&String, _)| format!("  {}: {{model: {}}}\n", json!(name.replace('.', "_")), model(path));
        text += &format!("variants:\n{}", names.iter().zip(paths).map(variant).join(""));
    }
    open_written(&whole(&paths[0]), text, settings, history)
}

fn open_written(name: &str, text: String, settings: &[String], history: History) -> Result<Opened> {
    let source = Source { name: format!("the scenario for {name}"), text };
    // Nobody wrote this scenario, so an error in the model has no line to point at.
    let plainly = |error: Error| if error.key() == ["model", "from"] { error.without_place() } else { error };
    let plan = Plan::new(Arc::new(source), settings, Files::in_folder(Path::new("")), &[]).map_err(plainly)?;
    let notices = plan.notices.clone();
    Ok(Opened { run: Run::new(plan, history), scenario_path: None, saved_path: None, is_bare: true, notices })
}

fn open_bare(name: &str, settings: &[String], history: History) -> Result<Opened> {
    // The data keeps the path that the user gave, so that `show` prints a scenario that works from here.
    let mut files = Files::in_folder(Path::new(""));
    let (text, picked) = scenario_for_data(name, settings, &mut files)?;
    let source = Source { name: format!("the scenario for {name}"), text };
    let plan = Plan::new(Arc::new(source), settings, files, &[])?;
    let with_settings =
        if settings.iter().any(|setting| is_of_task(setting)) { ", with the same --set task.…," } else { "" };
    let picked = format!("picked for {picked}. `attnlab show {name}`{with_settings} prints this as a scenario");
    let notices = std::iter::once(&picked).chain(&plan.notices).map(|notice| as_flags(notice)).collect();
    Ok(Opened { run: Run::new(plan, history), scenario_path: None, saved_path: None, is_bare: true, notices })
}

pub fn is_of_task(setting: &str) -> bool {
    setting.trim_start().starts_with("task.")
}

/// For a scenario with another ending: JSON, or what Notepad saved as `.yaml.txt`.
/// A pipe can be read only once, and is taken for one.
fn reads_like_a_scenario(path: &Path) -> bool {
    let is_a_pipe = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    let has_a_model = || document_at(path).is_some_and(|document| document.json_at("model").is_object());
    is_a_pipe || path.file_stem().is_some_and(|stem| is_scenario_file(Path::new(stem))) || has_a_model()
}
