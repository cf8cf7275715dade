//! The wire format, and its readers on damaged input.

mod mutation;

use storm_protocol::wire::{FrameBaseline, ToClient, ToServer, encode};

const TO_SERVER: [&str; 6] = [
    r#"{"is":"hello","protocol":1,"name":"Zoé","role":null,"language":"fr","window":true,"again":false,"machine":"m"}"#,
    r#"{"is":"line","number":1,"line":3,"text":"wait 1 s"}"#,
    r#"{"is":"command","number":2,"command":{"go":[1.0,0.0,2.5]}}"#,
    r#"{"is":"command","number":null,"command":{"watch":{"actor":0,"selected":1,"all_relations":false}}}"#,
    r#"{"is":"command","number":null,"command":{"speed":2.0}}"#,
    r#"{"is":"leave"}"#,
];

const TO_CLIENT: [&str; 9] = [
    r#"{"is":"ack","number":1}"#,
    r#"{"is":"event","json":{"event":"later","more":[1]},"text":"t"}"#,
    r#"{"is":"done","number":1,"ok":true}"#,
    r#"{"is":"frame","set":{"tick":1,"clock":{"speed":1.0},"notices":["a"]},"bodies":[[0,{"pose":{"position":[0.0,1.0,0.0],"rotation":[0.0,0.0,0.0,1.0]},"carrier":1,"is_held":true,"is_fastened":false,"pace":0.0,"dials":[0.5],"acts":[],"doing":null}]]}"#,
    r#"{"is":"frame","set":{"tick":2},"bodies":[[1,null]]}"#,
    r#"{"is":"update","update":{"plot":{"kept":0,"points":[[0.0,1.5]]}}}"#,
    r#"{"is":"throttled"}"#,
    r#"{"is":"bye","tick":2,"hash":"h","standing":{"procedure":"complete","later":1},"text":null}"#,
    r#"{"is":"refused","code":"too_large","message":"m"}"#,
];

const STAGE: &str = r#"{"is":"stage","stage":{"title":"t","pictures":["AAEC"],"models":[{"bytes":"AA==","resources":{"a":"AQ=="}}]}}"#;

#[test]
fn messages_are_written_as_they_are_read() {
    for text in TO_SERVER {
        assert_eq!(encode(&serde_json::from_str::<ToServer>(text).unwrap()), text);
    }
    for text in TO_CLIENT {
        assert_eq!(encode(&serde_json::from_str::<ToClient>(text).unwrap()), text);
    }
    assert!(
        matches!(serde_json::from_str(STAGE), Ok(ToClient::Stage { stage }) if stage.pictures == [[0, 1, 2]])
    );
}

#[test]
fn a_damaged_message_is_refused_or_gives_a_frame_that_fits_the_stage() {
    mutation::check(&[&TO_SERVER[..], &TO_CLIENT, &[STAGE]].concat(), |lines| {
        let mut baseline = FrameBaseline::blank(2);
        for line in lines {
            if let Ok(message) = serde_json::from_slice::<ToServer>(line) {
                assert!(encode(&message).starts_with(r#"{"is":"#));
            }
            if let Ok(ToClient::Frame(delta)) = serde_json::from_slice(line)
                && let Ok(frame) = baseline.apply(delta)
            {
                assert_eq!(frame.bodies.len(), 2);
            }
        }
    });
}
