//! The terminal, its events, the table of commands, and the state that they change.
//!
//! An event goes down the stack of layers until one makes an action of it, and the app carries that out.
//! This thread only handles events and draws. It never waits for training, and sleeps when nothing changes.

mod action;
mod app;
mod background;
mod commands;
#[cfg(any(test, feature = "workbench"))]
pub mod driver;
mod event;
mod explorer;
mod keys;
mod layers;
mod library;
mod link;
mod session;
mod start;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::run::Opened;
use crate::ui::ThemeName;
use event::Event;
use session::Session;

pub use app::App;
pub use session::{is_available, unless_quit};
pub use start::Start;

/// How often a closed terminal and a changed scenario file are looked for.
const TICK: Duration = Duration::from_millis(300);

/// What there is to tell once the terminal is back.
pub struct Farewell {
    pub status: u8,
    /// Runs that are now under recent.
    pub kept: Vec<std::path::PathBuf>,
    /// Why a run is not.
    pub lost: Option<Error>,
}

/// Replaces the run that is open with a newer version.
pub struct Renewer(mpsc::Sender<Event>);

impl Renewer {
    pub fn renew(&self, make: impl FnOnce() -> Result<Opened>) {
        _ = self.0.send(Event::Renewing);
        _ = self.0.send(Event::Renewed(make().map(Box::new)));
    }
}

/// Runs the explorer, or the library if nothing is opened. `with_renewer` is handed a way to replace what is open.
pub fn run(
    opened: Option<(Opened, Start)>,
    theme: Option<ThemeName>,
    settings: &[String],
    with_renewer: impl FnOnce(Renewer),
) -> Result<Farewell> {
    let (theme, is_a_guess) = background::first_theme(theme);
    let (sender, events) = mpsc::channel();
    let mut app = App::new(theme, settings, crate::run::recent::folder(), sender.clone());
    match opened {
        Some((opened, start)) => app.open(opened, start)?,
        None => app.show_library(),
    }
    with_renewer(Renewer(sender.clone()));
    let mut session = Session::start(sender, is_a_guess)
        .map_err(|cause| Error::failure(format!("cannot use the terminal: {cause}")))?;
    let outcome = catch_unwind(AssertUnwindSafe(|| serve(&mut app, &mut session, &events)));
    drop(session);
    // Even after a panic the run is kept.
    let (kept, lost) = app.close();
    Ok(Farewell { status: outcome.unwrap_or_else(|panic| resume_unwind(panic)), kept, lost })
}

fn serve(app: &mut App, session: &mut Session, events: &Receiver<Event>) -> u8 {
    let mut changed = true;
    let mut ticked = std::time::Instant::now();
    loop {
        let wait = if changed { Duration::ZERO } else { TICK };
        for event in events.recv_timeout(wait).into_iter().chain(events.try_iter().take(64)) {
            match event {
                Event::Leave(status) => return status,
                Event::Suspend { whole_group } => _ = session.suspend(whole_group),
                event => app.handle(event),
            }
            changed = true;
            if app.quitting {
                return 0;
            }
        }
        if ticked.elapsed() >= TICK {
            ticked = std::time::Instant::now();
            changed |= app.tick();
        }
        if (std::mem::take(&mut changed) && session.draw(|buffer| app.draw(buffer)).is_err()) || !is_available() {
            return session::HUNG_UP;
        }
    }
}
