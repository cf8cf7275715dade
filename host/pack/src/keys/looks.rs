//! The keys of looks, gestures and cameras.

use super::*;

const MODEL_KEYS: &[&str] = &[
    "model", "node", "unit", "up", "fit", "size", "centred", "clips", "hands", "at", "turn", "joint", "scale",
];
/// The key that identifies each kind of piece, and the keys that the kind allows besides `when`.
pub(crate) const PIECE_KINDS: [(&str, &[&str]); 7] = [
    (
        "shape",
        &[
            "shape",
            "size",
            "color",
            "metal",
            "roughness",
            "glow",
            "at",
            "turn",
            "joint",
            "scale",
            "repeat",
            "glove",
        ],
    ),
    ("text", &["text", "height", "number", "decimals", "color", "glow", "at", "turn", "joint", "repeat"]),
    ("figure", &["figure", "skin", "hair", "long_hair", "shirt", "trousers", "hat", "hat_color"]),
    ("model", MODEL_KEYS),
    ("node", MODEL_KEYS),
    ("cord", &["cord", "length", "width", "color"]),
    ("spray", &["spray", "pool", "color", "at"]),
];

fn piece_rules() -> Value {
    let only = |keys: &[&str]| json!({ "propertyNames": { "enum": ([keys, &["when"]].concat()) } });
    let mut rules: Value = PIECE_KINDS.into_iter().map(|(kind, keys)| (kind, only(keys))).collect();
    rules["shape"]["required"] = json!(["size"]);
    rules["text"]["required"] = json!(["height"]);
    rules["cord"]["required"] = json!(["length"]);
    rules
}

tables! {
    /// A piece of a look, which has a `shape`, `text`, `figure`, `model`, `node`, `cord` or `spray`.
    PIECE where piece_rules {
        "shape": Word(&["box", "cylinder", "cone", "sphere", "capsule", "prism", "wedge", "torus"]) => "A solid that fills the box `size`, centred on `at`, with its axis along Y.",
        "text": TEXTS => "A short text that faces +Z, centred on `at`, or a list with one for each copy of a `repeat`.",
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
        "metal": UpTo(1) => "How metallic a shape is, from 0 to 1 (default 1 for `steel`, `iron` and `brass`, and otherwise 0).",
        "roughness": UpTo(1) => "How dull a shape is, from 0 for a mirror to 1 for chalk (default 0.38 for `steel` and `brass`, 0.5 for `iron`, and otherwise 0.6).",
        "glow": Flag => "Leaves a shape unshaded (default false).",
        "joint": Table(&PIECE_JOINT) => "Moves a shape or a model as it is drawn, and nothing in the run.",
        "scale": EXPRESSIONS => "An expression that scales a shape or a model, or one for each of X, Y and Z (default 1).",
        "repeat": Table(&PIECE_REPEAT) => "Copies of a shape, each the last one turned about a point and then moved.",
        "glove": Flag => "On the hand of a built-in figure, a glove of the shape's color is drawn in its place (default false).",
        "height": QUANTITY => "The height of a text's capitals, in metres.",
        "number": EXPRESSION => "An expression with no unit, whose value is written where the text has `{}`.",
        "decimals": UpTo(6) => "How many decimals the number is written with (default 0).",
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
        "count" required: NAME_OR_NUMBER => "How many there are, with the first, or an expression over `self`.",
        "step": VECTOR => "How far each copy is moved from the last, in metres (default not at all).",
        "turn": ROTATION => "How far each copy is turned from the last: degrees about Y, or `[x, y, z]` applied as Z, X, Y (default 0).",
        "about": VECTOR => "The point that the copies turn about, in metres (default the object's origin).",
    }

    GRIP {
        "at": VECTOR => "The hand's position, in metres from the middle of the object's base (default that point).",
        "turn": ROTATION => "How the hand is turned, whose +Z points forwards and +Y up: degrees about Y, or `[x, y, z]` applied as Z, X, Y (default 0).",
    }

    CONTACT {
        "at": VECTOR => "Where the tool's tip goes, in metres from the middle of the object's base (default that point).",
        "turn": ROTATION => "Turns its frame, from whose +Y the tool comes, and along whose X it points: degrees about Y, or `[x, y, z]` applied as Z, X, Y (default 0).",
        "sides": UpTo(24) => "How many evenly spaced ways the tool can point, where 0 is any (default 6).",
    }

    GESTURE {
        "name" required: GESTURE_NAME => "A built-in gesture, or one that some model's `clips` has.",
        "by": EXPRESSION => "Who makes it, or something that they carry (default the actor, or else `self`).",
        "at": EXPRESSION => "What it is aimed at (default what the verb reaches for).",
        "using": EXPRESSION => "The hand or the held thing that makes it (default the first role that is one, or else a free hand).",
        "when": EXPRESSION => "It is shown only while this expression holds (default always).",
        "beat": EXPRESSION => "The time of one stroke (default 0.5 to 0.8 s).",
        "turn": EXPRESSION => "Which way a `turn` goes: 1 for anticlockwise, -1 for clockwise (default 0, to and fro).",
    }

    /// A viewpoint for the window and for films.
    CAMERA {
        "at" required: VECTOR => "Where the camera is, in metres.",
        "target" required: VECTOR => "The point that it looks at, in metres.",
        "fov": ROTATION => "Its vertical field of view, from 1 to 150 degrees (default 40).",
        "weight": UpTo(1000) => "How much films prefer it, where 0 is never (default 1).",
    }
}

shapes! {
    NAME_OR_NUMBER = Either(&[Text, AtLeast(0)]);
    COLOR = Either(&[Word(&["white", "grey", "black", "steel", "iron", "brass", "wood", "red", "orange",
        "yellow", "green", "teal", "blue", "navy", "purple", "brown", "tan", "cream"]),
        Pattern("^#[0-9a-fA-F]{6}$")]);
    ONE_GESTURE = Either(&[GESTURE_NAME, Table(&GESTURE)]);
    GESTURE_NAME = Either(&[Word(&["idle", "walk", "run", "carry", "crouch", "sit", "ride", "fall", "look",
        "inspect", "talk", "point", "wave", "aim", "drink", "reach", "put", "insert", "offer", "strike",
        "turn", "steady", "withdraw"]), Text]);
    /// This gesture's clip by name or number, or `false` to turn a guess off.
    CLIP = Either(&[NAME_OR_NUMBER, False]);
    /// This hand's bone, by name or number.
    HAND_BONE = NAME_OR_NUMBER;
    /// What is seen to be done: a gesture's name, a table, or a list of those.
    GESTURES = OneOrMany(&ONE_GESTURE);
}
