//! Runs a learner's file in their own Python, beside a copy of `python/attnlab/exercises/`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Exercise, trained};
use crate::error::{Error, Result};
use crate::limits;
use crate::scenario::read_limited;

macro_rules! embedded {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../python/attnlab/", $name)))),+] };
}

const PACKAGE: [(&str, &str); 10] = embedded![
    "arrays.py",
    "folder.py",
    "exercises/__init__.py",
    "exercises/answers.py",
    "exercises/catalogue.py",
    "exercises/judge.py",
    "exercises/learner.py",
    "exercises/main.py",
    "exercises/mistakes.py",
    "exercises/model.py"
];
/// The checker stops a learner's code much sooner. This is for a Python that hangs as it starts.
const PATIENCE: Duration = Duration::from_secs(120);
const MOST_PRINTED: u64 = 16 << 10;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Verdict {
    pub passed: bool,
    pub mistake: Option<String>,
    pub message: String,
    /// The first weight that differs on the small input: [head, query, key].
    pub cell: Option<[usize; 3]>,
    pub printed: String,
    /// Holds the recordings `yours` and `expected`.
    #[serde(skip)]
    pub folder: PathBuf,
}

pub struct Checker {
    pub exercise: &'static Exercise,
    pub file: PathBuf,
    /// Tried in turn, until one has what the file needs.
    pythons: Vec<PathBuf>,
    home: TempDir,
    checks: usize,
}

fn failure(cause: io::Error) -> Error {
    Error::failure(format!("cannot run the check: {cause}"))
}

impl Checker {
    pub fn new(exercise: &'static Exercise, file: PathBuf, python: Option<PathBuf>) -> Result<Self> {
        let home = tempfile::Builder::new().prefix("attnlab-").tempdir().map_err(failure)?;
        let package = home.path().join("attnlab_checker");
        fs::create_dir_all(package.join("exercises")).map_err(failure)?;
        for (name, text) in PACKAGE.into_iter().chain([("__init__.py", "")]) {
            fs::write(package.join(name), text).map_err(failure)?;
        }
        fs::write(home.path().join("launch.py"), include_str!("launch.py")).map_err(failure)?;
        if exercise.name == "generate" {
            fs::write(home.path().join("model.json"), trained::converter()?.to_string()).map_err(failure)?;
        }
        let pythons = python.map_or_else(usual_pythons, |python| vec![python]);
        Ok(Self { exercise, file, pythons, home, checks: 0 })
    }

    /// An error is a fault of the setting, and never of the learner's code.
    pub fn check(&mut self) -> Result<Verdict> {
        read_limited(&self.file, limits::SCENARIO_BYTES)?;
        let mut lacking = None;
        for python in &self.pythons {
            self.checks += 1;
            let folder = self.home.path().join(self.checks.to_string());
            fs::create_dir(&folder).map_err(failure)?;
            let Ok(printed) = self.run(python, &folder) else { continue };
            if let Some(verdict) = self.verdict_in(&folder) {
                return Ok(Verdict { printed, folder, ..verdict });
            }
            if let Ok(module) = fs::read_to_string(folder.join("missing.txt")) {
                let python = python.display();
                lacking.get_or_insert(format!(
                    "{python} has no {module}; install it with `{python} -m pip install {module}`"
                ));
            }
        }
        let tried = self.pythons[0].display();
        Err(Error::new(lacking.unwrap_or(format!(
            "exercises need Python 3.10 or newer, and `{tried}` does not run them; install Python and NumPy, or give --python PATH"
        ))))
    }

    /// Returns what it printed.
    fn run(&self, python: &Path, folder: &Path) -> io::Result<String> {
        let (mut reader, writer) = io::pipe()?;
        let mut child = Command::new(python)
            .args(["-B", "-u", "-X", "utf8"])
            .arg(self.home.path().join("launch.py"))
            .args([self.exercise.name.as_ref(), self.file.as_os_str(), folder.as_os_str()])
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let (sender, heard) = std::sync::mpsc::channel();
        thread::spawn(move || {
            let mut printed = Vec::new();
            _ = reader.by_ref().take(MOST_PRINTED).read_to_end(&mut printed);
            _ = sender.send(printed);
            // A full pipe would block the learner's `print`.
            _ = io::copy(&mut reader, &mut io::sink());
        });
        let started = Instant::now();
        while child.try_wait()?.is_none() {
            if started.elapsed() > PATIENCE {
                child.kill()?;
            }
            thread::sleep(Duration::from_millis(5));
        }
        // A process that it started may still hold the pipe.
        let printed = heard.recv_timeout(Duration::from_millis(500)).unwrap_or_default();
        Ok(String::from_utf8_lossy(&printed).into())
    }

    /// None if the learner's code was never reached.
    fn verdict_in(&self, folder: &Path) -> Option<Verdict> {
        if let Ok(bytes) = fs::read(folder.join("verdict.json")) {
            return serde_json::from_slice(&bytes).ok();
        }
        let stack = fs::read_to_string(folder.join("stuck.txt")).ok()?;
        // The innermost frame is listed first, as: File "PATH", line 7 in attention
        let is_theirs = |frame: &&str| frame.contains(".py\", line ") && !frame.contains("-packages");
        let place = stack.lines().find(is_theirs).and_then(|frame| frame.rsplit_once("\", "));
        let message = match place {
            Some((_, line)) => {
                format!("Your code was stopped after 5 seconds, at {line}. Is there a loop that never ends?")
            }
            None => "Python ended before your function had returned.".into(),
        };
        Some(Verdict { message, ..Verdict::default() })
    }
}

/// The one that ran `python -m attnlab`, those on the path, and the one that the wheel was installed with.
fn usual_pythons() -> Vec<PathBuf> {
    let beside = env::current_exe().and_then(fs::canonicalize).map(|program| program.with_file_name("python"));
    let on_the_path = ["python3", "python", "py"].map(PathBuf::from);
    env::var_os("ATTNLAB_PYTHON").map(PathBuf::from).into_iter().chain(on_the_path).chain(beside).collect()
}
