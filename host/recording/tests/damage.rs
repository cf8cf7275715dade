//! The readers of recordings, on damaged input.

#[path = "../../protocol/tests/mutation/mod.rs"]
mod mutation;

use storm_language::Localizer;
use storm_recording::{Recording, debrief, xapi};
use storm_world::Audience;

/// A team's attempt, with every kind of entry that a debrief reads.
const LINES: [&str; 22] = [
    r#"{"storm_recording":1,"storm":"0.1.0","id":"r","started":"2026-01-01T00:00:00Z","scenario":"a/b","title":"T","seed":0,"mode":"practise","language":"en","players":["fitter","helper"],"trainee":null}"#,
    r#"{"is":"file","hash":"h","data":"AAEC"}"#,
    r#"{"is":"start","tick":0,"main":"a.toml","files":{"a.toml":"h"}}"#,
    r#"{"is":"team","members":[{"id":"1","name":"A","role":"fitter","actor":"ana"},{"id":"2","name":"B","role":"helper","actor":"ben"}]}"#,
    r#"{"is":"outline","steps":[{"id":"g","text":"G","depth":0,"is_group":true,"is_optional":false},{"id":"s","text":"S","depth":1,"is_group":false,"is_optional":false,"role":"helper","picture":0}],"plots":[{"title":"P","unit":"bar"}],"pictures":[["image/png","h"]]}"#,
    r#"{"is":"event","tick":0,"millis":1,"json":{"event":"step","state":"open","step":"s"}}"#,
    r#"{"is":"input","tick":1,"requests":[{"actor":"ben","name":"open"}]}"#,
    r#"{"is":"sample","tick":1,"values":[2.5]}"#,
    r#"{"is":"charge","tick":2,"charge":"hint","step":"s","actor":"ben"}"#,
    r#"{"is":"event","tick":2,"millis":2,"json":{"event":"done","ok":true,"result":{"text":"H","verdict":"next","level":1,"step":"s"}}}"#,
    r#"{"is":"event","tick":3,"millis":3,"json":{"event":"mistake","charge":"order","step":"s","actor":"ben"},"line":null}"#,
    r#"{"is":"event","tick":4,"millis":4,"json":{"event":"ended","requested":true}}"#,
    r#"{"is":"event","tick":5,"millis":5,"json":{"event":"began","requested":true}}"#,
    r#"{"is":"sample","tick":6,"values":[-1.0]}"#,
    r#"{"is":"back","tick":6}"#,
    r#"{"is":"event","tick":7,"millis":7,"json":{"event":"step","state":"done","step":"s"}}"#,
    r#"{"is":"standing","tick":7,"procedure":"complete","score":0.9,"passed":true,"charges":[{"charge":"order","count":1,"cost":0.05}],"share_done":1.0,"pass":0.8,"steps":{"done":1,"total":1,"states":"dd"}}"#,
    r#"{"is":"event","tick":7,"millis":8,"json":{"event":"outcome"}}"#,
    r#"{"is":"left","tick":8,"trainee":"2"}"#,
    r#"{"is":"outline","steps":[{"id":"s","text":"S","depth":0,"is_group":false,"is_optional":false}],"plots":[{"title":"P","unit":""}],"pictures":[]}"#,
    r#"{"is":"mark","tick":8}"#,
    r#"{"is":"end","tick":9,"hash":"h","ok":true}"#,
];

#[test]
fn a_member_who_has_left_keeps_their_steps_when_the_outline_changes() {
    let recording = Recording::read((LINES.join("\n") + "\n").as_bytes()).unwrap();
    let statements = xapi::of_recording(&recording, &[], None);
    let theirs = statements.iter().filter(|statement| statement.actor.name() == Some("B"));
    let steps: Vec<_> = theirs
        .filter(|statement| statement.object.name() == "S")
        .map(|statement| statement.verb.name())
        .collect();
    assert_eq!(steps, ["consulted", "erred", "performed"]);
}

#[test]
fn a_damaged_recording_is_refused_or_reported_on() {
    let localizer = Localizer::english(Audience::Author);
    mutation::check(&LINES, |lines| {
        let bytes = [lines.join(&b'\n'), vec![b'\n']].concat();
        if let Ok(committed) = Recording::read_committed(&bytes) {
            assert!(committed.length <= bytes.len() as u64 && committed.damaged.is_empty());
        }
        let Ok(recording) = Recording::salvage(&bytes) else { return };
        assert_eq!(recording.damaged.is_empty(), Recording::read(&bytes).is_ok());
        assert!(debrief(&recording, &localizer).ends_with("</html>"));
        assert!(!xapi::of_recording(&recording, &["practise".to_owned()], None).is_empty());
    });
}
