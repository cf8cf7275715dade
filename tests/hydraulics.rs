//! The network against reference figures, a direct solve, and the closed form of bleeding down.

use std::f64::consts::PI;

use proptest::prelude::*;
use storm_sim::Simulation;

use crate::properties::seeded;
use crate::support::{Desk, start, value, wait};

/// Its two nodes, its length in metres and its bore in millimetres.
type Hose = (usize, usize, f64, f64);

fn resistance(length: f64, bore_mm: f64) -> f64 {
    128.0 * 870.0 * 46e-6 * length
        / (PI * (bore_mm * 1e-3) * (bore_mm * 1e-3) * (bore_mm * 1e-3) * (bore_mm * 1e-3))
}

/// `nodes` are inline tables. Each gets a port for each hose that meets it.
fn build(nodes: &[String], hoses: &[Hose]) -> Simulation {
    let (mut facts, mut objects, mut ports) = (Vec::new(), String::new(), vec![String::new(); nodes.len()]);
    for (number, (from, to, length, bore)) in hoses.iter().enumerate() {
        objects += &format!(
            "h{number} = {{ is = 'hose', at = [{number}, 0, 5], with.hose = {{ length = '{length} m', bore = '{bore} mm' }} }}\n"
        );
        for (end, node) in [("a", from), ("b", to)] {
            facts.push(format!("'coupled(h{number}.{end}, n{node}.to{number}{end})'"));
            ports[*node] += &format!(", parts.to{number}{end}.is = 'sealed_port'");
        }
    }
    for (number, node) in nodes.iter().enumerate() {
        objects += &format!("n{number} = {{ {node}, at = [{number}, 0, 0]{} }}\n", ports[number]);
    }
    start(
        &Desk::with(&[("s.toml", &format!("start = [{}]\n[objects]\n{objects}", facts.join(", ")))])
            .load("s.toml"),
    )
}

