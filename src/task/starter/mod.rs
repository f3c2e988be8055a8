//! A scenario to suit a bare data file.

mod study;

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::data::{self, BareLayout};
use crate::error::{Error, Result};
use crate::limits;
use crate::nn::Side;
use crate::scenario::{Document, Files, PairsSpec, Source, TaskSpec};
use crate::text::{counted, grouped, tidy};
use crate::tokens::Tokens;
use study::SideStudy;

const SAMPLE: usize = 20_000;
const MOST_TOKENS: usize = 3000;

/// The task's keys as they will be written, and what is said of those that were picked.
struct Picks {
    keys: IndexMap<String, String>,
    said: Vec<String>,
}

impl Picks {
    /// A key that the user has set is never picked.
    fn pick(&mut self, condition: bool, key: &str, value: impl ToString, words: &str) {
        if condition && !self.keys.contains_key(key) {
            self.keys.insert(key.into(), value.to_string());
            self.said.extend((!words.is_empty()).then(|| words.into()));
        }
    }

    fn yaml(&self) -> String {
        self.keys.iter().fold("task:\n".into(), |text, (key, value)| text + &format!("  {key}: {value}\n"))
    }

    fn spec(&self, settings: &[String]) -> Result<PairsSpec> {
        let document = with_settings(self.yaml(), settings)?;
        let task: Option<TaskSpec> = document.block("task")?;
        let other_kind = || Error::at("task.kind", "of a bare file is `pairs` or `text`");
        let spec = task.as_ref().and_then(TaskSpec::pairs).ok_or_else(other_kind)?;
        spec.check(if self.is_text() { 1 } else { 2 }).map_err(|error| document.locate(error.under("task")))?;
        Ok(spec.clone())
    }

    fn is_text(&self) -> bool {
        self.keys["kind"].to_lowercase().trim_matches('"') == "text"
    }
}

fn with_settings(text: String, settings: &[String]) -> Result<Document> {
    Document::parse(Arc::new(Source { name: "the picks".into(), text }))?.with_settings(settings)
}

/// The scenario's YAML, and one sentence on what was picked. `name` is the file as the scenario will name it.
/// The settings of `task` come before any pick, and are written into it.
pub fn scenario_for_data(name: &str, settings: &[String], files: &mut Files) -> Result<(String, String)> {
    let set = with_settings(String::new(), settings)?;
    let mut picks = Picks { keys: IndexMap::new(), said: Vec::new() };
    let has_one_column = set.json_at("task.columns").as_array().is_some_and(|columns| columns.len() == 1);
    let is_text = has_one_column || set.has("task.block");
    picks.pick(true, "kind", if is_text { "text" } else { "pairs" }, "");
    picks.pick(true, "file", json!(name), "");
    if let Value::Object(keys) = set.json_at("task") {
        picks.keys.extend(keys.into_iter().map(|(key, value)| (key, value.to_string())));
    }
    pick_layout(&mut picks, name, &set, settings, files)?;

    let spec = picks.spec(settings)?;
    let (sample, rows) = sample(&spec, picks.is_text(), files)?;
    let sides = Side::BOTH.map(|side| {
        let texts: Vec<&str> = sample.iter().map(|pair| pair[side].as_str()).collect();
        SideStudy::of(&texts, rows, set.has("task.tokens").then(|| spec.tokens()[side]))
    });
    let trims = pick_tokens(&mut picks, &sides, rows);
    picks.pick(rows < 50, "valid", 0, "too few to hold any out");
    picks.pick(rows > 10_000, "valid", (1e6 / rows as f64).ceil() / 1e3, "about 1,000 held out");

    let (model, steps, described) = model_for(picks.is_text(), rows, trims);
    let mut picked = picks.said.join(", ");
    if !set.has("model") {
        picked += &format!("; {described}");
    }
    if !set.has("train.steps") {
        picked += &format!(", for {} steps", grouped(steps));
    }
    let title = json!(std::path::Path::new(name).file_name().unwrap_or_default().to_string_lossy());
    let train = format!("{{steps: {steps}, learning_rate: 0.005, schedule: cosine}}");
    let yaml = format!("title: {title}\nabout: {}\n{}model: {model}\ntrain: {train}\n", json!(picked), picks.yaml());
    Ok((yaml, picked))
}

