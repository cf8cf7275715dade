//! The nodes that the host provides: BehaviorTree.CPP's, and those that Storm adds.

use std::ops::RangeInclusive;

use storm_world::declarations::Shape::{self, Action, Condition, Control, Decorator};

use crate::limits::CHILDREN;

/// A port's name, type and default. A port with no default is required.
pub(crate) type Port = (&'static str, &'static str, Option<&'static str>);

/// A node type that the host implements.
pub(crate) struct Builtin {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) ports: &'static [Port],
    pub(crate) doc: &'static str,
}

const fn node(name: &'static str, shape: Shape, ports: &'static [Port], doc: &'static str) -> Builtin {
    Builtin { name, shape, ports, doc }
}

const CASES: [Port; 7] = [
    ("variable", "", None),
    ("case_1", "", Some("")),
    ("case_2", "", Some("")),
    ("case_3", "", Some("")),
    ("case_4", "", Some("")),
    ("case_5", "", Some("")),
    ("case_6", "", Some("")),
];
const SWITCH: &str = "Runs the child of the first case that equals `variable`, or else the last child.";
const QUEUE: &[Port] =
    &[("queue", "", None), ("if_empty", "status", Some("SUCCESS")), ("value", "", Some(""))];
const LOOP: &str =
    "Takes the next item of `queue` into `value` and runs its child, one item a tick, until the child fails.";
const WEIGHTS: &[Port] = &[("weights", "double[]", Some(""))];
const ENTRY: &[Port] = &[("entry", "", None)];

/// The nodes that BehaviorTree.CPP also has.
pub(crate) const STANDARD: &[Builtin] = &[
    node("Sequence", Control, &[], "Runs its children in order, until one fails."),
    node("Fallback", Control, &[], "Runs its children in order, until one succeeds."),
    node("SequenceWithMemory", Control, &[], "A Sequence that keeps its place after a failure or a halt."),
    node(
        "AsyncSequence",
        Control,
        &[],
        "A Sequence that waits a tick after each child that finishes at once.",
    ),
    node(
        "AsyncFallback",
        Control,
        &[],
        "A Fallback that waits a tick after each child that finishes at once.",
    ),
    node("ReactiveSequence", Control, &[], "A Sequence that starts from its first child on every tick."),
    node("ReactiveFallback", Control, &[], "A Fallback that starts from its first child on every tick."),
    node(
        "Parallel",
        Control,
        &[("success_count", "int", Some("-1")), ("failure_count", "int", Some("1"))],
        "Runs its children together, until enough have succeeded or failed. -1 is all.",
    ),
    node(
        "ParallelAll",
        Control,
        &[("max_failures", "int", Some("1"))],
        "Runs its children together to their ends, and fails if this many did.",
    ),
    node("IfThenElse", Control, &[], "Tests its first child once, then runs the second or the third."),
    node(
        "WhileDoElse",
        Control,
        &[],
        "Tests its first child on every tick, and runs the second or the third.",
    ),
    node("Switch2", Control, CASES.split_at(3).0, SWITCH),
    node("Switch3", Control, CASES.split_at(4).0, SWITCH),
    node("Switch4", Control, CASES.split_at(5).0, SWITCH),
    node("Switch5", Control, CASES.split_at(6).0, SWITCH),
    node("Switch6", Control, &CASES, SWITCH),
    node(
        "TryCatch",
        Control,
        &[("catch_on_halt", "bool", Some("false"))],
        "A Sequence whose last child runs only to clean up: after a failure, or if asked, after a halt.",
    ),
    node("Inverter", Decorator, &[], "Swaps success and failure."),
    node("ForceSuccess", Decorator, &[], "Succeeds when its child ends."),
    node("ForceFailure", Decorator, &[], "Fails when its child ends."),
    node("KeepRunningUntilFailure", Decorator, &[], "Runs its child again and again, until it fails."),
    node(
        "Repeat",
        Decorator,
        &[("num_cycles", "int", None)],
        "Runs its child again while it succeeds. -1 is for ever.",
    ),
    node(
        "RetryUntilSuccessful",
        Decorator,
        &[("num_attempts", "int", None)],
        "Runs its child again while it fails. -1 is for ever.",
    ),
    node(
        "Timeout",
        Decorator,
        &[("msec", "ms", None)],
        "Halts its child and fails after this time. 0 is never.",
    ),
    node("Delay", Decorator, &[("delay_msec", "ms", None)], "Waits, then runs its child."),
    node(
        "RunOnce",
        Decorator,
        &[("then_skip", "bool", Some("true"))],
        "Runs its child once. After that it is skipped, or gives the same result.",
    ),
    node(
        "Precondition",
        Decorator,
        &[("if", "script", None), ("else", "status", Some("FAILURE"))],
        "Runs its child if the condition holds as it starts.",
    ),
    node("LoopInt", Decorator, QUEUE, LOOP),
    node("LoopBool", Decorator, QUEUE, LOOP),
    node("LoopDouble", Decorator, QUEUE, LOOP),
    node("LoopString", Decorator, QUEUE, LOOP),
    node(
        "SkipUnlessUpdated",
        Decorator,
        ENTRY,
        "Is skipped unless the entry has been written since it last looked.",
    ),
    node(
        "WaitValueUpdate",
        Decorator,
        ENTRY,
        "Waits until the entry has been written since it last looked, then runs its child.",
    ),
    node("WasEntryUpdated", Condition, ENTRY, "Succeeds if the entry has been written since it last looked."),
    node("AlwaysSuccess", Action, &[], "Succeeds."),
    node("AlwaysFailure", Action, &[], "Fails."),
    node("Script", Action, &[("code", "script", None)], "Runs statements, and succeeds."),
    node("ScriptCondition", Condition, &[("code", "script", None)], "Succeeds if the expression holds."),
    node("SetBlackboard", Action, &[("value", "", None), ("output_key", "", None)], "Sets an entry."),
    node("UnsetBlackboard", Action, &[("key", "", None)], "Empties an entry."),
    node("Sleep", Action, &[("msec", "ms", None)], "Succeeds after this time."),
];

