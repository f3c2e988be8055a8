//! Saving a run. What the reader would refuse is not written.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::budget::Budget;
use super::rows::{self, SavedRows};
use super::{
    EVALUATIONS_BYTES, FORMAT, MANIFEST, MANIFEST_BYTES, MOST_CHANGES, Manifest, PARTS, SCENARIO, SavedBranch, entry,
    keyframe_entry, shelf,
};
use crate::error::{Error, Result};
use crate::inspect::Measure;
use crate::limits::{self, MIB};
use crate::named::Named;
use crate::recording::Recording;
use crate::run::atomic::{self, Stamp};
use crate::run::{Branch, Run, weights_file};

pub fn save(run: &mut Run, path: &Path) -> Result<()> {
    atomic::write(path, |file| fill(run, file, limits::RUN_BYTES / 2))?;
    run.home = Stamp::of(path);
    run.mark_saved();
    Ok(())
}

/// Weights may take `room` bytes, or more if the last ones alone do. Any step can be computed again from the start, so
/// fewer keyframes lose only time.
pub fn fill(run: &mut Run, file: &mut File, room: usize) -> io::Result<()> {
    for index in 0..run.branches.len() {
        if run.branches[index].tip().is_none() && run.branches[index].record.steps() > 0 {
            run.seek(index, run.branches[index].last_step()).map_err(io::Error::other)?;
        }
    }
    let mut quiet = QuietFile { file, failure: None };
    let filled = write_archive(run, &mut quiet, &Budget::of(run, room));
    quiet.failure.map_or(filled, Err)
}

fn write_archive(run: &Run, file: &mut QuietFile, budget: &Budget) -> io::Result<()> {
    let mut archive = ArchiveWriter {
        zip: ZipWriter::new(BufWriter::new(file)),
        checksums: BTreeMap::new(),
        room: limits::RUN_BYTES,
    };
    let plan = &run.plan;
    archive.add(SCENARIO, plan.document.source.text.as_bytes(), usize::MAX)?;
    for (index, bytes) in plan.files.kept.values().enumerate() {
        archive.add(&format!("files/{index}"), bytes, usize::MAX)?;
    }
    for (index, (_, rows)) in plan.files.rows.iter().enumerate() {
        archive.add(&rows::entry(index), &rows::json_lines(rows)?, usize::MAX)?;
    }
    for (index, shelved) in plan.files.recordings.values().enumerate() {
        let keep = |name: &str, bytes: &[u8]| {
            archive.add(&shelf::entry(index, name), bytes, usize::MAX).map_err(|cause| Error::new(cause.to_string()))
        };
        Recording::copy(shelved, keep).map_err(io::Error::other)?;
    }
    let branches = (0..run.branches.len()).map(|index| archive.add_branch(&run.branches, index, budget));
    let manifest = Manifest {
        format: FORMAT,
        written_by: concat!("attnlab ", env!("CARGO_PKG_VERSION")).into(),
        title: plan.scenario.title.clone(),
        scenario_name: Path::new(&plan.document.source.name).file_name().unwrap_or_default().to_string_lossy().into(),
        settings: plan.settings.clone(),
        files: plan.files.kept.keys().cloned().collect(),
        data: plan.files.rows.iter().map(|(keys, rows)| SavedRows::of(keys, rows)).collect(),
        models: plan.files.models.clone(),
        fingerprints: plan.fingerprints(),
        recordings: plan.files.recordings.iter().map(|(name, shelved)| (name.clone(), shelved.main.clone())).collect(),
        branches: branches.collect::<io::Result<_>>()?,
        picked: run.picked.clone(),
        journal: run.journal.clone(),
        checksums: archive.checksums.clone(),
    };
    archive.add(MANIFEST, &serde_json::to_vec_pretty(&manifest)?, MANIFEST_BYTES)?;
    archive.zip.finish()?.flush()
}

/// Keeps a failed write to itself. A zip writer that sees one prints to standard error when it is dropped, and so over
/// the explorer's screen.
struct QuietFile<'a> {
    file: &'a mut File,
    failure: Option<io::Error>,
}

