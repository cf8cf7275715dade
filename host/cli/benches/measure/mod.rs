//! How the benchmarks load a scenario and take a ratio.

pub(crate) mod heap;

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use storm_files::Location;
use storm_pack::{Loaded, Loader, Scenario, Target};

pub(crate) type Fallible<Item> = Result<Item, Box<dyn Error>>;

const SAMPLES: usize = 15;

pub(crate) fn load(loader: &mut Loader, text: &str) -> Fallible<Arc<Scenario>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    let Loaded { scenario, diagnostics, .. } =
        loader.load(&Target::Scenario(Location::Disk(file.path().to_owned())));
    diagnostics.first().map_or(Ok(()), |diagnostic| Err(diagnostic.render(false)))?;
    Ok(scenario.ok_or("no scenario")?)
}

pub(crate) fn heading() {
    println!("{:<64}{:>12}{:>12}{:>8}", "", "first, µs", "second, µs", "ratio");
}

/// Prints the medians of interleaved samples, each the mean of `repeats` runs, after one to warm up.
pub(crate) fn compare(what: &str, repeats: u32, mut first: impl FnMut(), mut second: impl FnMut()) {
    let sample =
        |work: &mut dyn FnMut()| microseconds(|| (0..repeats).for_each(|_| work())) / f64::from(repeats);
    let samples: (Vec<f64>, Vec<f64>) =
        (0..=SAMPLES).map(|_| (sample(&mut first), sample(&mut second))).unzip();
    let [first, second] = <[Vec<f64>; 2]>::from(samples).map(|mut times| {
        times[1..].sort_by(f64::total_cmp);
        times[1 + SAMPLES / 2]
    });
    print_row(what, first, second);
}

pub(crate) fn print_row(what: &str, first: f64, second: f64) {
    println!("{what:<64}{first:>12.2}{second:>12.2}{:>8.3}", first / second);
}

#[expect(clippy::disallowed_methods, reason = "this is a benchmark")]
pub(crate) fn microseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e6
}
