//! A `config.json`, read a setting at a time. Every message names the setting.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::JSON_BYTES;
use crate::error::{Error, Result};
use crate::scenario::read_limited;
use crate::text::excerpt;
use crate::tokens::Id;

#[derive(Default)]
pub struct Settings {
    file: String,
    values: Map<String, Value>,
}

/// Python writes `NaN` and `Infinity`, which JSON lacks and JSON5 has.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let name = path.display().to_string();
    let text = crate::encoding::decode(&name, &read_limited(path, JSON_BYTES)?)?;
    json5::from_str(&text).map_err(|cause| Error::new(format!("{name} is damaged: {cause}")))
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { file: path.display().to_string(), values: read_json(path)? })
    }

    /// A file that is not there has no settings.
    pub fn read_if_there(path: &Path) -> Result<Self> {
        if path.is_file() { Self::read(path) } else { Ok(Self::default()) }
    }

    /// Under another name in messages.
    pub fn called(self, file: &str) -> Self {
        Self { file: file.into(), ..self }
    }

    pub fn refusal(&self, key: &str, why: &str) -> Error {
        let value = self.values.get(key).map_or("missing".into(), |value| excerpt(&value.to_string()));
        Error::new(format!("in {}, `{key}` is {value}, {why}", self.file))
    }

    /// None where it is missing or null.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let Some(value) = self.values.get(key).filter(|value| !value.is_null()) else { return Ok(None) };
        serde_json::from_value(value.clone())
            .map_err(|cause| self.refusal(key, &format!("which cannot be read: {cause}")))
    }

    pub fn or<T: DeserializeOwned>(&self, key: &str, default: T) -> Result<T> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    /// Under the first of these names that is there.
    pub fn size(&self, keys: &[&str], default: usize) -> Result<usize> {
        let key = keys.iter().find(|key| self.values.contains_key(**key)).unwrap_or(&keys[0]);
        let most =
            if key.contains("layer") || key.ends_with("head") || key.ends_with("heads") { 256 } else { 10_000_000 };
        let size = self.or(key, default)?;
        if (1..=most).contains(&size) {
            Ok(size)
        } else {
            Err(self.refusal(key, &format!("and must be from 1 to {most}")))
        }
    }

    pub fn positive(&self, key: &str, default: f64) -> Result<f64> {
        let number = self.or(key, default)?;
        if number > 0.0 { Ok(number) } else { Err(self.refusal(key, "and must be above 0")) }
    }

    /// Refuses any other value.
    pub fn only<T: DeserializeOwned + PartialEq>(&self, key: &str, supported: T) -> Result<()> {
        if self.get::<T>(key)?.is_none_or(|found| found == supported) {
            Ok(())
        } else {
            Err(self.refusal(key, "which is not supported"))
        }
    }

    /// Refuses any value at all.
    pub fn absent(&self, key: &str) -> Result<()> {
        if self.get::<Value>(key)?.is_none() { Ok(()) } else { Err(self.refusal(key, "which is not supported")) }
    }

    /// One token id or a list of them. Those that the vocabulary lacks could never be generated, and are dropped.
    pub fn ids(&self, key: &str, default: Option<Id>, vocabulary: usize) -> Vec<Id> {
        let listed = match self.values.get(key) {
            Some(Value::Array(listed)) => listed.iter().map(Value::as_u64).collect(),
            Some(one) => vec![one.as_u64()],
            None => vec![default.map(u64::from)],
        };
        listed.into_iter().flatten().filter(|&id| id < vocabulary as u64).map(|id| id as Id).collect()
    }

    /// The block under this key, which may be empty.
    pub fn block(&self, key: &str) -> Result<Self> {
        Ok(Self { file: format!("{}'s `{key}`", self.file), values: self.get(key)?.unwrap_or_default() })
    }

    /// Even as null.
    pub fn has(&self, key: &str) -> bool {
        self.values.contains_key(key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    /// A special token, which may be written as its text or as a block with its text.
    pub fn token(&self, key: &str) -> Option<&str> {
        let own = self.values.get(key)?;
        own.as_str().or(own["content"].as_str())
    }

    /// With the other's settings where it has none.
    pub fn over(mut self, other: Self) -> Self {
        for (key, value) in other.values {
            self.values.entry(key).or_insert(value);
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }
}
