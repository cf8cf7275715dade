//! Thread sizes: how they are read, and which go together.

use std::fmt::Write;

use crate::support::{Desk, assert_says, start, value};

const INCH: f64 = 25.4;

/// A scenario with a plug `pN` for each size, one to a line from line 2.
fn plugs<'a>(sizes: impl Iterator<Item = &'a str>) -> String {
    let mut text = "[objects]\n".to_owned();
    for (number, size) in sizes.enumerate() {
        writeln!(text, "p{number} = {{ is = 'plug', with.thread.size = '{size}' }}").unwrap();
    }
    text
}

#[test]
fn every_spelling_of_a_size_gives_its_name_and_its_standard_figures() {
    // The name, the pitch and the head in millimetres, and other spellings.
    let sizes: &[(&str, f64, f64, &[&str])] = &[
        ("M1.6", 0.35, 3.2, &["M1,6"]),
        ("M2", 0.4, 4.0, &["M2x0.4", "M2x3"]),
        ("M2.5", 0.45, 5.0, &["M2.5x6"]),
        ("M3", 0.5, 5.5, &["M3x3", "M3x.5"]),
        ("M3.5", 0.6, 6.0, &[]),
        ("M7", 1.0, 11.0, &[]),
        (
            "M10",
            1.5,
            17.0,
            &["M10x30", "m 10 x 30 mm", "M10x1.50", "M10-6g", "M10x30-8.8", "M10x30 A2-70", "M10 RH"],
        ),
        (
            "M10x1.25",
            1.25,
            17.0,
            &["M10-1.25x30", "M10x30x1.25", "M10 × 1,25–6H/6g", "M10*1.25", "M10 P1.25", "MF10x1.25"],
        ),
        (
            "M10 LH",
            1.5,
            17.0,
            &["M10-LH", "M10LH", "M10 left hand", "M10x1.5-5g6g-L-LH", "M10-6g-LH", "LH M10"],
        ),
        ("M16x1.5", 1.5, 24.0, &["M16x1.5-6g", "M16x1.5 6H", "\u{a0}M16\u{a0}x\u{a0}1.5 "]),
        ("M24", 3.0, 36.0, &["M24-4.6"]),
        ("M25x1.5", 1.5, 41.0, &[]),
        ("M27", 3.0, 41.0, &["M27x3"]),
        ("M33", 3.5, 50.0, &[]),
        ("M39", 4.0, 60.0, &[]),
        ("M48", 5.0, 75.0, &[]),
        ("M64", 6.0, 95.0, &["M64x200"]),
        ("M72x6", 6.0, 105.0, &[]),
        ("Tr20x4", 4.0, 30.0, &["TR 20x4-7e"]),
        ("0-80", INCH / 80.0, 5.0 / 32.0 * INCH, &["#0 UNF"]),
        ("1-64", INCH / 64.0, 5.0 / 32.0 * INCH, &["#1-64 UNC"]),
        ("2-56", INCH / 56.0, 3.0 / 16.0 * INCH, &["#2 UNC", ".086-56"]),
        ("4-40", INCH / 40.0, 0.25 * INCH, &["4-40 x 1/2", "4x40"]),
        ("10-24", INCH / 24.0, 0.375 * INCH, &["#10 UNC", "No. 10-24", ".190-24", "10-24 UNC-2A", "10 UNC"]),
        (
            "1/4-20",
            INCH / 20.0,
            7.0 / 16.0 * INCH,
            &["1/4x20", "¼-20", "1/4 x 1 UNC", "1/4-20 x 1-1/2\"", "1/4 20 TPI"],
        ),
        ("5/16-24", INCH / 24.0, 0.5 * INCH, &["5/16 UNF", ".312-24", "0.3125-24"]),
        ("7/16-14", INCH / 14.0, 0.625 * INCH, &[]),
        (
            "1/2-13",
            INCH / 13.0,
            0.75 * INCH,
            &["1/2 UNC", "1/2\"-13 UNC-2A x 2", ".500-13", "1/2-13NC", "1/2 - 13 unc 3b"],
        ),
        ("1/2-20 LH", INCH / 20.0, 0.75 * INCH, &["1/2-20 UNF-2A-LH", "1/2-20UNFLH", "1/2-20 (LH)"]),
        ("11/16-12", INCH / 12.0, 17.0 / 16.0 * INCH, &[]),
        ("1-8", INCH / 8.0, 1.5 * INCH, &["1\" UNC", "1.000-8", "1 in-8"]),
        ("1-14", INCH / 14.0, 1.5 * INCH, &["1-14 UNF", "1-14 UNS"]),
        (
            "1 1/16-12",
            INCH / 12.0,
            1.625 * INCH,
            &["1-1/16-12 UN", "1 1/16-12 JIC", "1.1/16-12", "1.0625-12"],
        ),
        ("1 1/4-7", INCH / 7.0, 1.875 * INCH, &["1¼ UNC"]),
        ("2-4.5", INCH / 4.5, 3.0 * INCH, &["2-4 1/2 UNC", "2-4½"]),
        ("1/2-10 ACME", INCH / 10.0, 0.75 * INCH, &["1/2-10 Acme-2G"]),
        ("1/8-27 NPT", INCH / 27.0, 7.0 / 16.0 * INCH, &["1/8 NPT"]),
        ("1/2-14 NPT", INCH / 14.0, 0.875 * INCH, &["1/2 NPT", "1/2-14 MNPT", "NPT 1/2\"", "1/2″ NPT male"]),
        ("1-11.5 NPT", INCH / 11.5, 1.375 * INCH, &["1 NPT", "1-11 1/2 NPT", "1-11-1/2 NPT"]),
        ("G1/4", INCH / 19.0, 17.0, &["1/4-19 BSPP"]),
        ("G1/2", INCH / 14.0, 27.0, &["G ½ A", "1/2-14 BSPP", "1/2 BSP", "G1/2B", "PF 1/2"]),
        ("G1", INCH / 11.0, 41.0, &["G1A", "1\" BSP"]),
        ("R1 1/4", INCH / 11.0, 55.0, &["1-1/4 BSPT", "R 1.1/4"]),
        ("Rc1/8", INCH / 28.0, 13.0, &["RC 1/8"]),
        ("1/2-12 BSW", INCH / 12.0, 0.82 * INCH, &["1/2 BSW", "W1/2-12", "1/2 Whitworth"]),
        ("1/4-26 BSF", INCH / 26.0, 0.445 * INCH, &["1/4 BSF"]),
        ("2BA", 0.81, 8.225, &["2 BA"]),
    ];
    let spellings: Vec<_> =
        sizes.iter().flat_map(|size| size.3.iter().chain([&size.0]).map(move |text| (*text, size))).collect();
    let desk = Desk::with(&[("s.toml", &plugs(spellings.iter().map(|(text, _)| *text)))]);
    let simulation = start(&desk.load("s.toml"));
    for (number, (text, (name, pitch, head, _))) in spellings.into_iter().enumerate() {
        let field = |field: &str| value(&simulation, &format!("p{number}.thread.{field}"));
        assert_eq!(field("size").as_text(), *name, "{text}");
        for (figure, expected) in [("pitch", pitch), ("head", head)] {
            let found = field(figure).as_number() * 1000.0;
            assert!((found - expected).abs() < 1e-6, "the {figure} of {text} is {found}, not {expected}");
        }
    }
}

