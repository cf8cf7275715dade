//! Generated circuits, solved by Storm and by ngspice, before and after a wire is moved.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::{Desk, skip};

const BLOCKS: usize = 12;
const LOADS: usize = 24;
/// A wire of 50 m and 1.5 mm² of copper, in ohms.
const WIRE: f64 = 1.72e-8 * 50.0 / 1.5e-6;

/// One circuit, as a scenario's objects and as SPICE's elements. Both name a terminal alike.
#[derive(Default)]
struct Circuit {
    objects: String,
    elements: String,
    wires: Vec<[String; 2]>,
    terminals: Vec<String>,
}

impl Circuit {
    fn generate(seed: u8, phases: usize) -> Self {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut below = |count: usize| random.next_u32() as usize % count;
        let mut circuit = Self::default();
        let supply = format!("with.supply = {{ phases = {phases}, rated_voltage = '400 V' }}");
        circuit.add("s", &format!("is = 'three_phase_supply', {supply}"), &["n"]);
        let voltage = if phases == 3 { 400.0 / 3_f64.sqrt() } else { 400.0 };
        circuit.elements += "vn s.n 0 0\n";
        for phase in 0..phases.max(1) {
            let (line, angle) = (format!("s.l{}", phase + 1), -120 * phase as i32);
            writeln!(
                circuit.elements,
                "v{phase} e{phase} 0 dc {voltage} ac {voltage} {angle}\nrs{phase} e{phase} {line} 0.2"
            )
            .unwrap();
            circuit.wires.push([line, format!("b{}.top", phase + 1)]);
        }
        circuit.wires.push(["s.n".to_owned(), "b0.top".to_owned()]);
        (0..BLOCKS).for_each(|block| circuit.add(&format!("b{block}"), "is = 'terminal_block'", &["top"]));
        for load in 0..LOADS {
            // The first loads form a chain, so that no block floats.
            let one = if load + 1 < BLOCKS { load } else { below(BLOCKS) };
            let other = (one + 1 + if load + 1 < BLOCKS { 0 } else { below(BLOCKS - 1) }) % BLOCKS;
            let name = format!("x{load}");
            let ends = circuit.add_load(
                &name,
                if load < BLOCKS || phases == 0 { 0 } else { below(3) },
                20 + below(400),
            );
            for (end, block) in ends.into_iter().zip([one, other]) {
                circuit.wires.push([format!("b{block}.top"), format!("{name}.{end}")]);
            }
        }
        circuit
    }

    fn add(&mut self, name: &str, keys: &str, terminals: &[&str]) {
        writeln!(self.objects, "{name} = {{ at = [0, 1, 0], {keys} }}").unwrap();
        self.terminals.extend(terminals.iter().map(|terminal| format!("{name}.{terminal}")));
    }

    /// Adds a resistor, a capacitor or a motor, and returns its terminals.
    fn add_load(&mut self, name: &str, kind: usize, size: usize) -> [&'static str; 2] {
        let (keys, elements, ends) = match kind {
            0 => (
                format!("is = 'resistor', with.load.resistance = '{size} ohm'"),
                format!("r{name} {name}.x1 {name}.x2 {size}"),
                ["x1", "x2"],
            ),
            1 => (
                format!("is = 'capacitor', with.capacitor.capacitance = '{} µF'", size / 10),
                format!("c{name} {name}.plus {name}.minus {}u", size / 10),
                ["plus", "minus"],
            ),
            _ => {
                let (resistance, inductance) =
                    (0.8 * size as f64, 0.6 * size as f64 / std::f64::consts::TAU / 50.0);
                (
                    format!(
                        "is = 'single_phase_motor', with.motor.rated_current = '{} A'",
                        230.0 / size as f64
                    ),
                    format!("r{name} {name}.u {name}.m {resistance}\nl{name} {name}.m {name}.v {inductance}"),
                    ["u", "v"],
                )
            }
        };
        self.add(name, &keys, &ends);
        writeln!(self.elements, "{elements}").unwrap();
        ends
    }

    fn scenario(&self) -> String {
        let mut text = "imports = ['trades']\nstart = ['wears(ana, gloves, ana.left_hand)', 'holds(ana, driver)']\n[objects]\n\
            ana = { is = 'human', at = [0, 0, 0.5] }\ngloves.is = 'insulating_gloves'\ndriver.is = 'cross_screwdriver'\n"
            .to_owned();
        for (number, [from, to]) in self.wires.iter().enumerate() {
            writeln!(text, "w{number} = {{ is = 'wire', with.wire = {{ from = '{from}', to = '{to}', length = '50 m' }} }}").unwrap();
        }
        text + &self.objects
    }

    /// Script lines that expect what ngspice finds at each terminal, to 0.5%.
    fn expectations(&self, desk: &Desk, is_direct: bool) -> String {
        let node = |text: &str| text.replace(".bottom", ".top");
        let mut netlist = format!("circuit\n{}", self.elements);
        for (number, [from, to]) in self.wires.iter().enumerate() {
            writeln!(netlist, "rw{number} {} {} {WIRE}", node(from), node(to)).unwrap();
        }
        netlist += if is_direct { ".control\nop\n" } else { ".control\nac lin 1 50 50\n" };
        let prints = self
            .terminals
            .iter()
            .enumerate()
            .map(|(number, name)| format!("let out{number} = mag(v(\"{name}\"))\nprint out{number}\n"));
        desk.write("c.cir", netlist + &prints.collect::<String>() + "quit\n.endc\n.end\n");
        let output = Command::new("ngspice").arg("-b").arg(desk.path("c.cir")).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let found: BTreeMap<usize, f64> = printed
            .lines()
            .filter_map(|line| line.strip_prefix("out")?.split_once(" = "))
            .map(|(number, volts)| (number.parse().unwrap(), volts.parse().unwrap()))
            .collect();
        assert_eq!(found.len(), self.terminals.len(), "{printed}");
        let expect = |(number, volts): (&usize, &f64)| {
            format!(
                "expect abs({}.voltage - {volts:.6} V) <= 0.005 * {volts:.6} V + 5 mV\n",
                self.terminals[*number]
            )
        };
        found.iter().map(expect).collect()
    }
}

#[test]
fn generated_circuits_agree_with_ngspice_before_and_after_a_wire_is_moved() {
    if Command::new("ngspice").arg("--version").output().is_err() {
        return skip("there is no ngspice");
    }
    for (seed, phases) in (0..12).zip([0, 1, 3].into_iter().cycle()) {
        let mut circuit = Circuit::generate(seed, phases);
        let desk = Desk::with(&[("s.toml", &circuit.scenario())]);
        let before = circuit.expectations(&desk, phases == 0);
        let moved = circuit.wires.len() - 1;
        let is_used =
            |block: &String| circuit.wires[moved - 1..].iter().any(|[from, _]| from.starts_with(block));
        let target =
            (0..BLOCKS).map(|block| format!("b{block}.")).find(|block| !is_used(block)).unwrap() + "bottom";
        circuit.wires[moved][0].clone_from(&target);
        let after = circuit.expectations(&desk, phases == 0);
        assert_ne!(before, after);
        let script = format!(
            "wait 1 s\n{before}ana disconnect w{moved}.a\nana connect w{moved}.a {target}\nwait 1 s\n{after}"
        );
        desk.play("s.toml", &script).exits(0);
    }
}
