//! Whole jobs, from reading their files to their ends.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use storm_pack::Loader;
use tempfile::TempDir;

use crate::measure::{Fallible, compare, print_row};
use crate::{built_in, perform, start};

/// The most resident memory that each crowd may take, in megabytes, within so long a run.
const PEAKS: [(&str, &str, f64); 2] =
    [("market/crowd_1k", "5 min", 200.0), ("market/crowd_10k", "1 min", 500.0)];

pub(crate) fn command(arguments: &[&str], cache: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_storm"));
    command.args(arguments).env("STORM_CACHE", cache).env("STORM_THREADS", "1").stdout(Stdio::null());
    command
}

pub(crate) fn storm(arguments: &[&str], cache: &Path) {
    assert!(command(arguments, cache).status().is_ok_and(|status| status.success()));
}

/// The peak so far of a running process's resident memory. Only Linux tells it in this way.
fn peak_megabytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

pub(crate) fn peaks(_: &mut Loader) -> Fallible<()> {
    let cache = TempDir::new()?;
    storm(&["run", "market", "--for", "1 s"], cache.path());
    for (scenario, time, budget) in PEAKS {
        let mut child = command(&["run", scenario, "--for", time], cache.path()).spawn()?;
        let mut peak = None;
        while child.try_wait()?.is_none() {
            peak = peak_megabytes(child.id()).or(peak);
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!(child.wait()?.success());
        let Some(peak) = peak else { continue };
        print_row(&format!("The peak of {scenario} in {time}, over its budget (MB)"), peak, budget);
        (peak <= budget).then_some(()).ok_or("a crowd is over its memory budget")?;
    }
    Ok(())
}

pub(crate) fn starting(_: &mut Loader) -> Fallible<()> {
    let caches = TempDir::new()?;
    let mut count: u32 = 0;
    let cold = || {
        count += 1;
        storm(&["run", "workshop/nailing"], &caches.path().join(count.to_string()));
    };
    compare(
        "`run workshop/nailing` with a warm cache, over a cold one",
        1,
        || storm(&["run", "workshop/nailing"], &caches.path().join("warm")),
        cold,
    );
    Ok(())
}

/// Four people go to and fro and talk. The time is that of reading, ordering and performing it.
pub(crate) fn stories(loader: &mut Loader) -> Fallible<()> {
    let (town, folder) = (built_in(loader, "western")?, TempDir::new()?);
    let step = |number: usize| {
        let (one, other) = [("jesse", "kid"), ("sheriff", "rose")][number % 2];
        match number / 2 % 5 {
            4 => format!("(talk {one} {other})\n"),
            turn => format!("(walk {} {})\n", [one, other][turn % 2], ["street", "saloon"][turn / 2]),
        }
    };
    let [long, short] = [1000, 100].map(|steps: usize| {
        let file = folder.path().join(format!("{steps}.plan"));
        let (written, town) = (std::fs::write(&file, (0..steps).map(step).collect::<String>()), &town);
        assert!(written.is_ok());
        move || {
            assert_eq!(
                start(town)
                    .and_then(|mut session| perform(&mut session, &format!("story '{}'", file.display())))
                    .err()
                    .map(|number| number.to_string()),
                None
            )
        }
    });
    compare("A story of 1,000 steps, over one of 100", 1, long, short);
    Ok(())
}

/// A courier goes along a road and stamps a parcel at each place, so the set grows with the plan. Returns the
/// arguments of `storm` that perform it.
pub(crate) fn postal_round(steps: usize, folder: &Path) -> Fallible<Vec<String>> {
    const DOMAIN: &str = "(define (domain post) (:types person place parcel)
        (:action walk :parameters (?c - person ?a ?b - place) :precondition (and (at ?c ?a) (road ?a ?b))
            :effect (and (not (at ?c ?a)) (at ?c ?b)))
        (:action stamp :parameters (?c - person ?p - parcel ?a - place) :precondition (and (at ?c ?a) (at ?p ?a))
            :effect (stamped ?p)))";
    let each =
        |text: fn(usize, usize) -> String| (1..=steps / 2).map(|to| text(to - 1, to)).collect::<String>();
    let problem = format!(
        "(define (problem round) (:domain post) (:objects courier - person p0 - place {})
         (:init (at courier p0) {}) (:goal (and)))",
        each(|_, to| format!("p{to} - place b{to} - parcel ")),
        each(|from, to| format!("(road p{from} p{to}) (road p{to} p{from}) (at b{to} p{to}) ")),
    );
    let plan = each(|from, to| format!("(walk courier p{from} p{to})\n(stamp courier b{to} p{to})\n"));
    let mut arguments = Vec::new();
    for (argument, text) in [("story", &*plan), ("--domain", DOMAIN), ("--problem", &problem)] {
        let file = folder.join(format!("{steps}{argument}"));
        std::fs::write(&file, text)?;
        arguments.extend([argument.to_owned(), file.display().to_string()]);
    }
    Ok(arguments)
}

pub(crate) fn films(_: &mut Loader) -> Fallible<()> {
    let folder = TempDir::new()?;
    let (cache, shots) = (folder.path().join("cache"), folder.path().join("shots").display().to_string());
    let [long, short] = [postal_round(200, folder.path())?, postal_round(20, folder.path())?];
    let edit = |story: &[String]| {
        storm(&Vec::from_iter(story.iter().map(String::as_str).chain(["--shots", &shots])), &cache)
    };
    compare("Editing a film of 200 steps, over one of 20", 1, || edit(&long), || edit(&short));
    Ok(())
}
