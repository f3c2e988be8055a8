//! The `.attn` file: a zip of YAML, JSON and safetensors. `docs/saved-runs.md` describes it.

mod archive;
mod budget;
mod migrations;
mod read;
mod rows;
mod shelf;
mod write;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use budget::check_room;
pub use read::{describe, journal, load, looks_saved};
pub use write::{fill, save};

use super::{Journal, SettingChange};
use crate::error::{Error, Result};
use crate::limits::MIB;
use crate::scenario::ending;

/// The newest format that this release reads, and the one that it writes.
const FORMAT: u64 = 3;
const MANIFEST: &str = "manifest.json";
const SCENARIO: &str = "scenario.yaml";
/// The most that the reader takes, and so the most that the writer gives.
const MANIFEST_BYTES: usize = 16 * MIB;
const EVALUATIONS_BYTES: usize = 512 * MIB;
const MOST_CHANGES: usize = 4096;
/// A keyframe's three files.
const PARTS: [&str; 3] = ["weights", "first-moments", "second-moments"];

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u64,
    written_by: String,
    title: String,
    scenario_name: String,
    settings: Vec<String>,
    /// The names that the scenario uses for `files/0`, `files/1`, …
    files: Vec<String>,
    /// What `rows/0.jsonl`, `rows/1.jsonl`, … were read from.
    data: Vec<rows::SavedRows>,
    /// Where the folders of pretrained models were. Their weights are never in the file.
    models: BTreeMap<String, std::path::PathBuf>,
    /// A checksum of each pretrained model, to tell whether it has changed.
    fingerprints: BTreeMap<String, u32>,
    /// The names that the scenario uses for `recordings/0/`, `recordings/1/`, …, each with the file to read first.
    recordings: Vec<(String, String)>,
    branches: Vec<SavedBranch>,
    /// The variant that it opens on.
    picked: Option<String>,
    journal: Journal,
    /// The CRC-32 of every other entry. The zip's own would be renewed by whoever edits one.
    checksums: BTreeMap<String, u32>,
}

#[derive(Serialize, Deserialize)]
struct SavedBranch {
    name: String,
    variant: String,
    seed: u64,
    parent: Option<(String, usize)>,
    changes: Vec<SettingChange>,
    steps: usize,
    seconds: f64,
    diverged: Option<usize>,
    /// The branch whose folder holds the starting weights; none where they are drawn from the seed again.
    start: Option<usize>,
    keyframes: Vec<usize>,
    /// The keyframes have no moments.
    weights_only: bool,
}

pub fn is_named_as_run(path: &Path) -> bool {
    ending(path) == "attn"
}

/// Keeps a slip of the hand from saving a run over a scenario or its data.
pub fn check_name(path: &Path) -> Result<()> {
    if is_named_as_run(path) {
        return Ok(());
    }
    Err(Error::new(format!("a saved run's name ends in .attn, and {} does not", path.display())))
}

fn entry(branch: usize, name: &str) -> String {
    format!("branches/{branch}/{name}")
}

fn keyframe_entry(branch: usize, step: usize, part: &str) -> String {
    entry(branch, &format!("step-{step}/{part}.safetensors"))
}
