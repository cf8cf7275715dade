//! The technician's screen, and text in other scripts.

use serde_json::json;

use super::Window;
use crate::classroom::Class;
use crate::graphics::can_draw;
use crate::support::{Desk, assert_says};

const SMALL: [u32; 2] = [390, 640];

const ENGINE: &str = "[objects]
ana.is = 'human'
drive = { is = 'engine', at = [1, 0, 0], with.switch.on = true }
[procedure]
sequence = ['off', 'why', 'count']
steps.off = { say = 'Stop the drive.', goal = '!drive.on' }
steps.why = { ask = 'Why?', choices = { a = 'To rest', b = 'To be safe' }, answer = 'b' }
steps.count = { ask = 'How many drives?', answer = '1' }
";

const PLUG: &str = "start = ['holds(ana, wrench)']
cameras.near = { at = [0.2, 1, 1.6], target = [0.1, 0.2, 0] }
[objects]
ana = { is = 'human', at = [0, 0, -0.6] }
block = { is = 'threaded_block', with.thread.size = 'M16' }
plug = { is = 'plug', at = [0.3, 0, 0], with.thread.size = 'M16' }
wrench = { is = 'wrench', with.wrench.size = '24 mm' }
[procedure]
sequence = ['tighten']
steps.tighten = { say = 'Tighten the plug to 42 Nm.', goal = 'abs(plug.torque - 42 Nm) < 0.5 Nm' }
";

#[test]
fn a_job_is_done_by_keyboard_alone_in_french_and_its_replay_has_a_timeline() {
    let desk = Desk::with(&[("s.toml", ENGINE)]);
    let arguments = ["view", "s.toml", "--mode", "assess", "--lang", "fr", "--record", "a.rec"];
    let Some(mut window) = Window::open_sized(&desk, &arguments, SMALL) else { return };
    window.find("instruction");
    for absent in ["field \"prompt\"", "timeline", "button \"Pause\"", "button \"Indice\""] {
        assert!(!window.has(absent), "{absent}");
    }
    window.press(&["t", "d r i", "Return"]);
    window.find("choice");
    window.find("focus");
    window.press(&["Return"]);
    window.find("answer \"To be safe\"");
    window.press(&["Tab", "Down"]);
    window.find("focus \"To be safe\"");
    window.press(&["Return"]);
    window.find("field \"answer\"");
    window.press(&["Tab", "1", "Return"]);
    window.find("instruction \"Procédure terminée");
    assert_eq!(window.close()["procedure"], "complete");

    let Some(mut window) = Window::open_sized(&desk, &["replay", "a.rec", "--view"], SMALL) else { return };
    window.find("timeline");
}

#[test]
fn a_menu_keeps_off_its_thing_folds_refusals_and_takes_a_value_from_the_keypad() {
    let desk = Desk::with(&[("s.toml", PLUG)]);
    let arguments = ["view", "s.toml", "--mode", "practise"];
    let Some(mut window) = Window::open_sized(&desk, &arguments, [720, 640]) else { return };
    window.click("thing \"plug\"");
    let [start, end, plug] =
        ["menu \"start\"", "menu \"end\"", "thing \"plug\""].map(|name| window.find(name));
    assert!((0..2).any(|axis| plug[axis] < start[axis] || plug[axis] > end[axis]));
    assert!(!window.has("refusal"));
    window.click("button \"Not now\"");
    window.find("refusal");
    window.click("button \"Not now\"");
    window.click("choice \"Grasp");
    window.click("hand \"plug\"");
    window.click("choice \"Insert");
    window.find("hand \"free\"");
    window.click("button \"Things\"");
    window.click("listed \"plug\"");
    window.click("choice \"Screw");
    for key in ["4", "7", "⬅", "2"] {
        window.click(&format!("key \"{key}\""));
    }
    window.click("button \"OK\"");
    window.find("instruction \"Procedure complete: passed");
    window.click("button \"Steps\"");
    window.find("done \"Tighten the plug");
    assert_says(&window.close()["script"], &["torque=42 N"]);
}

#[test]
fn the_camera_goes_to_the_work_until_it_is_taken_and_a_signpost_gives_it_back() {
    let cameras = "cameras.away = { at = [0, 1, 3], target = [-4, 1, 6] }\n";
    let desk = Desk::with(&[("s.toml", &format!("{cameras}{ENGINE}"))]);
    let Some(mut window) = Window::open_sized(&desk, &["view", "s.toml", "--mode", "guide"], [720, 480])
    else {
        return;
    };
    window.find("callout \"drive\"");
    window.click("button \"Overview\"");
    window.click("signpost \"drive\"");
    window.find("callout \"drive\"");
    window.find("button \"Overview\"");
    window.close();

    let Some(mut window) = Window::open_sized(&desk, &["view", "s.toml", "--mode", "assess"], [720, 480])
    else {
        return;
    };
    window.find("instruction");
    window.settle();
    assert!(!["callout", "signpost", "thing \"drive\""].into_iter().any(|sign| window.has(sign)));
}

#[test]
fn a_trainee_s_window_plays_the_server_s_world_and_outlasts_its_restart() {
    let office = Desk::with(&[("s.toml", ENGINE)]);
    let desk = Desk::new();
    let mut class = Class::serve(&office, &["s.toml", "--mode", "guide"]);
    let arguments = ["join", &class.join_url(), "--name", "Zoé"];
    let Some(mut window) = Window::open_sized(&desk, &arguments, SMALL) else { return };
    // The camera moves again when the guide's advice comes.
    window.find("callout \"drive\"");
    window.click("thing \"drive\"");
    window.click("choice \"Switch off");
    window.find("answer");
    class.order(json!({ "order": "message", "text": "Think first" }));
    window.find("message \"Trainer: Think first\"");
    class.kill();
    window.find("message \"The connection is lost");
    class = Class::serve(&office, &["s.toml"]);
    while window.has("message \"The connection is lost") {}
    window.click("answer \"To be safe\"");
    window.find("field \"answer\"");
    let end = window.close();
    assert_eq!(class.replay(&class.row("Zoé"))["hash"], end["hash"]);
}

#[test]
fn a_script_that_has_no_font_is_named_once() {
    // Unicode gave Garay its characters in 2024, and systems have no font for it yet.
    let desk = Desk::with(&[("s.toml", &ENGINE.replace("Stop the drive.", "停止 أوقف \u{10d50}\u{10d51}"))]);
    let Some(mut window) = Window::open_sized(&desk, &["view", "s.toml", "--mode", "guide"], SMALL) else {
        return;
    };
    window.find("message \"Some text cannot be shown, since this computer has no font for it. Install Noto Sans Garay.\"");
    window.settle();
    assert_eq!(window.said.matches("no installed font").count(), 1, "{}", window.said);
}

#[test]
fn a_film_s_caption_is_legible_in_chinese_from_its_first_picture() {
    if !can_draw() {
        return;
    }
    // Boxes would all look alike.
    let pictures = ["停止", "驱动"].map(|caption| {
        let desk =
            Desk::with(&[("s.toml", &format!("steps = [{{ do = 'die kid', caption = '{caption}' }}]"))]);
        let arguments = ["story", "s.toml", "--size", "320x180", "--quality", "low", "--stills", "board"];
        assert!(!desk.storm(&arguments).exits(0).stderr.contains("no installed font"));
        desk.picture("board/step_001.png")
    });
    assert!(pictures[0] != pictures[1]);
}
