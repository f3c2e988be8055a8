//! Whatever is done to a file, the program ends with a status of its own and never panics.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::common::Folder;
use crate::support::{RNN, Unzipped, scenario};

const FIXTURES: &str = "tests/fixtures/format-1";
const SPLINTERS: &[&str] = &[
    "",
    "0",
    "1",
    "-1",
    "0.5",
    "1e30",
    "18446744073709551615",
    "null",
    "[]",
    "{}",
    "\"",
    "'",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    ": ",
    "[",
    "}",
    "*a",
    "<x>",
    "%",
    "${",
    "한",
    "\u{301}",
    "\u{FEFF}",
    "\0",
];

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, max_shrink_iters: 32, ..Config::default() }
}

/// (where, how many bytes go, what comes in their place)
type Splice = (Index, usize, &'static str);

fn splices() -> impl Strategy<Value = Vec<Splice>> {
    prop::collection::vec((any::<Index>(), 0..6_usize, select(SPLINTERS)), 1..4)
}

fn spliced(mut bytes: Vec<u8>, splices: &[Splice]) -> Vec<u8> {
    for (place, gone, new) in splices {
        let start = place.index(bytes.len() + 1);
        bytes.splice(start..(start + gone).min(bytes.len()), new.bytes());
    }
    bytes
}

/// Replaces one number, word or switch, so that the file stays well formed and the damage gets past the parser.
fn replace_leaf(tree: &mut Value, place: Index, new: &str) {
    fn leaves(value: &mut Value) -> Vec<&mut Value> {
        match value {
            Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
            Value::Object(fields) => {
                fields.iter_mut().filter(|(key, _)| *key != "checksums").flat_map(|(_, item)| leaves(item)).collect()
            }
            leaf => vec![leaf],
        }
    }
    **place.get_mut(&mut leaves(tree)) = serde_json::from_str(new).unwrap_or_else(|_| new.into());
}

/// Returns whether it succeeded.
fn survives(folder: &Folder, arguments: &str) -> bool {
    let done = folder.run_capped(arguments);
    assert!(matches!(done.status, Some(0..=2)) && !done.stderr.contains("panicked"), "{done:#?}");
    done.status == Some(0)
}

fn try_scenario(folder: &Folder) {
    if survives(folder, "check every-key.yaml") {
        survives(folder, "train every-key.yaml");
        survives(folder, "verify every-key.yaml");
    }
}

fn try_run(folder: &Folder, bytes: Vec<u8>) {
    if survives(folder.write("run.attn", bytes), "inspect run.attn --step 7") {
        survives(folder, "verify run.attn");
        survives(folder, "train run.attn --set train.steps=26 --save run.attn");
    }
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn a_scenario_with_any_text(splices in splices()) {
        let folder = Folder::copy_of(FIXTURES);
        try_scenario(folder.write("every-key.yaml", spliced(folder.read("every-key.yaml"), &splices)));
    }

    #[test]
    fn a_scenario_with_any_value(place in any::<Index>(), new in select(&SPLINTERS[..10])) {
        let folder = Folder::copy_of(FIXTURES);
        let mut tree: Value = serde_yaml::from_slice(&folder.read("every-key.yaml")).unwrap();
        replace_leaf(&mut tree, place, new);
        try_scenario(folder.write("every-key.yaml", tree.to_string()));
    }

    #[test]
    fn a_data_file_with_any_text(file in any::<Index>(), splices in splices()) {
        let folder = Folder::copy_of("tests/inputs/pairs");
        folder.write("data.txt", spliced(folder.read(file.get::<String>(&folder.names())), &splices));
        folder.write("s.yaml", scenario("kind: pairs, file: data.txt, tokens: words", RNN, "steps: 1"));
        survives(&folder, "check data.txt");
        survives(&folder, "train s.yaml");
    }

    #[test]
    fn a_saved_run_with_any_bytes(entry in any::<Index>(), inside in any::<bool>(), splices in splices()) {
        let folder = Folder::copy_of(FIXTURES);
        let mut run = Unzipped::of(folder.read("run.attn"));
        let (name, bytes) = run.0.clone().into_iter().nth(entry.index(run.0.len())).unwrap();
        let bytes = if inside { run.rewrite(&name, spliced(bytes, &splices)).zipped() } else { spliced(folder.read("run.attn"), &splices) };
        try_run(&folder, bytes);
    }

    #[test]
    fn a_saved_run_with_any_value(in_manifest in any::<bool>(), place in any::<Index>(), new in select(&SPLINTERS[1..8])) {
        let folder = Folder::copy_of(FIXTURES);
        let mut run = Unzipped::of(folder.read("run.attn"));
        let name = if in_manifest { "manifest.json" } else { "branches/0/evaluations.json" };
        let mut tree: Value = serde_json::from_slice(&run.0[name]).unwrap();
        replace_leaf(&mut tree, place, new);
        try_run(&folder, run.rewrite(name, tree.to_string().into()).zipped());
    }
}
