//! Shows how the engine's costs grow, as ratios measured in one run: `cargo bench --bench engine`.

mod measure;

use std::fmt::Write;
use std::hint::black_box;
use std::sync::Arc;

use measure::{Fallible, compare, heading, load};
use storm_pack::{Loader, Scenario};
use storm_sandbox::{Compiler, Sandbox};
use storm_sim::{Input, Simulation};
use storm_world::plugin::{Batch, Call, Cells, Column, Outcome, Trap};
use storm_world::{ObjectId, Plugins};

const DRIFT: &str =
    concat!("plugins = ['", env!("CARGO_MANIFEST_DIR"), "/../../tests/scenarios/plugins/drift.wasm']\n");

fn main() -> Fallible<()> {
    let mut loader: Loader = Loader::new(Compiler::new(None)?);
    heading();

    let drifting: Arc<Scenario> = load(&mut loader, &format!("{DRIFT}[objects]\n{}", drifters(10_000)))?;
    let (mut batched, mut single): (Simulation, Simulation) =
        (start(&drifting)?, start_with(&drifting, Box::new(OneAtATime(Sandbox::new(&drifting.plugins))))?);
    compare(
        "A tick of 10,000 light capacities, over one call each",
        2,
        || tick(&mut batched),
        || tick(&mut single),
    );
    assert_eq!(batched.hash(), single.hash());

    let busy = |idle: usize| format!("{DRIFT}[objects]\n{}{}", drifters(100), scattered(idle));
    let (mut crowded, mut bare): (Simulation, Simulation) =
        (start(&*load(&mut loader, &busy(100_000))?)?, start(&*load(&mut loader, &busy(0))?)?);
    compare(
        "A tick of 100 with 100,000 idle objects, over without",
        200,
        || tick(&mut crowded),
        || tick(&mut bare),
    );

    let [large, small] = [100_000, 1_000].map(|count| {
        let simulation: Simulation =
            start(&*load(&mut loader, &format!("[objects]\nana.is = 'human'\n{}", scattered(count)))?)?;
        let ana: ObjectId = simulation.world().content().find("ana").ok_or("no actor")?;
        Fallible::Ok((simulation, ana))
    });
    let ((mut large, in_large), (mut small, in_small)) = (large?, small?);
    assert_eq!(large.offers(in_large).len(), small.offers(in_small).len());
    compare(
        "Offers among 100,000 objects, over among 1,000",
        2,
        || drop(large.offers(in_large)),
        || drop(small.offers(in_small)),
    );

    let (mut large, mut small): (Simulation, Simulation) =
        (start(&*load(&mut loader, &grid(23))?)?, start(&*load(&mut loader, &grid(8))?)?);
    compare("A tick of a grid of 1,012 hoses, over one of 112", 2, || tick(&mut large), || tick(&mut small));
    Ok(())
}

fn start(scenario: &Scenario) -> Fallible<Simulation> {
    start_with(scenario, Box::new(Sandbox::new(&scenario.plugins)))
}

fn start_with(scenario: &Scenario, plugins: Box<dyn Plugins>) -> Fallible<Simulation> {
    Ok(Simulation::start(scenario.setting(), 0, plugins).map_err(|_| "a starting fact is false")?.0)
}

fn tick(simulation: &mut Simulation) {
    assert_eq!(black_box(simulation.tick(&Input::default())).events, []);
}

fn drifters(count: usize) -> String {
    (0..count).map(|number| format!("drifter{number}.with.drift = {{}}\n")).collect()
}

/// Things on the ground, two metres apart, in a square about the origin.
fn scattered(count: usize) -> String {
    let side: usize = count.isqrt() + 1;
    let metres = |step: usize| 2 * step as i64 - 2 * (side / 2) as i64 + 1;
    let thing = |number: usize| {
        format!(
            "thing{number} = {{ is = 'thing', at = [{}, 0, {}] }}\n",
            metres(number % side),
            metres(number / side)
        )
    };
    (0..count).map(thing).collect()
}

/// Junctions joined to their neighbours, with a source filling a vessel so large that it never settles.
fn grid(side: usize) -> String {
    let (mut facts, mut objects): (String, String) = (String::new(), String::new());
    for (x, z) in (0..side * side).map(|node| (node % side, node / side)) {
        let kind: &str = match (x, z) {
            (0, 0) => "'pressure_source', with.source.pressure = '200 bar'",
            _ if x + z == 2 * side - 2 => "'junction', with.vessel.volume = '1000 m3'",
            _ => "'junction'",
        };
        _ = writeln!(objects, "n{x}_{z} = {{ is = {kind}, at = [{x}, 0, {z}] }}");
        for (port, next_x, next_z) in
            [(1, x + 1, z), (3, x, z + 1)].into_iter().filter(|next| next.1.max(next.2) < side)
        {
            let hose: String = format!("h{x}_{z}_{port}");
            _ = writeln!(objects, "{hose} = {{ is = 'hose', at = [{x}, 0, {z}] }}");
            _ = write!(
                facts,
                "'coupled({hose}.a, n{x}_{z}.p{port})', 'coupled({hose}.b, n{next_x}_{next_z}.p{})', ",
                port + 1
            );
        }
    }
    format!("start = [{facts}]\n[objects]\n{objects}")
}

/// Makes one component call for each instance of a kind that has only numbers.
struct OneAtATime(Sandbox);

fn numbers(column: &Column) -> &[f64] {
    if let Cells::Numbers(numbers) = &column.cells { numbers } else { &[] }
}

impl Plugins for OneAtATime {
    fn step(&mut self, call: Call) -> Result<Outcome, Trap> {
        let column = |numbers: Vec<f64>| Column { cells: Cells::Numbers(numbers), ends: None };
        let (mut written, mut timers): (Vec<Vec<f64>>, Vec<u32>) =
            (vec![Vec::new(); call.batch.fields.len()], Vec::new());
        for (row, object) in call.batch.objects.iter().enumerate() {
            let batch: Batch = Batch {
                tick: call.batch.tick,
                objects: vec![*object],
                reasons: vec![call.batch.reasons[row]],
                fields: call.batch.fields.iter().map(|field| column(vec![numbers(field)[row]])).collect(),
                views: Vec::new(),
                inbox: Vec::new(),
            };
            let outcome: Outcome =
                self.0.step(Call { batch, surroundings: call.surroundings.clone(), ..call })?;
            written
                .iter_mut()
                .zip(outcome.fields.iter().flatten())
                .for_each(|(all, one)| all.extend(numbers(one)));
            timers.extend(outcome.timers);
        }
        Ok(Outcome {
            fields: written.into_iter().map(column).map(Some).collect(),
            timers,
            outbox: Vec::new(),
        })
    }

    fn check(&mut self, call: Call) -> Result<Vec<u32>, Trap> {
        self.0.check(call)
    }

    fn fresh(&self) -> Box<dyn Plugins> {
        self.0.fresh()
    }
}
