//! A controller on a thread of its own: jobs go in, snapshots come out.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::event::{Event, Update};
use crate::controller::{Controller, Reply};
use crate::error::Result;
use crate::run::Run;
use crate::tensor::Canceller;

type Job = Box<dyn FnOnce(&mut Controller) -> Result<Reply> + Send>;

pub struct Link {
    /// Tells this controller's events from an earlier one's.
    pub number: usize,
    pub sent: usize,
    jobs: Sender<Job>,
    /// For jobs, and for the work between them.
    cancellers: [Canceller; 2],
    thread: JoinHandle<Run>,
}

impl Link {
    pub fn start(mut controller: Controller, events: Sender<Event>) -> Self {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let (jobs, inbox) = mpsc::channel();
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let cancellers = <[Canceller; 2]>::default();
        let own = cancellers.clone();
        let thread = thread::spawn(move || {
            // The panic hook reports it and ends the program; what was recorded can still be kept.
            _ = catch_unwind(AssertUnwindSafe(|| {
                serve(&mut controller, &inbox, &own, |update| _ = events.send(Event::Update(number, Box::new(update))));
            }));
            controller.run
        });
        Self { number, sent: 0, jobs, cancellers, thread }
    }

    pub fn ask(&mut self, job: impl FnOnce(&mut Controller) -> Result<Reply> + Send + 'static) {
        self.sent += usize::from(self.jobs.send(Box::new(job)).is_ok());
    }

    pub fn tell(&mut self, job: impl FnOnce(&mut Controller) + Send + 'static) {
        self.ask(|controller| {
            job(controller);
            Ok(Reply::Done)
        });
    }

    /// Cuts short what is being worked out for the screen. Jobs are still done.
    pub fn cancel_work(&self) {
        self.cancellers[1].cancel();
    }

    fn cancel_all(&self) {
        self.cancellers.iter().for_each(Canceller::cancel);
    }

    /// Waits for this job, and cuts short whatever would hold it up. None if the controller has panicked.
    pub fn interrupt_with<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Controller) -> T + Send + 'static,
    ) -> Option<T> {
        /// Long enough for a quick export that was asked for just before.
        const GRACE: Duration = Duration::from_millis(250);
        let (done, result) = mpsc::channel();
        self.tell(move |controller| {
            controller.pause();
            _ = done.send(Canceller::default().run(|| job(controller)));
        });
        let outcome = result.recv_timeout(GRACE).or_else(|_| {
            self.cancel_all();
            result.recv()
        });
        self.cancellers[0].reset();
        outcome.ok().flatten()
    }

    /// Cuts short whatever is being computed, and takes the run back.
    pub fn finish(mut self) -> Option<Run> {
        self.interrupt_with(|_| ());
        self.cancel_all();
        drop(self.jobs);
        self.thread.join().ok()
    }
}

fn serve(
    controller: &mut Controller,
    inbox: &Receiver<Job>,
    [canceller, of_work]: &[Canceller; 2],
    publish: impl Fn(Update),
) {
    let mut wait = None::<Duration>;
    let mut done = 0;
    loop {
        let first = match wait.map_or_else(|| inbox.recv().map_err(Into::into), |wait| inbox.recv_timeout(wait)) {
            Err(RecvTimeoutError::Disconnected) => return,
            received => received.ok(),
        };
        of_work.reset();
        for job in first.into_iter().chain(inbox.try_iter()) {
            let reply = canceller.run(|| job(controller)).unwrap_or(Ok(Reply::Done));
            controller.reply(reply.unwrap_or_else(|error| Reply::Failed(error.to_string())));
            done += 1;
        }
        wait = of_work.run(|| controller.work()).unwrap_or(Some(Duration::ZERO));
        publish(Update {
            snapshot: controller.snapshot(),
            replies: controller.take_replies(),
            done,
            idle: wait.is_none(),
        });
    }
}
