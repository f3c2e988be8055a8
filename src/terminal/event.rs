//! All that can wake the terminal's thread.

use crate::pretrained::hub::Downloading;
use std::path::PathBuf;

use crossterm::event::KeyEvent;

use super::start::Start;
use crate::controller::{Reply, Snapshot};
use crate::error::Result;
use crate::run::Opened;
use crate::ui::ThemeName;
use crate::ui::library::Preview;

pub enum Event {
    /// Those that arrived together.
    Keys(Vec<KeyEvent>),
    /// Anything else from the terminal.
    Terminal(crossterm::event::Event),
    /// The theme that suits the terminal.
    Background(ThemeName),
    /// From the controller with this number.
    Update(usize, Box<Update>),
    Preview(PathBuf, Result<Preview>),
    Downloading(String, Downloading),
    Opened(Result<Box<Opened>>, Start),
    /// The scenario file, read again for the controller with this number.
    Reloaded(usize, Result<Box<Opened>>),
    /// An exercise was saved, so the verdict on screen is out of date.
    Renewing,
    /// An exercise, checked again.
    Renewed(Result<Box<Opened>>),
    /// Ctrl-Z is meant for the whole process group, and a signal for this process alone.
    Suspend {
        whole_group: bool,
    },
    /// Leave with this exit status.
    Leave(u8),
}

pub struct Update {
    pub snapshot: Snapshot,
    pub replies: Vec<Reply>,
    /// How many jobs have been done.
    pub done: usize,
    /// Nothing is left to work out.
    pub idle: bool,
}
