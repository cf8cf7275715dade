//! Expressions go to the forms as sentences, and come back with their meanings.

use std::path::Path;

use serde_json::{Value, json};
use storm_authoring::editing::sentences::{Claim, Sentence, read_sentences, write_expression};
use storm_authoring::verification::verify;
use storm_sandbox::Sandbox;
use storm_session::Options;
use storm_training::DEFAULT_BUDGET;
use storm_world::{Audience, Expression, Scope};

use crate::support::{file, load};

#[test]
fn a_shipped_goal_that_is_written_again_from_its_sentences_holds_in_the_same_states() {
    let (mut as_sentences, mut as_text) = (0, 0);
    for job in ["workshop/filter", "workshop/wheel", "workshop/seal", "workshop/hydraulics"] {
        let scenario = load(Path::new(job));
        let localizer = Options::new(Sandbox::new).localizer(&scenario).ok().unwrap();
        let states = verify(&scenario, Some(0), DEFAULT_BUDGET, &localizer).ok().unwrap().states;
        let toml: Value =
            toml::from_slice(&std::fs::read(file(&format!("content/{job}.toml"))).unwrap()).unwrap();
        let entries =
            ["steps", "rules"].into_iter().filter_map(|kind| toml["procedure"][kind].as_object()).flatten();
        let scope = Scope::of_scenario(&scenario.content);
        for text in entries
            .flat_map(|(_, entry)| ["goal", "never", "always"].map(|key| entry[key].as_str()))
            .flatten()
        {
            // One that uses a step's own variables has no meaning by itself.
            let Ok(original) = Expression::compile(text, &scope, None) else { continue };
            let read = read_sentences(text, &scenario.content).into_iter();
            let edited: Vec<_> = read.map(|sentence| Sentence { source: None, ..sentence }).collect();
            let count = if edited.iter().any(|own| matches!(own.claim, Claim::Text { .. })) {
                &mut as_text
            } else {
                &mut as_sentences
            };
            *count += 1;
            let rewritten = Expression::compile(&write_expression(&edited), &scope, None).unwrap();
            for (_, state) in &states {
                let [before, after] = [&original, &rewritten]
                    .map(|own| state.world.evaluate(own, Audience::Author).unwrap().is_true());
                assert_eq!(before, after, "{text} became {}", write_expression(&edited));
            }
        }
    }
    assert!(as_sentences > 2 * as_text, "{as_sentences} fit the forms, and {as_text} do not");
}

#[test]
fn any_sound_part_in_its_place_is_one_sentence() {
    let scenario = load(Path::new("workshop/filter"));
    let text = "any(one in o_ring: seated(one, unit.groove) && !one.damaged)";
    let sentence = json!({
        "is": "relation", "name": "seated", "is_negated": false, "source": text,
        "subjects": [{ "is": "any", "kind": "o_ring", "flags": [["damaged", false]] }, { "is": "one", "name": "unit.groove" }],
    });
    let read = read_sentences(text, &scenario.content);
    assert_eq!(json!(read), json!([sentence]));
    assert_eq!(write_expression(&[Sentence { source: None, ..read[0].clone() }]), text);
}
