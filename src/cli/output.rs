//! Results go to standard output, notices and progress to standard error. A closed pipe ends quietly.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::text::printable;

pub struct Output {
    pub json: bool,
    out: BufWriter<Stdout>,
    failed: Option<io::Error>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, out: BufWriter::with_capacity(1 << 16, io::stdout()), failed: None }
    }

    pub fn raw(&mut self, text: &str) {
        if self.failed.is_none() {
            self.failed = self.out.write_all(text.as_bytes()).err();
        }
    }

    /// A line for people; nothing with `--json`.
    pub fn say(&mut self, line: &str) {
        self.say_exactly(line.trim_end());
    }

    /// With any spaces at its end.
    pub fn say_exactly(&mut self, line: &str) {
        if !self.json {
            self.raw(&(printable(line) + "\n"));
        }
    }

    /// A line of JSON; nothing without `--json`.
    pub fn emit(&mut self, value: &impl Serialize) {
        if self.json && self.failed.is_none() {
            let mut serializer = serde_json::Serializer::with_formatter(&mut self.out, TerminalSafe);
            self.failed = value.serialize(&mut serializer).err().map(io::Error::from);
            self.raw("\n");
        }
    }

    pub fn flush(&mut self) {
        if self.failed.is_none() {
            self.failed = self.out.flush().err();
        }
    }

    /// Nobody is reading any more.
    pub fn is_closed(&self) -> bool {
        self.failed.is_some()
    }

    pub fn finish(&mut self) -> Result<()> {
        self.flush();
        match &self.failed {
            Some(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::failure(format!("cannot write the output: {cause}")))
            }
            _ => Ok(()),
        }
    }
}

/// Escapes what JSON lets through, but terminals act on or some readers end a line at.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        fragment.chars().try_for_each(|letter| match letter {
            '\x7F'..='\u{9F}' | '\u{2028}' | '\u{2029}' => write!(out, "\\u{:04x}", letter as u32),
            _ => write!(out, "{letter}"),
        })
    }
}

/// Unlike `eprintln!`, this does not panic when the terminal has gone.
fn to_stderr(text: &str) {
    _ = writeln!(io::stderr(), "{text}");
}

pub fn notice(text: &str) {
    to_stderr(&format!("notice: {}", printable(text)));
}

pub fn report(error: &Error) {
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    let is_unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let colour = io::stderr().is_terminal() && !is_dumb && !is_unwanted;
    to_stderr(&error.report(colour));
}

/// Drawn only on a terminal, and cleared when dropped.
pub fn progress(label: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} {msg} {eta}")
        .unwrap_or(ProgressStyle::default_bar());
    ProgressBar::new(steps as u64).with_style(style).with_prefix(printable(label)).with_finish(ProgressFinish::AndClear)
}

pub fn bytes_progress(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}");
    ProgressBar::new(total)
        .with_style(style.unwrap_or(ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

pub fn spinner(label: &str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(printable(label)).with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    spinner
}

/// An f32 with only the digits that it has: as an f64 it would print seventeen.
pub fn short(value: f32) -> serde_json::Value {
    value.to_string().parse::<f64>().map_or(serde_json::Value::Null, Into::into)
}