#[test]
fn only_threads_that_really_mate_engage() {
    // The outer thread, the inner one, and whether they go together.
    let pairs = [
        ("1/2-14 NPT", "1/2-14 BSPP", false),
        ("1/2-14 NPT", "1/2 BSPT", false),
        ("1/2-14 NPT", "1/2-14", false),
        ("1/2-20 LH", "1/2-20", false),
        ("1 1/16-12", "11/16-12", false),
        ("1/4-20 UNC", "1/4 BSW", false),
        ("1/2-10 ACME", "1/2-10", false),
        ("1\"-64", "1-64", false),
        ("M10", "M10x1.25", false),
        ("G1/2", "Rc1/2", false),
        ("R1/2", "Rc3/4", false),
        ("R1/2 LH", "Rc1/2", false),
        ("1/4-28 UNJF", "1/4-28 UNF", false),
        ("1/2 NPSM", "1/2 NPT", false),
        ("M27", "M27x3", true),
        ("M10x30", "M10", true),
        ("M16x1.5-6g", "M16x1.5-6H", true),
        ("1/2-13 UNC-2A", "1/2-13 UNC-2B", true),
        ("1/2-20 LH", "1/2 UNF left", true),
        ("G1/2A", "1/2 BSPP", true),
        ("R1/2", "Rc1/2", true),
        ("1/2 BSPT", "Rp1/2", true),
        ("R1/2", "G1/2", true),
        ("1/2 NPT", "1/2-14 NPTF", true),
        ("1/4-28 UNF", "1/4-28 UNJF-3B", true),
    ];
    let (mut scenario, mut script) = ("[objects]\nana = { is = 'human' }\n".to_owned(), String::new());
    for (number, (outer, inner, mates)) in pairs.into_iter().enumerate() {
        // Either half may be the one in hand.
        for (name, held, held_size, fixed, fixed_size) in
            [("a", "plug", outer, "hole", inner), ("b", "nut", inner, "stud", outer)]
        {
            let (part, hole) = (format!("{name}{number}"), format!("{name}{number}_mate"));
            writeln!(scenario, "{part} = {{ is = '{held}', with.thread.size = '{held_size}' }}").unwrap();
            writeln!(scenario, "{hole} = {{ is = '{fixed}', with.thread.size = '{fixed_size}' }}").unwrap();
            script += &match mates {
                true => {
                    format!("ana grasp {part}\nana insert {part} {hole}\nexpect engaged({part}, {hole})\n")
                }
                false => format!(
                    "ana grasp {part}\nrefuse ana insert {part} {hole} because wrong_size\nana release {part}\n"
                ),
            };
        }
    }
    Desk::with(&[("s.toml", &scenario), ("s.script", &script)]).storm(&["run", "s.toml"]).exits(0);
}

