//! What `storm shot` draws, judged by the pixels.

use crate::graphics::{BLUE, GREEN, RED, can_draw, distance, middle, pure};
use crate::support::{Desk, assert_says};

/// Only her hands and head are green.
const NAILING: &str = r##"
start = ["holds(ana, nail)"]
[objects]
ana = { is = "human", at = [0, 0, -1.6], look = { figure = "person", skin = "#00ff00", hat = "none" } }
bench = { is = "bench" }
nail = { is = "nail" }
hammer = { is = "hammer", on = "bench", at = [0.3, 0, 0] }
plank = { is = "plank", on = "bench", at = [-0.3, 0, 0] }
"##;

#[test]
fn the_hammer_s_pixels_move_to_the_hand_and_stay_there() {
    if !can_draw() {
        return;
    }
    let script = "ana grasp hammer\nwait 1 s\nana walk to=[1.5 m, 0, -1 m]\n";
    let desk = Desk::with(&[("s.toml", NAILING), ("s.script", script)]);
    let shots = ["0s", "2s", "3s"]
        .map(|at| desk.shoot("s.toml", &format!("--at {at} --camera 0.6,1.8,2.4:0.5,1,-0.6")));
    let gaps = shots.each_ref().map(|shot| {
        let skin = pure(&shot.picture, GREEN).into_iter();
        skin.map(|point| distance(point, shot.centre("hammer"))).fold(f64::MAX, f64::min)
    });
    assert!(gaps[0] > 35.0 && gaps[1] < 25.0 && gaps[2] < 25.0, "{gaps:?}");
    assert!(shots[1].centre("hammer")[1] < shots[0].centre("hammer")[1] - 20.0, "it must be lifted");
    assert!(shots[2].centre("hammer")[0] > shots[1].centre("hammer")[0] + 50.0, "it must go with her");
}

#[test]
fn the_hammer_lands_on_the_nail_as_the_nail_goes_in() {
    if !can_draw() {
        return;
    }
    let desk = Desk::with(&[("s.toml", NAILING), ("s.script", "ana grasp hammer\nana nail plank\n")]);
    let blows: Vec<u64> = desk
        .storm(&["run", "s.toml", "--json"])
        .events("notice")
        .iter()
        .map(|blow| blow["tick"].as_u64().unwrap())
        .collect();
    // From the side, at the height of the plank's top.
    let at = |tick: u64| {
        desk.shoot("s.toml", &format!("--at {tick}tick --camera -1.1,0.96,-0.05:-0.1,1.05,-0.05"))
    };
    let (raised, landed, later) = (at(blows[1] - 6), at(blows[1]), at(blows[2] + 9));
    let gap = |shot: &crate::graphics::Shot| shot.extent("nail")[1] - shot.extent("hammer")[3];
    assert!(gap(&raised) > 60.0 && gap(&landed).abs() < 4.0, "{} {}", gap(&raised), gap(&landed));
    let [left, _, right, _] = landed.extent("hammer");
    assert!((left..right).contains(&landed.centre("nail")[0]));
    assert!(
        raised.extent("nail")[1] + 5.0 < landed.extent("nail")[1]
            && landed.extent("nail")[1] + 5.0 < later.extent("nail")[1]
    );
}

#[test]
fn a_needle_a_hose_and_a_leak_follow_the_run() {
    if !can_draw() {
        return;
    }
    let desk = Desk::new();
    let needle = |at: &str| {
        let shot = desk.shoot("workshop", &format!("--at {at} --camera 0.95,1.03,-0.72:0.95,1.03,-1"));
        let [left, top, right, bottom] = shot.extent("unit.gauge");
        let is_red = |[red, green, _]: [u8; 3]| red > 110 && u32::from(red) > 2 * u32::from(green);
        let points = (left as u32..right as u32)
            .flat_map(|x| (top as u32..bottom as u32).map(move |y| [x.into(), y.into()]));
        middle(&points.filter(|point| is_red(shot.color_at(*point))).collect::<Vec<_>>())
    };
    // At rest it points down and to the left, and at 200 bar straight up, from the middle of the picture.
    let (rest, full) = (needle("0s"), needle("30s"));
    assert!(
        rest[0] < 305.0 && rest[1] > 255.0 && (full[0] - 320.0).abs() < 5.0 && full[1] < 225.0,
        "{rest:?} {full:?}"
    );

    let (dry, wet) = ["26.2s", "30.5s"]
        .map(|at| desk.shoot("workshop", &format!("--at {at} --camera 0.65,1.4,-0.8:0.65,0.9,-0.82")))
        .into();
    let oil = |shot: &crate::graphics::Shot| {
        shot.picture.pixels().filter(|pixel| pixel[0] > 130 && pixel[2] < 30).count()
    };
    assert!(oil(&dry) < 200 && oil(&wet) > 3000, "{} {}", oil(&dry), oil(&wet));

    let front = desk.shoot("workshop", "--at 70s --camera 0,1,-2.5:0,0.6,-0.8");
    let ends = ["supply.a", "supply.b"].map(|end| front.centre(end));
    let [left, _, right, bottom] = front.extent("supply");
    assert!(
        ends.iter().all(|end| (left - 10.0..right + 10.0).contains(&end[0]) && bottom > end[1] + 150.0),
        "it must hang between {ends:?}"
    );
}

