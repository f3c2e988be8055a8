//! A scenario file as a tree: `--set` and variants change it, and errors find their line in it.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::node::{Entry, Node, Origin, Value};
use super::typed::Typed;
use super::{IdleKey, Scenario, VERSION, scalar, yaml};
use crate::error::{Error, Location, Result};
use crate::{limits, text};

/// A scenario's text, and the file name that messages give for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        // YAML would end a line at the first three. The no-break space comes with text copied from a web page.
        // To YAML, any CR ends a line.
        let text = crate::encoding::decode(name, bytes)?
            .replace('\r', "\n")
            .replace(['\u{85}', '\u{2028}', '\u{2029}', '\u{A0}'], " ");
        Ok(Self { name: name.into(), text: with_whole_characters(text) })
    }
}

/// JSON spells an emoji as two escapes, `\ud83d\ude00`, and YAML takes neither half. Here they become the emoji.
fn with_whole_characters(text: String) -> String {
    if !text.contains("\\u") || serde_json::from_str::<IgnoredAny>(&text).is_err() {
        return text;
    }
    let unescape = |found: &regex::Captures| match serde_json::from_str::<char>(&format!("\"{}\"", &found[0])) {
        Ok(character) if character.len_utf16() == 2 => character.to_string(),
        _ => found[0].to_string(),
    };
    let escapes = regex::Regex::new(r"(?i)\\ud[89ab]..\\u....|\\.").expect("a fixed pattern");
    escapes.replace_all(&text, unescape).into_owned()
}

#[derive(Clone, Debug)]
pub struct Document {
    pub source: Arc<Source>,
    root: Node,
}

impl Document {
    pub fn parse(source: Arc<Source>) -> Result<Self> {
        let mut root = yaml::parse(&source.name, &source.text, None)?;
        if root.is_null() {
            root.value = Value::Map(Vec::new());
        }
        let document = Self { source, root };
        if !matches!(document.root.value, Value::Map(_)) {
            let error =
                Error::new(format!("{} holds {}, not a scenario", document.source.name, document.root.describe()));
            return Err(document.locate(error.help("`attnlab show dates` prints one to start from")));
        }
        Ok(document)
    }

    /// Applies settings such as `train.steps=50`, in order.
    pub fn with_settings(mut self, settings: &[String]) -> Result<Self> {
        for setting in settings {
            self.set(setting).map_err(|error| error.located(Some(Location::at_line("--set", setting, 1))))?;
        }
        Ok(self)
    }

    fn set(&mut self, setting: &str) -> Result<()> {
        let (key, value) = setting
            .split_once('=')
            .filter(|(key, _)| {
                key.split('.').all(|name| !name.trim().is_empty()) && key.split('.').count() <= limits::NESTING
            })
            .ok_or_else(|| Error::new("a setting is KEY=VALUE").help("such as train.steps=50"))?;
        let origin = Origin::Setting(setting.into());
        // The shell has taken the quotes off, and YAML would misread `|||` or ` OUT: ` without them.
        let is_bare_separator = key.trim().ends_with(".separator") && !value.trim_start().starts_with(['"', '\'']);
        let value = if is_bare_separator { serde_json::Value::from(value).to_string() } else { value.into() };
        let value = yaml::parse("--set", &value, Some(origin.clone()))?;
        let names: Vec<&str> = key.split('.').map(str::trim).collect();
        let nowhere = || Error::at(key, "leads into something that is not a block, or past the end of a list");
        let (last, parents) = names.split_last().ok_or_else(nowhere)?;
        let parent =
            parents.iter().try_fold(&mut self.root, |node, name| node.slot(name, &origin)).ok_or_else(nowhere)?;
        if *last == "kind" && !parents.is_empty() {
            let entry = Entry { key: "kind".into(), origin: origin.clone(), node: value };
            parent.overlay(&Node { value: Value::Map(vec![entry]), origin });
        } else {
            *parent.slot(last, &origin).ok_or_else(nowhere)? = value;
        }
        Ok(())
    }

    /// The file with one variant laid over it.
    pub fn variant(&self, name: &str) -> Self {
        let mut document = self.clone();
        for change in self.root.find(["variants", name]).map_or(&[][..], Node::entries) {
            let empty_block =
                change.node.is_null() && ["task", "model", "train", "generate"].contains(&change.key.as_str());
            if let Some(block) = document.root.slot(&change.key, &change.origin).filter(|_| !empty_block) {
                block.overlay(&change.node);
            }
        }
        // A mistake in another variant is that one's own.
        if let Some(Node { value: Value::Map(variants), .. }) = document.root.child_mut("variants") {
            for other in variants.iter_mut().filter(|other| other.key != name) {
                other.node.value = Value::Map(Vec::new());
            }
        }
        document
    }

