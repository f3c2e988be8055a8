//! Running a stranger's template on a ration of memory.
//!
//! A template's fuel counts its steps, but a few dozen steps can double a text past any machine's memory. Rust has no
//! way to fail an allocation and go on, so a thread that overdraws is left asleep, and its caller gives up on it.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const STACK_BYTES: usize = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(10);

thread_local! {
    /// The bytes that are left, and where to say that there were too few.
    static RATION: Cell<Option<(usize, *const AtomicBool)>> = const { Cell::new(None) };
}

/// None if the work asks for more than `bytes` in all, takes too long, or panics.
pub fn run<T: Send + 'static>(bytes: usize, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let is_overdrawn = Arc::new(AtomicBool::new(false));
    let (sender, receiver) = mpsc::channel();
    let flag = is_overdrawn.clone();
    let rationed = move || {
        RATION.set(Some((bytes, Arc::as_ptr(&flag))));
        let done = crate::panics::contain(work);
        RATION.set(None);
        _ = sender.send(done.ok());
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(rationed).ok()?;
    let start = Instant::now();
    while !is_overdrawn.load(Ordering::SeqCst) && start.elapsed() < PATIENCE {
        if let Ok(done) = receiver.recv_timeout(Duration::from_millis(10)) {
            return done;
        }
    }
    None
}

#[inline]
fn draw(bytes: usize) {
    let Some((left, flag)) = RATION.get() else { return };
    if bytes <= left {
        return RATION.set(Some((left - bytes, flag)));
    }
    // SAFETY: the thread holds the flag for as long as it has a ration.
    unsafe { (*flag).store(true, Ordering::SeqCst) };
    loop {
        std::thread::sleep(Duration::from_secs(3600));
    }
}

struct Rationing;

#[global_allocator]
static ALLOCATOR: Rationing = Rationing;

// SAFETY: every call goes on to the system's allocator as it came, or never returns.
unsafe impl GlobalAlloc for Rationing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        draw(layout.size());
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        draw(layout.size());
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        draw(size);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
