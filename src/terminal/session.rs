//! Taking the terminal and giving it back. Quit, error, panic, signal and Ctrl-Z all go through one `restore`.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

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

use super::background::{self, Listener};
use super::event::Event;
use super::keys::{self, Keyboard};
use crate::panics;
use crate::signals::{self, Signal};

/// As a shell reports SIGHUP.
pub const HUNG_UP: u8 = 128 + signals::HANG_UP;
const PANICKED: u8 = 101;

/// How long after the question about the background the program stays, so that the answer does not go to the shell.
const ANSWER_TIME: Duration = Duration::from_millis(300);

static TAKEN: AtomicBool = AtomicBool::new(false);
static IS_ANSWER_DUE: AtomicBool = AtomicBool::new(false);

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
    started: Instant,
}

impl Session {
    pub fn start(events: Sender<Event>, asks_for_background: bool) -> io::Result<Self> {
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
        let session =
            Self { screen: take().inspect_err(|_| restore())?, had_clusters: Vec::new(), started: Instant::now() };
        // A Windows console hands the answer over as keys, with nothing to tell it by.
        if asks_for_background && cfg!(unix) {
            IS_ANSWER_DUE.store(true, Ordering::SeqCst);
            execute!(io::stdout(), crossterm::style::Print(background::QUESTION))?;
        }
        // Nothing ever waits for this thread: on a closed terminal its read may never return.
        thread::Builder::new().name("input".into()).spawn(move || {
            _ = read_input(&events);
            _ = events.send(Event::Leave(HUNG_UP));
        })?;
        // Most terminals answer at once, and then the first frame has the right colours.
        session.wait_for_the_answer(ANSWER_TIME / 4);
        Ok(session)
    }

    /// Until so long after the start.
    fn wait_for_the_answer(&self, time: Duration) {
        while IS_ANSWER_DUE.load(Ordering::SeqCst) && self.started.elapsed() < time {
            thread::sleep(Duration::from_millis(1));
        }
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
                signals::suspend_the_group();
            } else {
                signals::act_as_usual(Signal::Suspend);
            }
            self.screen = take()?;
        }
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.wait_for_the_answer(ANSWER_TIME);
        restore();
    }
}

/// Until the terminal is gone.
fn read_input(events: &Sender<Event>) -> io::Result<()> {
    /// The rest of a paste may be on its way.
    const BURST_GAP: Duration = Duration::from_millis(8);
    let mut keyboard = Keyboard::default();
    let mut listener = Listener::default();
    let mut burst = Vec::new();
    loop {
        let other = match crossterm::event::read()? {
            TerminalEvent::Key(key) => {
                if let Some(theme) = keyboard.press_for(key).and_then(|key| listener.hear(key, &mut burst)) {
                    _ = events.send(Event::Background(theme));
                    IS_ANSWER_DUE.store(false, Ordering::SeqCst);
                }
                None
            }
            TerminalEvent::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => None,
            event => Some(Event::Terminal(event)),
        };
        let may_go_on = burst.len() > 1 || (listener.is_waiting() && IS_ANSWER_DUE.load(Ordering::SeqCst));
        if other.is_some() || !crossterm::event::poll(if may_go_on { BURST_GAP } else { Duration::ZERO })? {
            listener.give_up(&mut burst);
            if !burst.is_empty() {
                _ = events.send(Event::Keys(std::mem::take(&mut burst)));
            }
        }
        if let Some(event) = other {
            _ = events.send(event);
        }
    }
}

/// Does slow work before the screen opens. If `q` or Ctrl-C comes meanwhile, it tidies up and ends the program.
pub fn unless_quit<T: Send>(work: impl FnOnce() -> T + Send, tidy_up: impl Fn()) -> T {
    /// Keys that come during shorter work are left for the explorer.
    const PATIENCE: Duration = Duration::from_millis(500);
    thread::scope(|scope| {
        let (sender, done) = mpsc::channel::<()>();
        let worker = scope.spawn(move || (work(), drop(sender)).0);
        let is_busy = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
        if is_busy(PATIENCE) && enable_raw_mode().is_ok() {
            signals::handle(|signal| {
                _ = disable_raw_mode();
                signals::act_as_usual(signal);
            });
            while is_busy(PATIENCE / 25) {
                if let Some(status) = quit_status() {
                    _ = disable_raw_mode();
                    tidy_up();
                    std::process::exit(status.into());
                }
            }
            _ = disable_raw_mode();
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Reads the keys that are waiting.
fn quit_status() -> Option<u8> {
    while crossterm::event::poll(Duration::ZERO).ok()? {
        match crossterm::event::read().ok()?.as_key_press_event().map(keys::name).as_deref() {
            Some("q") => return Some(0),
            Some("Ctrl-C") => return Some(128 + signals::INTERRUPT),
            _ => {}
        }
    }
    None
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
