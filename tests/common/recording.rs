//! Writes a recording as a program in another language would, by docs/recording.md alone.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

pub fn npy(shape: &[usize], numbers: &[f32]) -> Vec<u8> {
    let shape: String = shape.iter().map(|size| format!("{size}, ")).collect();
    let header = format!("{:117}\n", format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}"));
    let numbers = numbers.iter().flat_map(|number| number.to_le_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(numbers).collect()
}

pub fn append(folder: &Path, line: &Value) {
    std::fs::create_dir_all(folder).unwrap();
    let log = std::fs::OpenOptions::new().create(true).append(true).open(folder.join("attnlab.jsonl"));
    log.unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// Of a token on itself, at this step of `record`.
pub fn own_weight(step: usize) -> f32 {
    let exp = (step as f32 / 10.0).exp();
    exp / (exp + 1.0)
}

/// Two heads on two tokens, which look ever more at themselves.
pub fn record(folder: &Path, step: usize) {
    append(folder, &json!({"step": step, "curves": {"loss": 1.0 / (1.0 + step as f64)}}));
    let (own, size) = (own_weight(step), step as f32 / 10.0);
    let write = |name: String, grid: [f32; 4]| {
        std::fs::write(folder.join(&name), npy(&[2, 2, 2], &grid.repeat(2))).unwrap();
        name
    };
    let line = json!({
        "step": step, "attention": "self", "tokens": ["<b>\u{1b}[2J", "고양이"], "scale": 1,
        "weights": write(format!("w{step}.npy"), [own, 1.0 - own, 1.0 - own, own]),
        "queries": write(format!("q{step}.npy"), [size, 0.0, 0.0, size]),
        "keys": write("k.npy".into(), [1.0, 0.0, 0.0, 1.0]),
    });
    append(folder, &line);
}
