//! What an author sees on trying the course, which is what a trainee will.

use serde_json::{Value, json};

use super::{Studio, connect};
use crate::support::{Desk, assert_says};

const SCENARIO: &str = "capacities.tin.fields.level = 0\n[objects]\nana.is = 'human'\ncan.with.tin = {}\n\
    [faults]\nworn = { drawn = true, effects = ['can.level = 7'] }\nsound = { drawn = true, effects = [] }\n\
    [procedure]\nsequence = ['hot']\nsteps.hot = { ask = 'Is it {can.level}?', answer = 'true', warning = 'Sharp edges' }\n";

fn first_frame(studio: &Studio, view: &Value) -> Value {
    let name = view.to_string().replace('"', "%22").replace('{', "%7B").replace('}', "%7D");
    let mut socket = connect(&format!("{}view/{name}", studio.url));
    let read = || serde_json::from_str::<Value>(socket.read().unwrap().to_text().unwrap()).unwrap();
    std::iter::repeat_with(read).find(|message| message["is"] == "frame").unwrap()["set"].take()
}

#[test]
fn a_try_has_the_chosen_fault_and_language_and_warns_unless_it_assesses() {
    let desk = Desk::with(&[("pack/pack.toml", ""), ("pack/main.toml", SCENARIO)]);
    let studio = Studio::open(&desk, "pack");
    for (fault, question) in [("worn", "7"), ("sound", "0")] {
        let view = json!({ "is": "try", "mode": "guide", "seed": 7, "fault": fault, "language": "fr" });
        let frame = first_frame(&studio, &view);
        assert_says(&frame["lesson"]["instruction"], &[question]);
        assert_says(&frame["notices"], &["Avertissement", "Sharp edges"]);
        assert_says(&frame["lesson"]["choices"], &["\"yes\"", "Oui", "\"no\"", "Non"]);
    }
    let frame = first_frame(&studio, &json!({ "is": "try", "mode": "assess", "seed": 7 }));
    assert!(frame["lesson"].is_object() && frame["notices"].get(0).is_none(), "{frame}");
}