#[test]
fn pieces_follow_fields_and_an_inherited_look_takes_the_new_size() {
    if !can_draw() {
        return;
    }
    let scenario = r##"
[types.signal]
size = [1, 1, 1]
fields = { on = false }
look = [
    { shape = "sphere", size = [0.3, 0.3, 0.3], at = [-1, 1, 0], color = "#ff0000", when = "self.on" },
    { shape = "box", size = [0.2, 0.2, 0.2], at = [0, 1, 0], color = "#00ff00", joint = { slide = "y", by = "self.on ? 0.5 m : 0" } },
    { shape = "cone", size = [0.2, 0.2, 0.2], at = [1, 1, 0], color = "#0000ff", scale = "self.on ? 2 : 1" },
]
[verbs.flip]
roles.signal = "signal"
reach = false
effects = ["signal.on = true"]
[objects]
ana = { is = "human", at = [0, 0, 9] }
signal = { is = "signal" }
usual = { is = "crate", at = [-1, 0, 0] }
wide = { is = "crate", at = [1, 0, 0], size = [1.2, 0.6, 0.6] }
"##;
    let desk = Desk::with(&[("s.toml", scenario), ("s.script", "wait 1 s\nana flip signal\n")]);
    let [off, on] = ["0s", "2s"].map(|at| desk.shoot("s.toml", &format!("--at {at} --camera 0,1,5:0,1,0")));
    assert!(pure(&off.picture, RED).is_empty() && pure(&on.picture, RED).len() > 500);
    assert!(
        (middle(&pure(&off.picture, GREEN))[1] - middle(&pure(&on.picture, GREEN))[1] - 66.0).abs() < 4.0
    );
    assert!((pure(&on.picture, BLUE).len() as f64 / pure(&off.picture, BLUE).len() as f64 - 4.0).abs() < 0.5);
    assert!((off.pixels("wide") as f64 / off.pixels("usual") as f64 - 1.9).abs() < 0.2);
}

#[test]
fn things_cast_shadows_under_a_sky() {
    if !can_draw() {
        return;
    }
    let desk = Desk::with(&[("s.toml", "objects.roof = { at = [0, 2, 0], size = [2, 0.1, 2] }")]);
    let above = desk.shoot("s.toml", "--camera 0,14,0:0,0,0");
    let brightness = |point| above.color_at(point).into_iter().map(u32::from).sum::<u32>();
    // The sun is towards +X and +Z.
    assert!(brightness([235.0, 190.0]) + 60 < brightness([405.0, 290.0]));
    let [red, _, blue] = desk.shoot("s.toml", "--camera 0,1,9:0,2,0").color_at([20.0, 20.0]);
    assert!(blue > red + 30);
}

#[test]
fn gestures_change_a_figure_s_outline_and_working_ones_touch_their_target() {
    if !can_draw() {
        return;
    }
    // Rows in the air, seen from the side, each figure with a target in front of it.
    let figure = |(position, gesture): (usize, &&str)| {
        let (x, y) = ((position % 5) as f64 * 2.6, (position / 5) as f64 * 2.2);
        let acting =
            format!("is = 'robot', turn = 90, gesture = {{ name = '{gesture}', at = '{gesture}_mark' }}");
        format!(
            "{gesture} = {{ at = [{x}, {y}, 0], {acting} }}\n{gesture}_mark = {{ at = [{}, {}, 0], size = [0.1, 0.3, 0.1] }}\n",
            x + 1.2,
            y + 0.7
        )
    };
    let figures: String = storm_protocol::GESTURES.iter().enumerate().map(figure).collect();
    let scenario = format!(
        "cameras.side = {{ at = [5.5, 5.4, 100], target = [5.5, 5.4, 0], fov = 6.6 }}\n[objects]\n{figures}"
    );
    let shot = Desk::with(&[("s.toml", &scenario)]).shoot("s.toml", "--at 0.6s");
    let size = |name: &str| [2, 3].map(|far| shot.extent(name)[far] - shot.extent(name)[far - 2]);
    let [width, height] = size("idle");
    for (gesture, share) in [("crouch", 0.75), ("sit", 0.85), ("fall", 0.3)] {
        assert!(size(gesture)[1] < share * height, "{gesture}");
    }
    for gesture in ["run", "carry", "talk", "point", "aim", "offer"] {
        assert!(size(gesture)[0] > 1.15 * width, "{gesture}");
    }
    for gesture in ["reach", "put", "insert", "strike", "turn", "steady"] {
        let gap = shot.extent(&format!("{gesture}_mark"))[0] - shot.extent(gesture)[2];
        assert!(gap <= 2.0, "{gesture} must touch its target");
    }
}

