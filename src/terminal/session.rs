//! Taking the terminal and giving it back. Quit, error, panic, signal and Ctrl-Z all go through one `restore`.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread;
use std::time::Duration;

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event as TerminalEvent,
    MouseEventKind,
};
use crossterm::terminal::{
    Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode,
    enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::{Buffer, Cell, CellDiffOption};
use terminal_colorsaurus::{QueryOptions, ThemeMode};

use super::event::Event;
use super::keys::Keyboard;
use crate::panics;
use crate::signals::{self, Signal};
use crate::ui::{Theme, ThemeName};

/// As a shell reports SIGHUP.
pub const HUNG_UP: u8 = 128 + signals::HANG_UP;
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
    execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, Clear(ClearType::All), EnableMouseCapture)?;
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
            EnableLineWrap,
            LeaveAlternateScreen,
            cursor::Show
        );
        _ = disable_raw_mode();
    }
}

pub struct Session {
    screen: ManuallyDrop<Backend>,
    /// For each row of the last frame.
    had_clusters: Vec<bool>,
}

impl Session {
    pub fn start(events: Sender<Event>) -> io::Result<Self> {
        let report = std::panic::take_hook();
        let leave = events.clone();
        std::panic::set_hook(Box::new(move |panic| {
            if !panics::is_contained() {
                restore();
                report(panic);
                _ = leave.send(Event::Leave(PANICKED));
            }
        }));
        // NO_COLOR chooses the theme, and a theme that is asked for by name may still have colour.
        crossterm::style::force_color_output(true);
        let signalled = events.clone();
        signals::handle(move |signal| {
            _ = signalled.send(match signal {
                Signal::Stop(number) => Event::Leave(128 + number),
                #[cfg(unix)]
                Signal::Suspend => Event::Suspend { whole_group: false },
            });
        });
        let session = Self { screen: take().inspect_err(|_| restore())?, had_clusters: Vec::new() };
        // Nothing ever waits for this thread: on a closed terminal its read may never return.
        thread::Builder::new().name("input".into()).spawn(move || {
            _ = read_input(&events);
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
                self.had_clusters = repaint_rows_with_clusters(frame.buffer_mut(), &self.had_clusters);
            })?;
        }
        Ok(())
    }

    /// Stops the process until the shell continues it.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub fn suspend(&mut self, whole_group: bool) -> io::Result<()> {
        #[cfg(unix)]
        {
            restore();
            if whole_group {
                signals::suspend_the_others();
            }
            signals::act_as_usual(Signal::Suspend);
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

/// Until the terminal is gone.
fn read_input(events: &Sender<Event>) -> io::Result<()> {
    /// The rest of a paste may be on its way.
    const BURST_GAP: Duration = Duration::from_millis(8);
    let mut keyboard = Keyboard::default();
    let mut burst = Vec::new();
    loop {
        let mut other = None;
        match crossterm::event::read()? {
            TerminalEvent::Key(key) => burst.extend(keyboard.press_for(key)),
            TerminalEvent::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => {}
            event => other = Some(event),
        }
        let wait = if burst.len() > 1 { BURST_GAP } else { Duration::ZERO };
        if !burst.is_empty() && (other.is_some() || !crossterm::event::poll(wait)?) {
            _ = events.send(Event::Keys(std::mem::take(&mut burst)));
        }
        if let Some(event) = other {
            _ = events.send(Event::Terminal(event));
        }
    }
}

/// Terminals disagree with ratatui about the width of a letter made of several characters, and would keep a piece of
/// it. So a row that had one in the last frame is painted again in full. Returns the rows that have one now.
fn repaint_rows_with_clusters(buffer: &mut Buffer, had_clusters: &[bool]) -> Vec<bool> {
    let rows = buffer.content.chunks_mut(usize::from(buffer.area.width).max(1));
    let repaint = |(y, row): (usize, &mut [Cell])| {
        if had_clusters.get(y) == Some(&true) {
            for cell in row.iter_mut() {
                cell.set_diff_option(CellDiffOption::AlwaysUpdate);
            }
        }
        row.iter().any(|cell| cell.symbol().chars().nth(1).is_some())
    };
    rows.enumerate().map(repaint).collect()
}

/// The one asked for, or else by `NO_COLOR` and the terminal's background.
pub fn theme(asked: Option<ThemeName>) -> Theme {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let by_background = || match terminal_colorsaurus::theme_mode(QueryOptions::default()) {
        Ok(ThemeMode::Light) => ThemeName::Light,
        Err(_) if matches!(variable("COLORFGBG").rsplit(';').next(), Some("7" | "15")) => ThemeName::Light,
        _ => ThemeName::Dark,
    };
    let no_colour = (!variable("NO_COLOR").is_empty()).then_some(ThemeName::Shade);
    let true_colour =
        matches!(variable("COLORTERM").as_str(), "truecolor" | "24bit") || !variable("WT_SESSION").is_empty();
    Theme::new(asked.or(no_colour).unwrap_or_else(by_background), true_colour)
}
