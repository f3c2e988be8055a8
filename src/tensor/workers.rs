//! One pool of threads for all that trains or measures.
//!
//! A training step hands out work three times a millisecond, and waking a thread takes a good part of that.
//! So workers spin briefly before they sleep, which general pools do not do for long enough.
#![allow(unsafe_code)]

use std::panic::resume_unwind;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::cancel::{self, Canceller};

const SPIN: Duration = Duration::from_micros(1500);

static THREADS: OnceLock<usize> = OnceLock::new();
static WORKERS: OnceLock<Vec<Thread>> = OnceLock::new();
/// A part of one job may post another.
static OPEN_JOBS: Mutex<Vec<Arc<Job>>> = Mutex::new(Vec::new());
static BUSY_WORKERS: AtomicUsize = AtomicUsize::new(0);
static JOBS_POSTED: AtomicUsize = AtomicUsize::new(0);

/// Sets the number of threads, the caller's included. Only the first call counts.
pub fn set_threads(threads: usize) {
    THREADS.get_or_init(|| threads.max(1));
}

pub fn threads() -> usize {
    *THREADS.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}

/// About how many threads would help at once with a job that was posted now.
pub fn idle() -> usize {
    (threads() - 1).saturating_sub(BUSY_WORKERS.load(SeqCst))
}

/// `work` on every item, on whichever threads are free. The results keep the items' order.
pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    run(slots.len(), &|index| {
        let mut slot = lock(&slots[index]);
        slot.1 = slot.0.take().map(&work);
    });
    slots.iter().filter_map(|slot| lock(slot).1.take()).collect()
}

type Work<'a> = &'a (dyn Fn(usize) + Sync);

/// Work that is borrowed from its owner's stack. A worker may hold on to a job after that has gone, so this is a raw
/// pointer, which may dangle, and not a reference, which may not.
struct LentWork(*const (dyn Fn(usize) + Sync));

// SAFETY: what it points to is `Sync`, and is only ever used through a shared reference.
unsafe impl Send for LentWork {}
// SAFETY: as above.
unsafe impl Sync for LentWork {}

struct Job {
    work: LentWork,
    count: usize,
    /// Parts not yet taken, as front << 16 | back.
    untaken: AtomicUsize,
    finished: AtomicUsize,
    owner: Thread,
    canceller: Option<Canceller>,
    /// Dropping a payload can itself panic, so none is dropped until every part has finished.
    panics: Mutex<Vec<Box<dyn std::any::Any + Send>>>,
}

impl Job {
    /// The owner takes parts from the front and workers from the back, so each tends to find its data in its own cache.
    fn help(&self, from_front: bool) {
        let take = |ends: usize| has_parts(ends).then(|| if from_front { ends + (1 << 16) } else { ends - 1 });
        while let Ok(ends) = self.untaken.fetch_update(SeqCst, SeqCst, take) {
            let index = if from_front { ends >> 16 } else { (ends & 0xFFFF) - 1 };
            // SAFETY: a part is unfinished, and `run` neither returns nor unwinds until every part has finished.
            let part = || unsafe { (*self.work.0)(index) };
            if let Err(panic) = cancel::under(self.canceller.clone(), part) {
                lock(&self.panics).push(panic);
            }
            if self.finished.fetch_add(1, SeqCst) + 1 == self.count && !from_front {
                self.owner.unpark();
            }
        }
    }
}

fn run(count: usize, work: Work) {
    if !(2..=0xFFFF).contains(&count) || threads() == 1 {
        return (0..count).for_each(work);
    }
    // SAFETY: this changes only the lifetime in a pointer's type. `Job::help` says when it is followed.
    let work = LentWork(unsafe { std::mem::transmute::<Work, *const (dyn Fn(usize) + Sync)>(work) });
    let job = Arc::new(Job {
        work,
        count,
        untaken: AtomicUsize::new(count),
        finished: AtomicUsize::new(0),
        owner: thread::current(),
        canceller: cancel::current(),
        panics: Mutex::default(),
    });
    let workers = WORKERS.get_or_init(start_workers);
    lock(&OPEN_JOBS).push(job.clone());
    JOBS_POSTED.fetch_add(1, SeqCst);
    workers.iter().take(count - 1 + BUSY_WORKERS.load(SeqCst)).for_each(Thread::unpark);
    job.help(true);
    wait_until(|| job.finished.load(SeqCst) == count);
    lock(&OPEN_JOBS).retain(|open| !Arc::ptr_eq(open, &job));
    let mut panics = std::mem::take(&mut *lock(&job.panics));
    if let Some(panic) = panics.pop() {
        // The others were reported where they happened. Dropping one while unwinding could abort the process.
        std::mem::forget(panics);
        resume_unwind(panic);
    }
}

fn start_workers() -> Vec<Thread> {
    let serve = || {
        let mut seen = 0;
        loop {
            wait_until(|| JOBS_POSTED.load(SeqCst) != seen);
            seen = JOBS_POSTED.load(SeqCst);
            while let Some(job) = job_with_parts_left() {
                BUSY_WORKERS.fetch_add(1, SeqCst);
                job.help(false);
                BUSY_WORKERS.fetch_sub(1, SeqCst);
            }
        }
    };
    // A thread that cannot start only leaves its share to the others.
    let start = |_| thread::Builder::new().name("worker".into()).spawn(serve).ok();
    (1..threads()).filter_map(start).map(|handle| handle.thread().clone()).collect()
}

fn job_with_parts_left() -> Option<Arc<Job>> {
    lock(&OPEN_JOBS).iter().find(|job| has_parts(job.untaken.load(SeqCst))).cloned()
}

fn has_parts(ends: usize) -> bool {
    ends >> 16 < ends & 0xFFFF
}

fn wait_until(ready: impl Fn() -> bool) {
    let start = Instant::now();
    while !ready() {
        // Yielding, and not only spinning, lets the thread we wait for have this core if it has no other.
        if start.elapsed() < SPIN { thread::yield_now() } else { thread::park() }
    }
}

/// A panic elsewhere is reported where it happened; what these locks guard stays usable.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    #[test]
    fn results_keep_their_order_also_when_nested() {
        let sums = map(0..40_usize, |outer| map(0..outer, |inner| inner).iter().sum::<usize>());
        assert_eq!(sums, (0..40_usize).map(|n| n * n.saturating_sub(1) / 2).collect::<Vec<_>>());
    }

    #[test]
    fn a_payload_that_panics_when_dropped_neither_hangs_nor_cuts_the_work_short() {
        struct Bomb;
        impl Drop for Bomb {
            fn drop(&mut self) {
                panic!("dropped");
            }
        }
        let started = AtomicUsize::new(0);
        let explode = |_| {
            started.fetch_add(1, SeqCst);
            resume_unwind(Box::new(Bomb))
        };
        let payload = catch_unwind(|| run(8, &explode)).unwrap_err();
        assert!(payload.is::<Bomb>());
        std::mem::forget(payload);
        assert_eq!(started.load(SeqCst), if threads() == 1 { 1 } else { 8 });
    }

    #[test]
    fn a_panic_reaches_the_caller() {
        assert!(catch_unwind(|| map(0..8, |item| assert_ne!(item, 7))).is_err());
    }
}
