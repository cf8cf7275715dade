//! The keys of actions, stories and stories' mappings.

use super::*;

tables! {
    /// Something that a story's step can do, and the tree that performs it.
    ACTION {
        "doc": DOC,
        "parameters": Map(&ACTION_PARAMETER) => "Its parameters by name, in order.",
        "agent": Text => "The parameter that the camera follows (default the first).",
        "target": Text => "The parameter that the camera pairs the agent with (default the first other than the agent).",
        "preconditions": TEXTS => "Expressions that must hold as it starts.",
        "marks": Map(&MARK_ENTRY) => "Spots for bodies, which the tree gets by name.",
        "tree" required: Text => "The ID of the tree that performs it, which gets the parameters and marks by name.",
        "effects": TEXTS => "Expressions that must hold afterwards, and that change nothing themselves.",
        "caption": Text => "How a step is put in words, with `{expression}`s (default its name and arguments).",
    }

    MARK {
        "among" required: Text => "An expression for an object or a list, of which the first that no other step has is taken.",
        "only": Text => "A condition on the candidate, `it`.",
    }

    /// A story's script: the steps that `storm story` performs.
    STORY {
        "format": FORMAT,
        "title": Text => "The story's title (default the file's name).",
        "about": Any => "What the story is about, as a note for its readers.",
        "steps" required: Either(&[Map(&STORY_STEP_ENTRY), List(&Either(&[STORY_DO, Table(&STORY_STEP)])), Text]) => "The steps: a table of them by name, ordered only by their `after`s, or a list, which is a sequence.",
    }

    STORY_STEP {
        "do" required: STORY_DO,
        "caption": Text => "How the step is put in words (default its action's caption).",
    }

    NAMED_STORY_STEP + STORY_STEP {
        "after": TEXTS => "The names of the steps that must be done before this one starts.",
    }

    /// A file for `storm story --map`, which translates a story's names into a world's.
    MAPPING {
        "format": FORMAT,
        "objects": Map(&MAPPED_OBJECT) => "The story's objects by name, in which case does not count.",
        "actions": Map(&MAPPED_ACTION_ENTRY) => r#"The story's actions, each by its name or by a pattern such as `"travel ?who ?to"`."#,
        "predicates": Map(&MAPPED_PREDICATE) => r#"A PDDL domain's predicates, each by a pattern such as `"at ?thing ?place"`."#,
    }

    MAPPED_ACTION {
        "do": TEXTS => "The world's actions that perform it, in order, such as `walk ?who ?to`.",
        "agent": Text => "Whom the camera follows, such as `?who`.",
        "target": Text => "Whom the camera pairs the agent with, such as `?victim`.",
        "gesture": Word(&["talk", "point", "wave", "offer", "reach", "inspect", "aim", "crouch", "strike", "none"]) => "With no `--world`, the gesture that the agent makes towards the target (default a guess).",
        "caption": Text => "How a step is put in words, with the key's `?variables`.",
    }

    /// A file for `storm story --state`, which gives a story another start.
    STORY_STATE {
        "format": FORMAT,
        "facts": TEXTS => "What is made true before the first step, such as `inside(jesse, saloon)` or `revolver.rounds = 1`, in the world's names or the story's.",
    }
}

shapes! {
    /// A type, an interface or `text`.
    ACTION_PARAMETER = Text;
    /// An expression for the candidates, or a table of `among` and `only`.
    MARK_ENTRY = Either(&[Text, Table(&MARK)]);
    /// An action and its arguments, or a table of `do`, `after` and `caption`.
    STORY_STEP_ENTRY = Either(&[Text, Table(&NAMED_STORY_STEP)]);
    /// An action and its arguments, such as `walk ana saloon`.
    STORY_DO = Text;
    /// The world's object for it, or with no `--world`, the type to stage it as, or `nothing`.
    MAPPED_OBJECT = Text;
    /// The world's action that takes the same arguments, lines such as `walk ?who ?to`, or a table that says
    /// more.
    MAPPED_ACTION_ENTRY = Either(&[TEXTS, Table(&MAPPED_ACTION)]);
    /// What it means, such as `?thing at ?place`, `?thing with ?holder` or `?x.alive`.
    MAPPED_PREDICATE = Text;
}
