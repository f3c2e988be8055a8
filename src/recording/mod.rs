//! Attention that another program computed: a folder that it writes, or a bare array. `docs/recording.md` has the format.
//!
//! Opening one reads only its log. Arrays are read a step at a time.

mod array;
mod arrays;
mod bare;
mod diagnosis;
mod folder;
mod heads;
mod log;
mod npy;
mod scores;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use itertools::Itertools;

pub use folder::{is_recording, recordings_in};
pub use log::{Curves, LOG};

use crate::error::{Error, Result};
use crate::inspect::{Finding, Trace, TraceSource};
use crate::limits;
use crate::nn::{AttentionId, RecordedConfig};
use crate::scenario::{Files, Shelved};
use crate::text::{excerpt, grouped};
use arrays::Arrays;
use heads::Grids;
use log::{Entry, Log};

/// One of a step's calls: its name, and how many before it had that name too.
type Call = (String, usize);

pub struct Recording {
    shelved: Shelved,
    log: Log,
    /// Each layer of each call, with its heads. A call gets its place the first time that it is seen.
    places: IndexMap<Call, Vec<(AttentionId, usize)>>,
    /// Rising, and never empty.
    pub steps: Vec<usize>,
    trend: OnceLock<Option<Finding>>,
}

impl Recording {
    pub fn open(from: &str, files: &mut Files) -> Result<Self> {
        let shelved = files.recording(from, folder::shelve)?;
        let log = if shelved.main == LOG { Log::default().read_on(&shelved)? } else { bare::log_of(&shelved)? };
        Self::new(shelved, log, IndexMap::new())
    }

    fn new(shelved: Shelved, log: Log, mut places: IndexMap<Call, Vec<(AttentionId, usize)>>) -> Result<Self> {
        for (call, entry) in log.inputs.values().flat_map(|steps| steps.values()).flat_map(|entries| calls(entries)) {
            if places.contains_key(&call) {
                continue;
            }
            let grids = Grids::read(entry, &mut Arrays::on(&shelved))?;
            let site = grids.site();
            let first = places.values().flatten().filter(|(id, _)| id.site == site).count();
            places.insert(
                call,
                (first..first + grids.layers).map(|layer| (AttentionId { site, layer }, grids.heads)).collect(),
            );
            if places.values().flatten().map(|(_, heads)| heads).sum::<usize>() > limits::RECORDED_HEADS {
                return Err(Error::new(format!(
                    "it has more than {} heads, which is the limit",
                    grouped(limits::RECORDED_HEADS)
                )));
            }
        }
        let mut steps: BTreeSet<usize> = log.inputs.values().flat_map(|steps| steps.keys().copied()).collect();
        if steps.is_empty() {
            steps.insert(log.curves.values().flat_map(|curve| curve.keys().copied()).max().unwrap_or(0));
        }
        Ok(Self { shelved, log, places, steps: steps.into_iter().collect(), trend: OnceLock::new() })
    }

    pub fn has_grown(&self) -> bool {
        !self.is_bare() && self.shelved.shelf.stamp(LOG).is_some_and(|now| Some(now) != self.log.stamp)
    }

    /// With what has been written since.
    pub fn grown(&self) -> Result<Self> {
        let log = self.log.clone().read_on(&self.shelved)?;
        let places = if log.beginning == self.log.beginning { self.places.clone() } else { IndexMap::new() };
        Self::new(self.shelved.clone(), log, places)
    }

    pub fn is_bare(&self) -> bool {
        self.shelved.main != LOG
    }

    pub fn config(&self) -> RecordedConfig {
        RecordedConfig { attentions: self.places.values().flatten().copied().collect() }
    }

    pub fn curves(&self) -> &Curves {
        &self.log.curves
    }

    /// Never empty. An input that was given no name has the empty one.
    pub fn inputs(&self) -> Vec<String> {
        self.log.inputs.keys().cloned().pad_using(1, |_| String::new()).collect()
    }

