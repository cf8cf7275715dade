//! Whole jobs, from reading their files to their ends.

use std::path::Path;
use std::process::{Command, Stdio};

use storm_pack::Loader;
use tempfile::TempDir;

use crate::measure::{Fallible, compare};
use crate::{built_in, perform, start};

fn storm(arguments: &[&str], cache: &Path) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_storm"));
    command.args(arguments).env("STORM_CACHE", cache).env("STORM_THREADS", "1").stdout(Stdio::null());
    assert!(command.status().is_ok_and(|status| status.success()));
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
