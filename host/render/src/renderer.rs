//! Draws a `Drawing` in a kiss3d window, with one batch for each primitive and for each surface of a model, however
//! many things there are.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use glam::UVec2;
use kiss3d::color::{BLACK, WHITE};
use kiss3d::post_processing::{Fxaa, PostProcessingEffect, Tonemap};
use kiss3d::resource::{AllocationType, BufferType, GPUVec, MaterialManager2d, MeshManager2d};
use kiss3d::window::Window;
use storm_protocol::Primitive;
use storm_scene::{Drawing, Lens, Scene, SurfaceId};

use crate::IS_WEBGL;
use crate::batch::{Batch, Vertex};
use crate::camera::Camera;
use crate::coloring::Coloring;
use crate::error::{GraphicsError, catch_errors};
use crate::frame::{FrameBlock, FrameUniform};
use crate::maps::{MapSizes, Maps};
use crate::materials::Textures;
use crate::passes::Passes;
use crate::quality::Quality;
use crate::queue::{Instance, Layer, Queue};
use crate::shading::Shading;
use crate::shadows::Shadows;

pub struct Renderer {
    shading: Shading,
    quality: Quality,
    /// On WebGL2 kiss3d cannot take several samples, so a last pass smooths edges.
    smoothing: Option<Fxaa>,
    shapes: [Batch; 8],
    surfaces: BTreeMap<SurfaceId, Batch>,
    textures: Textures,
    maps: Maps,
    frame: FrameUniform,
    shadow_frames: [FrameUniform; 2],
    instances: GPUVec<Instance>,
    deformed: GPUVec<Vertex>,
    error: Arc<OnceLock<String>>,
}

impl Renderer {
    pub fn new(window: &mut Window, quality: Quality) -> Self {
        let error = catch_errors();
        // kiss3d makes these with its first frame. A window that is dropped before that panics without them.
        MeshManager2d::get_global_manager(|_| ());
        MaterialManager2d::get_global_manager(|_| ());
        window.set_tonemap(Tonemap::None);
        // kiss3d's shadows cannot leave out what a section has cut away, so its maps are given back.
        window.set_shadow_atlas_layers(1);
        window.set_shadow_resolution(1);
        let shading = Shading::new(quality);
        let mut textures = Textures::new();
        Self {
            quality,
            smoothing: IS_WEBGL.then(Fxaa::new),
            shapes: Primitive::NAMES
                .map(|(_, primitive)| Batch::of_primitive(primitive, &shading, &mut textures)),
            surfaces: BTreeMap::new(),
            textures,
            maps: Maps::new(&shading, quality),
            frame: FrameUniform::new(&shading),
            shadow_frames: [(); 2].map(|()| FrameUniform::new(&shading)),
            instances: GPUVec::new_empty(BufferType::Array, AllocationType::StreamDraw),
            deformed: GPUVec::new_empty(BufferType::Array, AllocationType::StreamDraw),
            shading,
            error,
        }
    }

    /// Drops the models' meshes and textures, for when the stage has changed.
    pub fn forget_models(&mut self) {
        self.surfaces.clear();
        self.textures = Textures::new();
    }

    /// Counts the batches, and the backdrop as one.
    pub fn node_count(&self) -> usize {
        self.shapes.len() + self.surfaces.len() + 1
    }

    /// Draws one frame. Returns whether the window is still open.
    pub async fn render(
        &mut self,
        window: &mut Window,
        scene: &Scene,
        drawing: &Drawing,
        lens: &Lens,
        coloring: Coloring<'_>,
    ) -> Result<bool, GraphicsError> {
        self.upload_models(scene, drawing);
        let shadows = Shadows::new(lens, self.quality);
        let mut queue = Queue::new(drawing, lens, &shadows, coloring);
        fill_queue(&mut queue, &self.shapes, &self.surfaces, scene, drawing);
        *self.instances.data_mut() = Some(std::mem::take(&mut queue.instances));
        *self.deformed.data_mut() = Some(std::mem::take(&mut queue.deformed));

        let shows_ids = coloring.shows_ids();
        let block = FrameBlock::new(lens, drawing, &shadows, self.quality, shows_ids);
        let is_high = self.quality == Quality::High;
        let screen = lens.screen.round().as_uvec2();
        let sizes = MapSizes {
            occlusion: if is_high { (screen + 1) / 2 } else { UVec2::ZERO },
            crossings: if drawing.section.is_some() { screen } else { UVec2::ZERO },
        };
        self.maps.resize(&self.shading, sizes);
        let regions = [Some(shadows.outer), shadows.inner].map(|region| region.filter(|_| !shows_ids));
        let mut passes = Passes {
            shading: &self.shading,
            maps: &self.maps,
            queue: &queue,
            instances: self.instances.ensure_on_gpu(),
            deformed: self.deformed.ensure_on_gpu(),
            frame: self.frame.write(&block),
            shadow_frames: [0, 1]
                .map(|map| Some(self.shadow_frames[map].write(&block.seen_through(regions[map]?.matrix)))),
            has_occlusion: is_high && !shows_ids,
            has_caps: !queue.layer(Layer::Cut).is_empty() && block.faces_section(),
            is_plain: drawing.is_plain,
            shows_ids,
            area: [lens.low.x, lens.low.y, lens.high.x, lens.high.y].map(|edge| edge as u32),
        };
        passes.draw_maps();

        window.set_background_color(if drawing.is_plain && !shows_ids { WHITE } else { BLACK });
        let camera = &mut Camera(lens.clone());
        let smoothing = self.smoothing.as_mut().map(|effect| effect as &mut dyn PostProcessingEffect);
        let is_open = window.render(None, None, Some(camera), None, Some(&mut passes), smoothing).await;
        self.check().map(|()| is_open)
    }

    /// Fails if the adapter has reported an error.
    pub fn check(&self) -> Result<(), GraphicsError> {
        self.error.get().map_or(Ok(()), |error| Err(GraphicsError::Capacity(error.clone())))
    }

    fn upload_models(&mut self, scene: &Scene, drawing: &Drawing) {
        for id in drawing.rigid.keys().chain(drawing.deformed.keys()) {
            if let Some(surface) = scene.surface(*id) {
                let upload = || Batch::of_surface(surface, self.quality, &self.shading, &mut self.textures);
                self.surfaces.entry(*id).or_insert_with(upload);
            }
        }
    }
}

/// Boxes come last, since they are the floors and walls, most of which the rest hides.
fn fill_queue<'a>(
    queue: &mut Queue<'a>,
    shapes: &'a [Batch; 8],
    surfaces: &'a BTreeMap<SurfaceId, Batch>,
    scene: &Scene,
    drawing: &Drawing,
) {
    for (id, batch) in surfaces.iter().rev() {
        queue.add_rigid(batch, drawing.rigid.get(id).map_or(&[], Vec::as_slice), |thing| {
            scene.is_figure(thing)
        });
        drawing.deformed.get(id).into_iter().flatten().for_each(|copy| queue.add_deformed(batch, copy));
    }
    shapes.iter().zip(&drawing.shapes).rev().for_each(|(batch, copies)| queue.add_shapes(batch, copies));
    shapes.iter().zip(&drawing.marks).for_each(|(batch, marks)| queue.add_marks(batch, marks));
    queue.sort();
}
