//! What the system asks of the process: to stop, or to suspend. One handler at a time gets each request.
#![allow(unsafe_code)]

use std::sync::{Arc, Mutex, PoisonError};

pub use system::act_as_usual;
#[cfg(unix)]
pub use system::suspend_the_group;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    /// With the signal's number.
    Stop(u8),
    #[cfg(unix)]
    Suspend,
}

pub const HANG_UP: u8 = 1;
pub const INTERRUPT: u8 = 2;

type Handler = Arc<dyn Fn(Signal) + Send + Sync>;

static HANDLER: Mutex<Option<Handler>> = Mutex::new(None);

/// Replaces the handler. It runs on a thread of its own.
pub fn handle(handler: impl Fn(Signal) + Send + Sync + 'static) {
    let is_first = HANDLER.lock().unwrap_or_else(PoisonError::into_inner).replace(Arc::new(handler)).is_none();
    if is_first {
        system::listen();
    }
}

fn deliver(signal: Signal) {
    let handler = HANDLER.lock().unwrap_or_else(PoisonError::into_inner).clone();
    if let Some(handler) = handler {
        handler(signal);
    }
}

#[cfg(unix)]
mod system {
    use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGXFSZ, c_int, sigaction};

    use super::{Signal, deliver};

    /// Sets a signal's action if there is a new one, and returns the old.
    fn swap_action(signal: c_int, new: Option<&sigaction>) -> sigaction {
        // SAFETY: all zeros is a valid `sigaction`, and both pointers are valid or null.
        unsafe {
            let mut old = std::mem::zeroed();
            sigaction(signal, new.map_or(std::ptr::null(), std::ptr::from_ref), &raw mut old);
            old
        }
    }

    /// `handler` is `SIG_IGN` or `SIG_DFL`. Returns the old action.
    fn set_handler(signal: c_int, handler: libc::sighandler_t) -> sigaction {
        let mut action = swap_action(signal, None);
        action.sa_sigaction = handler;
        swap_action(signal, Some(&action))
    }

    pub fn listen() {
        // Past a limit on file size, a write should fail like any other and not end the process.
        set_handler(SIGXFSZ, libc::SIG_IGN);
        // What `nohup` ignores stays ignored.
        let heeded = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP].into_iter();
        let heeded = heeded.filter(|&signal| swap_action(signal, None).sa_sigaction != libc::SIG_IGN);
        // Without a listener the signals still stop the program; only the tidying up is lost.
        let Ok(mut signals) = signal_hook::iterator::Signals::new(heeded) else { return };
        std::thread::spawn(move || {
            for signal in signals.forever() {
                deliver(if signal == SIGTSTP { Signal::Suspend } else { Signal::Stop(signal as u8) });
            }
        });
    }

    /// Ends or suspends the process, as if nothing had been listening.
    pub fn act_as_usual(signal: Signal) {
        let number = if let Signal::Stop(number) = signal { number.into() } else { SIGTSTP };
        _ = signal_hook::low_level::emulate_default_handler(number);
    }

    /// A terminal's Ctrl-Z reaches the whole process group, and the shell waits for any wrapper script in it to stop.
    /// One signal stops them all. With a second for this process, a quick `fg` could come between the two, and be lost.
    pub fn suspend_the_group() {
        let own = set_handler(SIGTSTP, libc::SIG_DFL);
        // SAFETY: `kill` takes no pointer.
        unsafe { libc::kill(0, SIGTSTP) };
        swap_action(SIGTSTP, Some(&own));
    }
}

#[cfg(windows)]
mod system {
    use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

    use super::{HANG_UP, INTERRUPT, Signal, deliver};

    extern "system" fn on_event(event: u32) -> i32 {
        if event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT {
            deliver(Signal::Stop(INTERRUPT));
            return 1;
        }
        deliver(Signal::Stop(HANG_UP));
        // The window is closing, and the process ends as soon as this returns. The run must be kept first.
        loop {
            std::thread::park();
        }
    }

    pub fn listen() {
        // SAFETY: the handler is a function, which lives as long as the process.
        unsafe { SetConsoleCtrlHandler(Some(on_event), 1) };
    }

    /// Ends the process, as if nothing had been listening.
    pub fn act_as_usual(Signal::Stop(number): Signal) {
        std::process::exit(128 + i32::from(number));
    }
}
