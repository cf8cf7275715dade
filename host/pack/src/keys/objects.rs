//! The keys of types, objects and parts.

use super::*;

fn object_rules() -> Value {
    json!({ "count": ["area"], "area": ["count"], "layout": ["count"] })
}

tables! {
    // The keys that types, objects and parts share.
    BODY {
        "is": Text => "The type to start from, as `name` or `pack:name`.",
        "doc": DOC,
        "label": Text => "What messages call it (default its name).",
        "size": VECTOR => "Its box: width, height and depth, in metres.",
        "socket": Table(&SOCKET) => "Where attached things sit (default the middle of its top).",
        "solid": Flag => "Walkers go around it, and cannot reach through it (default false).",
        "with": Map(&CAPACITY_ENTRY) => "Its capacities, each by its own name or by an interface's.",
        "parts": Map(&PART_ENTRY) => "Its child objects, by name.",
        "hidden": TEXTS => "The fields that trainees do not see, each as `capacity.field`.",
        "start": TEXTS => "Relations that hold at first, such as `screwed(plug, drain)`, in which names mean its own parts first.",
        "behavior": Either(&[Text, False, Table(&BEHAVIOR)]) => "The tree that it runs when left alone: a tree's ID, a table, or `false` to take an inherited one away.",
        "look": OneOrMany(&Table(&PIECE)) => "How it is drawn: one piece or a list of them, in place of the inherited look.",
        "grip": Table(&GRIP) => "Where a hand takes it or works it (default the nearest side).",
        "tip": VECTOR => "The point that meets what it is used on, such as a hammer's face (default the middle of its base).",
        "exit": OneOrMany(&EXPRESSION) => "The moves by which a part is seen to leave it, as vectors in its frame (default along its socket's Y).",
        "release": VECTOR => "How a tool is drawn off its target between strokes, in metres (default not at all, as a ratchet).",
        "contact": Table(&CONTACT) => "Where a tool goes on it (default its grip, or else the middle of its top).",
        "lies": Flag => "It is drawn on its side while it is neither held nor fastened (default false).",
        "arm": Flag => "A figure reaches this resource with an arm (default false).",
        "worn": Flag => "It is a part of a figure that leans and falls with the body (default false).",
        "place": Flag => "A film names it, and opens on a wide shot there (default false).",
        "gesture": GESTURES,
    }

    /// A type of object: a box, a look, capacities and parts.
    TYPE + BODY {
        "fields": FIELDS,
        "guards": GUARDS,
    }

    /// An object of the scenario, or with `count`, many of a kind.
    OBJECT + BODY where object_rules {
        "at": VECTOR => "Where the middle of its base is, in metres with Y up, or with `on`, from the middle of that top (default the origin).",
        "turn": ROTATION => "How it is turned from facing +Z: degrees about Y, or `[x, y, z]` applied as Z, X, Y (default 0).",
        "on": Text => "The object on whose top it starts: on a free spot, unless there is an `at`.",
        "count": AtLeast(0) => "Makes this many within `area`, named `NAME_1`, `NAME_2` and so on.",
        "area": Tuple(&QUANTITY, 2, 2) => "The width and depth of the ground that the copies stand on, in metres, centred on `at`.",
        "layout": Word(&["scatter", "grid"]) => "Whether the copies are scattered clear of obstacles, or set in even rows (default `scatter`).",
    }

    PART + BODY {
        "at": VECTOR => "Where the middle of its base is in its owner's frame, in metres (default the origin).",
        "turn": ROTATION => "How it is turned in its owner's frame: degrees about Y, or `[x, y, z]` applied as Z, X, Y (default 0).",
        "loose": Flag => "It moves on its own after the start, so it can be picked up or fastened (default false).",
        "joint": Table(&JOINT) => "Moves the part by an expression in which `self` is its owner.",
    }

    SOCKET {
        "at": VECTOR => "The socket's position, in metres from the middle of the object's base (default that point).",
        "turn": ROTATION => "How attached things are turned: degrees about Y, or `[x, y, z]` applied as Z, X, Y (default 0).",
    }

    JOINT {
        "hinge": AXIS => "The axis that it turns about, in place of `slide`: `x`, `y`, `z` or three numbers.",
        "slide": AXIS => "The axis that it moves along, in place of `hinge`: `x`, `y`, `z` or three numbers.",
        "by" required: EXPRESSION => "An expression for the angle of a hinge or the length of a slide, such as `self.open ? 90 deg : 0`.",
    }
}

shapes! {
    AXIS = Either(&[Word(&["x", "y", "z"]), VECTOR]);
    /// A table of this capacity's fields, `{}` or `true` to just add it, or `false` to take it away.
    CAPACITY_ENTRY = Either(&[Map(&FIELD_SETTING), Flag]);
    /// The field's starting value: a flag, a number, a quantity in quotes, a text, an object's name or a
    /// list.
    FIELD_SETTING = VALUE;
    /// A new part, changes to the inherited part of this name, or `false` to remove that.
    PART_ENTRY = Either(&[Table(&PART), False]);
}
