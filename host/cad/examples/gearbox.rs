//! Models the manual's gearbox, in millimetres with Z up:
//! `cargo run --release --example gearbox -- docs/examples/gearbox.step`.

use std::error::Error;
use std::f64::consts::{FRAC_PI_2, TAU};

use occt_wasm::{DocumentHandle, OcctKernel, OcctResult, ShapeHandle};

type Made = OcctResult<ShapeHandle>;
type Color = [f64; 3];

const PAINT: Color = [0.05, 0.2, 0.42];
const STEEL: Color = [0.55, 0.57, 0.6];
const BLACK: Color = [0.05, 0.05, 0.06];
const BRONZE: Color = [0.62, 0.36, 0.1];
const FIBRE: Color = [0.1, 0.36, 0.16];
const ORANGE: Color = [0.8, 0.22, 0.02];

const INPUT: [f64; 2] = [-34.0, 0.0];
const OUTPUT: [f64; 2] = [20.0, 0.0];
const SCREWS: [[f64; 2]; 6] =
    [[-79.0, -49.0], [0.0, -49.0], [79.0, -49.0], [-79.0, 49.0], [0.0, 49.0], [79.0, 49.0]];
const DOWELS: [[f64; 2]; 2] = [[-79.0, 15.0], [79.0, -15.0]];
const FEET: [[f64; 2]; 4] = [[-98.0, -38.0], [98.0, -38.0], [-98.0, 38.0], [98.0, 38.0]];
const CENTRE: [f64; 2] = [0.0; 2];

struct Modeller {
    kernel: OcctKernel,
    document: DocumentHandle,
    root: i32,
}

impl Modeller {
    fn block(&mut self, [x, y]: [f64; 2], bottom: f64, top: f64) -> Made {
        self.kernel.make_box_from_corners(-x / 2.0, -y / 2.0, bottom, x / 2.0, y / 2.0, top)
    }

    fn rod(&mut self, [x, y]: [f64; 2], diameter: f64, bottom: f64, top: f64) -> Made {
        let rod = self.kernel.make_cylinder(diameter / 2.0, top - bottom)?;
        self.kernel.translate(rod, x, y, bottom)
    }

    fn drill(
        &mut self,
        shape: ShapeHandle,
        places: &[[f64; 2]],
        diameter: f64,
        [bottom, top]: [f64; 2],
    ) -> Made {
        places.iter().try_fold(shape, |shape, place| {
            let hole = self.rod(*place, diameter, bottom, top)?;
            self.kernel.cut(shape, hole)
        })
    }

    fn ring(&mut self, outer: f64, bore: f64, height: f64) -> Made {
        let rod = self.rod(CENTRE, outer, 0.0, height)?;
        self.drill(rod, &[CENTRE], bore, [0.0, height])
    }

    /// Rods on one axis, each as its diameter and its top.
    fn turned(&mut self, bottom: f64, steps: &[(f64, f64)]) -> Made {
        let first = self.rod(CENTRE, steps[0].0, bottom, steps[0].1)?;
        steps.windows(2).try_fold(first, |shape, pair| {
            let next = self.rod(CENTRE, pair[1].0, pair[0].1, pair[1].1)?;
            self.kernel.fuse(shape, next)
        })
    }

    /// A prism whose corners are each a radius and a share of a turn.
    fn prism(&mut self, corners: &[(f64, f64)], bottom: f64, top: f64) -> Made {
        let point = |corner: usize| {
            let (radius, turn) = corners[corner % corners.len()];
            (radius * libm::cos(TAU * turn), radius * libm::sin(TAU * turn))
        };
        let edge = |corner: usize| {
            let ((x, y), (next_x, next_y)) = (point(corner), point(corner + 1));
            self.kernel.make_line_edge(x, y, bottom, next_x, next_y, bottom)
        };
        let edges = (0..corners.len()).map(edge).collect::<Result<Vec<_>, _>>()?;
        let outline = self.kernel.make_wire(&edges)?;
        let face = self.kernel.make_face(outline)?;
        self.kernel.extrude(face, 0.0, 0.0, top - bottom)
    }

