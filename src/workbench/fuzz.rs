//! Feeds arbitrary bytes to the readers of users' files. Any error is fine; a panic is a bug.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::Arc;

use crate::error::Result;
use crate::inspect::TraceMode;
use crate::lesson::{self, Lesson};
use crate::run::{History, InputChoice, Plan, Run, file};
use crate::scenario::{Files, Source};
use crate::task::scenario_for_data;

/// The first byte picks the reader.
pub fn read(bytes: &[u8]) {
    let outcome = match bytes.split_first() {
        Some((b'S', rest)) => Source::from_bytes("fuzz.yaml", rest).and_then(|source| open(source, Files::default())),
        Some((b'D', rest)) => named_data("data", rest),
        Some((b'Z', rest)) => saved(rest),
        Some((b'M', rest)) => {
            let run = std::env::var("FUZZ_RUN").expect("FUZZ_RUN names a saved run");
            saved(&with_member(Path::new(&run), "manifest.json", rest))
        }
        Some((b'X', rest)) => named_data("data.xlsx", rest),
        Some((b'Y', rest)) => workbook(rest),
        Some((b'C', rest)) => pretrained("config.json", rest),
        Some((b'T', rest)) => pretrained("tokenizer.json", rest),
        Some((b'W', rest)) => pretrained("model.safetensors", rest),
        Some((b'L', rest)) => pretrained("trainer_state.json", rest),
        Some((b'R', rest)) => recording(rest),
        Some((b'N', rest)) => bare_array(rest),
        _ => Ok(()),
    };
    outcome.map_err(|error| error.report(false)).unwrap_or_default();
}

fn named_data(name: &str, bytes: &[u8]) -> Result<()> {
    let mut files = Files::bundled(BTreeMap::from([(name.into(), Arc::new(bytes.to_vec()))]));
    let (text, _) = scenario_for_data(name, &[], &mut files)?;
    Plan::new(Arc::new(Source { name: name.into(), text }), &[], files, &[]).map(drop)
}

/// The fixture with one of its parts replaced. The first byte picks the part.
fn workbook(bytes: &[u8]) -> Result<()> {
    let Some((part, bytes)) = bytes.split_first() else { return Ok(()) };
    let parts = ["xl/worksheets/sheet1.xml", "xl/styles.xml", "xl/workbook.xml", "xl/sharedStrings.xml"];
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inputs/brought/workbook.xlsx");
    named_data("data.xlsx", &with_member(&fixture, parts[usize::from(part % 4)], bytes))
}

/// A tiny model's checkpoint with one file replaced. The first byte picks the family.
fn pretrained(file: &str, bytes: &[u8]) -> Result<()> {
    let Some((family, bytes)) = bytes.split_first() else { return Ok(()) };
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/models");
    let model = models.join(["gpt2", "llama", "t5", "bert"][usize::from(family % 4)]);
    let folder = tempfile::tempdir().expect("a temporary folder");
    let checkpoint = folder.path().join("checkpoint-5");
    std::fs::create_dir(&checkpoint).expect("room for it");
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        std::fs::copy(model.join(name), checkpoint.join(name)).expect("the fixture");
    }
    std::fs::write(checkpoint.join(file), bytes).expect("room for it");
    look_at(folder.path())
}

/// A log, beside the arrays of the fixture.
fn recording(log: &[u8]) -> Result<()> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let arrays = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recording-1/arrays.npz");
    std::fs::copy(arrays, folder.path().join("arrays.npz")).expect("the fixture");
    std::fs::write(folder.path().join("attnlab.jsonl"), log).expect("room for it");
    look_at(folder.path())
}

fn bare_array(bytes: &[u8]) -> Result<()> {
    let mut file = tempfile::NamedTempFile::with_suffix(".npy").expect("a temporary file");
    file.write_all(bytes).expect("room for it");
    look_at(file.path())
}

fn look_at(what: &Path) -> Result<()> {
    let branch = &mut crate::run::open(what, &[], History::Least)?.run.branches[0];
    let input = branch.setup().input(&InputChoice::Probe(0), 0)?;
    branch.checkpoint().trace(&input, &[], TraceMode::Generating).map(drop)
}

fn open(source: Source, files: Files) -> Result<()> {
    exercise(Run::new(Plan::new(Arc::new(source), &[], files, &[])?, History::Least))
}

fn saved(bytes: &[u8]) -> Result<()> {
    let mut copy = tempfile::NamedTempFile::new().expect("a temporary file");
    copy.write_all(bytes).expect("room for it");
    exercise(file::load(copy.path(), History::Least)?.0)
}

/// An archive with one member replaced, since changed bytes alone seldom get past the zip's checksums.
fn with_member(archive: &Path, member: &str, content: &[u8]) -> Vec<u8> {
    let bytes = std::fs::read(archive).expect("the fixture");
    let rebuild = || {
        let mut old = zip::ZipArchive::new(Cursor::new(bytes))?;
        let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..old.len() {
            if !old.name_for_index(index).is_some_and(|name| name.is_ok_and(|name| name == member)) {
                new.raw_copy_file(old.by_index_raw(index)?)?;
            }
        }
        new.start_file(
            member,
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
        )?;
        new.write_all(content)?;
        new.finish()
    };
    rebuild().expect("a sound zip").into_inner()
}

/// A model that is small enough also takes a step and is looked at.
fn exercise(mut run: Run) -> Result<()> {
    lesson::check(&Lesson::of(&run.plan), &run, crate::ui::check_phase)?;
    let setup = run.branches[0].first().clone();
    let examples = setup.scenario.train.batch + setup.task.as_ref().map_or(0, |task| task.validation.len());
    if setup.model.tensors.len < 8000 && examples as f64 * setup.model.bytes_per_example(setup.longest()) < 3e6 {
        run.seek(0, 1)?;
        let branch = &mut run.branches[0];
        let input = setup.input(&InputChoice::Probe(0), 0)?;
        let hooks = branch.hooks(&[])?;
        branch.checkpoint().trace(&input, &hooks, TraceMode::Gradients)?;
    }
    Ok(())
}
