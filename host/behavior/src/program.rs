//! A compiled tree, which all its agents share. Subtrees are spelled out where they are used.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use storm_world::catalog::{NodeId, VerbForm};
use storm_world::{Expression, Value, ValueType};

use crate::walk::{Link, Relay};

pub(crate) type ProgramId = u32;
/// A node's position in its program. A node comes before its descendants, so the root is the first.
pub(crate) type Index = u32;

pub(crate) const ROOT: Index = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Idle,
    Running,
    Success,
    Failure,
    Skipped,
    Halted,
    /// It has been halted, and is still cleaning up.
    Stopping,
}

/// A tree, or the child of a `ForEach`, of which each participant runs a copy.
#[derive(Default)]
pub(crate) struct Program {
    /// The tree that it is, or is in.
    pub(crate) tree: usize,
    /// How many `ForEach` nodes it is inside.
    pub(crate) depth: u8,
    pub(crate) nodes: Vec<Node>,
    pub(crate) links: Vec<Link>,
    pub(crate) relays: Vec<Option<Relay>>,
    pub(crate) labels: Vec<Label>,
    pub(crate) entries: Vec<Entry>,
    /// The numbers that nodes keep, as they start.
    pub(crate) words: Vec<f64>,
    /// The entry `_reason`, in a tree whose nodes can give one.
    pub(crate) reason: Option<Slot>,
}

pub(crate) struct Node {
    pub(crate) op: Op,
    pub(crate) parent: Index,
    /// Among its siblings.
    pub(crate) position: u16,
    pub(crate) children: Box<[Index]>,
    /// Its first word, if it has any.
    pub(crate) word: u32,
    pub(crate) hooks: Option<Box<Hooks>>,
}

/// What a node is called, and how it is found again after an edit.
#[derive(Default)]
pub(crate) struct Label {
    pub(crate) tag: String,
    pub(crate) name: Option<String>,
    /// The tags, names and ordinals that lead to it.
    pub(crate) place: String,
    /// A digest of it and its descendants as they were written.
    pub(crate) print: u64,
    pub(crate) ports: String,
    pub(crate) file: Arc<str>,
    pub(crate) line: usize,
    /// The name of each of its words.
    pub(crate) words: Vec<String>,
}

/// Where an entry is: in the program of this depth, among those that lead to the one that uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub(crate) depth: u8,
    pub(crate) index: u32,
}

/// A value of a blackboard, or one that a node keeps.
#[derive(Default)]
pub(crate) struct Entry {
    pub(crate) name: String,
    /// The subtree whose blackboard has it, or the node that keeps it. None is the program itself.
    pub(crate) holder: Option<Index>,
    pub(crate) is_private: bool,
    pub(crate) value_type: Option<ValueType>,
    pub(crate) initial: Option<Value>,
    /// The word that counts its writes, if a node watches those.
    pub(crate) stamp: Option<u32>,
}

pub(crate) enum Input {
    Constant(Value),
    Entry(Slot),
    /// `self`
    Agent,
    Formula(Box<Formula>),
}

pub(crate) struct Formula {
    pub(crate) expression: Expression,
    /// For each of its slots, an entry or the agent.
    pub(crate) slots: Vec<Option<Slot>>,
}

pub(crate) type Script = Vec<Statement>;

/// An expression, taken apart as far as its assignments.
pub(crate) enum Statement {
    /// It sets nothing.
    Value(Formula),
    Set(Slot, Box<Statement>),
    /// `test ? then : otherwise`
    Choice(Box<[Statement; 3]>),
    /// The expression's slots are the values of the operands.
    Operation(Expression, Vec<Statement>),
}

pub(crate) struct Condition {
    /// The statements before the test.
    pub(crate) setup: Script,
    pub(crate) test: Formula,
}

/// `_skipIf`, `_onSuccess` and their kin.
#[derive(Default)]
pub(crate) struct Hooks {
    /// Tested as it starts. The first that holds is its result.
    pub(crate) shortcuts: Vec<(Condition, Status)>,
    pub(crate) lasts_while: Option<Condition>,
    pub(crate) on_success: Script,
    pub(crate) on_failure: Script,
    pub(crate) on_halted: Script,
    pub(crate) post: Script,
}

/// A time, and how many seconds one of its units is.
pub(crate) struct Time(pub(crate) Input, pub(crate) f64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    Plain,
    Async,
    Remembering,
}

