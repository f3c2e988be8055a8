//! Trying again when a failure may pass.

use std::time::Duration;

use crate::error::{Error, Result};

const TRIES: u32 = 6;
/// It doubles with each try.
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub enum Failure {
    Lasting(Error),
    /// With the wait that the server asked for.
    Passing(Error, Option<Duration>),
    /// The connection dropped, but not before it had brought something new.
    Interrupted,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Lasting(error)
    }
}

pub fn patiently<T>(mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T> {
    let mut failed = 0;
    loop {
        match attempt() {
            Ok(done) => return Ok(done),
            Err(Failure::Interrupted) => failed = 0,
            Err(Failure::Passing(error, Some(wait))) if wait > LONGEST_WAIT => {
                return Err(error.help(format!("it asks for a wait of {} s; try again then", wait.as_secs())));
            }
            Err(Failure::Passing(_, wait)) if failed + 1 < TRIES => {
                std::thread::sleep(wait.unwrap_or(FIRST_WAIT * (1 << failed)));
                failed += 1;
            }
            Err(Failure::Passing(error, _) | Failure::Lasting(error)) => return Err(error),
        }
    }
}

/// `Retry-After` gives seconds, or a date.
pub fn wait_of(header: &str) -> Option<Duration> {
    let until =
        || chrono::DateTime::parse_from_rfc2822(header).ok()?.signed_duration_since(chrono::Utc::now()).to_std().ok();
    header.trim().parse().map(Duration::from_secs).ok().or_else(until)
}
