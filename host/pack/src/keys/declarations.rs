//! The keys of capacities, relations and verbs.

use super::*;

tables! {
    /// A capacity that needs no plugin: fields, guards and gestures.
    CAPACITY {
        "doc": DOC,
        "fields": FIELDS,
        "guards": GUARDS,
        "gesture": GESTURES,
    }

    FIELD {
        "default": VALUE => "The value that it starts with, which also gives its type and unit.",
        "type": FIELD_TYPE,
        "unit": FIELD_UNIT,
        "list": Flag => "It holds a list (default true if `default` is a list and the type is not `vector`).",
        "doc": DOC,
        "min": FIELD_MIN,
        "max": FIELD_MAX,
        "choices": FIELD_CHOICES,
        "hidden": Flag => "Trainees do not see it (default false).",
        "formerly": TEXTS => "Its earlier names, so that older saves still load.",
    }

    GUARD {
        "verb": Text => "The verb that it guards (default every verb).",
        "role": Text => "It applies only when the object has this role, and then sees the verb's roles and parameters (default any role).",
        "contents": Flag => "It guards whatever the object carries, at any depth, instead of the object (default false).",
        "when" required: EXPRESSION => "The expression that must hold, which sees `self` and `actor`.",
        "code": Text => "The refusal's code (default the capacity's name).",
        "message": MESSAGE,
    }

    /// A fact with no code, which holds between the objects in its roles.
    RELATION {
        "doc": DOC,
        "roles": Map(&ROLE_ENTRY) => "Its roles by name, in order.",
        "phrase": Text => "How it is put in words, with `{expression}`s (default its name and roles).",
        "symmetric": Flag => "The order of its roles does not count (default false).",
        "handling": Flag => "It only sets a tool up, so starting or ending it is never a mistake of order (default false).",
        "carries": Table(&CARRIES) => "Makes the object in one role go wherever that in another does.",
        "gesture": GESTURES,
    }

    ROLE {
        "needs": Text => "The interface that the object must have (default any object will do).",
        "held_by": Text => "Fills the role with something that this earlier role holds.",
        "resource_of": Text => "Fills the role with a resource of this earlier role, such as a hand.",
        "relation_of": Text => "Fills the role with a relation that this earlier role is in.",
        "from": Text => "Fills the role with the value of this expression.",
        "access": Word(&["shared", "exclusive", "takeover"]) => "How it claims the object, where `takeover` ends what is in its way (default `exclusive` in a verb, and `shared` in a relation or with `from`).",
        "optional": Flag => "The role may stay empty (default false).",
    }

    CARRIES {
        "thing" required: Text => "The role that is carried.",
        "by" required: Text => "The role that carries it.",
        "at": Word(&["socket", "top", "keep"]) => "Whether the thing sits in the carrier's socket, sits on its top, or keeps its place (default `socket`).",
    }

    /// Something that an actor can do: its roles, conditions and effects.
    VERB {
        "doc": DOC,
        "phrase": Text => "What the timeline says, with `{expression}`s (default the actor, the verb, its targets and its parameters).",
        "roles": Map(&ROLE_ENTRY) => "Its roles by name and in order, besides `actor`, which is always there.",
        "targets": TEXTS => "The roles that a line names (default those with no source).",
        "reach": Types(&["string", "boolean"]) => "The role to walk to, or `false` for no walk (default the last role with no source).",
        "within": EXPRESSION => "An expression for how near the actor must come (default the actor's reach).",
        "duration": EXPRESSION => "An expression for how long it takes (default 0).",
        "parameters": Map(&PARAMETER_ENTRY) => "The values that a line can give it, by name.",
        "conditions": OneOrMany(&ONE_CONDITION) => "What must hold for it: expressions, or tables of `when`, `code` and `message`.",
        "effects": TEXTS => "What happens at its end, all or none, such as `x.field = value`, `!x.flag`, `x.command(arguments)` or `relation(x, y)`.",
        "gesture": GESTURES,
        "notice": Text => "What the timeline says after the effects, such as a reading, with `{expression}`s.",
        "changes": TEXTS => "What it changes besides its effects, for the planner, each as `interface.field` or a relation's name.",
    }

    PARAMETER {
        "default": VALUE => "Its value when a line gives none, without which a line must give it.",
        "type": FIELD_TYPE,
        "unit": FIELD_UNIT,
        "doc": DOC,
        "min": FIELD_MIN,
        "max": FIELD_MAX,
        "choices": FIELD_CHOICES,
        "drives": Text => "The `interface.field` that it sets, so that the planner tries the values that a goal names.",
    }

    CONDITION {
        "when" required: EXPRESSION => "The expression that must hold.",
        "code": Text => "The refusal's code (default `condition`).",
        "message": MESSAGE,
    }
}

shapes! {
    ONE_CONDITION = Either(&[EXPRESSION, Table(&CONDITION)]);
    /// Its fields by name, which on a type make a capacity of the same name.
    FIELDS = Map(&FIELD_ENTRY);
    /// A default that also gives the type and unit, such as `false`, `3` or `"0 bar"`, or a table that says
    /// more.
    FIELD_ENTRY = Either(&[VALUE, Table(&FIELD)]);
    /// The type of its value (default follows from `default`, `min` or `choices`, or else `number`).
    FIELD_TYPE = Word(&["flag", "number", "integer", "text", "object", "vector"]);
    /// Its unit, such as `bar` (default that of `default`, or else of `min`).
    FIELD_UNIT = Text;
    /// The least value that it can have (default no limit).
    FIELD_MIN = EXPRESSION;
    /// The greatest value that it can have (default no limit).
    FIELD_MAX = EXPRESSION;
    /// The texts that it can be (default any).
    FIELD_CHOICES = TEXTS;
    /// Conditions that it adds to anyone's verbs on the object.
    GUARDS = OneOrMany(&Table(&GUARD));
    /// What the refusal says, with `{expression}`s (default "it needs" and the expression).
    MESSAGE = Text;
    /// The interface that the object in this role needs, or a table that says more.
    ROLE_ENTRY = Either(&[Text, Table(&ROLE)]);
    /// A default that also gives the type and unit, such as `"30 Nm"`, or a table that says more.
    PARAMETER_ENTRY = Either(&[VALUE, Table(&PARAMETER)]);
}
