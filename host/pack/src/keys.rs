//! Every key of Storm's TOML files. The loader refuses any other, and the schemas for editors are made from
//! these tables.

use serde_json::{Value, json};

use crate::schema::Shape::{self, *};
use crate::schema::{Key, Table, shapes, tables};

pub(crate) const FORMAT_VERSION: u64 = 1;

const MODEL_KEYS: &[&str] = &[
    "model", "node", "unit", "up", "fit", "size", "centred", "clips", "hands", "at", "turn", "joint", "scale",
];
/// The key that identifies each kind of piece, and the keys that the kind allows besides `when`.
pub(crate) const PIECE_KINDS: [(&str, &[&str]); 6] = [
    ("shape", &["shape", "size", "color", "glow", "at", "turn", "joint", "scale", "repeat"]),
    ("figure", &["figure", "skin", "hair", "long_hair", "shirt", "trousers", "hat", "hat_color"]),
    ("model", MODEL_KEYS),
    ("node", MODEL_KEYS),
    ("cord", &["cord", "length", "width", "color"]),
    ("spray", &["spray", "pool", "color", "at"]),
];

/// The key that identifies each kind of step, and the keys that only that kind has.
pub(crate) const STEP_KINDS: [(&str, &[&str]); 7] = [
    ("sequence", &[]),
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

/// The file name and the JSON Schema of each kind of TOML file.
pub fn schemas() -> [(&'static str, Value); 6] {
    [
        ("mapping.json", MAPPING.schema("Storm story mapping")),
        ("pack.json", MANIFEST.schema("Storm pack")),
        ("scenario.json", SCENARIO.schema("Storm scenario")),
        ("state.json", STORY_STATE.schema("Storm story state")),
        ("story.json", STORY.schema("Storm story")),
        ("types.json", LIBRARY.schema("Storm declarations")),
    ]
}

fn object_rules() -> Value {
    json!({ "count": ["area"], "area": ["count"], "layout": ["count"] })
}

fn piece_rules() -> Value {
    let only = |keys: &[&str]| json!({ "propertyNames": { "enum": ([keys, &["when"]].concat()) } });
    let mut rules: Value = PIECE_KINDS.into_iter().map(|(kind, keys)| (kind, only(keys))).collect();
    rules["shape"]["required"] = json!(["size"]);
    rules["cord"]["required"] = json!(["length"]);
    rules
}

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
    /// A scenario: its objects, how they start, and any declarations of its own.
    SCENARIO + LIBRARY {
        "name": Text => "The name of the pack that its own declarations belong to (default `local`, or the file's name if it is imported).",
        "title": Text => "The scenario's title (default the file's name).",
        "about": Text => "What the scenario is about, in a few sentences.",
        "script": Text => "The script to play, by path from this file (default the `.script` of the same name).",
        "seed": AtLeast(0) => "The seed of the run's random choices (default 0).",
        "horizon": QUANTITY => "How far `offers` looks, in metres (default 20).",
        "quiet": Flag => "The timeline leaves out what trees request, their refusals, and events that are dropped (default false).",
        "play_as": Text => "The actor that the window starts as (default the first by name).",
        "start": TEXTS => "Relations that hold at first and override placement, such as `holds(ana, nail)`.",
        "objects": Map(&Table(&OBJECT)) => "The scenario's objects, by name.",
        "cameras": Map(&Table(&CAMERA)) => "Viewpoints by name, of which the first is the opening view.",
        "procedure": Table(&PROCEDURE) => "The job that this scenario teaches and grades: what must become true, and in what order.",
        "faults": Map(&Table(&FAULT)) => "What can go wrong with the scenario's equipment, by name.",
    }

    /// A pack's `pack.toml`: its name and version, and declarations that all its scenarios share.
    MANIFEST + LIBRARY {
        "name": Text => "The pack's name, as in `pack:name`, with no `:` or `@` in it (default its folder's name).",
        "version": Text => "The pack's version, such as `1.4.0`, in which a missing number is zero.",
        "title": Text => "The pack's title.",
        "about": Text => "What the pack is about, in a few sentences.",
        "default": Text => "The scenario that the pack's name runs (default the only one, if there is just one).",
    }

    /// Declarations that scenarios share: a file in a pack's `types` folder, or an imported file with none of
    /// a scenario's own keys.
    LIBRARY {
        "format": FORMAT,
        "imports": OneOrMany(&ONE_IMPORT) => "The packs, bundles and TOML files whose declarations this file uses, besides `standard`.",
        "plugins": TEXTS => "WebAssembly components to load, by path from this file.",
        "trees": TEXTS => "Files of behavior trees to load besides the pack's `trees/*.xml`, by path from this file.",
        "types": Map(&Table(&TYPE)) => "Types of object, by name.",
        "capacities": Map(&Table(&CAPACITY)) => "Capacities by name, each of which also declares an interface of that name.",
        "relations": Map(&Table(&RELATION)) => "Facts with no code that can hold between objects, by name.",
        "verbs": Map(&Table(&VERB)) => "What actors can do, by name.",
        "events": Map(&Table(&EVENT)) => "The terms on which trees run as events, by each tree's ID.",
        "triggers": Map(&TRIGGER_ENTRY) => "Rules that ask for an event when something happens, by name.",
        "directors": Map(&DIRECTOR_ENTRY) => "Rules that try to start an event at intervals, by name.",
        "actions": Map(&Table(&ACTION)) => "What a story's steps can do in this world, by name.",
        "procedures": Map(&Table(&SUB_PROCEDURE)) => "Reusable procedures that a step can `run`, by name.",
    }

    IMPORT {
        "pack" required: Text => "A built-in pack's name, or a path from this file to a pack, a bundle or a TOML file.",
        "version": Text => "The versions that will do, as in Cargo: `1.2`, `=1.2.3` or `>=1.2, <3` (default any).",
    }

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

    BEHAVIOR {
        "tree": Text => "The tree's ID (default the inherited one, and naming another drops the inherited `with`).",
        "with": Map(&TREE_ARGUMENT) => "The tree's parameters, and any other entries of its root's blackboard.",
        "override": Map(&OVERRIDING_TREE) => "Trees to replace for this object, by ID.",
        "pause": QUANTITY => r#"How long the tree waits after a command has been carried out (default `"20 s"`)."#,
    }

    /// A piece of a look, which has a `shape`, `figure`, `model`, `node`, `cord` or `spray`.
    PIECE where piece_rules {
        "shape": Word(&["box", "cylinder", "cone", "sphere", "capsule", "prism", "wedge", "torus"]) => "A solid that fills the box `size`, centred on `at`, with its axis along Y.",
        "figure": Word(&["person", "robot"]) => "An animated figure, as tall as the object.",
        "model": Text => "A glTF or GLB file, by path from this file.",
        "node": NAME_OR_NUMBER => "One node of the model or of its owner's, by name or number, drawn with all below it.",
        "cord": Tuple(&Text, 2, 2) => "A hose or a cable between the tops of these two objects.",
        "spray": EXPRESSION => "Drops from `at`, at a strength from 0 to 1 that this expression gives.",
        "when": EXPRESSION => "The piece is drawn only while this expression holds (default always).",
        "size": VECTOR => "The box in metres that a shape fills, or that a model is fitted to in place of the object's.",
        "at": VECTOR => "Where a shape, a model or a spray is, in metres from the middle of the object's base (default that point).",
        "turn": ROTATION => "How a shape or a model is turned: degrees about Y, or `[x, y, z]` applied as Z, X, Y (default 0).",
        "color": COLOR => "The color of a shape, a cord or a spray: a name or `#rrggbb` (default `grey`).",
        "glow": Flag => "Leaves a shape unshaded (default false).",
        "joint": Table(&PIECE_JOINT) => "Moves a shape or a model as it is drawn, and nothing in the run.",
        "scale": EXPRESSIONS => "An expression that scales a shape or a model, or one for each of X, Y and Z (default 1).",
        "repeat": Table(&PIECE_REPEAT) => "Copies of a shape, each the last one turned about a point and then moved.",
        "skin": COLOR => "The color of a figure's skin (default follows from the object's name).",
        "hair": COLOR => "The color of a figure's hair (default follows from the object's name).",
        "long_hair": Flag => "Whether a figure's hair is long (default follows from the object's name).",
        "shirt": COLOR => "The color of a figure's shirt (default follows from the object's name).",
        "trousers": COLOR => "The color of a figure's trousers (default follows from the object's name).",
        "hat": Word(&["none", "helmet", "cap", "brimmed", "beanie"]) => "What a figure wears on its head (default follows from the object's name).",
        "hat_color": COLOR => "The color of a figure's hat (default follows from the object's name).",
        "unit": Text => "The unit of a model's lengths, such as `mm` (default `m`).",
        "up": Word(&["y", "z", "Y", "Z"]) => "A model's upward axis, which is `z` in most CAD files (default `y`).",
        "fit": Flag => "Scales a model to fit, keeping its shape (default true, unless the piece has a `unit` or a `node` and no `size`).",
        "centred": Flag => "Stands a model on the object's position, where false keeps the model's own origin (default true).",
        "clips": Map(&CLIP) => "The model's clip for each gesture (default guessed from the clips' names).",
        "hands": Map(&HAND_BONE) => "The model's bone for each hand (default guessed from the bones' names).",
        "length": EXPRESSION => "An expression for a cord's length, where a bare number is in metres.",
        "width": QUANTITY => "A cord's thickness, in metres (default 0.02).",
        "pool": EXPRESSION => "An expression for the volume that a spray has spilled.",
    }

    PIECE_JOINT + JOINT {
        "about": VECTOR => "The point that a hinge passes through, in metres (default the piece's `at`).",
    }

    PIECE_REPEAT {
        "count" required: AtLeast(0) => "How many there are, with the first.",
        "step": VECTOR => "How far each copy is moved from the last, in metres (default not at all).",
        "turn": ROTATION => "How far each copy is turned from the last: degrees about Y, or `[x, y, z]` applied as Z, X, Y (default 0).",
        "about": VECTOR => "The point that the copies turn about, in metres (default the object's origin).",
    }

    GRIP {
        "at": VECTOR => "The hand's position, in metres from the middle of the object's base (default that point).",
        "turn": ROTATION => "How the hand is turned, whose +Z points forwards and +Y up: degrees about Y, or `[x, y, z]` applied as Z, X, Y (default 0).",
    }

    GESTURE {
        "name" required: GESTURE_NAME => "A built-in gesture, or one that some model's `clips` has.",
        "by": EXPRESSION => "Who makes it, or something that they carry (default the actor, or else `self`).",
        "at": EXPRESSION => "What it is aimed at (default what the verb reaches for).",
        "using": EXPRESSION => "The hand or the held thing that makes it (default the first role that is one, or else a free hand).",
        "when": EXPRESSION => "It is shown only while this expression holds (default always).",
        "beat": EXPRESSION => "The time of one stroke (default 0.5 to 0.8 s).",
    }

    /// A viewpoint for the window and for films.
    CAMERA {
        "at" required: VECTOR => "Where the camera is, in metres.",
        "target" required: VECTOR => "The point that it looks at, in metres.",
        "fov": ROTATION => "Its vertical field of view, from 1 to 150 degrees (default 40).",
        "weight": UpTo(1000) => "How much films prefer it, where 0 is never (default 1).",
    }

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

    // The keys that procedures and sub-procedures share.
    OUTLINE {
        "doc": Text => "A note for other authors.",
        "steps": Map(&Table(&STEP)) => "Every step by name, however deep, each of which must be in some list.",
        "rules": Map(&Table(&RULE)) => "Safety rules by name, which are watched at every tick.",
        "sequence": SEQUENCE,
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
        "during": TEXTS => "The steps in which it applies, while they are open (default the whole procedure).",
    }

    /// Something that can go wrong with the scenario's equipment, which `inject` brings about.
    FAULT {
        "label": Text => "Its name in words (default its name, with spaces for underscores).",
        "effects" required: TEXTS => "What it makes true, as for a script's `make`, where `[]` is a sound machine.",
        "drawn": Flag => "The run starts with one of the faults that have this, chosen by the seed (default false).",
    }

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
    QUANTITY = Types(&["number", "string"]);
    TEXTS = OneOrMany(&Text);
    VECTOR = Tuple(&QUANTITY, 3, 3);
    ROTATION = Either(&[QUANTITY, VECTOR]);
    VALUE = Either(&[EXPRESSION, List(&Either(&[EXPRESSION, VECTOR]))]);
    EXPRESSION = Types(&["string", "number", "boolean"]);
    AXIS = Either(&[Word(&["x", "y", "z"]), VECTOR]);
    NAME_OR_NUMBER = Either(&[Text, AtLeast(0)]);
    COLOR = Either(&[Word(&["white", "grey", "black", "steel", "iron", "brass", "wood", "red", "orange",
        "yellow", "green", "teal", "blue", "navy", "purple", "brown", "tan", "cream"]),
        Pattern("^#[0-9a-fA-F]{6}$")]);
    EXPRESSIONS = OneOrMany(&EXPRESSION);
    ONE_GESTURE = Either(&[GESTURE_NAME, Table(&GESTURE)]);
    GESTURE_NAME = Either(&[Word(&["idle", "walk", "run", "carry", "crouch", "sit", "ride", "fall", "look",
        "inspect", "talk", "point", "wave", "aim", "drink", "reach", "put", "insert", "offer", "strike",
        "turn", "steady"]), Text]);
    SHARE = Either(&[UpTo(1), Text]);
    TITLED_TEXTS = Either(&[Text, List(&Text), Map(&TITLED_TEXT)]);
    ONE_IMPORT = Either(&[Text, Table(&IMPORT)]);
    ONE_CONDITION = Either(&[EXPRESSION, Table(&CONDITION)]);
    /// What `storm doc` says about it.
    DOC = Text;
    /// A table of this capacity's fields, `{}` or `true` to just add it, or `false` to take it away.
    CAPACITY_ENTRY = Either(&[Map(&FIELD_SETTING), Flag]);
    /// The field's starting value: a flag, a number, a quantity in quotes, a text, an object's name or a
    /// list.
    FIELD_SETTING = VALUE;
    /// A new part, changes to the inherited part of this name, or `false` to remove that.
    PART_ENTRY = Either(&[Table(&PART), False]);
    /// The entry's value, where an object is given by its name.
    TREE_ARGUMENT = VALUE;
    /// The tree that runs in place of this one.
    OVERRIDING_TREE = Text;
    /// This gesture's clip by name or number, or `false` to turn a guess off.
    CLIP = Either(&[NAME_OR_NUMBER, False]);
    /// This hand's bone, by name or number.
    HAND_BONE = NAME_OR_NUMBER;
    /// What is seen to be done: a gesture's name, a table, or a list of those.
    GESTURES = OneOrMany(&ONE_GESTURE);
    /// The person who has this role.
    ROLE_HOLDER = Text;
    /// The text that goes with this name.
    TITLED_TEXT = Text;
    /// An expression for this parameter's value.
    STEP_ARGUMENT = EXPRESSION;
    /// The names of steps that are done one after another.
    SEQUENCE = TEXTS;
    /// The names of steps that are all done, in any order.
    ANY_ORDER = TEXTS;
    /// The names of steps of which one is done.
    ONE_OF = TEXTS;
    /// An expression that is worked out as the step is done.
    BINDING = EXPRESSION;
    /// The version of the file format, which is 1.
    FORMAT = Exactly(FORMAT_VERSION);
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
    /// A rule that asks for an event when something happens, or `false` to take an imported one away.
    TRIGGER_ENTRY = Either(&[Table(&TRIGGER), False]);
    /// An expression for the candidates, or a table of `among`, `only` and `count`.
    CAST_ENTRY = Either(&[EXPRESSIONS, Table(&CAST)]);
    /// An expression or a list of them, in which a text needs its own quotes.
    RULE_ARGUMENT = EXPRESSIONS;
    /// A rule that tries to start an event at intervals, or `false` to take an imported one away.
    DIRECTOR_ENTRY = Either(&[Table(&DIRECTOR), False]);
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use storm_procedure::Charge;

    use super::*;

    fn set(keys: impl IntoIterator<Item = &'static str>) -> BTreeSet<&'static str> {
        keys.into_iter().collect()
    }

    #[test]
    fn the_forms_of_a_table_share_out_exactly_its_keys() {
        let pieces = PIECE_KINDS.iter().flat_map(|(_, keys)| keys.iter().copied());
        assert_eq!(set(pieces.chain(["when"])), set(PIECE.names()));
        let steps = STEP_KINDS.iter().flat_map(|(kind, keys)| keys.iter().chain([kind]).copied());
        assert_eq!(set(steps.chain(ANY_STEP.names())), set(STEP.names()));
        assert_eq!(
            set([REPEAT_UNTIL, REPEAT_OVER_LIST, REPEAT_OVER_RANGE].concat()),
            set(STEP_REPEAT.names())
        );
    }

    #[test]
    fn a_score_has_a_key_for_every_charge() {
        assert_eq!(set(Charge::ALL.map(|(_, name, _)| name).into_iter().chain(["pass"])), set(SCORE.names()));
    }

    #[test]
    fn a_schema_has_the_descriptions_and_refuses_other_keys() {
        let schema = SCENARIO.schema("Storm scenario");
        let camera = &schema["definitions"]["camera"];
        assert_eq!(camera["required"], json!(["at", "target"]));
        assert_eq!(camera["additionalProperties"], false);
        assert_eq!(camera["properties"]["at"]["description"], "Where the camera is, in metres.");
    }
}