fn source(pascals: f64) -> String {
    format!("is = 'pressure_source', with.source.pressure = '{pascals} Pa'")
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[test]
fn the_bridge_matches_the_reference_before_and_after_a_hose_is_removed() {
    let readings = "show sa.flow\nshow sb.flow\nshow ab.flow\nshow at.flow\nshow bt.flow\nshow a.pressure\nshow b.pressure\n";
    let removal = "ana unscrew bt.a\nana remove bt.a\nana release bt.a\nana unscrew bt.b\nana remove bt.b\n";
    let results = Desk::new()
        .play("workshop/bridge", &format!("wait 1 s\n{readings}{removal}{readings}"))
        .exits(0)
        .results();
    let litres_a_minute_then_bar = [
        4.6596,
        3.6313,
        1.0283,
        3.6313,
        4.6596,
        3.04582,
        1.95418,
        3.4644,
        0.7646,
        -0.7646,
        4.2289,
        0.0,
        3.54709,
        4.35872_f64,
    ];
    assert_eq!(results.len(), litres_a_minute_then_bar.len());
    for (result, expected) in results.iter().zip(litres_a_minute_then_bar) {
        assert_close(result["value"].as_f64().unwrap(), expected, 1e-4 * expected.abs());
    }
}

/// Gauss-Jordan on the whole matrix. Nodes 0 and 1 are held.
fn direct_solve(count: usize, held: [f64; 2], hoses: &[Hose]) -> Vec<f64> {
    let mut rows = vec![vec![0.0; count + 1]; count];
    for (from, to, length, bore) in hoses {
        for (near, far) in [(*from, *to), (*to, *from)] {
            rows[near][near] += 1.0 / resistance(*length, *bore);
            rows[near][far] -= 1.0 / resistance(*length, *bore);
        }
    }
    for (node, pressure) in held.into_iter().enumerate() {
        rows[node].fill(0.0);
        (rows[node][node], rows[node][count]) = (1.0, pressure);
    }
    for pivot in 0..count {
        let unit: Vec<f64> = rows[pivot].iter().map(|cell| cell / rows[pivot][pivot]).collect();
        for row in &mut rows {
            let factor = row[pivot];
            row.iter_mut().zip(&unit).for_each(|(cell, unit)| *cell -= factor * unit);
        }
        rows[pivot] = unit;
    }
    rows.iter().map(|row| row[count]).collect()
}

fn assert_matches_direct_solve(count: usize, held: [f64; 2], hoses: &[Hose]) {
    let nodes: Vec<String> =
        held.map(source).into_iter().chain((2..count).map(|_| "is = 'junction'".to_owned())).collect();
    let mut simulation = build(&nodes, hoses);
    wait(&mut simulation, 60);
    let pressures = direct_solve(count, held, hoses);
    for (node, expected) in pressures.iter().enumerate() {
        assert_close(value(&simulation, &format!("n{node}.pressure")).as_number(), *expected, 1e-6 * held[0]);
    }
    for (number, (from, to, length, bore)) in hoses.iter().enumerate() {
        let expected = (pressures[*from] - pressures[*to]) / resistance(*length, *bore);
        assert_close(
            value(&simulation, &format!("h{number}.flow")).as_number(),
            expected,
            1e-4 * expected.abs() + 1e-10,
        );
    }
}

#[test]
fn generated_networks_match_a_direct_solve() {
    let hose = (any::<usize>(), any::<usize>(), 0.2..10.0, 3.0..20.0);
    let network = (3..30_usize, 1e5..3e7, 0.0..1e5, prop::collection::vec(hose, 30..70));
    let test = |(count, high, low, drawn): (usize, f64, f64, Vec<Hose>)| {
        // The first hoses make a tree, so that every node is connected. The rest make loops.
        let place = |(number, (one, other, length, bore)): (usize, Hose)| match number + 1 {
            node if node < count => (one % node, node, length, bore),
            _ => (one % count, other % count, length, bore),
        };
        assert_matches_direct_solve(
            count,
            [high, low],
            &drawn.into_iter().enumerate().map(place).collect::<Vec<Hose>>(),
        );
        Ok(())
    };
    seeded(24).run(&network, test).unwrap();
}

#[test]
fn a_looped_grid_of_a_thousand_hoses_matches_a_direct_solve() {
    let side = 23;
    // The two held nodes are at opposite corners.
    let node = |x: usize, y: usize| match x * side + y {
        1 => side * side - 1,
        last if last == side * side - 1 => 1,
        other => other,
    };
    let hoses = (0..side).flat_map(|x| {
        (1..side).flat_map(move |y| {
            [(node(x, y - 1), node(x, y), 1.0, 6.0), (node(y - 1, x), node(y, x), 2.0, 8.0)]
        })
    });
    assert_matches_direct_solve(side * side, [2e7, 0.0], &hoses.collect::<Vec<Hose>>());
}

#[test]
fn bleeding_down_follows_the_closed_form() {
    for (litres, length, bore) in [(15.0, 0.3, 1.5), (100.0, 1.0, 2.0), (2.0, 0.2, 1.0)] {
        let vessel =
            format!("is = 'junction', with.vessel = {{ volume = '{litres} L', pressure = '200 bar' }}");
        let mut simulation = build(&[vessel, source(0.0)], &[(0, 1, length, bore)]);
        let time_constant = resistance(length, bore) * litres * 1e-3 / 1.5e9;
        while simulation.world().seconds() < 3.0 * time_constant {
            wait(&mut simulation, 1);
            let expected =
                value(&simulation, &format!("200 bar * exp(-time() / {time_constant} s)")).as_number();
            assert_close(value(&simulation, "n0.pressure").as_number(), expected, 0.005 * expected);
        }
    }
}

#[test]
fn a_slow_leak_is_solved_seldom_and_follows_the_closed_form() {
    let vessel = "is = 'junction', with.vessel = { volume = '1000 L', pressure = '200 bar' }".to_owned();
    let mut simulation = build(&[vessel, source(0.0)], &[(0, 1, 20.0, 1.0)]);
    let time_constant = resistance(20.0, 1.0) * 1.0 / 1.5e9;
    let mut pressures = Vec::new();
    for _ in 0..1800 {
        wait(&mut simulation, 1);
        let expected = value(&simulation, &format!("200 bar * exp(-time() / {time_constant} s)")).as_number();
        pressures.push(value(&simulation, "n0.pressure").as_number());
        assert_close(pressures[pressures.len() - 1], expected, 1e-4 * expected);
    }
    pressures.dedup();
    assert!((55..90).contains(&pressures.len()), "{} steps in a minute", pressures.len());
}

#[test]
fn a_hose_with_an_unused_end_carries_nothing() {
    let scenario = "start = ['coupled(pump.p1, h.a)', 'coupled(h.b, g.a)']\n[objects]\n\
                    pump = { is = 'pressure_source', with.source.pressure = '200 bar' }\nh.is = 'hose'\ng.is = 'hose'\n";
    Desk::with(&[("s.toml", scenario)])
        .play("s.toml", "wait 1 s\nexpect h.flow == 0 && abs(g.pressure - 200 bar) < 1 Pa\n")
        .exits(0);
}
