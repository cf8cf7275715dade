//! Draws a `Drawing`, with one node for each primitive and for each surface of a model, however many things
//! there are.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, OnceLock};

use glam::{Affine3A, Mat4, Quat, Vec3};
use kiss3d::glamx::Pose3;
use kiss3d::light::Light;
use kiss3d::post_processing::{Fxaa, PostProcessingEffect, Tonemap};
use kiss3d::resource::{MaterialManager2d, MeshManager2d};
use kiss3d::scene::SceneNode3d;
use kiss3d::window::Window;
use storm_protocol::{Color, Primitive, ThingId};
use storm_scene::{Drawing, Lens, Scene, Shape, SurfaceId};

use crate::batch::{Batch, FinishBlock, Mesh};
use crate::camera::Camera;
use crate::error::{GraphicsError, catch_errors};
use crate::quality::Quality;
use crate::shading::{FrameBlock, Pass, Shading};
use crate::surfaces::{Textures, plain};
use crate::{IS_WEBGL, primitives};

const TO_SUN: Vec3 = Vec3::new(0.55, 0.76, 0.35);
/// kiss3d's directional light takes four shadow maps and a spot light takes one, so the sun is a spot light.
/// At this multiple of the radius that it covers, its shadows look parallel.
const SUN_DISTANCE: f32 = 16.0;
/// The gamma that kiss3d's last pass applies. Colors are made linear with it beforehand.
const GAMMA: f32 = 2.2;
/// Ids pass through 16-bit floats and kiss3d's last pass, which leaves six reliable bits in each channel.
const ID_STEP: u8 = 4;

/// How things are colored in one frame.
#[derive(Clone, Copy)]
pub enum Coloring<'a> {
    /// Each thing's own colors, highlighted by this many tenths.
    Colors(&'a dyn Fn(ThingId) -> u8),
    Ids,
}

pub struct Renderer {
    root: SceneNode3d,
    sun: SceneNode3d,
    /// The opaque layer, and then the translucent one.
    layers: [SceneNode3d; 2],
    shading: Rc<Shading>,
    quality: Quality,
    /// On WebGL2 kiss3d cannot take several samples, so a last pass smooths edges.
    smoothing: Option<Fxaa>,
    _backdrop: Batch,
    shapes: [Batch; 8],
    /// By surface, and by whether it is deformed. All deformed copies of a surface are one mesh.
    surfaces: BTreeMap<(SurfaceId, bool), Batch>,
    textures: Textures,
    error: Arc<OnceLock<String>>,
    /// The centre and the radius of the region that has shadows.
    shadow_region: (Vec3, f32),
}

impl Renderer {
    pub fn new(window: &mut Window, quality: Quality) -> Self {
        let error = catch_errors();
        // kiss3d makes these with its first frame. A window that is dropped before that panics without them.
        MeshManager2d::get_global_manager(|_| ());
        MaterialManager2d::get_global_manager(|_| ());
        window.set_tonemap(Tonemap::None);
        // WebGL2 takes an array of one texture for a plain texture, which would put everything in shadow.
        window.set_shadow_atlas_layers(if IS_WEBGL { 2 } else { 1 });
        window.set_shadow_resolution(quality.shadow_side());
        let mut root = SceneNode3d::empty();
        let shading = Rc::new(Shading::new());
        let backdrop = Batch::new(&mut root, &shading, plain(Pass::Backdrop, FinishBlock::default()));
        let shapes = Primitive::NAMES.map(|(_, primitive)| {
            let (mesh, rounding) = primitives::mesh(primitive);
            let block = FinishBlock { color: [1.0; 4], rounding, ..FinishBlock::default() };
            let mut batch = Batch::new(&mut root, &shading, plain(Pass::Shape, block));
            batch.set_mesh(mesh);
            batch
        });
        Self {
            sun: root.add_group(),
            layers: [root.add_group(), root.add_group()],
            root,
            shading,
            quality,
            smoothing: IS_WEBGL.then(Fxaa::new),
            _backdrop: backdrop,
            shapes,
            surfaces: BTreeMap::new(),
            textures: Textures::default(),
            error,
            shadow_region: (Vec3::ZERO, 0.0),
        }
    }

    /// Drops the models' meshes and textures, for when the stage has changed.
    pub fn forget_models(&mut self) {
        (self.surfaces, self.textures) = Default::default();
    }

    /// Counts the objects in kiss3d's scene graph.
    pub fn node_count(&self) -> usize {
        fn count(node: &SceneNode3d) -> usize {
            usize::from(node.data().has_object()) + node.data().children().iter().map(count).sum::<usize>()
        }
        count(&self.root)
    }

