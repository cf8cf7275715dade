//! Limits how many spectators a class has at once.

use std::sync::Arc;

use tokio::sync::Semaphore;

pub(crate) const WATCHERS_AT_MOST: usize = 32;
/// Each replay simulates a world of its own.
pub(crate) const REPLAYS_AT_MOST: usize = 8;

/// The places that are left for spectators.
pub(crate) struct Vacancies {
    pub(crate) watchers: Arc<Semaphore>,
    pub(crate) replays: Arc<Semaphore>,
}

impl Default for Vacancies {
    fn default() -> Self {
        Self {
            watchers: Semaphore::new(WATCHERS_AT_MOST).into(),
            replays: Semaphore::new(REPLAYS_AT_MOST).into(),
        }
    }
}
