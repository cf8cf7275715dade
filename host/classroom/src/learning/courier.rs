//! Delivers the statements for one address, in order, for as long as that takes.

use std::time::Duration;

use serde_json::Value;

use super::http::{Reply, request, resource};
use super::outbox::{LRS, Outbox};
use crate::Lrs;

const BATCH: usize = 50;
const PAUSES: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(30));

pub(super) fn deliver(outbox: &Outbox, to: &str, lrs: &Lrs) {
    let url: String = resource(&lrs.endpoint, "statements");
    // One statement that is bad, or known already, has its whole batch refused. Then they go one by one.
    let (mut singly, mut pause): (usize, Duration) = (0, PAUSES.0);
    loop {
        let batch: Vec<Value> = outbox.next(to, if singly > 0 { 1 } else { BATCH });
        if batch.is_empty() {
            return;
        }
        let trouble: Option<String> =
            match request(&url, lrs.authorization.as_deref(), Some(crate::wire::encode(&batch))) {
                Ok(Reply { status: 400 | 409 | 413, .. }) if batch.len() > 1 => {
                    singly = batch.len();
                    continue;
                }
                Ok(Reply { status: 200..300 | 409, .. }) => {
                    outbox.settle(to, &batch, None);
                    None
                }
                // An LRS's password can be put right, but a session's token cannot.
                Ok(reply)
                    if matches!(reply.status, 400 | 413)
                        || (matches!(reply.status, 401 | 403) && to != LRS) =>
                {
                    let why: String = format!("{} rejected a statement: {}", lrs.endpoint, reply.words());
                    tracing::warn!("{why}");
                    outbox.settle(to, &batch, Some(&why));
                    None
                }
                Ok(reply) => Some(reply.words()),
                Err(cause) => Some(cause),
            };
        let trouble: Option<String> =
            trouble.map(|cause| format!("cannot deliver to {}, and will try again: {cause}", lrs.endpoint));
        let is_news: bool = outbox.set_trouble(to, trouble.clone());
        match trouble {
            None => (singly, pause) = (singly.saturating_sub(1), PAUSES.0),
            Some(message) => {
                if is_news {
                    tracing::warn!("{message}");
                }
                std::thread::sleep(pause);
                pause = (pause * 2).min(PAUSES.1);
            }
        }
    }
}
