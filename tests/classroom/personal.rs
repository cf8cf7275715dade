//! What a trainee's own link gives of their attempts.

use serde_json::{Value, json};

use super::clients::Pipe;
use super::{Class, http, job, join, text};
use crate::support::{Desk, assert_says};

fn attempts(link: &str) -> Vec<Value> {
    let (status, body) = http(&format!("{link}/attempts"), None, &[]);
    assert_eq!(status, 200, "{body}");
    serde_json::from_str::<Value>(&body).unwrap()["attempts"].as_array().unwrap().clone()
}

fn debrief(link: &str, attempt: &Value) -> (u16, String) {
    http(&format!("{link}/attempts/{}/debrief", text(&attempt["id"])), None, &[])
}

#[test]
fn a_trainee_gets_their_own_attempts_and_debriefs_in_their_language() {
    let desk = Desk::with(&[("r.csv", "id,name,language,seed\n1,A,fr,987654321\n2,B,,\n")]);
    let class = Class::serve(&desk, &["workshop/filter", "--roster", "r.csv", "--mode", "assess"]);
    let (link, other) = (class.link("A"), class.link("B"));
    assert!(attempts(&link).is_empty());
    join(&link, &[], &job("filter").join("\n")).exits(0);
    join(&link, &["--again"], &job("filter")[0]).exits(0);
    let [current, passed] = <[Value; 2]>::try_from(attempts(&link)).unwrap();
    assert_eq!((&current["is_current"], &passed["is_current"]), (&json!(true), &json!(false)));
    assert_says(&passed, &["filtre", "Évaluation", "réussi", "100"]);
    assert!(text(&passed["started"]).ends_with('Z'));

    let address =
        format!("{}/{}", link.split("/join/").next().unwrap(), &text(&passed["debrief"])["../".len()..]);
    let (status, page) = http(&address, None, &[]);
    assert_eq!(status, 200);
    assert_says(&page, &["lang=\"fr\"", "Bilan", &text(&passed["title"]), "Arrêter la pompe"]);
    assert!(!page.contains("987654321") && !page.contains(link.rsplit('/').next().unwrap()));

    assert_eq!((&current["score"], &current["debrief"]), (&Value::Null, &Value::Null));
    assert_eq!(debrief(&link, &current).0, 403);
    class.order(json!({ "order": "assign", "scenario": "workshop/wheel", "mode": "guide" }));
    assert_eq!((&attempts(&link)[0]["score"], debrief(&link, &current).0), (&Value::Null, 403));

    assert!(attempts(&other).is_empty());
    assert_eq!(debrief(&other, &passed).0, 404);
    class.order(json!({ "order": "new_link", "trainee": "1" }));
    for refused in [link, class.join_url()] {
        assert_eq!(
            (http(&format!("{refused}/attempts"), None, &[]).0, debrief(&refused, &passed).0),
            (403, 403)
        );
    }
}

#[test]
fn the_steps_hints_and_broken_rules_of_an_english_class_are_translated_for_a_french_trainee() {
    let desk = Desk::with(&[("r.csv", "id,name,language\n1,A,fr\n")]);
    let class = Class::serve(&desk, &["workshop/filter", "--roster", "r.csv"]);
    let link = class.link("A");
    join(&link, &[], "hint\nana grasp wrench\nana grasp spanner\nana steady unit.head\nana unscrew bowl");
    join(&link, &["--again"], "").exits(0);
    let attempt = attempts(&link).remove(1);
    let english = class.read(&format!("attempts/{}/debrief", text(&attempt["id"])));
    let french = debrief(&link, &attempt).1;
    let stressed = |page: &str| -> Vec<String> {
        page.split("<strong>").skip(1).map(|rest| rest.split('<').next().unwrap().to_owned()).collect()
    };
    assert_eq!(stressed(&french).last().unwrap(), "Arrêter la pompe.");
    assert!(stressed(&english).len() > 1, "{english}");
    assert_ne!(stressed(&french)[0], stressed(&english)[0]);
}

#[test]
fn an_attempt_under_way_has_a_debrief_only_if_its_scenario_has_no_fault_to_hide() {
    let desk = Desk::with(&[("r.csv", "id,name,scenario\n1,A,diagnosis\n2,B,filter\n3,C,nailing\n")]);
    let class = Class::serve(&desk, &["workshop/filter", "--roster", "r.csv"]);
    for (name, status) in [("A", 403), ("B", 403), ("C", 200)] {
        let link = class.link(name);
        join(&link, &[], "wait 1 s").exits(0);
        let attempt = attempts(&link).remove(0);
        assert_eq!(
            (debrief(&link, &attempt).0, attempt["debrief"].is_string()),
            (status, status == 200),
            "{name}"
        );
        join(&link, &["--again"], "").exits(0);
        assert_eq!(debrief(&link, &attempt).0, 200);
    }
}

#[test]
fn a_member_s_debrief_has_nothing_of_a_partner_s_results_or_messages() {
    let desk = Desk::with(&[("r.csv", "id,name,role,team\n1,Alma,fitter,red\n2,Bert,helper,red\n")]);
    let class = Class::serve(&desk, &["workshop/hydraulics", "--roster", "r.csv"]);
    let mut fitter = Pipe::open(&class.link("Alma"), &[]);
    let _helper = Pipe::open(&class.link("Bert"), &[]);
    fitter.perform(&["hint", "checklist"]);
    class.order(json!({ "order": "message", "trainees": ["1"], "text": "For Alma alone" }));
    fitter.until("message");
    fitter.leave();
    class.order(json!({ "order": "assign", "scenario": "workshop/wheel", "mode": "guide" }));
    let attempt = attempts(&class.link("Bert")).remove(0);
    let whole = class.read(&format!("attempts/{}/debrief", text(&attempt["id"])));
    let [alma, bert] = ["Alma", "Bert"].map(|name| debrief(&class.link(name), &attempt).1);
    for partner_s in ["Alma (", "For Alma alone", "class=\"hints\">1"] {
        assert!(whole.contains(partner_s) && !bert.contains(partner_s), "{partner_s}");
    }
    assert_says(&bert, &["Bert (", "class=\"hints\">0"]);
    assert_says(&alma, &["Alma (", "class=\"hints\">1"]);
    assert_eq!(bert.matches("class=\"score\"").count(), 1);
}
