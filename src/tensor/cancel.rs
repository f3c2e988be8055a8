//! Stopping a computation from outside, between any two operations.
//!
//! The tape calls [`check`], which unwinds to [`Canceller::run`]. So no model or loop has to pass a "stop" along, and
//! all that code in between must do is keep its state whole until the tape's work is done.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static CURRENT: RefCell<Option<Canceller>> = const { RefCell::new(None) };
}

/// What unwinds. It is no panic, and prints nothing.
struct Cancelled;

#[derive(Clone, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn reset(&self) {
        self.0.store(false, Ordering::SeqCst);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// None if the work was cut short.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        match under(Some(self.clone()), work) {
            Ok(done) => Some(done),
            Err(payload) if payload.is::<Cancelled>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }
}

/// The one that this thread works under, to hand to its helpers.
pub(super) fn current() -> Option<Canceller> {
    CURRENT.with_borrow(Clone::clone)
}

/// Catches any unwinding.
pub(super) fn under<T>(canceller: Option<Canceller>, work: impl FnOnce() -> T) -> std::thread::Result<T> {
    let outer = CURRENT.replace(canceller);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    CURRENT.set(outer);
    outcome
}

pub(super) fn check() {
    if CURRENT.with_borrow(|current| current.as_ref().is_some_and(Canceller::is_cancelled)) {
        resume_unwind(Box::new(Cancelled));
    }
}