#[test]
fn a_thousand_figures_take_no_more_nodes_than_ten() {
    if !can_draw() {
        return;
    }
    let [few, many] = [10, 1000].map(|count| {
        let figure = |number: u32| {
            format!(
                "p{number} = {{ is = '{}', at = [{}, 0, {}] }}\n",
                ["human", "robot"][number as usize % 2],
                number % 40,
                number / 40 * 2
            )
        };
        Desk::with(&[("s.toml", &format!("[objects]\n{}", (0..count).map(figure).collect::<String>()))])
            .shoot("s.toml", "")
    });
    assert!((0..1000).filter(|number| many.pixels(&format!("p{number}")) > 0).count() > 990);
    assert_eq!(few.end["nodes"], many.end["nodes"]);
    assert_eq!(many.end["nodes"], 9, "the eight primitives, and the ground and sky");
}

#[test]
fn a_picture_is_repeatable_and_leaves_the_run_as_it_was() {
    if !can_draw() {
        return;
    }
    let desk = Desk::new();
    let [one, other] = [(); 2].map(|()| desk.shoot("workshop", "--at 12s --camera follow:ben"));
    assert!(one.picture == other.picture && one.pixels("ben") > 5000);
    assert_eq!(one.end["hash"], desk.storm(&["run", "workshop", "--for", "12s", "--json"]).end()["hash"]);
    assert!(desk.shoot("workshop", "--at 11s --camera first-person").pixels("wrench") > 300);
}

#[test]
fn a_machine_with_no_adapter_or_display_is_told_what_to_install() {
    let desk = Desk::new();
    let failure = |arguments: &[&str], variables: &[(&str, &str)]| {
        let mut command = desk.command(arguments);
        let output = command
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(3) && !message.contains("panicked"), "{message}");
        message
    };
    if cfg!(target_os = "linux") {
        let no_drivers = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"]
            .map(|variable| (variable, "none.json"));
        assert_says(
            failure(&["shot", "workshop", "-o", "a.png"], &no_drivers),
            &["no graphics adapter", "mesa-vulkan-drivers"],
        );
        assert!(!desk.path("a.png").exists());
        assert_says(failure(&["view", "workshop"], &[]), &["no display", "xvfb"]);
        if can_draw() {
            let dead = desk.path("no-such-display").display().to_string();
            assert_says(
                failure(&["view", "workshop"], &[("WAYLAND_DISPLAY", &dead)]),
                &["cannot be opened", "libxkbcommon"],
            );
        }
    }
}

#[test]
fn wrong_options_are_refused_before_anything_is_drawn() {
    let desk = Desk::with(&[("kept.script", "mine")]);
    let cases = [
        ("shot workshop -o a.jpg", "must end in `.png`"),
        ("shot workshop -o nowhere/a.png", "no such folder"),
        ("shot workshop -o a.png --size 0x100", "1280x720"),
        ("shot workshop -o a.png --at 12", "12 s"),
        ("shot workshop -o a.png --camera folow", "`follow`"),
        ("shot workshop -o a.png --camera follow:anna", "`ana`"),
        ("shot workshop -o a.png --clip walk", "for a model"),
        ("view workshop --write-script kept.script", "there already"),
    ];
    for (line, words) in cases {
        assert_says(desk.storm(&line.split(' ').collect::<Vec<_>>()).exits(2).stderr, &[words]);
    }
}

#[test]
fn the_gears_are_hidden_until_the_gearbox_is_exploded_or_cut() {
    if !can_draw() {
        return;
    }
    let desk = Desk::new();
    let shots = ["--camera gearbox", "--explode", "--section=gearbox --depth 0.5"]
        .map(|options| desk.shoot("gearbox", options));
    assert_eq!(shots.each_ref().map(|shot| shot.pixels("gearbox.bronze_gear") > 0), [false, true, true]);
    let heights = ["housing", "bronze_gear", "cover", "pulley"]
        .map(|part| shots[1].centre(&format!("gearbox.{part}"))[1]);
    assert!(heights.is_sorted_by(|lower, higher| lower > higher), "{heights:?}");
    let refused = desk.storm(&["shot", "gearbox", "-o", "a.png", "--explode=tray"]).exits(2);
    assert_says(&refused.stderr, &["nothing is fastened"]);
}
