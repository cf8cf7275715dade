//! Behavior-tree nodes. Each batch is taken apart into calls for one agent at a time.

use std::any::TypeId;

use crate::bindings::storm::plugin::columns::{Batch, Outcome};
use crate::cells::{Readers, Writers};
use crate::role::Views;
use crate::{Context, Declaration, Hit, Id, Interface, Message, Vector};

/// What a node of a behavior tree does. Derive [`crate::Node`] for its struct.
pub trait Tick {
    /// Adds the wordings for [`Status::Refused`].
    fn declare(_kind: &mut Declaration) {}

    fn tick(&mut self, cx: &mut Turn) -> Status;

    /// It was running, and is no longer wanted. Its children and its request have been halted already.
    /// With [`Status::Running`] it is called on each tick until it gives anything else, up to a deadline.
    fn halt(&mut self, _cx: &mut Turn) -> Status {
        Status::Success
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    /// A failure, with the wording of this code as its reason.
    Refused(&'static str),
    Running,
    Skipped,
    /// The host ticks this child, and calls the node again with its result, in the same tick.
    TickChild(usize),
    /// The host halts this child, and calls the node again.
    HaltChild(usize),
}

/// Why a node is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// It was not running.
    Start,
    /// It was running.
    Tick,
    Halt,
    /// It was halted in an earlier tick, and has yet to stop.
    Stopping,
    /// The child that it ticked, or its request, came to this.
    Heard(Status),
    ChildHalted,
}

/// What a node can ask and do for one agent. It sees the world as it was when the trees began their tick.
pub struct Turn {
    context: Context,
    cue: u8,
    children: usize,
    child: usize,
}

impl From<bool> for Status {
    fn from(has_succeeded: bool) -> Self {
        if has_succeeded { Self::Success } else { Self::Failure }
    }
}

impl Turn {
    #[inline]
    pub fn cue(&self) -> Cue {
        match self.cue {
            1 => Cue::Start,
            3 => Cue::Halt,
            4 => Cue::Stopping,
            5 => Cue::Heard(Status::Success),
            6 => Cue::Heard(Status::Failure),
            7 => Cue::Heard(Status::Running),
            8 => Cue::Heard(Status::Skipped),
            9 => Cue::ChildHalted,
            _ => Cue::Tick,
        }
    }

    /// Memory outlasts a node's end, so this is when to reset what should not.
    #[inline]
    pub fn is_start(&self) -> bool {
        self.cue == 1
    }

    /// `self` in the tree.
    pub fn agent(&self) -> Id {
        self.context.id()
    }

    pub fn tick(&self) -> u64 {
        self.context.tick()
    }

    /// How many a decorator or a control node has.
    pub fn children(&self) -> usize {
        self.children
    }

    /// The one that it last ticked or halted.
    pub fn child(&self) -> usize {
        self.child
    }

    /// Requests a verb that the struct lists in `sends(...)`. Return what this gives: the node is next
    /// called when the request has ended, with [`Cue::Heard`]. A halt withdraws it.
    #[track_caller]
    #[must_use]
    pub fn request(&mut self, actor: Id, verb: impl Message) -> Status {
        self.context.send(actor, verb);
        Status::Running
    }

    /// A number from 0 up to 1, from this agent's own seeded stream.
    pub fn random(&mut self) -> f64 {
        self.context.random()
    }

    /// Nearest first.
    pub fn nearby<Wanted: Interface>(&self, centre: Vector, radius: f64) -> Vec<Id> {
        self.context.nearby::<Wanted>(centre, radius)
    }

    /// The first solid thing between two points.
    pub fn cast_ray(&self, start: Vector, end: Vector) -> Option<Hit> {
        self.context.cast_ray(start, end)
    }

    /// The length of a way to within reach of `goal`, or of `place` if that is none.
    pub fn path_length(&self, walker: Id, goal: Id, place: Vector, within: f64) -> Option<f64> {
        self.context.path_length(walker, goal, place, within)
    }

    pub fn log(&self, text: &str) {
        self.context.log(text);
    }
}

/// What `derive(Node)` writes.
pub trait Ports: Sized {
    const SENDS: &'static [fn() -> TypeId];
    /// For each field, whether it goes back to the host.
    const WRITTEN: &'static [bool];
    /// It then has two more fields, which the host fills in.
    const HAS_CHILDREN: bool;
    fn describe() -> Declaration;
    fn open(columns: &mut Writers);
    fn read(columns: &mut Readers, views: &mut Views) -> Self;
    fn write(&self, columns: &mut Writers);
}

pub(crate) fn declare<Own: Ports + Tick>() -> Declaration {
    let mut kind: Declaration = Own::describe();
    Own::declare(&mut kind);
    kind
}

pub(crate) fn step<Own: Ports + Tick>(batch: Batch) -> Outcome {
    crate::entry::report_panics();
    let (mut fields, mut views): (Readers, Views) = (Readers::new(batch.fields), Views::new(batch.views));
    let (mut written, mut answers): (Writers, Vec<u32>) =
        (Writers::with_room(batch.objects.len()), vec![0; batch.objects.len()]);
    let mut cx: Turn = Turn { context: Context::new(batch.tick, Own::SENDS), cue: 0, children: 0, child: 0 };
    let mut declaration: Option<Declaration> = None;
    Own::open(&mut written);
    for (row, answer) in answers.iter_mut().enumerate() {
        let mut own: Own = Own::read(&mut fields, &mut views);
        if Own::HAS_CHILDREN {
            let last: usize = Own::WRITTEN.len();
            (cx.children, cx.child) =
                (fields.cell::<i32>(last) as usize, fields.cell::<i32>(last + 1) as usize);
        }
        cx.context.begin_row(row as u32, Id(batch.objects[row]), 0);
        cx.cue = batch.reasons[row];
        *answer = match if matches!(cx.cue, 3 | 4) { own.halt(&mut cx) } else { own.tick(&mut cx) } {
            Status::Success => 1,
            Status::Failure => 2,
            Status::Refused(code) => {
                2 | (declaration.get_or_insert_with(declare::<Own>).wording_position(code) + 1) << 8
            }
            Status::Running => 3,
            Status::Skipped => 4,
            Status::TickChild(child) => 5 | (child.min(0xff_ffff) as u32) << 8,
            Status::HaltChild(child) => 6 | (child.min(0xff_ffff) as u32) << 8,
        };
        own.write(&mut written);
    }
    let mut columns = written.columns.into_iter();
    let all = Own::WRITTEN.iter().chain(if Own::HAS_CHILDREN { &[false, false][..] } else { &[] });
    Outcome {
        fields: all.map(|is_written| if *is_written { columns.next() } else { None }).collect(),
        timers: answers,
        outbox: cx.context.into_outbox(),
    }
}