/// The nodes that Storm adds. A pack's tree or node of the same name takes precedence.
pub(crate) const ADDED: &[Builtin] = &[
    node(
        "Race",
        Control,
        &[],
        "Runs its children together. The first to finish decides, and the others are halted.",
    ),
    node(
        "SequenceShuffle",
        Control,
        WEIGHTS,
        "A Sequence in a random order. A heavier child tends to come earlier, and one of weight 0 never.",
    ),
    node(
        "FallbackShuffle",
        Control,
        WEIGHTS,
        "A Fallback in a random order. A heavier child tends to come earlier, and one of weight 0 never.",
    ),
    node(
        "ForEach",
        Decorator,
        &[
            ("items", "", None),
            ("item", "", Some("")),
            ("index", "", Some("")),
            ("race", "bool", Some("false")),
        ],
        "Runs its child once for each item, all together. It fails if one does; with `race`, the first to finish decides.",
    ),
    node(
        "WaitUntil",
        Action,
        &[("if", "script", None), ("every", "ms", Some("0"))],
        "Runs until the expression holds, testing it this often.",
    ),
    node(
        "StartEvent",
        Action,
        &[("tree", "string", None), ("priority", "int", Some(""))],
        "Starts an event, with its other ports as arguments. It fails if the event is dropped.",
    ),
    node(
        "Do",
        Action,
        &[("verb", "string", None), ("actor", "actor", Some("{self}"))],
        "Requests a verb, with its other ports as the targets and parameters.",
    ),
    node(
        "Mock",
        Action,
        &[("returns", "string", None)],
        "Gives the next of the letters S, F, R and K (skipped) on each tick, in a cycle.",
    ),
];

/// Format 3's `BlackboardCheckInt` and its variants for other types.
const CHECK: Builtin = node(
    "BlackboardCheck",
    Decorator,
    &[("value_A", "", None), ("value_B", "", None), ("return_on_mismatch", "status", Some("FAILURE"))],
    "",
);

/// Finds a BehaviorTree.CPP node by its tag in format 3 or 4.
pub(crate) fn standard(tag: &str) -> Option<&'static Builtin> {
    let name = match tag {
        "SequenceStar" => "SequenceWithMemory",
        "FallbackStar" => "Fallback",
        "RetryUntilSuccesful" => "RetryUntilSuccessful",
        "BlackboardCheckInt" | "BlackboardCheckDouble" | "BlackboardCheckString" | "BlackboardCheckBool" => {
            return Some(&CHECK);
        }
        _ => tag,
    };
    STANDARD.iter().find(|builtin| builtin.name == name)
}

/// Translates a port's name from format 3 to format 4.
pub(crate) fn modern_port<'a>(builtin: &Builtin, name: &'a str) -> &'a str {
    match (builtin.name, name) {
        ("Parallel", "success_threshold" | "threshold") => "success_count",
        ("Parallel", "failure_threshold") => "failure_count",
        _ => name,
    }
}

pub(crate) fn child_counts(shape: Shape) -> RangeInclusive<usize> {
    match shape {
        Action | Condition => 0..=0,
        Decorator => 1..=1,
        Control => 1..=CHILDREN,
    }
}

impl Builtin {
    pub(crate) fn child_counts(&self) -> RangeInclusive<usize> {
        match self.name {
            "IfThenElse" | "WhileDoElse" => 2..=3,
            "TryCatch" => 2..=CHILDREN,
            name if name.starts_with("Switch") => self.ports.len()..=self.ports.len(),
            _ => child_counts(self.shape),
        }
    }

    /// Whether the node also accepts the ports of the tree or verb that it names.
    pub(crate) fn has_extra_ports(&self) -> bool {
        matches!(self.name, "StartEvent" | "Do")
    }
}
