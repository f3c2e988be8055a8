//! Small scenarios, and ways to look inside what the program read or saved.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use safetensors::SafeTensors;
use serde_json::Value;

use crate::common::{Folder, typed};

pub const RNN: &str = "kind: rnn, embedding: 6, encoder_hidden: 4, decoder_hidden: 8";
pub const TRANSFORMER: &str = "kind: transformer, d_model: 8, heads: 2, d_ff: 8, encoder_layers: 1, decoder_layers: 2";
pub const DECODER_ONLY: &str = "kind: transformer, d_model: 8, heads: 2, d_ff: 8, encoder_layers: 0, decoder_layers: 2";
pub const REVERSE: &str = "kind: reverse, symbols: 6, length: [2, 6], valid_size: 12";

/// Each argument is the keys of a block.
pub fn scenario(task: &str, model: &str, train: &str) -> String {
    format!("task: {{{task}}}\nmodel: {{{model}}}\ntrain: {{{train}}}\n")
}

pub fn seeded(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// The validation pairs, sorted. An untrained model gets every one wrong, so its mistakes list them.
#[track_caller]
pub fn validation_pairs(folder: &Folder, what: &str) -> Vec<(String, String)> {
    let found = folder.json(&format!("inspect {what} --step 0 --mistakes 100000"));
    assert_eq!(found["wrong"], found["of"]);
    let mut pairs = Vec::new();
    for mistake in typed::<Vec<Value>>(&found["mistakes"]) {
        pairs.extend(typed::<Vec<String>>(&mistake["targets"]).into_iter().map(|one| (typed(&mistake["input"]), one)));
    }
    pairs.sort();
    pairs
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|chunk| f32::from_le_bytes(*chunk)).collect()
}

/// A saved run's entries.
#[derive(Clone)]
pub struct Unzipped(pub BTreeMap<String, Vec<u8>>);

impl Unzipped {
    pub fn of(bytes: Vec<u8>) -> Self {
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        let entry = |index| {
            let (mut file, mut bytes) = (zip.by_index(index).ok()?, Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            Some((String::from_utf8_lossy(file.name_raw()).into_owned(), bytes))
        };
        Self((0..).map_while(entry).collect())
    }

    pub fn zipped(&self) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &self.0 {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    pub fn manifest(&self) -> Value {
        serde_json::from_slice(&self.0["manifest.json"]).unwrap()
    }

    pub fn edit_manifest(&mut self, edit: impl FnOnce(&mut Value)) -> &mut Self {
        let mut manifest = self.manifest();
        edit(&mut manifest);
        self.0.insert("manifest.json".into(), manifest.to_string().into());
        self
    }

    /// Replaces an entry, and its checksum in the manifest.
    pub fn rewrite(&mut self, name: &str, bytes: Vec<u8>) -> &mut Self {
        self.edit_manifest(|manifest| manifest["checksums"][name] = crc32fast::hash(&bytes).into());
        self.0.insert(name.into(), bytes);
        self
    }

    pub fn tensor(&self, entry: &str, name: &str) -> Vec<f32> {
        floats(SafeTensors::deserialize(&self.0[entry]).unwrap().tensor(name).unwrap().data())
    }

    /// The bytes of a keyframe's weights and moments.
    pub fn state(&self, branch: usize, step: usize) -> [&[u8]; 3] {
        ["weights", "first-moments", "second-moments"]
            .map(|part| self.0[&format!("branches/{branch}/step-{step}/{part}.safetensors")].as_slice())
    }
}

/// What `tests/reference/research.py` wrote.
pub fn research(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(crate::common::project("tests/fixtures/research").join(path)).unwrap())
        .unwrap()
}

/// One field of each of a list's objects.
pub fn each(list: &Value, field: &str) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|one| crate::common::number(&one[field])).collect()
}

#[track_caller]
pub fn assert_near(found: &[f64], wanted: &[f64], tolerance: f64, what: &str) {
    let is_near = found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{what}:\n{found:?}\n{wanted:?}");
}
