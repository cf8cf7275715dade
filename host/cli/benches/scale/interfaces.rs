//! Each command and each page, on an input and on one that is ten times larger. Each command is timed once.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;
use storm_pack::Loader;
use tempfile::TempDir;

use crate::commands::{command, postal_round, storm};
use crate::drafts::draft;
use crate::measure::{Fallible, microseconds, print_row};

/// A later command reads what an earlier one has written.
const COMMANDS: [&str; 15] = [
    "check pack",
    "doc --pack pack",
    "bundle pack -o pack.storm",
    "shell pack",
    "shot pack -o pack.png",
    "film pack -o film.gif --for 5s --size 640x360 --rate 24",
    "verify pack -o job.script",
    "test pack",
    "run pack --script job.script --record job.rec",
    "replay job.rec",
    "report job.rec -o debrief.html",
    "manual pack -o manual.html",
    "tree palette --pack pack",
    "tree check trees.xml",
    "tree run trees.xml",
];

/// Another program's file: a sequence of subtrees, each with eight nodes and two leaves of its own.
fn trees(count: usize) -> String {
    let each = |text: fn(usize) -> String| (0..count).map(text).collect::<String>();
    let subtree = |number| {
        format!(
            r#"<BehaviorTree ID="T{number}"><Fallback><Sequence><Check{number} goal="{{goal}}"/>
            <Script code="count := {number} + 1"/><Inverter><IsNear/></Inverter></Sequence>
            <RetryUntilSuccessful num_attempts="3"><Go{number} goal="{{goal}}"/></RetryUntilSuccessful>
            </Fallback></BehaviorTree>"#
        )
    };
    format!(
        r#"<root BTCPP_format="4" main_tree_to_execute="Main">
        <BehaviorTree ID="Main"><Sequence>{}</Sequence></BehaviorTree>{}</root>"#,
        each(|number| format!(r#"<SubTree ID="T{number}" goal="{{goal}}"/>"#)),
        each(subtree),
    )
}

fn time(mut command: Command) -> f64 {
    microseconds(|| assert!(command.stdin(Stdio::null()).status().is_ok_and(|status| status.success())))
}

/// The time until the window has drawn its first frame. None if there is no display.
fn time_window(mut command: Command) -> Option<f64> {
    command.env("STORM_LOG", "storm_viewer::frames=trace").stderr(Stdio::piped());
    let mut window = command.spawn().ok()?;
    let (mut log, mut has_drawn) =
        (BufReader::new(window.stderr.take()?).lines().map_while(Result::ok), false);
    let time = microseconds(|| has_drawn = log.any(|line| line.contains("drawn in")));
    _ = (window.kill(), window.wait());
    has_drawn.then_some(time)
}

pub(crate) fn drafts(_: &mut Loader) -> Fallible<()> {
    let (large, small) = (TempDir::new()?, TempDir::new()?);
    let sizes = [(20, large.path()), (2, small.path())];
    let [first, second] =
        sizes.map(|(copies, folder)| microseconds(|| assert!(draft(copies, folder).is_ok())));
    print_row("`new --from`, large over small", first, second);
    for (copies, folder) in sizes {
        std::fs::write(folder.join("trees.xml"), trees(100 * copies))?;
    }
    let cache = small.path().join("cache");
    storm(&["check", &small.path().join("pack").display().to_string()], &cache);
    let within = |line: &str, folder: &Path| {
        let mut command = command(&Vec::from_iter(line.split(' ')), &cache);
        command.current_dir(folder).stderr(Stdio::null());
        command
    };
    for line in COMMANDS {
        let [first, second] = sizes.map(|(_, folder)| time(within(line, folder)));
        print_row(&format!("`{}`, large over small", line.split(" -").next().unwrap_or(line)), first, second);
    }
    match sizes.map(|(_, folder)| time_window(within("view pack", folder))) {
        [Some(first), Some(second)] => print_row("`view`, large over small", first, second),
        _ => println!("The window was not timed. It needs a display, such as `xvfb-run` gives."),
    }
    let [first, second] =
        ["standard", "nav2"].map(|pack| time(command(&["plugin", "test", pack], &cache.join(pack))));
    print_row("`plugin test` with a cold cache, on 11 plugins over 1", first, second);
    pages(sizes)
}

fn pages(sizes: [(usize, &Path); 2]) -> Fallible<()> {
    let inputs = |(copies, folder): (usize, &Path)| -> Fallible<_> {
        Ok(json!({ "folder": folder, "story": postal_round(10 * copies, folder)?, "trainees": 15 * copies }))
    };
    let given =
        json!({ "storm": env!("CARGO_BIN_EXE_storm"), "sizes": [inputs(sizes[0])?, inputs(sizes[1])?] });
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/browser/pages.cjs");
    if !Command::new("node").args([script, &given.to_string()]).status().is_ok_and(|status| status.success())
    {
        println!("The pages were not timed. They need node, chromium, and playwright-core in NODE_PATH.");
    }
    Ok(())
}
