//! Taking the terminal and giving it back. Quit, error, panic, signal and Ctrl-Z all go through one `restore`.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread;

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, MouseEventKind,
};
use crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

use super::event::Event;

/// As a shell reports SIGHUP.
pub const HUNG_UP: u8 = 129;
const PANICKED: u8 = 101;

static TAKEN: AtomicBool = AtomicBool::new(false);

pub fn is_available() -> bool {
    io::stdout().is_terminal()
        && io::stdin().is_terminal()
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

type Backend = Terminal<CrosstermBackend<BufWriter<Stdout>>>;

/// Never dropped: ratatui would then print to a terminal that may be gone, and panic.
fn take() -> io::Result<ManuallyDrop<Backend>> {
    enable_raw_mode()?;
    TAKEN.store(true, Ordering::SeqCst);
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableMouseCapture)?;
    // Old Windows consoles have no bracketed paste; pasted text then comes as keys.
    _ = execute!(io::stdout(), EnableBracketedPaste);
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 17, io::stdout()))).map(ManuallyDrop::new)
}

/// Each step is tried whatever became of the one before.
fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        _ = execute!(io::stdout(), DisableBracketedPaste);
        _ = execute!(
            io::stdout(),
            DisableMouseCapture,
            crossterm::style::ResetColor,
            LeaveAlternateScreen,
            cursor::Show
        );
        _ = disable_raw_mode();
    }
}

pub struct Session {
    screen: ManuallyDrop<Backend>,
}

impl Session {
    pub fn start(events: Sender<Event>) -> io::Result<Self> {
        let report = std::panic::take_hook();
        let leave = events.clone();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            _ = leave.send(Event::Leave(PANICKED));
        }));
        // NO_COLOR chooses the theme, and a theme that is asked for by name may still have colour.
        crossterm::style::force_color_output(true);
        #[cfg(unix)]
        forward_signals(events.clone())?;
        let session = Self { screen: take().inspect_err(|_| restore())? };
        // Nothing ever waits for this thread: on a closed terminal its read may never return.
        thread::Builder::new().name("input".into()).spawn(move || {
            while let Ok(event) = crossterm::event::read() {
                if !matches!(event, crossterm::event::Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved) {
                    _ = events.send(Event::Terminal(event));
                }
            }
            _ = events.send(Event::Leave(HUNG_UP));
        })?;
        Ok(session)
    }

    /// `paint` returns where the cursor belongs, if it is to be seen.
    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer) -> Option<(u16, u16)>) -> io::Result<()> {
        if TAKEN.load(Ordering::SeqCst) {
            self.screen.draw(|frame| {
                if let Some(cursor) = paint(frame.buffer_mut()) {
                    frame.set_cursor_position(cursor);
                }
            })?;
        }
        Ok(())
    }

    /// Stops the process until the shell continues it.
    pub fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        {
            restore();
            _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP);
            self.screen = take()?;
        }
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        restore();
    }
}

#[cfg(unix)]
fn forward_signals(events: Sender<Event>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    let forward = move || {
        for signal in signals.forever() {
            _ = events.send(if signal == SIGTSTP { Event::Suspend } else { Event::Leave(128 + signal as u8) });
        }
    };
    thread::Builder::new().name("signals".into()).spawn(forward).map(drop)
}
