//! The keys of default trees, events, triggers and directors.

use super::*;

tables! {
    BEHAVIOR {
        "tree": Text => "The tree's ID (default the inherited one, and naming another drops the inherited `with`).",
        "with": Map(&TREE_ARGUMENT) => "The tree's parameters, and any other entries of its root's blackboard.",
        "override": Map(&OVERRIDING_TREE) => "Trees to replace for this object, by ID.",
        "pause": QUANTITY => r#"How long the tree waits after a command has been carried out (default `"20 s"`)."#,
    }

    /// The terms on which this tree runs as an event, where what is left out stays as an imported pack has
    /// it.
    EVENT {
        "priority": Integer => "It takes its cast from events whose priority is lower (default 1).",
        "crowd": Flag => "It goes on when it loses a member (default false).",
        "blocked": Word(&["drop", "wait"]) => "What it does when a member is in an event whose priority is no lower (default `drop`).",
        "patience": QUANTITY => r#"How long it waits before it is dropped, which implies `blocked = "wait"` (default `"60 s"`)."#,
        "afterwards": Word(&["restart", "resume"]) => "Whether the members' own trees start again or go on after it (default `restart`).",
    }

    // The keys that triggers and directors share.
    EVENT_RULE {
        "start" required: Text => "The ID of the tree that runs as the event.",
        "priority": Integer => "The priority to ask with (default the event's own).",
        "around": TEXTS => "Types or objects, to each of which the rule applies as `self`, though not with `after`.",
        "cast": Map(&CAST_ENTRY) => "The tree's parameters to fill with those who are free.",
        "with": Map(&RULE_ARGUMENT) => "The tree's parameters to fill with values, free or not.",
        "preempts": Flag => "`cast` also takes those who are in an event of a lower priority (default false).",
    }

    TRIGGER + EVENT_RULE {
        "after": Text => "It fires when anyone's request for this verb finishes without failing, and its expressions see `actor` and the targets.",
        "when": EXPRESSION => "A condition that must hold, which with no `after` fires the trigger each time that it becomes true.",
    }

    DIRECTOR + EVENT_RULE {
        "every" required: QUANTITY => r#"How often it tries, such as `"20 s"`."#,
        "when": EXPRESSION => "A condition that must hold when it tries (default always).",
    }

    CAST {
        "among" required: EXPRESSIONS => "An expression for an object or a list, of which the first that will do are taken.",
        "only": EXPRESSION => "A condition on the candidate, `it`.",
        "count": Either(&[AtLeast(0), Tuple(&AtLeast(0), 1, 2)]) => "For a list, how many to take, or `[least, most]` to draw a number (default all, and at least one).",
    }
}

shapes! {
    /// The entry's value, where an object is given by its name.
    TREE_ARGUMENT = VALUE;
    /// The tree that runs in place of this one.
    OVERRIDING_TREE = Text;
    /// A rule that asks for an event when something happens, or `false` to take an imported one away.
    TRIGGER_ENTRY = Either(&[Table(&TRIGGER), False]);
    /// An expression for the candidates, or a table of `among`, `only` and `count`.
    CAST_ENTRY = Either(&[EXPRESSIONS, Table(&CAST)]);
    /// An expression or a list of them, in which a text needs its own quotes.
    RULE_ARGUMENT = EXPRESSIONS;
    /// A rule that tries to start an event at intervals, or `false` to take an imported one away.
    DIRECTOR_ENTRY = Either(&[Table(&DIRECTOR), False]);
}