#[test]
fn a_size_that_cannot_be_read_is_an_error_on_its_own_line() {
    let (unknown, no_pitch, wrong_pitch) = ("cannot read", "needs its pitch", "does not suit");
    let sizes = [
        ("", unknown),
        ("big", unknown),
        ("M", unknown),
        ("M0", no_pitch),
        ("M10 fine", unknown),
        ("M10x1.5L", unknown),
        ("M10x1x1.25", unknown),
        ("M16xPh3P1.5", unknown),
        ("Tr40x14P7", unknown),
        ("10x30", unknown),
        ("11/4-7", unknown),
        ("1/0-13", unknown),
        ("9/16 NPT", unknown),
        ("G1/2 NPT", unknown),
        ("M25", no_pitch),
        ("1/2", no_pitch),
        ("4 UNC", no_pitch),
        ("M10x3", wrong_pitch),
        ("1/2-20 UNC", wrong_pitch),
        ("1/2-13 NPT", wrong_pitch),
        ("1/2-0", wrong_pitch),
    ];
    let desk = Desk::with(&[("s.toml", &plugs(sizes.iter().map(|(size, _)| *size)))]);
    for command in ["check", "run"] {
        let errors = desk.storm(&[command, "s.toml", "--json"]).exits(2).events("error");
        assert_eq!(errors.len(), sizes.len(), "{errors:#?}");
        for (line, (size, words)) in (2..).zip(sizes) {
            let error = errors.iter().find(|error| error["line"] == line && error["file"] == "s.toml");
            assert_says(error.unwrap()["message"].as_str().unwrap(), &[&format!("`{size}`"), words]);
        }
    }
}

#[test]
fn an_inherited_size_is_reported_once_where_it_was_written() {
    let scenario = "[types.odd]\nis = 'plug'\nwith.thread.size = 'PG9'\n\
                    [objects]\none = { is = 'odd', with.thread.head = '20 mm' }\nother = { is = 'odd' }\n";
    let errors =
        Desk::with(&[("s.toml", scenario)]).storm(&["check", "s.toml", "--json"]).exits(2).events("error");
    assert_eq!(errors.iter().map(|error| &error["line"]).collect::<Vec<_>>(), [3]);
}

#[test]
fn any_size_serves_once_its_figures_are_given() {
    let scenario = "start = ['screwed(gland, box)', 'screwed(ring, shaft)']\n[objects]\n\
        gland = { is = 'plug', with.thread = { size = 'PG9', pitch = '1.41 mm', head = '19 mm', rated_torque = '4 Nm' } }\n\
        box = { is = 'hole', with.thread = { size = 'PG9', pitch = '1.41 mm', head = '19 mm', rated_torque = '4 Nm' } }\n\
        ring = { is = 'nut', with.thread = { size = 'M25', pitch = '1.5 mm' } }\n\
        shaft = { is = 'stud', with.thread.size = 'M25x1.5' }\n";
    let script = "expect gland.torque == 4 Nm && gland.strip_torque == 12 Nm && screwed(ring, shaft)\n";
    Desk::with(&[("s.toml", scenario)]).play("s.toml", script).exits(0);
}

#[test]
fn a_left_hand_thread_turns_the_other_way() {
    let scenario = "start = ['engaged(right, a, turns = 0.25)', 'engaged(left, b, turns = 0.25)']\n[objects]\n\
        right = { is = 'plug' }\na = { is = 'hole' }\n\
        left = { is = 'plug', with.thread.size = 'M12-LH' }\nb = { is = 'hole', with.thread.size = 'M12 LH' }\n";
    let simulation = start(&Desk::with(&[("s.toml", scenario)]).load("s.toml"));
    let degrees = |part: &str| value(&simulation, &format!("{part}.heading")).as_number().to_degrees();
    assert_eq!(["right", "left"].map(|part| degrees(part).round().rem_euclid(360.0)), [270.0, 90.0]);
}
