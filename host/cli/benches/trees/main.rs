//! Shows what a tick of a behavior tree costs: Storm with sandboxed leaves, bonsai-bt, and a native floor.

mod bonsai;
mod floor;
#[expect(dead_code, reason = "this benchmark takes its own samples")]
#[path = "../measure/mod.rs"]
mod measure;
mod ours;
mod workload;

use std::time::{Duration, Instant};

use measure::{Fallible, heap};
use storm_pack::Loader;
use storm_sandbox::Compiler;
use workload::{AGENTS, Crowd, EXPECTED, TICKS, senses};

const RUNS: usize = 3;

/// Gives the nanoseconds for one agent in one tick. Writing the senses is not timed.
#[expect(clippy::disallowed_methods, reason = "this is a benchmark")]
fn play(name: &str, crowd: &mut dyn Crowd) -> f64 {
    let mut time = Duration::ZERO;
    for tick in 0..TICKS {
        (0..AGENTS).for_each(|agent| crowd.sense(agent, senses(agent, tick)));
        let started = Instant::now();
        crowd.tick();
        time += started.elapsed();
    }
    assert_eq!(crowd.counts(), EXPECTED, "{name} did other work");
    time.as_secs_f64() * 1e9 / (AGENTS * TICKS) as f64
}

type Maker<'a> = &'a dyn Fn() -> Box<dyn Crowd + 'a>;

fn main() -> Fallible<()> {
    let (scenario, world) = ours::scenario(&mut Loader::new(Compiler::new(None)?))?;
    let engines: [(&str, Maker<'_>); 3] = [
        ("Storm, with sandboxed leaves", &|| Box::new(ours::Storm::new(&scenario, &world))),
        ("bonsai-bt 0.14, typed state", &|| Box::new(bonsai::Bonsai::new())),
        ("A bare native interpreter", &|| Box::new(floor::Floor::new())),
    ];
    let runs: [[f64; 3]; RUNS] =
        std::array::from_fn(|_| engines.map(|(name, make)| play(name, make().as_mut())));
    let medians: [f64; 3] = std::array::from_fn(|engine| {
        let mut times = runs.map(|run| run[engine]);
        times.sort_by(f64::total_cmp);
        times[RUNS / 2]
    });
    println!("{AGENTS} agents for {TICKS} ticks. Each engine gave {EXPECTED:?}.");
    println!("{:<32}{:>20}{:>18}", "", "ns per agent-tick", "bytes per agent");
    for ((name, make), time) in engines.into_iter().zip(medians) {
        let (_, bytes) = heap::weigh(|| {
            let mut crowd: Box<dyn Crowd> = make();
            play(name, crowd.as_mut());
            crowd
        });
        println!("{name:<32}{time:>20.0}{:>18.0}", bytes / AGENTS as f64);
    }
    println!("ratio {:.2}", medians[1] / medians[0]);
    Ok(())
}
