//! A recording inside a saved run. Its arrays stay there, and are read a step at a time.

use std::sync::{Arc, Mutex};

use super::archive::ArchiveReader;
use crate::error::Result;
use crate::scenario::Shelf;
use crate::tensor::workers::lock;

pub fn entry(recording: usize, name: &str) -> String {
    format!("recordings/{recording}/{name}")
}

pub struct Packed {
    pub archive: Arc<Mutex<ArchiveReader>>,
    pub recording: usize,
}

impl Shelf for Packed {
    fn read(&self, name: &str, limit: usize) -> Result<Vec<u8>> {
        lock(&self.archive).read_again(&entry(self.recording, name), limit)
    }
}
