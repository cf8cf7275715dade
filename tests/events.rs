//! Events take actors from their own trees and from each other.

use serde_json::Value;
use storm_sandbox::Sandbox;
use storm_session::Options;

use crate::support::{Desk, Run, assert_says};
use crate::trees::{pack, xml};

const TREES: &str = "<BehaviorTree ID='Pair'><Parallel><Gesture actor='{one}' signs='wave' time='5 s'/><Gesture actor='{other}' signs='wave' time='5 s'/></Parallel></BehaviorTree>
<BehaviorTree ID='Queue'><SubTree ID='Pair' one='{=}' other='{=}'/></BehaviorTree>
<BehaviorTree ID='Rest'><Sit ticks_to_stand='30'/></BehaviorTree>
<BehaviorTree ID='Throng'><ForEach items='{actors}'><Gesture signs='wave' time='5 s'/></ForEach></BehaviorTree>
<TreeNodesModel>
<SubTree ID='Pair'><input_port name='one' type='actor'/><input_port name='other' type='actor'/></SubTree>
<SubTree ID='Queue'><input_port name='one' type='actor'/><input_port name='other' type='actor'/></SubTree>
<SubTree ID='Rest'><input_port name='one' type='actor'/></SubTree>
<SubTree ID='Throng'><input_port name='actors' type='actors'/></SubTree>
</TreeNodesModel>";
const OWN: &str = "<Sequence><Script code='starts += 1'/><Sleep msec='60000'/></Sequence>";
const FREE: &str = "expect idle(ana) && idle(ben) && idle(cy) && ana.event + ben.event + cy.event == ''\n";

fn play(rules: &str, script: &str) -> Run {
    let scenario = format!(
        "[objects]\nana = {{ is = 'human', behavior = {{ tree = 'T', with.starts = 0 }} }}
        ben = {{ is = 'human', at = [2, 0, 0] }}\ncy = {{ is = 'human', at = [4, 0, 0] }}\nbox = {{ is = 'thing', at = [0, 0, 1] }}\n{rules}"
    );
    pack(&xml(OWN, TREES), &scenario).play("s.toml", script).exits(0)
}

fn outcomes(run: &Run) -> Vec<String> {
    let spell = |event: &Value| format!("{} {}", event["number"], event["outcome"].as_str().unwrap());
    run.events("finished").iter().map(spell).collect()
}

#[test]
fn an_event_takes_its_whole_cast_or_nobody_and_only_from_lower_ones() {
    let run = play(
        "",
        &format!(
            "begin start Pair one=ana other=ben priority=2
            refuse start Pair one=cy other=ben priority=2 because in_event
            expect cy.event == '' && idle(cy) && ben.event == 'Pair'
            start Pair one=cy other=ben priority=3\n{FREE}"
        ),
    );
    assert_eq!(outcomes(&run), ["1 preempted", "3 success"]);
    assert_eq!(run.events("started")[1]["cast"], serde_json::json!(["cy", "ben"]));
}

#[test]
fn a_blocked_event_waits_as_long_as_its_author_says() {
    let script =
        format!("begin start Pair one=ana other=ben\ntry start Queue one=ben other=cy\nwait 5 s\n{FREE}");
    assert_eq!(outcomes(&play("[events.Queue]\nblocked = 'wait'", &script)), ["1 success", "2 success"]);
    let hasty = play("[events.Queue]\nblocked = 'wait'\npatience = '2 s'", &script);
    assert_eq!(
        (outcomes(&hasty), &hasty.events("dropped")[0]["tick"]),
        (vec!["1 success".to_owned()], &62.into())
    );
}

#[test]
fn an_event_starts_when_everyone_has_stopped() {
    let run = play(
        "",
        &format!(
            "begin start Rest one=ben priority=0\nwait 9 tick\nstart Pair one=ana other=ben priority=5\n{FREE}"
        ),
    );
    assert_eq!(run.events("started")[1]["tick"], 41);
}