    fn hexagon(&mut self, flats: f64, bottom: f64, top: f64) -> Made {
        self.prism(
            &[0, 1, 2, 3, 4, 5].map(|corner| (flats / 3_f64.sqrt(), f64::from(corner) / 6.0)),
            bottom,
            top,
        )
    }

    /// A gear of module 3, with a tooth's middle `phase` teeth round from X.
    fn gear(&mut self, teeth: u32, phase: f64) -> Made {
        let pitch = 1.5 * f64::from(teeth);
        let outline = [(-3.6, -0.3), (2.6, -0.1), (2.6, 0.1), (-3.6, 0.3)];
        let tooth = |tooth: u32| {
            outline
                .map(|(height, side)| (pitch + height, (f64::from(tooth) + phase + side) / f64::from(teeth)))
        };
        let blank = self.prism(&(0..teeth).flat_map(tooth).collect::<Vec<_>>(), 0.0, 20.0)?;
        self.drill(blank, &[CENTRE], 17.0, [0.0, 20.0])
    }

    fn add(
        &mut self,
        name: &str,
        color: Color,
        shape: ShapeHandle,
        places: &[[f64; 2]],
        z: f64,
    ) -> OcctResult<()> {
        // A cut gives a compound, whose color would not be written.
        let shape = self.kernel.get_sub_shapes(shape, "solid")?[0];
        for [x, y] in places {
            let placed =
                self.kernel.xcaf_add_component(self.document, self.root, shape, *x, *y, z, 0.0, 0.0, 0.0)?;
            let product = self.kernel.xcaf_get_referred_label(self.document, placed)?;
            self.kernel.xcaf_set_name(self.document, product, name)?;
            self.kernel.xcaf_set_color(self.document, product, color[0], color[1], color[2])?;
        }
        Ok(())
    }

    fn housing(&mut self) -> OcctResult<()> {
        let (walls, foot, cavity) = (
            self.block([170.0, 110.0], 0.0, 60.0)?,
            self.block([216.0, 110.0], 0.0, 10.0)?,
            self.block([146.0, 86.0], 16.0, 60.0)?,
        );
        let mut housing = self.kernel.fuse(walls, foot)?;
        housing = self.kernel.cut(housing, cavity)?;
        housing = self.drill(housing, &[INPUT, OUTPUT], 32.0, [7.0, 16.0])?;
        housing = self.drill(housing, &SCREWS, 5.0, [42.0, 60.0])?;
        housing = self.drill(housing, &DOWELS, 5.0, [50.0, 60.0])?;
        housing = self.drill(housing, &FEET, 11.0, [0.0, 10.0])?;
        // The drain plug is drawn along Z, and is laid on its side.
        let (shank, head, hole) = (
            self.rod(CENTRE, 10.0, 44.0, 55.0)?,
            self.hexagon(17.0, 55.0, 61.4)?,
            self.rod(CENTRE, 8.5, 42.0, 55.0)?,
        );
        let plug = self.kernel.fuse(shank, head)?;
        let [plug, hole] = [plug, hole].map(|shape| {
            let lying = self.kernel.rotate(shape, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_PI_2)?;
            self.kernel.translate(lying, -50.0, 0.0, 24.0)
        });
        housing = self.kernel.cut(housing, hole?)?;
        housing = self.kernel.unify_same_domain(housing)?;
        self.add("housing", PAINT, housing, &[CENTRE], 0.0)?;
        self.add("drain screw", BRONZE, plug?, &[CENTRE], 0.0)?;
        let dowel = self.rod(CENTRE, 5.0, 0.0, 18.0)?;
        self.add("dowel pin", STEEL, dowel, &DOWELS, 50.0)
    }

