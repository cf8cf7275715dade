//! The keys of procedures and faults.

use super::*;

/// The key that identifies each kind of step, and the keys that only that kind has.
pub(crate) const STEP_KINDS: [(&str, &[&str]); 7] = [
    ("sequence", &["flexible"]),
    ("any_order", &[]),
    ("one_of", &[]),
    ("run", &["with"]),
    ("ask", &["answer", "choices", "within", "tries"]),
    ("do", &["goal", "times"]),
    ("goal", &["hold"]),
];

// The keys of each form of a step's `repeat`.
pub(crate) const REPEAT_UNTIL: &[&str] = &["until"];
pub(crate) const REPEAT_OVER_LIST: &[&str] = &["for", "in"];
pub(crate) const REPEAT_OVER_RANGE: &[&str] = &["for", "from", "to", "by"];

fn step_rules() -> Value {
    let rules = STEP_KINDS.iter().flat_map(|(kind, keys)| keys.iter().map(move |key| (*key, [*kind])));
    rules.filter(|(key, _)| STEP_KINDS.iter().all(|(kind, _)| kind != key)).collect()
}

fn repeat_rules() -> Value {
    json!({
        "until": { "maxProperties": REPEAT_UNTIL.len() },
        "in": { "required": ["for"], "maxProperties": REPEAT_OVER_LIST.len() },
        "from": ["for", "to", "by"], "to": ["from"], "by": ["from"],
    })
}