#[test]
fn a_crowd_goes_on_without_one_of_its_actors() {
    let script = format!(
        "begin start Throng actors=[ana, ben, cy]\nwait 1 s\nben stop\nwait 1 s\nshow idle(cy)\nexpect idle(ben)\nwait 4 s\n{FREE}"
    );
    let (crowd, plain) =
        (play("[events.Throng]\ncrowd = true", &script), play("[events.Throng]\ncrowd = false", &script));
    assert_eq!((outcomes(&crowd), crowd.results()), (vec!["1 success".to_owned()], vec![false.into()]));
    assert_eq!((outcomes(&plain), plain.results()), (vec!["1 preempted".to_owned()], vec![true.into()]));
}

#[test]
fn own_trees_restart_or_resume() {
    let starts = |rules| {
        play(rules, "wait 1 s\nstart Pair one=ana other=ben\nwait 1 s\ntrees ana\n").results()[0][0]["entries"]["starts"].clone()
    };
    assert_eq!([starts(""), starts("[events.Pair]\nafterwards = 'resume'")], ["2", "1"]);
}

#[test]
fn triggers_and_directors_start_events() {
    let trigger =
        "[triggers.cheer]\nwhen = 'holds(ben, box)'\nstart = 'Pair'\nwith = { one = 'ana', other = 'cy' }";
    assert_eq!(outcomes(&play(trigger, "wait 10 s\nben grasp box\nwait 20 s\n")), ["1 success"]);
    let director = "[directors.mingle]\nevery = '10 s'\nstart = 'Throng'\ncast.actors = { among = 'nearby(human, ana, 3 m)', count = [1, 3] }";
    let started = play(director, "wait 60 s\n").events("started");
    assert!((4..=8).contains(&started.len()), "{started:?}");
    assert!(started.iter().all(|event| !event["cast"].to_string().contains("cy")));
}

#[test]
fn a_command_to_an_agent_goes_before_its_own_tree() {
    let scenario =
        "[objects]\nana = { is = 'human', behavior = 'T' }\nbox = { is = 'thing', at = [3, 0, 0] }";
    let desk = pack(&xml("<GoTo spot='0;0;40'/>", ""), scenario);
    let run = desk
        .play("s.toml", "wait 1 s\noffers ana\nana grasp box\nwait 60 s\nexpect ana.position.z > 30 m\n")
        .exits(0);
    assert_says(&run.results()[0], &["ana grasp box"]);
}

#[test]
fn one_conversation_serves_any_number() {
    for count in [2, 3, 8] {
        let names: Vec<String> = (0..count).map(|number| format!("p{number}")).collect();
        let place = |(number, name): (usize, &String)| {
            format!("{name} = {{ is = 'human', at = [{}, 0, {}] }}\n", 3 * number, 2 + number * number % 7)
        };
        let desk = Desk::with(&[(
            "s.toml",
            &format!("[objects]\n{}", names.iter().enumerate().map(place).collect::<String>()),
        )]);
        let mut live = crate::live::viewed(&desk.load("s.toml"), Options::new(Sandbox::new));
        let line =
            format!("begin start Conversation actors=[{}] place=[0 m, 0 m, 0 m] turns=12", names.join(", "));
        live.apply(0, storm_protocol::Command::Line(line));
        let (actors, mut turns) = (live.presenter(0).stage.actors.clone(), Vec::new());
        for _ in 0..3000 {
            live.tick();
            let frame = live.frame(0);
            let bodies: Vec<_> = actors.iter().map(|actor| frame.body(*actor).unwrap()).collect();
            let talk = |body: &storm_protocol::Body| {
                body.acts.iter().find(|act| act.gesture == "talk").map(|act| act.since)
            };
            let Some(speaker) = bodies.iter().position(|body| talk(body).is_some()) else { continue };
            assert_eq!(bodies.iter().filter(|body| talk(body).is_some()).count(), 1);
            assert!(
                bodies.iter().all(|body| body.pace == 0.0 && body.pose.position.length() < 2.0),
                "all arrive first"
            );
            if talk(bodies[speaker]) == Some(frame.tick - 30) {
                turns.push(speaker);
                for listener in (0..count).filter(|other| *other != speaker).map(|other| bodies[other].pose) {
                    let way = (bodies[speaker].pose.position - listener.position).normalize();
                    assert!(
                        (listener.rotation * glam::Vec3::Z).dot(way) > 0.98,
                        "of {count}, one looks away"
                    );
                }
            }
        }
        assert_eq!(turns.len(), 12);
        assert!(turns.windows(2).all(|pair| pair[0] != pair[1]));
    }
}
