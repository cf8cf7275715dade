//! What a viewer is told of an agent's trees, and where breakpoints pause it.

use storm_protocol::{Command, When};
use storm_sandbox::Sandbox;
use storm_session::Options;

use crate::live::Watcher;
use crate::support::{assert_says, load};
use crate::trees::{pack, xml};

const BODY: &str = "<Sequence><Script code='laps += 1'/><Sleep name='rest' msec='1000'/><Mock name='last' returns='SF'/></Sequence>";
const SCENE: &str = "[objects]\nana = { is = 'human', behavior = { tree = 'T', with.laps = 0 } }\nben = { is = 'human', at = [2, 0, 0] }";

fn run_to_break(watcher: &mut Watcher) -> Option<u64> {
    watcher.obey(Command::Pause(false), 0);
    (0..200).any(|_| watcher.live.tick()).then(|| watcher.live.frame(0).tick)
}

#[test]
fn breakpoints_pause_the_present_and_the_past_and_change_nothing() {
    let desk = pack(&xml(BODY, ""), SCENE);
    let mut watcher = Watcher::of(&desk.load("s.toml"), Options::new(Sandbox::new));
    let trees = watcher.obey(Command::Trees(Some(watcher.id("ana"))), 5).trees.unwrap();
    let statuses: Vec<&str> = trees.trees[0].nodes.iter().map(|node| &*node.status).collect();
    assert_eq!(statuses, ["RUNNING", "SUCCESS", "RUNNING", "IDLE"]);
    let place = trees.trees[0].nodes[3].place.clone();
    watcher.obey(Command::Break { place: place.clone(), when: Some(When::Fails) }, 0);
    assert_eq!([run_to_break(&mut watcher), run_to_break(&mut watcher)], [Some(62), Some(124)]);

    let frame = watcher.obey(Command::BackToBreak, 0);
    let trees = frame.trees.unwrap();
    assert_eq!((frame.tick, frame.clock.is_paused, trees.hit), (62, true, Some(place.clone())));
    assert_eq!(trees.trees[0].entries, [("laps".to_owned(), "2".to_owned())]);
    assert_eq!(watcher.obey(Command::BackToBreak, 0).tick, 62);
    assert_says(watcher.log.last().unwrap(), &["No breakpoint was met in the last 2 s"]);

    watcher.obey(Command::Break { place: place.clone(), when: Some(When::Starts) }, 0);
    assert_eq!(watcher.obey(Command::Seek(10), 0).trees.unwrap().hit, None);
    assert_eq!(run_to_break(&mut watcher), Some(31));
    watcher.obey(Command::Trees(Some(watcher.id("ben"))), 0);
    assert_eq!(run_to_break(&mut watcher), None);
    watcher.assert_replays(&desk, "s.toml");
}

#[test]
fn a_trainee_is_sent_no_tree() {
    let options = Options { players: vec!["ben".to_owned()], ..Options::new(Sandbox::new) };
    let mut watcher = Watcher::of(&pack(&xml(BODY, ""), SCENE).load("s.toml"), options);
    let frame = watcher.obey(Command::Trees(Some(watcher.id("ana"))), 5);
    assert!(!frame.has_trees && frame.trees.is_none());
}

#[test]
fn the_soldier_gives_orders_from_menus_while_their_tree_runs() {
    let mut watcher = Watcher::of(&load("market".as_ref()), Options::new(Sandbox::new));
    assert_eq!(watcher.live.presenter(0).stage.actors[0], watcher.id("soldier"));
    watcher.obey(Command::Trees(Some(watcher.id("robot"))), 150);
    for (thing, order, tree) in
        [("satchel", "Fetch", "Pickup"), ("sly", "Tail", "FollowTarget"), ("robot", "Lead", "Follow")]
    {
        watcher.choose(thing, order, &[], 30);
        assert_eq!(watcher.live.frame(0).trees.unwrap().trees[0].title, tree);
    }
    watcher.assert_replays(&crate::support::Desk::new(), "market");
}
