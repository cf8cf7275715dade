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

const fn node(name: &'static str, shape: Shape, doc: &'static str) -> Builtin {
    Builtin { name, shape, ports: &[], doc }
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
const FOR_EACH: &str = "Runs its child once for each item, all together. It fails if one does; with `race`, \
    the first to finish decides.";
const WEIGHTS: &[Port] = &[("weights", "double[]", Some(""))];
const ENTRY: &[Port] = &[("entry", "", None)];

/// The nodes that BehaviorTree.CPP also has.
pub(crate) const STANDARD: &[Builtin] = &[
    node("Sequence", Control, "Runs its children in order, until one fails."),
    node("Fallback", Control, "Runs its children in order, until one succeeds."),
    node("SequenceWithMemory", Control, "A Sequence that keeps its place after a failure or a halt."),
    node("AsyncSequence", Control, "A Sequence that waits a tick after each child that finishes at once."),
    node("AsyncFallback", Control, "A Fallback that waits a tick after each child that finishes at once."),
    node("ReactiveSequence", Control, "A Sequence that starts from its first child on every tick."),
    node("ReactiveFallback", Control, "A Fallback that starts from its first child on every tick."),
    node(
        "Parallel",
        Control,
        "Runs its children together, until enough have succeeded or failed. -1 is all.",
    )
    .with(&[("success_count", "int", Some("-1")), ("failure_count", "int", Some("1"))]),
    node("ParallelAll", Control, "Runs its children together to their ends, and fails if this many did.")
        .with(&[("max_failures", "int", Some("1"))]),
    node("IfThenElse", Control, "Tests its first child once, then runs the second or the third."),
    node("WhileDoElse", Control, "Tests its first child on every tick, and runs the second or the third."),
    node("Switch2", Control, SWITCH).with(CASES.split_at(3).0),
    node("Switch3", Control, SWITCH).with(CASES.split_at(4).0),
    node("Switch4", Control, SWITCH).with(CASES.split_at(5).0),
    node("Switch5", Control, SWITCH).with(CASES.split_at(6).0),
    node("Switch6", Control, SWITCH).with(&CASES),
    node(
        "TryCatch",
        Control,
        "A Sequence whose last child runs only to clean up: after a failure, or if asked, after a halt.",
    )
    .with(&[("catch_on_halt", "bool", Some("false"))]),
    node("Inverter", Decorator, "Swaps success and failure."),
    node("ForceSuccess", Decorator, "Succeeds when its child ends."),
    node("ForceFailure", Decorator, "Fails when its child ends."),
    node("KeepRunningUntilFailure", Decorator, "Runs its child again and again, until it fails."),
    node("Repeat", Decorator, "Runs its child again while it succeeds. -1 is for ever.").with(&[(
        "num_cycles",
        "int",
        None,
    )]),
    node("RetryUntilSuccessful", Decorator, "Runs its child again while it fails. -1 is for ever.")
        .with(&[("num_attempts", "int", None)]),
    node("Timeout", Decorator, "Halts its child and fails after this time. 0 is never.")
        .with(&[("msec", "ms", None)]),
    node("Delay", Decorator, "Waits, then runs its child.").with(&[("delay_msec", "ms", None)]),
    node("RunOnce", Decorator, "Runs its child once. After that it is skipped, or gives the same result.")
        .with(&[("then_skip", "bool", Some("true"))]),
    node("Precondition", Decorator, "Runs its child if the condition holds as it starts.")
        .with(&[("if", "script", None), ("else", "status", Some("FAILURE"))]),
    node("LoopInt", Decorator, LOOP).with(QUEUE),
    node("LoopBool", Decorator, LOOP).with(QUEUE),
    node("LoopDouble", Decorator, LOOP).with(QUEUE),
    node("LoopString", Decorator, LOOP).with(QUEUE),
    node(
        "SkipUnlessUpdated",
        Decorator,
        "Is skipped unless the entry has been written since it last looked.",
    )
    .with(ENTRY),
    node(
        "WaitValueUpdate",
        Decorator,
        "Waits until the entry has been written since it last looked, then runs its child.",
    )
    .with(ENTRY),
    node("WasEntryUpdated", Condition, "Succeeds if the entry has been written since it last looked.")
        .with(ENTRY),
    node("AlwaysSuccess", Action, "Succeeds."),
    node("AlwaysFailure", Action, "Fails."),
    node("Script", Action, "Runs statements, and succeeds.").with(&[("code", "script", None)]),
    node("ScriptCondition", Condition, "Succeeds if the expression holds.").with(&[("code", "script", None)]),
    node("SetBlackboard", Action, "Sets an entry.").with(&[("value", "", None), ("output_key", "", None)]),
    node("UnsetBlackboard", Action, "Empties an entry.").with(&[("key", "", None)]),
    node("Sleep", Action, "Succeeds after this time.").with(&[("msec", "ms", None)]),
];

/// The nodes that Storm adds. A pack's tree or node of the same name takes precedence.
pub(crate) const ADDED: &[Builtin] = &[
    node(
        "Race",
        Control,
        "Runs its children together. The first to finish decides, and the others are halted.",
    ),
    node(
        "SequenceShuffle",
        Control,
        "A Sequence in a random order. A heavier child tends to come earlier, and one of weight 0 never.",
    )
    .with(WEIGHTS),
    node(
        "FallbackShuffle",
        Control,
        "A Fallback in a random order. A heavier child tends to come earlier, and one of weight 0 never.",
    )
    .with(WEIGHTS),
    node("ForEach", Decorator, FOR_EACH).with(&[
        ("items", "", None),
        ("item", "", Some("")),
        ("index", "", Some("")),
        ("race", "bool", Some("false")),
    ]),
    node("WaitUntil", Action, "Runs until the expression holds, testing it this often.")
        .with(&[("if", "script", None), ("every", "ms", Some("0"))]),
    node(
        "StartEvent",
        Action,
        "Starts an event, with its other ports as arguments. It fails if the event is dropped.",
    )
    .with(&[("tree", "string", None), ("priority", "int", Some(""))]),
    node("Do", Action, "Requests a verb, with its other ports as the targets and parameters.")
        .with(&[("verb", "string", None), ("actor", "actor", Some("{self}"))]),
    node("Mock", Action, "Gives the next of the letters S, F, R and K (skipped) on each tick, in a cycle.")
        .with(&[("returns", "string", None)]),
];

/// Format 3's `BlackboardCheckInt` and its variants for other types.
const CHECK: Builtin = node("BlackboardCheck", Decorator, "").with(&[
    ("value_A", "", None),
    ("value_B", "", None),
    ("return_on_mismatch", "status", Some("FAILURE")),
]);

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
    const fn with(self, ports: &'static [Port]) -> Self {
        Self { ports, ..self }
    }

    pub(crate) fn child_counts(&self) -> RangeInclusive<usize> {
        match self.name {
            "IfThenElse" | "WhileDoElse" => 2..=3,
            "TryCatch" => 2..=CHILDREN,
            name if name.starts_with("Switch") => self.ports.len()..=self.ports.len(),
            _ => child_counts(self.shape),
        }
    }

    /// Whether format 3 had no such node, so that programs of that time were free to use its name.
    pub(crate) fn is_new_in_version_4(&self) -> bool {
        const PREFIXES: [&str; 3] = ["Async", "Loop", "Script"];
        const NAMES: [&str; 9] = [
            "ParallelAll",
            "Precondition",
            "RunOnce",
            "SkipUnlessUpdated",
            "Sleep",
            "TryCatch",
            "UnsetBlackboard",
            "WaitValueUpdate",
            "WasEntryUpdated",
        ];
        NAMES.contains(&self.name) || PREFIXES.iter().any(|prefix| self.name.starts_with(prefix))
    }

    /// Whether the node also accepts the ports of the tree or verb that it names.
    pub(crate) fn has_extra_ports(&self) -> bool {
        matches!(self.name, "StartEvent" | "Do")
    }
}
