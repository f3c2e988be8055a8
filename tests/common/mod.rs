//! Runs the built program as a user would.

// Each test binary uses a part of this.
#![allow(dead_code)]

pub mod recording;

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_attnlab");

/// A path in the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What a folder of the project holds, by name.
pub fn names_in(folder: &str) -> Vec<String> {
    entries(&project(folder))
}

fn entries(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// A temporary folder to run commands in.
pub struct Folder(TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With this scenario as `s.yaml`.
    pub fn with(scenario: &str) -> Self {
        let folder = Self::empty();
        folder.write("s.yaml", scenario);
        folder
    }

    /// With the files of one of the project's folders.
    pub fn copy_of(source: &str) -> Self {
        let folder = Self::empty();
        for name in names_in(source).iter().filter(|name| project(source).join(name).is_file()) {
            folder.write(name, std::fs::read(project(source).join(name)).unwrap());
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn names(&self) -> Vec<String> {
        entries(self.0.path())
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Any program, set to run here and to keep its recent runs here.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("ATTNLAB_HOME", self.path("home")).stdin(Stdio::null());
        // No test may see the real cache, or reach the network unless it asks to.
        command.env("HF_HOME", self.path("hf")).env_remove("HF_HUB_CACHE").env("HF_HUB_OFFLINE", "1");
        command.env("LANGUAGE", "en");
        command
    }

    /// `arguments` is cut at spaces, except between single quotes.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(PROGRAM);
        command.args(words(arguments));
        command
    }

    pub fn run(&self, arguments: &str) -> Done {
        Done::of(&mut self.command(arguments))
    }

    /// Under a `ulimit` such as `-f 8` where there is one, and a guard against spinning for ever.
    pub fn run_under(&self, limit: &str, arguments: &str) -> Done {
        if !cfg!(unix) {
            return self.run(arguments);
        }
        let script = format!("ulimit -t 120; ulimit {limit}; exec \"$@\"");
        // Every thread's stack counts against a limit on memory.
        Done::of(self.program("sh").args(["-c", &script, "sh", PROGRAM]).args(words(arguments)).arg("--threads=2"))
    }

    /// With 1 GiB of memory.
    pub fn run_capped(&self, arguments: &str) -> Done {
        self.run_under("-d 1048576", arguments)
    }

    /// The one JSON value that a command prints.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let mut lines = self.run(&format!("{arguments} --json")).ok().lines();
        assert_eq!(lines.len(), 1, "{arguments}");
        lines.remove(0)
    }

    #[track_caller]
    pub fn train(&self, arguments: &str) -> Done {
        self.run(&format!("train {arguments} --json")).ok()
    }
}

fn words(line: &str) -> Vec<&str> {
    let parts = line.split('\'').enumerate();
    parts
        .flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
        .collect()
}

/// A command that has ended.
#[derive(Debug)]
pub struct Done {
    pub command: String,
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Done {
    pub fn of(command: &mut Command) -> Self {
        Self::new(format!("{:?}", command.get_args().collect::<Vec<_>>()), command.output().unwrap())
    }

    pub fn new(command: String, output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { command, status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn status(self, wanted: i32) -> Self {
        assert_eq!(self.status, Some(wanted), "{}\n{}\n{:.2000}", self.command, self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.status(0)
    }

    /// Standard error holds each of these.
    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        for word in words {
            assert!(self.stderr.contains(word), "{} does not say {word:?}:\n{:.2000}", self.command, self.stderr);
        }
        self
    }

    /// Standard output holds each of these.
    #[track_caller]
    pub fn prints(self, words: &[&str]) -> Self {
        for word in words {
            assert!(self.stdout.contains(word), "{} does not print {word:?}:\n{:.2000}", self.command, self.stdout);
        }
        self
    }

    /// Status 2, and a message with each of these.
    #[track_caller]
    pub fn refused(self, words: &[&str]) -> Self {
        self.status(2).says(words)
    }

    pub fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The lines of `train --json` of one kind.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        self.lines().into_iter().filter(|line| line["event"] == kind).collect()
    }

    #[track_caller]
    pub fn last(&self, kind: &str) -> Value {
        self.events(kind).pop().unwrap()
    }

    pub fn losses(&self) -> Vec<f64> {
        self.events("step").iter().map(|step| number(&step["loss"])).collect()
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// A JSON value as a Rust one, such as `Vec<String>`.
#[track_caller]
pub fn typed<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}