    pub fn notice(&self) -> Option<String> {
        self.log.is_cut.then(|| format!("the last line of {LOG} is cut short, so it is left out"))
    }

    /// Hands over each file that a copy needs, as it is now.
    pub fn copy(shelved: &Shelved, mut keep: impl FnMut(&str, &[u8]) -> Result<()>) -> Result<()> {
        let main = shelved.read(&shelved.main)?;
        keep(&shelved.main, &main)?;
        if shelved.main != LOG {
            return Ok(());
        }
        let log = Log::default().with_text(&main)?;
        let entries = log.inputs.values().flat_map(|steps| steps.values()).flatten();
        for name in entries.flat_map(|entry| entry.arrays()).map(arrays::file_of).unique() {
            let bytes = shelved.read(name)?;
            // Nothing but arrays may leave in a copy.
            arrays::names_in(name, &bytes)?;
            keep(name, &bytes)?;
        }
        Ok(())
    }

    /// Reads every step. Each kind of fault is given once, where it first shows.
    pub fn diagnose(&self) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for (input, steps) in &self.log.inputs {
            for &step in steps.keys() {
                findings.extend(self.at(step, input)?.findings);
            }
        }
        Ok(Finding::first_of_each(findings.into_iter().chain(self.trend())))
    }

    /// The input's latest entries at or before this step.
    fn at(&self, step: usize, input: &str) -> Result<Trace> {
        let Some(steps) = self.log.inputs.get(input) else {
            return Err(Error::new("no attention has been recorded yet"));
        };
        let Some((&step, entries)) = steps.range(..=step).next_back() else {
            let first = grouped(steps.keys().copied().next().unwrap_or(0));
            return Err(Error::new(format!("this input is first recorded at step {first}")));
        };
        let mut arrays = Arrays::on(&self.shelved);
        let mut trace = Trace { recorded_at: Some(step), ..Trace::default() };
        let mut findings = Vec::new();
        for (call, entry) in calls(entries) {
            let places = &self.places[&call];
            let grids = Grids::read(entry, &mut arrays)?;
            if (grids.layers, grids.heads) != (places.len(), places[0].1) {
                return Err(Error::new(format!(
                    "\"{}\" has {} × {} layers and heads at step {step}, but began with {} × {}",
                    excerpt(&call.0),
                    grids.layers,
                    grids.heads,
                    places.len(),
                    places[0].1
                )));
            }
            for (layer, (id, _)) in places.iter().enumerate() {
                for (head, symptom) in grids.heads_of(layer, *id) {
                    findings.extend(symptom.map(|symptom| Finding { symptom, step, head: Some(head.id) }));
                    trace.heads.push(head);
                }
            }
        }
        trace.findings = Finding::first_of_each(findings);
        trace.source = trace.heads[0].key_tokens.clone();
        trace.prefix = trace.heads[0].query_tokens.clone();
        Ok(trace)
    }

    /// What only shows over training. It is judged on the first input.
    fn trend(&self) -> Option<Finding> {
        let find = || {
            let (input, steps) = self.log.inputs.first()?;
            diagnosis::over_training(&steps.keys().copied().collect_vec(), self.curves(), |step| {
                self.at(step, input).ok()
            })
        };
        *self.trend.get_or_init(find)
    }
}

impl TraceSource for Recording {
    fn trace(&self, step: usize, input: &str) -> Result<Trace> {
        let mut trace = self.at(step, input)?;
        trace.findings.extend(self.trend());
        Ok(trace)
    }
}

fn calls(entries: &[Arc<Entry>]) -> impl Iterator<Item = (Call, &Entry)> {
    let mut seen: HashMap<&str, usize> = HashMap::new();
    entries.iter().map(move |entry| {
        let earlier = seen.entry(entry.name()).and_modify(|count| *count += 1).or_default();
        ((entry.name().into(), *earlier), &**entry)
    })
}
