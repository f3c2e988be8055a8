//! A recording's log: a line of JSON for each call.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::limits;
use crate::nn::Site;
use crate::scenario::{FileStamp, Shelved};
use crate::text::grouped;

pub const LOG: &str = "attnlab.jsonl";
/// The newest that this release reads.
const FORMAT: u64 = 1;

/// By name, and then by step.
pub type Curves = IndexMap<String, BTreeMap<usize, f64>>;

/// Any one line. Arrays are named as `FILE` or `FILE#NAME`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    format: Option<u64>,
    /// Tells one run's log from the next one's in the same place.
    #[serde(rename = "run")]
    _run: String,
    pub step: Option<usize>,
    /// What came before, of this step and later ones, is withdrawn.
    restart: bool,
    /// None for a number that is not finite.
    curves: IndexMap<String, Option<f64>>,
    pub attention: Option<String>,
    input: String,
    pub site: Option<Site>,
    pub weights: Option<String>,
    pub queries: Option<String>,
    pub keys: Option<String>,
    pub values: Option<String>,
    pub bias: Option<String>,
    pub scale: Option<f32>,
    /// With it the score is additive: v · tanh(q + k).
    pub score_vector: Option<Vec<f32>>,
    pub causal: bool,
    pub padding: Vec<usize>,
    /// They make up most of a log, so they are parsed only when they are shown.
    pub tokens: Option<Box<RawValue>>,
    pub query_tokens: Option<Box<RawValue>>,
    pub key_tokens: Option<Box<RawValue>>,
}

impl Entry {
    pub fn of_weights(name: &str, weights: String) -> Self {
        Self { step: Some(0), attention: Some(name.into()), weights: Some(weights), ..Self::default() }
    }

    pub fn name(&self) -> &str {
        self.attention.as_deref().unwrap_or("attention")
    }

    pub fn arrays(&self) -> impl Iterator<Item = &str> {
        [&self.weights, &self.queries, &self.keys, &self.values, &self.bias].into_iter().flatten().map(String::as_str)
    }
}

#[derive(Clone, Default)]
pub struct Log {
    pub curves: Curves,
    /// For each input and step, its attentions in the order of the calls.
    pub inputs: IndexMap<String, BTreeMap<usize, Vec<Arc<Entry>>>>,
    /// Its last line is unfinished.
    pub is_cut: bool,
    pub stamp: Option<FileStamp>,
    /// Counts how often it has had to be read from its start.
    pub beginning: usize,
    /// How many bytes have been read, and their checksum.
    read: (usize, u32),
}

impl Log {
    pub fn read_on(self, shelved: &Shelved) -> Result<Self> {
        let stamp = shelved.shelf.stamp(LOG);
        Self { stamp, ..self }.with_text(&shelved.read(LOG)?)
    }

    /// Only what has been added is parsed.
    pub fn with_text(mut self, bytes: &[u8]) -> Result<Self> {
        // A line that is still being written may end in the middle of a letter.
        let whole = std::str::from_utf8(bytes).err().filter(|error| error.error_len().is_none());
        let text = crate::encoding::decode(LOG, &bytes[..whole.map_or(bytes.len(), |error| error.valid_up_to())])?;
        let (mut done, checksum) = self.read;
        if text.get(..done).is_none_or(|known| crc32fast::hash(known.as_bytes()) != checksum) {
            self = Self { stamp: self.stamp, beginning: self.beginning + 1, ..Self::default() };
            done = 0;
        }
        self.is_cut = false;
        for line in text[done..].split_inclusive('\n') {
            let added = match serde_json::from_str(line) {
                _ if line.trim().is_empty() => Ok(()),
                Err(error) if error.is_eof() && !line.ends_with('\n') => {
                    self.is_cut = true;
                    break;
                }
                parsed => parsed.map_err(|error| without_its_place(&error)).and_then(|entry| self.add(entry)),
            };
            added.map_err(|cause| {
                Error::new(format!("line {} of {LOG}: {cause}", text[..done].matches('\n').count() + 1))
            })?;
            done += line.len();
        }
        self.read = (done, crc32fast::hash(&text.as_bytes()[..done]));
        Ok(self)
    }

    pub fn add(&mut self, mut entry: Entry) -> Result<(), String> {
        let step = match (entry.format, entry.step) {
            (Some(format), _) if format > FORMAT => return Err(format!("format {format} needs a newer attnlab")),
            (Some(_), None) => return Ok(()),
            (_, Some(step)) if step <= limits::RECORDED_STEPS => step,
            _ => return Err(format!("it needs a `step`, from 0 to {}", grouped(limits::RECORDED_STEPS))),
        };
        if entry.restart {
            self.curves.retain(|_, curve| keep_before(step, curve));
            self.inputs.retain(|_, steps| keep_before(step, steps));
        }
        for (name, figure) in std::mem::take(&mut entry.curves) {
            self.curves.entry(name).or_default().insert(step, figure.unwrap_or(f64::NAN));
        }
        if entry.weights.is_some() {
            self.inputs.entry(entry.input.clone()).or_default().entry(step).or_default().push(Arc::new(entry));
        } else if entry.attention.is_some() {
            return Err("an attention needs `weights`".into());
        }
        Ok(())
    }
}

/// False if nothing is left.
fn keep_before<T>(step: usize, by_step: &mut BTreeMap<usize, T>) -> bool {
    by_step.split_off(&step);
    !by_step.is_empty()
}

/// To the parser, every line is the first.
fn without_its_place(error: &serde_json::Error) -> String {
    error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "")
}
