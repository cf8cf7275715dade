//! Nodes that choose among several children.

use storm_sdk::prelude::*;

const TASK: usize = 0;
const RECOVERY: usize = 1;
/// The host limits the calls in one tick, and trees ask for up to a million retries.
const RETRIES_PER_TICK: i32 = 8;

/// Runs its first child. After a failure it runs the second, and if that succeeds, tries the first again.
#[derive(Node)]
#[storm(control)]
pub(crate) struct RecoveryNode {
    /// How many times it may recover.
    #[storm(input, default = "1", min = "0")]
    number_of_retries: i32,
    retries: i32,
    retries_this_tick: i32,
    is_recovering: bool,
}

impl Tick for RecoveryNode {
    fn declare(kind: &mut Declaration) {
        kind.wording("two_children", "a RecoveryNode takes two children, a task and its recovery");
    }

    fn tick(&mut self, cx: &mut Turn) -> Status {
        if cx.is_start() {
            (self.retries, self.is_recovering) = (0, false);
        }
        let current = if self.is_recovering { RECOVERY } else { TASK };
        match (cx.cue(), current) {
            _ if cx.children() != 2 => Status::Refused("two_children"),
            // Halting a child that has ended resets it, so that its next run is a fresh one.
            (Cue::Heard(Status::Failure), TASK) if self.retries < self.number_of_retries => {
                self.is_recovering = true;
                Status::HaltChild(TASK)
            }
            (Cue::Heard(Status::Success), RECOVERY) => {
                self.is_recovering = false;
                self.retries += 1;
                self.retries_this_tick += 1;
                Status::HaltChild(RECOVERY)
            }
            (Cue::Heard(Status::Skipped), RECOVERY) => Status::Failure,
            (Cue::Heard(result), _) => result,
            (Cue::ChildHalted, _) if self.retries_this_tick > RETRIES_PER_TICK => Status::Running,
            (Cue::ChildHalted, _) => Status::TickChild(current),
            _ => {
                self.retries_this_tick = 0;
                Status::TickChild(current)
            }
        }
    }
}

/// Runs its children in order, and on every tick also ticks those before the furthest that it has reached.
#[derive(Node)]
#[storm(control)]
pub(crate) struct PipelineSequence {
    /// The furthest child that has been running.
    furthest: i32,
    are_all_skipped: bool,
}

impl Tick for PipelineSequence {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        if cx.is_start() {
            self.furthest = 0;
        }
        let Cue::Heard(result) = cx.cue() else {
            self.are_all_skipped = true;
            return Status::TickChild(0);
        };
        self.are_all_skipped &= result == Status::Skipped;
        match result {
            Status::Failure => result,
            Status::Running if cx.child() as i32 >= self.furthest => {
                self.furthest = cx.child() as i32;
                result
            }
            _ => next_child_or(cx, if self.are_all_skipped { Status::Skipped } else { Status::Success }),
        }
    }
}

/// Ticks all its children on every tick, until one fails or all succeed in the same tick.
#[derive(Node)]
#[storm(control)]
pub(crate) struct NonblockingSequence {
    is_any_running: bool,
}

impl Tick for NonblockingSequence {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        match cx.cue() {
            Cue::Heard(Status::Failure) => Status::Failure,
            Cue::Heard(result) => {
                self.is_any_running |= result == Status::Running;
                next_child_or(cx, if self.is_any_running { Status::Running } else { Status::Success })
            }
            _ => {
                self.is_any_running = false;
                Status::TickChild(0)
            }
        }
    }
}

/// A Sequence whose place is an entry, so that it outlasts a halt.
#[derive(Node)]
#[storm(control)]
pub(crate) struct PersistentSequence {
    /// The child to run, counting from 0.
    #[storm(inout, default = "-1")]
    current_child_idx: i32,
}

impl Tick for PersistentSequence {
    fn declare(kind: &mut Declaration) {
        kind.wording("no_place", "a PersistentSequence needs an entry of 0 or more in current_child_idx");
    }

    fn tick(&mut self, cx: &mut Turn) -> Status {
        let (place, status) = match (cx.cue(), usize::try_from(self.current_child_idx)) {
            (_, Err(_)) => return Status::Refused("no_place"),
            (Cue::Heard(Status::Running), _) => return Status::Running,
            (Cue::Heard(Status::Failure), _) => (0, Status::Failure),
            (Cue::Heard(_), _) if cx.child() + 1 < cx.children() => {
                (cx.child() + 1, Status::TickChild(cx.child() + 1))
            }
            (Cue::Start | Cue::Tick, Ok(place)) if place < cx.children() => (place, Status::TickChild(place)),
            _ => (0, Status::Success),
        };
        self.current_child_idx = place as i32;
        status
    }
}

/// Tries its children in turn until one succeeds, and next time goes on from the child after that one.
#[derive(Node)]
#[storm(control)]
pub(crate) struct RoundRobin {
    /// Whether the first child follows the last. If not, the node fails when its last child ends.
    #[storm(input)]
    wrap_around: bool,
    place: i32,
    failures: i32,
    /// The children that were skipped in this tick.
    skips: i32,
}

impl RoundRobin {
    fn rewind(&mut self) {
        (self.place, self.failures) = (0, 0);
    }
}

impl Tick for RoundRobin {
    fn tick(&mut self, cx: &mut Turn) -> Status {
        let children = cx.children() as i32;
        let Cue::Heard(result) = cx.cue() else {
            // A reload may have removed children.
            (self.place, self.skips) = (self.place % children, 0);
            return Status::TickChild(self.place as usize);
        };
        if result == Status::Running {
            return result;
        }
        self.place = (self.place + 1) % children;
        self.failures += i32::from(result == Status::Failure);
        self.skips += i32::from(result == Status::Skipped);
        let is_used_up = self.place == 0 && !self.wrap_around;
        if is_used_up || self.failures + self.skips >= children {
            self.rewind();
            if self.skips == children { Status::Skipped } else { Status::Failure }
        } else if result == Status::Success {
            self.failures = 0;
            result
        } else {
            Status::TickChild(self.place as usize)
        }
    }

    fn halt(&mut self, _cx: &mut Turn) -> Status {
        self.rewind();
        Status::Success
    }
}

fn next_child_or(cx: &Turn, result: Status) -> Status {
    if cx.child() + 1 < cx.children() { Status::TickChild(cx.child() + 1) } else { result }
}