    fn gear_train(&mut self) -> OcctResult<()> {
        let bearing = self.ring(32.0, 15.0, 9.0)?;
        self.add("bearing", STEEL, bearing, &[INPUT, OUTPUT], 7.0)?;
        self.add("bearing", STEEL, bearing, &[INPUT, OUTPUT], 61.0)?;
        let lower = [(15.0, 16.0), (22.0, 26.0), (17.0, 46.0)];
        let input = self.turned(8.0, &[&lower[..], &[(15.0, 104.0), (10.0, 120.0)]].concat())?;
        self.add("input shaft", STEEL, input, &[INPUT], 0.0)?;
        let output = self.turned(8.0, &[&lower[..], &[(15.0, 112.0)]].concat())?;
        self.add("output shaft", STEEL, output, &[OUTPUT], 0.0)?;
        let (pinion, wheel, spacer) =
            (self.gear(12, 0.0)?, self.gear(24, 0.5)?, self.ring(21.0, 15.0, 15.0)?);
        self.add("pinion", STEEL, pinion, &[INPUT], 26.0)?;
        self.add("bronze gear", BRONZE, wheel, &[OUTPUT], 26.0)?;
        self.add("spacer", BLACK, spacer, &[INPUT, OUTPUT], 46.0)?;
        let pulley = self.turned(0.0, &[(22.0, 11.0), (56.0, 14.0), (46.0, 24.0), (56.0, 27.0)])?;
        let pulley = self.drill(pulley, &[CENTRE], 15.0, [0.0, 27.0])?;
        self.add("pulley", ORANGE, pulley, &[INPUT], 77.0)?;
        let (washer, nut) = (self.ring(24.0, 10.5, 2.0)?, self.hexagon(17.0, 0.0, 8.0)?);
        self.add("M10 washer", STEEL, washer, &[INPUT], 104.0)?;
        let nut = self.drill(nut, &[CENTRE], 8.5, [0.0, 8.0])?;
        self.add("M10 nut", BLACK, nut, &[INPUT], 106.0)
    }

    fn cover(&mut self) -> OcctResult<()> {
        let (sheet, opening, slab) = (
            self.block([170.0, 110.0], 60.0, 61.0)?,
            self.block([146.0, 86.0], 60.0, 61.0)?,
            self.block([170.0, 110.0], 61.0, 76.0)?,
        );
        let gasket = self.kernel.cut(sheet, opening)?;
        let cover = self.drill(slab, &[INPUT, OUTPUT], 32.0, [61.0, 70.0])?;
        let cover = self.drill(cover, &[INPUT, OUTPUT], 16.0, [61.0, 76.0])?;
        for (name, color, shape) in [("gasket", FIBRE, gasket), ("cover", PAINT, cover)] {
            let shape = self.drill(shape, &SCREWS, 6.6, [60.0, 76.0])?;
            let shape = self.drill(shape, &DOWELS, 5.0, [60.0, 70.0])?;
            self.add(name, color, shape, &[CENTRE], 0.0)?;
        }
        let (screw, socket) = (self.turned(-30.0, &[(6.0, 0.0), (10.0, 6.0)])?, self.hexagon(5.0, 2.5, 6.0)?);
        let screw = self.kernel.cut(screw, socket)?;
        self.add("cap screw", BLACK, screw, &SCREWS, 76.0)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name the file to write")?;
    let mut kernel = storm_cad::Kernel::load(storm_files::cache_folder().as_deref(), None, || {})?.start()?;
    let (document, empty) = (kernel.xcaf_new_document()?, kernel.make_compound(&[])?);
    let root = kernel.xcaf_add_shape(document, empty)?;
    kernel.xcaf_set_name(document, root, "gearbox")?;
    let mut modeller = Modeller { kernel, document, root };
    modeller.housing()?;
    modeller.gear_train()?;
    modeller.cover()?;
    Ok(std::fs::write(path, modeller.kernel.xcaf_export_step(document)?)?)
}
