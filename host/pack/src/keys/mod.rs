//! Every key of Storm's TOML files. The loader refuses any other, and the schemas for editors are made from
//! these tables. This file has the top-level keys, and the shapes that several parts of the format share.

mod declarations;
mod events;
mod looks;
mod objects;
mod procedures;
mod stories;

use serde_json::{Value, json};

pub(crate) use self::{declarations::*, events::*, looks::*, objects::*, procedures::*, stories::*};
use crate::schema::Shape::{self, *};
use crate::schema::{Key, Table, shapes, tables};

pub(crate) const FORMAT_VERSION: u64 = 1;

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
        "gestures": Map(&GESTURES) => "The gestures of relations that are declared elsewhere, by name, in place of their own.",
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
}

shapes! {
    QUANTITY = Types(&["number", "string"]);
    TEXTS = OneOrMany(&Text);
    VECTOR = Tuple(&QUANTITY, 3, 3);
    ROTATION = Either(&[QUANTITY, VECTOR]);
    VALUE = Either(&[EXPRESSION, List(&Either(&[EXPRESSION, VECTOR]))]);
    EXPRESSION = Types(&["string", "number", "boolean"]);
    EXPRESSIONS = OneOrMany(&EXPRESSION);
    ONE_IMPORT = Either(&[Text, Table(&IMPORT)]);
    /// What `storm doc` says about it.
    DOC = Text;
    /// The version of the file format, which is 1.
    FORMAT = Exactly(FORMAT_VERSION);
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
