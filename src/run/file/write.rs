//! Saving a run.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{FORMAT, MANIFEST, Manifest, PARTS, SCENARIO, SavedBranch, entry, keyframe_entry};
use crate::error::Result;
use crate::inspect::Measure;
use crate::limits;
use crate::named::Named;
use crate::run::keyframes::SAVED;
use crate::run::{Branch, Run, atomic, weights_file};
use crate::train::State;

pub fn save(run: &mut Run, path: &Path) -> Result<()> {
    save_within(run, path, limits::RUN_BYTES / 2)
}

/// Keyframes may take `room` bytes. Any step can be computed again from the start, so fewer lose only time.
pub fn save_within(run: &mut Run, path: &Path, room: usize) -> Result<()> {
    atomic::write(path, |file| {
        let mut archive = ArchiveWriter { zip: ZipWriter::new(BufWriter::new(file)), checksums: BTreeMap::new() };
        let plan = &run.plan;
        archive.add(SCENARIO, plan.document.source.text.as_bytes())?;
        for (index, bytes) in plan.files.kept.values().enumerate() {
            archive.add(&format!("files/{index}"), bytes)?;
        }
        let room = room / run.branches.len();
        let branches = (0..run.branches.len())
            .map(|index| archive.add_branch(&run.branches, index, room))
            .collect::<io::Result<_>>()?;
        let manifest = Manifest {
            format: FORMAT,
            written_by: concat!("attnlab ", env!("CARGO_PKG_VERSION")).into(),
            title: plan.scenario.title.clone(),
            scenario_name: Path::new(&plan.document.source.name)
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            settings: plan.settings.clone(),
            files: plan.files.kept.keys().cloned().collect(),
            branches,
            journal: run.journal.clone(),
            checksums: archive.checksums.clone(),
        };
        archive.add(MANIFEST, &serde_json::to_vec_pretty(&manifest)?)?;
        archive.zip.finish()?.flush()
    })?;
    run.mark_saved();
    Ok(())
}

struct ArchiveWriter<'a> {
    zip: ZipWriter<BufWriter<&'a mut File>>,
    checksums: BTreeMap<String, u32>,
}

impl ArchiveWriter<'_> {
    fn add(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        // Trained numbers hardly compress, and trying would make quitting slow.
        let options = if name.ends_with(".safetensors") {
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored)
        } else {
            SimpleFileOptions::default().compression_method(CompressionMethod::Deflated).compression_level(Some(2))
        };
        self.checksums.insert(name.into(), crc32fast::hash(bytes));
        self.zip.start_file(name, options)?;
        self.zip.write_all(bytes)
    }

    fn add_tensors(&mut self, name: &str, bytes: Result<Vec<u8>>) -> io::Result<()> {
        self.add(name, &bytes.map_err(io::Error::other)?)
    }

    fn add_branch(&mut self, branches: &[Branch], index: usize, room: usize) -> io::Result<SavedBranch> {
        let branch = &branches[index];
        let setup = branches[index].first();
        let record = &branch.record;
        let tensors = &setup.model.tensors;
        let same_start = |other: &Branch| (&other.first().variant, other.first().seed) == (&setup.variant, setup.seed);
        let start = branches.iter().position(same_start).filter(|_| setup.trains());
        if start == Some(index) {
            self.add_tensors(
                &entry(index, "start.safetensors"),
                weights_file::write(tensors, &setup.starting_weights()),
            )?;
        }
        let columns = Measure::OF_STEPS.map(|measure| {
            (measure.name(), record.all_metrics().map(|metrics| metrics.get(measure)).collect::<Vec<_>>())
        });
        let columns = columns.iter().map(|(name, values)| (*name, vec![values.len()], values.as_slice()));
        self.add_tensors(&entry(index, "figures.safetensors"), weights_file::write_arrays(columns))?;
        self.add(&entry(index, "evaluations.json"), &serde_json::to_vec(&record.evaluations)?)?;

        let count = SAVED.min(room / (State::BYTES_PER_PARAMETER * tensors.len).max(1));
        let is_tip = |state: &&State| state.step == record.steps() && state.step > 0 && count > 0;
        let tip = branch.state.as_ref().filter(is_tip);
        let mut earlier = branch.keyframes.clone();
        earlier.truncate(record.steps() - usize::from(tip.is_some()));
        let earlier = earlier.spread(count - usize::from(tip.is_some()));
        let mut keyframes = Vec::new();
        for state in earlier.iter().map(|state| &**state).chain(tip) {
            for (part, numbers) in
                PARTS.into_iter().zip(std::iter::once(&*state.weights).chain(state.moments.iter().flatten()))
            {
                self.add_tensors(&keyframe_entry(index, state.step, part), weights_file::write(tensors, numbers))?;
            }
            keyframes.push(state.step);
        }
        Ok(SavedBranch {
            name: branch.name.clone(),
            variant: setup.variant.clone(),
            seed: setup.seed,
            parent: branch.parent.clone(),
            changes: branch.changes.clone(),
            steps: record.steps(),
            seconds: record.seconds,
            diverged: branch.diverged,
            start,
            keyframes,
        })
    }
}