    pub fn variant_names(&self) -> Vec<String> {
        self.root.child("variants").map_or(&[][..], Node::entries).iter().map(|entry| entry.key.clone()).collect()
    }

    /// The typed and checked scenario.
    pub fn scenario(&self) -> Result<Scenario> {
        // A newer file may hold keys that are unknown here; its version is the cause to name.
        if let Some(version) = self.text_at(&["version"]).and_then(|text| scalar::<usize>(text).ok())
            && version > VERSION
        {
            let message = format!("version {version} needs a newer attnlab; this one reads version {VERSION}");
            return Err(self.locate(Error::at("version", message)));
        }
        let read =
            Scenario::deserialize(Typed::new(&self.root)).and_then(|scenario| scenario.check().map(|()| scenario));
        let mut scenario = read.map_err(|error| self.locate(error))?;
        if scenario.title.trim().is_empty() {
            let path = std::path::Path::new(&self.source.name);
            scenario.title = path.file_stem().unwrap_or_default().to_string_lossy().into();
        }
        scenario.title = text::tidy(&scenario.title);
        Ok(scenario)
    }

    /// One top-level key alone.
    pub fn block<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        let read = self.root.child(key).map(|node| T::deserialize(Typed::new(node)));
        read.transpose().map(Option::unwrap_or_default).map_err(|error| self.locate(error.under(key)))
    }

    /// The keys that are written here but would change nothing in `scenario`, each with the reason.
    pub fn idle_keys(&self, scenario: &Scenario) -> Vec<IdleKey> {
        scenario.idle_keys().into_iter().filter(|(key, _)| self.has(key)).collect()
    }

    pub fn has(&self, dotted: &str) -> bool {
        self.root.find(dotted.split('.')).is_some()
    }

    fn text_at(&self, path: &[&str]) -> Option<&str> {
        self.root.find(path.iter().copied())?.text()
    }

    /// A part of the file as JSON, with numbers as numbers.
    pub fn json_at(&self, dotted: &str) -> serde_json::Value {
        self.root.find(dotted.split('.')).map_or(serde_json::Value::Null, |node| to_json(node, ""))
    }

    /// With every number and word as the text that was typed.
    pub fn as_typed(&self) -> serde_json::Value {
        fn of(node: &Node) -> serde_json::Value {
            match &node.value {
                Value::Scalar { text, null: true } if text.is_empty() => serde_json::Value::Null,
                Value::Scalar { text, .. } => text.as_str().into(),
                Value::List(items) => items.iter().map(of).collect(),
                Value::Map(entries) => entries.iter().map(|entry| (&entry.key, of(&entry.node))).collect(),
            }
        }
        of(&self.root)
    }

    /// Whether the two differ in nothing but their lesson and descriptions.
    pub fn trains_like(&self, other: &Self) -> bool {
        let training = |document: &Self| {
            let entries = document.root.entries().iter();
            let kept =
                entries.filter(|entry| !["lesson", "title", "about", "translations"].contains(&entry.key.as_str()));
            kept.map(|entry| (entry.key.clone(), entry.node.clone())).collect::<std::collections::BTreeMap<_, _>>()
        };
        training(self) == training(other)
    }

    /// Gives the error the line of its key, or of the nearest block round it.
    pub fn locate(&self, error: Error) -> Error {
        let mut node = &self.root;
        let mut origin = &self.root.origin;
        let mut len = usize::MAX;
        for name in error.key() {
            let Some(child) = node.child(name) else { break };
            (origin, len) = match (node.entry(name), child.text()) {
                (Some(entry), text) if text.is_none_or(str::is_empty) || error.is_about_its_key() => {
                    (&entry.origin, name.len())
                }
                (_, text) => (&child.origin, text.map_or(usize::MAX, str::len)),
            };
            node = child;
        }
        let Source { name, text } = &*self.source;
        let place = match origin {
            Origin::Setting(setting) => Location::at_line("--set", setting, 1),
            Origin::File(index) => {
                let offset = text.floor_char_boundary(yaml::locate(text, *index).unwrap_or(0));
                let quotes = if text[offset..].starts_with(['"', '\'']) { 2 } else { 0 };
                Location::at_offset(name, text, offset, len.saturating_add(quotes))
            }
        };
        error.located(Some(place))
    }
}

fn to_json(node: &Node, key: &str) -> serde_json::Value {
    let always_text = ["name", "variant", "minus", "separator"].contains(&key);
    match &node.value {
        Value::Scalar { text, .. } => serde_json::from_str::<serde_json::Value>(text)
            .ok()
            .filter(|value| !always_text && (value.is_number() || value.is_boolean()))
            .unwrap_or_else(|| text.as_str().into()),
        Value::List(items) => items.iter().map(|item| to_json(item, key)).collect(),
        Value::Map(entries) => entries.iter().map(|entry| (&entry.key, to_json(&entry.node, &entry.key))).collect(),
    }
}
