//! The arrays that a log names, from `.npy`, `.npz` and safetensors files.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::path::Path;

use safetensors::SafeTensors;
use zip::ZipArchive;

use super::array::{Array, count_of};
use super::npy::Npy;
use crate::error::{Error, Result};
use crate::limits;
use crate::scenario::{Shelved, ending};
use crate::tensor::floats_of;
use crate::text::grouped;

fn split(reference: &str) -> (&str, Option<&str>) {
    let after = |ending: &str| reference.to_ascii_lowercase().find(ending).map(|at| at + ending.len());
    let start = after(".npz#").or_else(|| after(".safetensors#"));
    start.map_or((reference, None), |start| (&reference[..start - 1], Some(&reference[start..])))
}

pub fn file_of(reference: &str) -> &str {
    split(reference).0
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("is cut short or damaged: {cause}")
}

/// Empty for a `.npy` file, whose one array has none.
pub fn names_in(file: &str, bytes: &[u8]) -> Result<Vec<String>> {
    let names = match ending(Path::new(file)).as_str() {
        "npz" => ZipArchive::new(Cursor::new(bytes)).map_err(damaged).map(|zip| {
            zip.file_names().flatten().filter_map(|name| name.strip_suffix(".npy").map(String::from)).collect()
        }),
        "safetensors" => SafeTensors::deserialize(bytes)
            .map_err(damaged)
            .map(|tensors| tensors.names().into_iter().map(String::from).collect()),
        _ => Npy::parse(bytes).map(|_| Vec::new()),
    };
    names.map_err(|cause| Error::new(format!("{file} {cause}")))
}

/// Those of one step. A file is read once, however many of them it holds.
pub struct Arrays<'a> {
    shelved: &'a Shelved,
    files: HashMap<String, Vec<u8>>,
    numbers_read: usize,
}

impl<'a> Arrays<'a> {
    pub fn on(shelved: &'a Shelved) -> Self {
        Self { shelved, files: HashMap::new(), numbers_read: 0 }
    }

    pub fn file(&mut self, name: &str) -> Result<&[u8]> {
        if !self.files.contains_key(name) {
            self.files.insert(name.into(), self.shelved.read(name)?);
        }
        Ok(&self.files[name])
    }

    pub fn numbers(&mut self, reference: &str) -> Result<Array> {
        let (file, name) = split(reference);
        let array = if ending(Path::new(file)) == "safetensors" {
            from_safetensors(self.file(file)?, name).map_err(|cause| Error::new(format!("{reference} {cause}")))?
        } else {
            self.with_npy(reference, |npy| npy.numbers())?
        };
        self.numbers_read += array.numbers.len();
        if self.numbers_read > 2 * limits::RECORDED_NUMBERS {
            let limit = grouped(2 * limits::RECORDED_NUMBERS);
            return Err(Error::new(format!(
                "with {reference}, one step has more than {limit} numbers, which is the limit"
            )));
        }
        Ok(array)
    }

    pub fn with_npy<T>(&mut self, reference: &str, read: impl Fn(&Npy) -> Result<T, String>) -> Result<T> {
        let (file, name) = split(reference);
        let bytes = self.file(file)?;
        let found = match name {
            Some(name) => unzipped(bytes, name).and_then(|bytes| read(&Npy::parse(&bytes)?)),
            None => Npy::parse(bytes).and_then(|npy| read(&npy)),
        };
        found.map_err(|cause| Error::new(format!("{reference} {cause}")))
    }
}

fn unzipped(bytes: &[u8], name: &str) -> Result<Vec<u8>, String> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let entry = zip.by_name(&format!("{name}.npy")).map_err(|_| "is not in that file")?;
    let size = entry.size();
    if size > limits::RECORDED_BYTES as u64 {
        return Err(format!("unpacks to {size} bytes, and the limit is {} MiB", limits::RECORDED_BYTES / limits::MIB));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // One byte past the stated size reaches the end, where the zip's checksum is tested.
    entry.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}

fn from_safetensors(bytes: &[u8], name: Option<&str>) -> Result<Array, String> {
    let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let only = Some(tensors.names()).filter(|names| names.len() == 1).map(|names| names[0]);
    let name = name.or(only).ok_or("holds several tensors: add #NAME")?;
    let view = tensors.tensor(name).map_err(|_| "is not in that file")?;
    count_of(view.shape())?;
    Ok(Array { shape: view.shape().into(), numbers: floats_of(&view).ok_or("does not hold floats")? })
}