tables! {
    // The keys that procedures and sub-procedures share.
    OUTLINE {
        "doc": Text => "A note for other authors.",
        "steps": Map(&Table(&STEP)) => "Every step by name, however deep, each of which must be in some list.",
        "rules": Map(&Table(&RULE)) => "Safety rules by name, which are watched at every tick.",
        "sequence": SEQUENCE,
        "flexible": FLEXIBLE,
        "any_order": ANY_ORDER,
        "one_of": ONE_OF,
    }

    PROCEDURE + OUTLINE {
        "roles": Map(&ROLE_HOLDER) => "Who has each role (default each person has a role of their own name).",
        "time_limit": QUANTITY => r#"The time after which the attempt fails, such as `"10 min"` (default no limit)."#,
        "score": Table(&SCORE) => "The pass mark and what each charge costs, as shares of the score.",
        "allows": TEXTS => "Objects on or with which no work is ever out of order.",
        "visible": TEXTS => r#"Fields that a trainee may read although they could not be seen by eye, such as `"fuse.rating"`."#,
        "plots": TITLED_TEXTS => "Numbers for the debrief to plot: a list of expressions, or a table of them by title.",
    }

    /// A procedure that a step can `run`.
    SUB_PROCEDURE + OUTLINE {
        "parameters": TEXTS => "The names that a step's `with` must fill, which are its only way to the scenario's objects and roles.",
        "say": Text => "The instruction for a step that runs it and has no `say` of its own, with `{expression}`s.",
    }

    SCORE {
        "pass": SHARE => r#"The score that a complete attempt needs to pass, from 0 to 1 (default `"80 %"`)."#,
        "order": SHARE => r#"The cost of work out of order, or of doing another role's part, from 0 to 1 (default `"5 %"`)."#,
        "part": SHARE => r#"The cost of fitting a wrong part, or a part in the wrong place, from 0 to 1 (default `"5 %"`)."#,
        "tool": SHARE => r#"The cost of a wrong tool, from 0 to 1 (default `"3 %"`)."#,
        "value": SHARE => r#"The cost of a wrong value or answer, from 0 to 1 (default `"5 %"`)."#,
        "time": SHARE => r#"The cost of a step that outlasts its limit, from 0 to 1 (default `"5 %"`)."#,
        "minor": SHARE => r#"The cost of breaking a minor rule, from 0 to 1 (default `"5 %"`)."#,
        "serious": SHARE => r#"The cost of breaking a serious rule, from 0 to 1 (default `"25 %"`)."#,
        "critical": SHARE => r#"The cost of breaking a critical rule, from 0 to 1 (default `"100 %"`)."#,
        "hint": SHARE => r#"The cost of a hint, from 0 to 1 (default `"1 %"`)."#,
        "rewind": SHARE => r#"The cost of going back, from 0 to 1 (default `"2 %"`)."#,
    }

    // The keys that every kind of step has.
    ANY_STEP {
        "say": Text => "The instruction, with `{expression}`s (default the name of a `goal` or `do` step, while a group with none is not shown).",
        "hint": Text => "The first hint, with `{expression}`s (default the instruction).",
        "warning": Text => "What a film and a manual say before the step, with `{expression}`s.",
        "role": Text => "The role that must do it (default its group's).",
        "optional": Flag => "It may be left out, and earns nothing (default false).",
        "when": EXPRESSION => "It is skipped unless this expression holds at its turn.",
        "time_limit": QUANTITY => r#"The time from its turn after which it counts one mistake, such as `"30 s"` (default no limit)."#,
        "picture": Text => "A PNG or JPEG to show, by path from this file (default its group's).",
        "tool": TEXTS => "Objects or types, any of which will do as its tool (default its group's).",
        "allows": TEXTS => "Objects on or with which no work is out of order while the step is open.",
        "keep": Types(&["boolean", "string"]) => "Its goal must go on holding: `true` to the end, or a later step's name until that one's turn (default its group's, or else false).",
        "bind": Map(&BINDING) => "Names for later steps to use.",
        "repeat": Either(&[AtLeast(1), Table(&STEP_REPEAT)]) => "How it is repeated: a number of times, or a table of `until`, of `for` and `in`, or of `for`, `from`, `to` and `by`.",
    }

    /// A step, whose kind is given by `goal`, `do`, `ask`, `run`, `sequence`, `any_order` or `one_of`.
    STEP + ANY_STEP where step_rules {
        "goal": EXPRESSION => "The step is done when this expression is true, and with `do`, it must hold as the verb ends.",
        "hold": QUANTITY => "How long the `goal` of a step with no `do` must stay true (default 0).",
        "do": Text => "A verb and its targets that somebody must carry out, with no actor and no values, such as `read gauge`.",
        "times": AtLeast(1) => "How many times the `do` must be carried out (default 1).",
        "ask": Text => "A question that must be answered rightly, with `{expression}`s.",
        "answer": EXPRESSION => "The right answer: an expression, or with `choices`, the name of one.",
        "choices": TITLED_TEXTS => "The answers to choose from: a list, or a table of their words by name.",
        "within": EXPRESSION => "How far off a number in an answer may be (default 0).",
        "tries": AtLeast(1) => "So many wrong answers fail the attempt (default no limit).",
        "run": Text => "The name of the sub-procedure that this step carries out.",
        "with": Map(&STEP_ARGUMENT) => "The sub-procedure's parameters.",
        "sequence": SEQUENCE,
        "flexible": FLEXIBLE,
        "any_order": ANY_ORDER,
        "one_of": ONE_OF,
    }

    STEP_REPEAT where repeat_rules {
        "until": EXPRESSION => "The step is done again and again until this expression holds.",
        "for": Text => "The name that stands for each pass's value.",
        "in": EXPRESSIONS => "The expressions to go through, one for each pass.",
        "from": EXPRESSION => "The value of the first pass.",
        "to": EXPRESSION => "The value of the last pass.",
        "by": EXPRESSION => "The difference between one pass's value and the next.",
    }

    /// A rule with either `never` or `always`, each breach of which is one mistake.
    RULE {
        "never": EXPRESSION => "An expression that must never be true.",
        "always": EXPRESSION => "An expression that must always be true.",
        "severity": Word(&["minor", "serious", "critical"]) => "How grave a breach is, where `critical` fails the attempt (default `serious`).",
        "say": Text => "What the trainee is told, with `{expression}`s (default the rule's name).",
        "warning": Text => "What a film and a manual say before the steps where it matters, with `{expression}`s (default its `say`, as a thing that must not happen).",
        "during": TEXTS => "The steps in which it applies, while they are open (default the whole procedure).",
    }

    /// Something that can go wrong with the scenario's equipment, which `inject` brings about.
    FAULT {
        "label": Text => "Its name in words (default its name, with spaces for underscores).",
        "effects" required: TEXTS => "What it makes true, as for a script's `make`, where `[]` is a sound machine.",
        "drawn": Flag => "The run starts with one of the faults that have this, chosen by the seed (default false).",
    }
}

shapes! {
    SHARE = Either(&[UpTo(1), Text]);
    TITLED_TEXTS = Either(&[Text, List(&Text), Map(&TITLED_TEXT)]);
    /// The person who has this role.
    ROLE_HOLDER = Text;
    /// The text that goes with this name.
    TITLED_TEXT = Text;
    /// An expression for this parameter's value.
    STEP_ARGUMENT = EXPRESSION;
    /// The names of steps that are done one after another.
    SEQUENCE = TEXTS;
    /// The `sequence` is only the advised order, and its `goal` steps may be done in another (default false).
    FLEXIBLE = Flag;
    /// The names of steps that are all done, in any order.
    ANY_ORDER = TEXTS;
    /// The names of steps of which one is done.
    ONE_OF = TEXTS;
    /// An expression that is worked out as the step is done.
    BINDING = EXPRESSION;
}
