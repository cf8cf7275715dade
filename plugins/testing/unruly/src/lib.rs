//! Breaks the contract in ways that no step through the SDK can, by altering what the SDK returns.

use std::sync::atomic::{AtomicU32, Ordering};

use storm_sdk::__private::{Batch, Description, Entry, Guest, Outcome};
use storm_sdk::bindings::storm::plugin::columns::{Cells, Column};
use storm_sdk::prelude::*;

static CALLS: AtomicU32 = AtomicU32::new(0);

/// The first byte of `how` chooses the offence.
#[derive(Capacity)]
struct Unruly {
    #[storm(choices("never", "trespass", "forgery", "hoard", "gossip", "labor"))]
    how: String,
    pub seen: f64,
    pub friend: Id,
}

impl Behavior for Unruly {
    fn step(&mut self, cx: &mut Context) {
        cx.log("stepping");
        if self.how == "labor" {
            self.seen = (0..100_000).map(|number| std::hint::black_box(f64::from(number))).sum();
        }
        if cx.tick() < 3 {
            cx.wake_next_tick();
        }
    }
}

const ENTRIES: [Entry; 1] = [Entry::of::<Unruly>()];

struct Exports;

impl Guest for Exports {
    fn describe() -> Description {
        storm_sdk::__private::describe(["unruly", "0.1.0", ""], &[], &ENTRIES)
    }

    fn step(_: u32, batch: Batch) -> Outcome {
        let how: Option<u8> = if let Cells::Texts(texts) = &batch.fields[0].cells {
            texts.bytes.first().copied()
        } else {
            None
        };
        let (rows, tick): (usize, u64) = (batch.objects.len(), batch.tick);
        let numbers = |number: f64| Some(Column { cells: Cells::Numbers(vec![number; rows]), ends: None });
        let mut outcome: Outcome = (ENTRIES[0].step)(batch);
        match how.filter(|_| tick > 0) {
            Some(b't') => outcome.fields.push(numbers(1.0)),
            Some(b'f') => {
                outcome.fields[2] =
                    Some(Column { cells: Cells::Objects(vec![0xdead_beef; rows]), ends: None })
            }
            Some(b'h') => outcome.fields[1] = numbers(CALLS.fetch_add(1, Ordering::Relaxed).into()),
            Some(b'g') => outcome.fields[1] = numbers(rows as f64),
            _ => {}
        }
        outcome
    }

    fn check(_: u32, batch: Batch) -> Vec<u32> {
        (ENTRIES[0].check)(batch)
    }
}

storm_sdk::bindings::export!(Exports);
