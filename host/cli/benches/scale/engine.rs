//! Batches, idle objects, offers, forks and networks.

use std::fmt::Write;
use std::hint::black_box;

use storm_pack::Loader;
use storm_sandbox::Sandbox;
use storm_sim::{Input, SimState, Simulation};
use storm_world::plugin::{Batch, Call, Cells, Column, StepOutput, Trap};
use storm_world::{Plugins, TICKS_PER_SECOND};

use crate::measure::{Fallible, compare, load};
use crate::{built_in, perform, resume, start, tick};

const DRIFT: &str =
    concat!("plugins = ['", env!("CARGO_MANIFEST_DIR"), "/../../tests/scenarios/plugins/drift.wasm']\n");

/// A session cannot be given other plugins, so both sides keep their history by hand: a copy for each second.
pub(crate) fn batches(loader: &mut Loader) -> Fallible<()> {
    let scenario = load(loader, &format!("{DRIFT}[objects]\n{}", drifters(10_000)))?;
    let mut batched = resume(&start(&scenario)?);
    let mut single =
        Simulation::resume(batched.state().clone(), Box::new(OneAtATime(Sandbox::new(&scenario.plugins))));
    let mut one = Vec::new();
    let mut other = Vec::new();
    let tick = |simulation: &mut Simulation, history: &mut Vec<SimState>| {
        assert_eq!(simulation.tick(&Input::default()).events, []);
        history.extend(
            simulation
                .world()
                .tick()
                .is_multiple_of(TICKS_PER_SECOND.into())
                .then(|| simulation.state().clone()),
        );
    };
    let what = "A tick of 10,000 light capacities, over one call each";
    compare(what, TICKS_PER_SECOND, || tick(&mut batched, &mut one), || tick(&mut single, &mut other));
    assert_eq!(batched.hash(), single.hash());
    Ok(())
}

pub(crate) fn idle(loader: &mut Loader) -> Fallible<()> {
    let busy = |idle: usize| format!("{DRIFT}[objects]\n{}{}", drifters(100), scattered(idle));
    let mut crowded = start(&load(loader, &busy(100_000))?)?;
    let mut bare = start(&load(loader, &busy(0))?)?;
    compare(
        "A tick of 100 with 100,000 idle objects, over without",
        600,
        || tick(&mut crowded),
        || tick(&mut bare),
    );
    Ok(())
}

pub(crate) fn offers(loader: &mut Loader) -> Fallible<()> {
    let [large, small] = [100_000, 1_000].map(|count| {
        let simulation =
            resume(&start(&load(loader, &format!("[objects]\nana.is = 'human'\n{}", scattered(count)))?)?);
        let ana = simulation.world().content().find("ana").ok_or("no actor")?;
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
    Ok(())
}

/// Both sides make the same tick again and again. The fork is also dropped.
pub(crate) fn forks(loader: &mut Loader) -> Fallible<()> {
    let scenario = built_in(loader, "workshop")?;
    let script = scenario
        .script
        .as_ref()
        .and_then(|script| script.text.split_once("wait 4 s"))
        .ok_or("no pump is started")?
        .0;
    for (state, wait) in [("raising the pressure", "0.5 s"), ("holding it", "60 s")] {
        let mut session = start(&scenario)?;
        perform(&mut session, &format!("{script}wait {wait}\nexpect pump.on"))?;
        let parent = resume(&session);
        let mut ordinary = resume(&session);
        let again = || {
            ordinary.set_state(parent.state().clone());
            black_box(ordinary.tick(&Input::default()));
        };
        compare(
            &format!("A fork and its tick, over a tick, with the pump {state}"),
            200,
            || drop(parent.fork().tick(&Input::default())),
            again,
        );
    }
    Ok(())
}

pub(crate) fn networks(loader: &mut Loader) -> Fallible<()> {
    let mut large = start(&load(loader, &grid(23))?)?;
    let mut small = start(&load(loader, &grid(8))?)?;
    compare(
        "A tick of a looped grid of 1,012 hoses, over one of 112",
        4,
        || tick(&mut large),
        || tick(&mut small),
    );
    Ok(())
}

fn drifters(count: usize) -> String {
    (0..count).map(|number| format!("drifter{number}.with.drift = {{}}\n")).collect()
}

/// Things on the ground, two metres apart, in a square about the origin.
fn scattered(count: usize) -> String {
    let side = count.isqrt() + 1;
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
    let mut facts = String::new();
    let mut objects = String::new();
    for (x, z) in (0..side * side).map(|node| (node % side, node / side)) {
        let kind = match (x, z) {
            (0, 0) => "'pressure_source', with.source.pressure = '200 bar'",
            _ if x + z == 2 * side - 2 => "'junction', with.vessel.volume = '1000 m3'",
            _ => "'junction'",
        };
        _ = writeln!(objects, "n{x}_{z} = {{ is = {kind}, at = [{x}, 0, {z}] }}");
        for (port, next_x, next_z) in
            [(1, x + 1, z), (3, x, z + 1)].into_iter().filter(|next| next.1.max(next.2) < side)
        {
            let hose = format!("h{x}_{z}_{port}");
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
    fn step(&mut self, call: Call) -> Result<StepOutput, Trap> {
        let column = |numbers: Vec<f64>| Column { cells: Cells::Numbers(numbers), ends: None };
        let mut written = vec![Vec::new(); call.batch.fields.len()];
        let mut timers: Vec<u32> = Vec::new();
        for (row, object) in call.batch.objects.iter().enumerate() {
            let batch = Batch {
                tick: call.batch.tick,
                objects: vec![*object],
                reasons: vec![call.batch.reasons[row]],
                fields: call.batch.fields.iter().map(|field| column(vec![numbers(field)[row]])).collect(),
                views: Vec::new(),
                inbox: Vec::new(),
            };
            let outcome = self.0.step(Call { batch, surroundings: call.surroundings.clone(), ..call })?;
            for ((all, one), given) in written.iter_mut().zip(&outcome.fields).zip(&call.batch.fields) {
                all.push(one.as_ref().map_or(numbers(given)[row], |one| numbers(one)[0]));
            }
            timers.extend(outcome.timers);
        }
        Ok(StepOutput {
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