fn pick_layout(picks: &mut Picks, name: &str, set: &Document, settings: &[String], files: &mut Files) -> Result<()> {
    files.read(name, limits::DATA_BYTES)?;
    if picks.is_text() || set.has("task.columns") {
        return Ok(());
    }
    let layout = data::bare_layout(name, &picks.spec(settings)?, files)?;
    picks.pick(layout == BareLayout::NumberedPairs, "columns", "[1, 2]", "the row numbers skipped");
    if layout == BareLayout::Prose && !set.has("task.kind") {
        picks.keys["kind"] = "text".into();
        picks.said.push("prose, so each line is a text to continue (if it is a table, set `kind: pairs`)".into());
    }
    if layout == BareLayout::OneColumn && !set.has("task.kind") {
        picks.keys["kind"] = "text".into();
        picks.said.push(
            "one column, so each line is a text to continue (for pairs, name what stands between them, \
             as in `separator: space` or `separator: \"|||\"`)"
                .into(),
        );
    }
    Ok(())
}

/// Returns whether there are too many to keep them all.
fn pick_tokens(picks: &mut Picks, sides: &[SideStudy; 2], rows: usize) -> bool {
    let [source, target] = sides;
    let (tokens, described) = if picks.is_text() {
        (target.tokens.to_string(), format!("{}: {}", counted(rows, "line"), target.describe()))
    } else {
        let tokens = format!("{{source: {}, target: {}}}", source.tokens, target.tokens);
        (tokens, format!("{}: {} → {}", counted(rows, "pair"), source.describe(), target.describe()))
    };
    picks.said.insert(0, described);
    picks.pick(true, "tokens", tokens, "");
    let is_cut = source.is_cut || target.is_cut;
    let has_words = target.tokens == Tokens::Words || (source.tokens == Tokens::Words && !picks.is_text());
    picks.pick(has_words && !is_cut, "lowercase", true, "lower case");
    let trims = source.distinct.max(target.distinct) > MOST_TOKENS;
    picks.pick(trims, "vocabulary", MOST_TOKENS, &format!("the {} most frequent tokens a side", grouped(MOST_TOKENS)));
    let max_length = source.long.max(target.long).next_multiple_of(32).min(limits::TOKENS);
    picks.pick(max_length > 64, "max_length", max_length, &format!("up to {max_length} tokens"));
    trims
}

/// The `model` block, the steps, and the model in words.
fn model_for(is_text: bool, rows: usize, has_many_tokens: bool) -> (String, usize, String) {
    let (embedding, hidden, steps) = match rows {
        ..200 => (32, 32, 400),
        200..2000 => (32, 32, 1000),
        _ => (if has_many_tokens { 64 } else { 32 }, 64, 3000),
    };
    let double = 2 * hidden;
    if is_text {
        let sizes = format!("decoder_layers: 2, d_model: {hidden}, d_ff: {double}");
        let model = format!("{{kind: transformer, encoder_layers: 0, {sizes}, norm: pre}}");
        return (model, steps, format!("a decoder-only Transformer, {hidden} wide"));
    }
    let model = format!("{{kind: rnn, embedding: {embedding}, encoder_hidden: {hidden}, decoder_hidden: {double}}}");
    (model, steps, format!("a GRU of {double} units with Bahdanau attention"))
}

/// Pairs taken evenly from the whole file, and how many it has.
fn sample(spec: &PairsSpec, is_text: bool, files: &mut Files) -> Result<(Vec<[String; 2]>, usize)> {
    let mut sample = Vec::new();
    let mut rows = 0_usize;
    let mut stride = 1;
    for (_, texts) in data::own_rows(spec, is_text, files)?.iter() {
        if texts[usize::from(is_text)..].iter().any(|text| text.trim().is_empty()) {
            continue;
        }
        if rows.is_multiple_of(stride) {
            sample.push(texts.map(|text| tidy(&text[..text.floor_char_boundary(8192)])));
        }
        rows += 1;
        // Thinning as it goes keeps the sample even over a sorted file.
        if sample.len() == SAMPLE {
            sample = std::mem::take(&mut sample).into_iter().step_by(2).collect();
            stride *= 2;
        }
    }
    Ok((sample, rows))
}

/// A bare file has no scenario to edit, so advice such as `header: true` is given as the flag that does it.
pub fn as_flags(advice: &str) -> String {
    let as_flag = |code: &str| {
        let (key, value) = code.split_once(": ")?;
        let is_of_task = ["kind", "columns", "separator", "header", "quotes", "tokens", "vocabulary"].contains(&key);
        is_of_task.then(|| format!("--set 'task.{key}={value}'"))
    };
    let parts = advice.split('`').enumerate();
    let rewritten = parts.map(|(index, part)| as_flag(part).filter(|_| index % 2 == 1).unwrap_or_else(|| part.into()));
    rewritten.collect::<Vec<_>>().join("`")
}