pub(crate) enum Op {
    /// Sequences and fallbacks. `ends_on` is the result of a child that ends it.
    Series {
        ends_on: Status,
        pace: Pace,
    },
    Reactive {
        ends_on: Status,
    },
    Shuffle {
        ends_on: Status,
        weights: Option<Input>,
        order: Slot,
    },
    Parallel {
        successes: Input,
        failures: Input,
    },
    ParallelAll {
        failures: Input,
    },
    Race,
    IfThenElse,
    WhileDoElse,
    Switch {
        variable: Input,
        cases: Vec<Input>,
    },
    TryCatch {
        on_halt: Input,
    },
    Map {
        success: Status,
        failure: Status,
        skipped: Status,
    },
    Repeat {
        again_on: Status,
        rounds: Input,
    },
    Timeout(Time),
    Delay(Time),
    RunOnce {
        then_skip: Input,
    },
    Precondition {
        test: Condition,
        otherwise: Input,
    },
    Equal {
        values: [Input; 2],
        otherwise: Input,
    },
    Loop {
        queue: Input,
        item: ValueType,
        /// What is left of a queue that was copied from an entry.
        copy: Slot,
        value: Option<Slot>,
        if_empty: Input,
    },
    Updated {
        entry: Slot,
        otherwise: Status,
    },
    /// It sets these entries of its blackboard as it starts.
    SubTree(Vec<(Slot, Input)>),
    ForEach {
        items: Input,
        body: ProgramId,
        item: Option<Slot>,
        index: Option<Slot>,
        is_race: Input,
    },
    Constant(Status),
    Script(Script),
    Test(Condition),
    Set(Slot, Input),
    Unset(Slot),
    Sleep(Time),
    WaitUntil(Condition, Time),
    Mock(Vec<Status>),
    StartEvent {
        tree: usize,
        priority: Option<Input>,
        arguments: Vec<(String, Input)>,
    },
    Verb {
        form: VerbForm,
        actor: Input,
        arguments: Vec<Input>,
    },
    Plugin {
        kind: NodeId,
        is_action: bool,
        fields: Box<[Feed]>,
    },
}

/// Where one field of a plugin's node comes from, and goes.
pub(crate) enum Feed {
    Number(f64),
    /// Memory, in one of the program's words.
    Word(u32),
    Input(Input),
    /// Memory, or a port that is written. One that is not `is_read`, or not set, starts as its default.
    Entry {
        slot: Slot,
        is_read: bool,
    },
    Child,
}

impl Status {
    pub(crate) fn is_done(self) -> bool {
        matches!(self, Self::Success | Self::Failure | Self::Skipped)
    }

    pub(crate) fn opposite(self) -> Self {
        if self == Self::Success { Self::Failure } else { Self::Success }
    }

    pub(crate) fn of(has_succeeded: bool) -> Self {
        if has_succeeded { Self::Success } else { Self::Failure }
    }

    /// As BehaviorTree.CPP spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "IDLE",
            Self::Running => "RUNNING",
            Self::Success => "SUCCESS",
            Self::Failure => "FAILURE",
            Self::Skipped => "SKIPPED",
            Self::Halted => "HALTED",
            Self::Stopping => "STOPPING",
        }
    }

    /// One that a node can give.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let results: [Self; 4] = [Self::Success, Self::Failure, Self::Running, Self::Skipped];
        results.into_iter().find(|status| status.name().eq_ignore_ascii_case(name.trim()))
    }
}

impl Label {
    pub(crate) fn title(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.tag)
    }
}

impl Program {
    /// One past the last of a node's descendants.
    pub(crate) fn end_of(&self, node: Index) -> Index {
        self.nodes[node as usize].children.last().map_or(node + 1, |last| self.end_of(*last))
    }

    pub(crate) fn open_entries(&self) -> impl Iterator<Item = &str> {
        let own = self.entries.iter().filter(|entry| entry.holder.is_none());
        own.map(|entry| entry.name.as_str()).filter(|name| !name.starts_with('_'))
    }

    /// An entry of its own blackboard.
    pub(crate) fn find_entry(&self, name: &str) -> Option<Slot> {
        let index: usize =
            self.entries.iter().position(|entry| entry.holder.is_none() && entry.name == name)?;
        Some(Slot { depth: self.depth, index: index as u32 })
    }
}
