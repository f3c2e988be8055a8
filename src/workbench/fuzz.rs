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

const FAMILIES: [&str; 11] =
    ["gpt2", "llama", "t5", "bert", "gpt-neox", "mistral", "qwen2", "qwen3", "gemma3", "roberta", "distilbert"];

/// The first byte picks the reader. `FUZZ_READERS` lists those to try, if not all.
pub fn read(bytes: &[u8]) {
    let only = std::env::var("FUZZ_READERS").unwrap_or_default();
    let outcome = match bytes.split_first().filter(|(first, _)| only.is_empty() || only.as_bytes().contains(first)) {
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
        Some((b'A', rest)) => pretrained("adapter_config.json", rest),
        Some((b'B', rest)) => pretrained("adapter_model.safetensors", rest),
        Some((b'J', rest)) => pretrained("chat_template.jinja", rest),
        Some((b'K', rest)) => pretrained("tokenizer_config.json", rest),
        Some((b'V', rest)) => pretrained("vocab.txt", rest),
        Some((b'G', rest)) => pretrained("merges.txt", rest),
        Some((b'P', rest)) => crate::language::Catalogue::read("fuzz.po", rest).map(drop),
        Some((b'H', rest)) => in_a_file(rest, "", |path| lesson::submission::Submission::read(path).map(drop)),
        Some((b'E', rest)) => {
            in_a_file(rest, "", |path| crate::task::Prompts::to_explain(&path.to_string_lossy()).map(drop))
        }
        Some((b'R', rest)) => recording(rest),
        Some((b'N', rest)) => in_a_file(rest, ".npy", |path| look_at(path, &[])),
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
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let name = FAMILIES[usize::from(*family) % FAMILIES.len()];
    let folder = tempfile::tempdir().expect("a temporary folder");
    let checkpoint = folder.path().join("checkpoint-5");
    std::fs::create_dir(&checkpoint).expect("room for it");
    let adapter = file.starts_with("adapter").then(|| fixtures.join("research/adapters").join(name));
    for own in
        adapter.into_iter().chain([fixtures.join("models").join(name)]).flat_map(std::fs::read_dir).flatten().flatten()
    {
        copy(&own.path(), &checkpoint);
    }
    if ["vocab.txt", "merges.txt", "tokenizer_config.json"].contains(&file) {
        to_the_older_form(&checkpoint);
    }
    std::fs::write(checkpoint.join(file), bytes).expect("room for it");
    look_at(folder.path(), &Vec::from_iter(file.ends_with("jinja").then(|| "model.chat=true".into())))
}

/// `fs::copy` fails when libFuzzer's timer interrupts it.
fn copy(fixture: &Path, folder: &Path) {
    let bytes = std::fs::read(fixture).expect("the fixture");
    std::fs::write(folder.join(fixture.file_name().expect("a file")), bytes).expect("room for it");
}

fn to_the_older_form(folder: &Path) {
    let whole: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("tokenizer.json")).expect("the fixture")).expect("JSON");
    std::fs::remove_file(folder.join("tokenizer.json")).expect("a copy");
    std::fs::write(folder.join("vocab.json"), whole["model"]["vocab"].to_string()).expect("room for it");
    std::fs::write(folder.join("merges.txt"), "").expect("room for it");
}

/// A log, beside the arrays of the fixture.
fn recording(log: &[u8]) -> Result<()> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let arrays = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recording-1/arrays.npz");
    copy(&arrays, folder.path());
    std::fs::write(folder.path().join("attnlab.jsonl"), log).expect("room for it");
    look_at(folder.path(), &[])
}

fn in_a_file(bytes: &[u8], ending: &str, read: impl Fn(&Path) -> Result<()>) -> Result<()> {
    let mut file = tempfile::NamedTempFile::with_suffix(ending).expect("a temporary file");
    file.write_all(bytes).expect("room for it");
    read(file.path())
}

fn look_at(what: &Path, settings: &[String]) -> Result<()> {
    let branch = &mut crate::run::open(what, settings, History::Least)?.run.branches[0];
    let input = branch.setup().input(&InputChoice::Probe(0), 0)?;
    branch.checkpoint().trace(&input, &[], TraceMode::Generating).map(drop)
}

fn open(source: Source, files: Files) -> Result<()> {
    exercise(Run::new(Plan::new(Arc::new(source), &[], files, &[])?, History::Least))
}

fn saved(bytes: &[u8]) -> Result<()> {
    in_a_file(bytes, "", |path| exercise(file::load(path, History::Least)?.0))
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