    /// Draws one frame. Returns whether the window is still open.
    pub async fn render(
        &mut self,
        window: &mut Window,
        scene: &Scene,
        drawing: &Drawing,
        lens: &Lens,
        marks: Coloring<'_>,
    ) -> Result<bool, GraphicsError> {
        let instance =
            |shape: &Shape| (shape.matrix, marks.of(drawing, shape.thing, shape.color, shape.glows));
        for (batch, shapes) in self.shapes.iter_mut().zip(&drawing.shapes) {
            batch.set_instances(shapes.iter().map(instance));
        }
        self.send_models(scene, drawing, marks);
        let radius = self.aim_sun(lens);
        let from_eye = lens.projection() * Mat4::from_quat(lens.rotation().inverse());
        let block = FrameBlock {
            view_projection: lens.matrix().to_cols_array(),
            inverse: from_eye.inverse().to_cols_array(),
            eye: lens.view.eye.into(),
            shows_ids: f32::from(matches!(marks, Coloring::Ids)),
            to_sun: TO_SUN.normalize().into(),
            texel: 2.0 * radius / self.quality.shadow_side() as f32,
            haze_distance: 45.0 + 5.0 * lens.distance(),
            has_soft_shadows: f32::from(self.quality == Quality::High),
            padding: [0.0; 2],
        };
        self.shading
            .begin(&block, [lens.low.x, lens.low.y, lens.high.x, lens.high.y].map(|edge| edge as u32));
        let camera = &mut Camera(lens.clone());
        let smoothing = self.smoothing.as_mut().map(|effect| effect as &mut dyn PostProcessingEffect);
        let is_open = window.render(Some(&mut self.root), None, Some(camera), None, None, smoothing).await;
        self.check().map(|()| is_open)
    }

    /// Fails if the adapter has reported an error.
    pub fn check(&self) -> Result<(), GraphicsError> {
        self.error.get().map_or(Ok(()), |error| Err(GraphicsError::Capacity(error.clone())))
    }

    fn send_models(&mut self, scene: &Scene, drawing: &Drawing, marks: Coloring<'_>) {
        let mark = |thing: ThingId| marks.of(drawing, Some(thing), [255; 3], false);
        let wanted =
            drawing.rigid.keys().map(|id| (*id, false)).chain(drawing.deformed.keys().map(|id| (*id, true)));
        for (id, is_deformed) in wanted {
            let Some(surface) = scene.surface(id) else { continue };
            self.surfaces.entry((id, is_deformed)).or_insert_with(|| {
                let finish = self.textures.finish(&surface.material);
                let layer = &mut self.layers[usize::from(finish.pass == Pass::Translucent)];
                let mut batch = Batch::new(layer, &self.shading, finish);
                let mut mesh = Mesh::default();
                mesh.append(surface, &surface.positions, &surface.normals, [0.0; 4]);
                batch.set_mesh(mesh);
                batch
            });
        }
        for ((id, is_deformed), batch) in &mut self.surfaces {
            if *is_deformed && let Some((copies, surface)) = drawing.deformed.get(id).zip(scene.surface(*id))
            {
                let mut mesh = Mesh::default();
                for copy in copies {
                    mesh.append(surface, &copy.positions, &copy.normals, mark(copy.thing));
                }
                batch.set_mesh(mesh);
                batch.set_instances([(Affine3A::IDENTITY, [0.0; 4])].into_iter());
            } else {
                let copies = drawing.rigid.get(id).filter(|_| !is_deformed).into_iter().flatten();
                batch.set_instances(copies.map(|(matrix, thing)| (*matrix, mark(*thing))));
            }
        }
    }

    /// Aims the shadows at the camera's target, and returns their radius. They move seldom, since each move
    /// makes their edges shimmer.
    fn aim_sun(&mut self, lens: &Lens) -> f32 {
        let wanted = (1.3 * lens.distance() + 3.0).min(400.0);
        let (centre, radius) = self.shadow_region;
        if !(0.75..1.15).contains(&(wanted / radius)) || centre.distance(lens.view.target) > 0.2 * radius {
            self.shadow_region = (lens.view.target, wanted);
        }
        let (centre, radius) = self.shadow_region;
        let spread = (1.0 / SUN_DISTANCE).atan();
        let light = Light::spot(spread, spread, 2.0 * SUN_DISTANCE * radius).with_casts_shadows(true);
        let rotation = Quat::from_rotation_arc(Vec3::Z, TO_SUN.normalize());
        self.sun.set_light(Some(light));
        self.sun.set_pose(Pose3::from_parts(centre + TO_SUN.normalize() * SUN_DISTANCE * radius, rotation));
        radius
    }
}

impl Coloring<'_> {
    fn of(self, drawing: &Drawing, thing: Option<ThingId>, color: Color, glows: bool) -> [f32; 4] {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|level| (level as f32 / 255.0).powf(GAMMA)));
        let (color, flags) = match self {
            Self::Colors(highlight) => (color, u8::from(glows) + 4 * thing.map_or(0, highlight)),
            Self::Ids => {
                let number = thing.map_or(0, |thing| thing.0 + 1);
                ([0, 6, 12].map(|shift| (number >> shift & 63) as u8 * ID_STEP), 0)
            }
        };
        let [red, green, blue] = color.map(|level| LINEAR[usize::from(level)]);
        let is_ghost = thing.is_some_and(|thing| drawing.ghosts.contains(&thing));
        [red, green, blue, f32::from(flags + 2 * u8::from(is_ghost))]
    }
}

/// The thing that a pixel stands for in a picture of ids.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn thing_in(pixel: Color) -> Option<ThingId> {
    let [low, middle, high] =
        pixel.map(|level| (u32::from(level) + u32::from(ID_STEP / 2)) / u32::from(ID_STEP));
    (low | middle << 6 | high << 12).checked_sub(1).map(ThingId)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_things_id_survives_the_trip_through_a_pixel() {
        for thing in [None, Some(ThingId(0)), Some(ThingId(63)), Some(ThingId(100_000))] {
            let [red, green, blue, _] = Coloring::Ids.of(&Drawing::default(), thing, [9; 3], true);
            let pixel = [red, green, blue].map(|level| (level.powf(1.0 / GAMMA) * 255.0) as u8);
            assert_eq!(thing_in(pixel), thing);
        }
    }
}
