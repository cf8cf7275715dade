//! What a session needs from the system that it runs on. None of it can affect the simulation.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, LazyLock, Weak};
use std::time::{Duration, Instant};

use jiff::Timestamp;

/// Work for an executor.
pub type Job = Box<dyn FnOnce() + Send>;

/// A session's executor and clocks. The default has the system's threads and clocks.
#[derive(Clone, Copy)]
pub struct Platform {
    /// Runs the planner, either at once or in parallel. The session may block until the job is done.
    pub spawn: fn(Job),
    /// Dates a recording and its events.
    pub now: fn() -> Timestamp,
    /// The time since any fixed moment, for measuring ticks.
    pub uptime: fn() -> Duration,
}

/// The result of a job that may still be running.
pub(crate) struct Task<Output> {
    result: Receiver<Output>,
    /// The job holds the other end, so a job that panics has finished too.
    running: Weak<()>,
}

impl Default for Platform {
    #[expect(
        clippy::disallowed_methods,
        reason = "the time is only reported, and never reaches the simulation"
    )]
    fn default() -> Self {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Self {
            spawn: |job| drop(std::thread::spawn(job)),
            now: storm_recording::now,
            uptime: || START.elapsed(),
        }
    }
}

impl Platform {
    pub(crate) fn start<Output: Send + 'static>(
        &self,
        work: impl FnOnce() -> Output + Send + 'static,
    ) -> Task<Output> {
        let (sender, result) = mpsc::channel();
        let token = Arc::new(());
        let running = Arc::downgrade(&token);
        (self.spawn)(Box::new(move || {
            _ = sender.send(work());
            drop(token);
        }));
        Task { result, running }
    }
}

impl<Output> Task<Output> {
    pub(crate) fn is_finished(&self) -> bool {
        self.running.strong_count() == 0
    }

    /// Waits for the result. None if the job has panicked.
    pub(crate) fn join(self) -> Option<Output> {
        self.result.recv().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_gives_its_result_on_any_executor() {
        assert_eq!(Platform::default().start(|| 2).join(), Some(2));
        let task = Platform { spawn: |job| job(), ..Platform::default() }.start(|| 3);
        assert!(task.is_finished());
        assert_eq!(task.join(), Some(3));
    }

    #[test]
    fn a_job_that_is_lost_does_not_block_its_session() {
        let task = Platform { spawn: drop, ..Platform::default() }.start(|| 4);
        assert!(task.is_finished());
        assert_eq!(task.join(), None);
    }
}
