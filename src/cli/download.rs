//! The command line's one way to the network.

use std::io::{self, IsTerminal, Write};

use super::output::{bytes_progress, notice, spinner};
use crate::error::Result;
use crate::pretrained::hub::{self, Downloading, PREFIX};
use crate::text::{bytes, printable};

/// For a model that only a file has named. Where nobody is there to answer, the answer is no.
pub fn is_allowed(model: &str) -> bool {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return false;
    }
    _ = write!(io::stderr(), "This needs {PREFIX}{}. Download it? [y/N] ", printable(model));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok() && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}

pub fn fetch(model: &str) -> Result<()> {
    let name = format!("{PREFIX}{model}");
    let mut waiting = Some(spinner(&format!("looking for {name}")));
    let mut bar = None;
    hub::download(model, |Downloading { done, total }| {
        if waiting.take().is_some() {
            notice(&format!("downloading {name}: {}", bytes(total as usize)));
        }
        bar.get_or_insert_with(|| bytes_progress(total)).set_position(done);
    })
}
