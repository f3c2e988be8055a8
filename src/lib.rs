//! attnlab: watch attention learn, in the terminal.
//!
//! This crate is a program. Its stable interface is the command line, the scenario file and the saved run;
//! the library offers only [`main`]. Each module below uses only those above it: `docs/architecture.md` is the tour.
#![deny(unsafe_code)]
#![warn(missing_docs)]

mod encoding;
mod error;
#[macro_use]
mod named;
#[macro_use]
mod language;
mod limits;
mod panics;
mod rationed;
mod signals;
mod text;

mod tensor;

mod nn;

mod tokens;

mod generate;

mod inspect;

mod scenario;

mod pretrained;

mod recording;

mod task;

mod train;

mod run;

mod lesson;

mod exercise;

mod controller;

mod ui;

mod export;

mod terminal;

mod cli;

#[cfg(feature = "workbench")]
#[doc(hidden)]
pub mod workbench;

/// Runs the `attnlab` command with this process's arguments, and returns its exit status.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
