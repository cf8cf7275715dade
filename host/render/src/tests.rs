//! Ghosts, accents, sections and marks, judged by the pixels.

use std::collections::BTreeSet;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use kiss3d::window::{NumSamples, Window};
use storm_protocol::{Color, Finish, Primitive, ThingId, Viewpoint};
use storm_scene::{Drawing, Lens, Scene, Section, Shape};

use crate::coloring::thing_in;
use crate::desktop::open_headless;
use crate::{Coloring, Quality, Renderer};

const SIDE: u32 = 128;
const WALL: ThingId = ThingId(0);
const BLOCK: ThingId = ThingId(1);
const MIDDLE: Vec3 = Vec3::Y;

struct Studio {
    renderer: Renderer,
    window: Window,
}

impl Studio {
    /// The color at a point, and the thing that the ids show there. The camera looks along -Z.
    fn look_at(&mut self, drawing: &Drawing, point: Vec3) -> (Color, Option<ThingId>) {
        let screen = Vec2::splat(SIDE as f32);
        let view = Viewpoint { eye: MIDDLE + 4.0 * Vec3::Z, target: MIDDLE, fov: Viewpoint::DEFAULT_FOV };
        let lens = Lens { view, screen, low: Vec2::ZERO, high: screen, roll: 0.0 };
        let pixel = lens.pixel_of(point).unwrap().as_uvec2();
        let scene = Scene::new(Default::default());
        let [color, id] = [Coloring::Colors(&|_| 0), Coloring::Ids].map(|coloring| {
            pollster::block_on(self.renderer.render(&mut self.window, &scene, drawing, &lens, coloring))
                .unwrap();
            self.window.snap_image().get_pixel(pixel.x, pixel.y).0
        });
        (color, thing_in(id))
    }
}

fn shape(size: Vec3, centre: Vec3, color: Color, thing: Option<ThingId>) -> Shape {
    let matrix = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, centre);
    Shape { matrix, color, glows: false, finish: Finish::MATTE, has_outline: true, thing }
}

/// A red block before a green wall, on white.
fn block_and_wall() -> Drawing {
    let mut drawing = Drawing { is_plain: true, ..Drawing::default() };
    drawing.shapes[Primitive::Box as usize] = vec![
        shape(Vec3::new(2.4, 2.4, 0.1), MIDDLE - 0.55 * Vec3::Z, [0, 255, 0], Some(WALL)),
        shape(Vec3::new(0.6, 0.6, 1.0), MIDDLE, [255, 0, 0], Some(BLOCK)),
    ];
    drawing
}

#[test]
fn ghosts_accents_sections_and_marks_change_the_picture_and_the_ids() {
    if Quality::of_adapter().is_err() {
        return assert!(std::env::var_os("STORM_NO_SKIPS").is_none(), "there is no graphics adapter");
    }
    let mut window = open_headless([SIDE; 2], Quality::High).unwrap();
    window.set_samples(NumSamples::One);
    let mut studio = Studio { renderer: Renderer::new(&mut window, Quality::High), window };
    let block = BTreeSet::from([BLOCK]);
    let [in_shadow, in_sun] = [Vec3::new(-0.7, 0.3, -0.5), Vec3::new(0.7, 1.7, -0.5)];

    let usual = block_and_wall();
    assert!(matches!(studio.look_at(&usual, MIDDLE), ([150..=255, 0, 0], Some(BLOCK))));
    assert_eq!(studio.look_at(&usual, Vec3::new(1.55, 0.0, -0.5)), ([255; 3], None));
    let ([_, lit, _], _) = studio.look_at(&usual, in_sun);
    assert!(studio.look_at(&usual, in_shadow).0[1] + 15 < lit);

    let ghosted = Drawing { ghosts: block.clone(), ..block_and_wall() };
    assert!(matches!(studio.look_at(&ghosted, MIDDLE), ([20..120, 150..=255, _], Some(WALL))));
    assert!(studio.look_at(&ghosted, in_shadow).0[1].abs_diff(lit) < 3);

    let accented = Drawing { accents: block.clone(), ..block_and_wall() };
    assert!(matches!(studio.look_at(&accented, MIDDLE), ([0..40, 100..=255, 100..=255], Some(BLOCK))));

    // The plane leans back, so it takes off the block's top and crosses it lower down.
    let section = Section { plane: Vec4::new(0.0, 4.0, 1.0, -3.8), things: block };
    let cut = Drawing { section: Some(section), ..block_and_wall() };
    assert!(matches!(studio.look_at(&cut, Vec3::new(0.0, 1.2, 0.0)), ([0, 100..=255, 0], Some(WALL))));
    assert!(matches!(
        studio.look_at(&cut, Vec3::new(0.0, 0.95, 0.0)),
        ([100..=255, 50..=255, 40..=255], Some(BLOCK))
    ));

    let mut marked = block_and_wall();
    marked.marks[Primitive::Sphere as usize].push(shape(Vec3::splat(0.3), MIDDLE, [0, 0, 255], None));
    assert_eq!(studio.look_at(&marked, MIDDLE), ([0, 0, 255], Some(BLOCK)));
}