impl Write for QuietFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let start = self.file.stream_position()?;
        if self.failure.is_none() {
            self.failure = self.file.write_all(bytes).err();
        }
        if self.failure.is_some() {
            self.file.seek(SeekFrom::Start(start + bytes.len() as u64))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for QuietFile<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

struct ArchiveWriter<W: Write + Seek> {
    zip: ZipWriter<W>,
    checksums: BTreeMap<String, u32>,
    /// How many more bytes the reader would unpack.
    room: usize,
}

impl<W: Write + Seek> ArchiveWriter<W> {
    fn add(&mut self, name: &str, bytes: &[u8], limit: usize) -> io::Result<()> {
        // The zip's own headers count towards the file's size.
        self.room = self.room.checked_sub(bytes.len() + 512).filter(|_| bytes.len() <= limit).ok_or_else(|| {
            io::Error::other(format!("with {name} ({} MiB) it would be too large to open again", bytes.len() / MIB))
        })?;
        // Trained numbers hardly compress, and trying would make quitting slow.
        let options = if [".safetensors", ".npy", ".npz"].iter().any(|ending| name.ends_with(ending)) {
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored)
        } else {
            SimpleFileOptions::default().compression_method(CompressionMethod::Deflated).compression_level(Some(2))
        };
        self.checksums.insert(name.into(), crc32fast::hash(bytes));
        self.zip.start_file(name, options)?;
        self.zip.write_all(bytes)
    }

    fn add_tensors(&mut self, name: &str, bytes: Result<Vec<u8>>) -> io::Result<()> {
        self.add(name, &bytes.map_err(io::Error::other)?, usize::MAX)
    }

    fn add_branch(&mut self, branches: &[Branch], index: usize, budget: &Budget) -> io::Result<SavedBranch> {
        let branch = &branches[index];
        let setup = branch.first();
        if branch.changes.len() > MOST_CHANGES {
            return Err(io::Error::other(format!("a branch has more than {MOST_CHANGES} changes of settings")));
        }
        let same_start = |other: &Branch| (&other.first().variant, other.first().seed) == (&setup.variant, setup.seed);
        let needs_start = setup.can.train && (!budget.is_lean || !setup.starts_from_seed());
        let start = branches.iter().position(same_start).filter(|_| needs_start);
        if start == Some(index) {
            let weights = weights_file::write(&setup.model.tensors, setup.starting_weights().data());
            self.add_tensors(&entry(index, "start.safetensors"), weights)?;
        }
        self.add_record(branch, index)?;
        let weights_only = budget.is_lean || branch.tip().is_some_and(|tip| tip.moments.is_none());
        Ok(SavedBranch {
            name: branch.name.clone(),
            variant: setup.variant.clone(),
            seed: setup.seed,
            parent: branch.parent.clone(),
            changes: branch.changes.clone(),
            steps: branch.record.steps(),
            seconds: branch.record.seconds,
            diverged: branch.diverged,
            start,
            keyframes: self.add_keyframes(branch, index, budget, weights_only)?,
            weights_only,
        })
    }

    fn add_record(&mut self, branch: &Branch, index: usize) -> io::Result<()> {
        let record = &branch.record;
        let column = |measure: Measure| record.all_metrics().map(|metrics| metrics.get(measure)).collect::<Vec<_>>();
        let columns = Measure::OF_STEPS.map(|measure| (measure.name(), column(measure)));
        let columns = columns.iter().map(|(name, values)| (*name, vec![values.len()], values.as_slice()));
        self.add_tensors(&entry(index, "figures.safetensors"), weights_file::write_arrays(columns))?;
        // A pretrained model is measured afresh: its files may have changed by then.
        let evaluations = if branch.saved_steps().is_some() { &[] } else { &record.evaluations[..] };
        self.add(&entry(index, "evaluations.json"), &serde_json::to_vec(evaluations)?, EVALUATIONS_BYTES)
    }

    /// Returns their steps.
    fn add_keyframes(
        &mut self,
        branch: &Branch,
        index: usize,
        budget: &Budget,
        weights_only: bool,
    ) -> io::Result<Vec<usize>> {
        let mut earlier = branch.keyframes.clone();
        earlier.truncate(branch.last_step().saturating_sub(1));
        let earlier = earlier.spread(budget.earlier_keyframes(branch));
        let earlier = earlier.iter().map(|state| &**state).filter(|state| weights_only || state.moments.is_some());
        let mut steps = Vec::new();
        for state in earlier.chain(branch.tip()) {
            let moments = state.moments.iter().flatten().filter(|_| !weights_only);
            for (part, numbers) in PARTS.into_iter().zip(std::iter::once(&*state.weights).chain(moments)) {
                let bytes = weights_file::write(&branch.first().model.tensors, numbers.data());
                self.add_tensors(&keyframe_entry(index, state.step, part), bytes)?;
            }
            steps.push(state.step);
        }
        Ok(steps)
    }
}
