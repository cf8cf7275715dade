//! One kiss3d node: a mesh, its finish (material and texture), and all its instances.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use kiss3d::camera::Camera3d;
use kiss3d::color::Color;
use kiss3d::glamx::Pose3;
use kiss3d::light::LightCollection;
use kiss3d::resource::{
    AllocationType, BufferType, GPUVec, GpuData, GpuMesh3d, Material3d, RenderContext, RenderPhase, Texture,
};
use kiss3d::scene::{InstanceData3d, InstancesBuffer3d, Object3d, ObjectData3d, SceneNode3d};

use crate::shading::{Pass, Shading};

/// The shader's uniform block for one finish.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct FinishBlock {
    pub(crate) color: [f32; 4],
    pub(crate) glow: [f32; 3],
    pub(crate) is_unlit: f32,
    pub(crate) cutoff: f32,
    pub(crate) rounding: f32,
    pub(crate) padding: [f32; 2],
}

/// A vertex's attributes except its position, which kiss3d keeps for the shadow pass.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct VertexAttributes {
    /// A zero normal gives flat shading.
    pub(crate) normal: [f32; 3],
    pub(crate) coordinates: [f32; 2],
    pub(crate) color: [f32; 4],
    pub(crate) mark: [f32; 4],
}

#[derive(Default)]
pub(crate) struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) attributes: Vec<VertexAttributes>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// How a batch's surface looks: its pipeline, its uniforms and its texture.
pub(crate) struct Finish {
    pub(crate) pass: Pass,
    pub(crate) block: FinishBlock,
    pub(crate) image: Arc<Texture>,
    pub(crate) sampler: wgpu::Sampler,
}

pub(crate) struct Batch {
    node: SceneNode3d,
    mesh: Rc<RefCell<GpuMesh3d>>,
    details: Rc<RefCell<GPUVec<VertexAttributes>>>,
}

struct BatchMaterial {
    shading: Rc<Shading>,
    pass: Pass,
    group: wgpu::BindGroup,
    details: Rc<RefCell<GPUVec<VertexAttributes>>>,
}

struct NoData;

impl Batch {
    pub(crate) fn new(parent: &mut SceneNode3d, shading: &Rc<Shading>, finish: Finish) -> Self {
        let details =
            Rc::new(RefCell::new(GPUVec::new_empty(BufferType::Array, AllocationType::DynamicDraw)));
        let group = shading.finish_group(&finish);
        let material =
            BatchMaterial { shading: shading.clone(), pass: finish.pass, group, details: details.clone() };
        let paint: Box<dyn Material3d> = Box::new(material);
        let mesh = Rc::new(RefCell::new(GpuMesh3d::new(Vec::new(), Vec::new(), None, None, true)));
        let mut object =
            Object3d::new(mesh.clone(), kiss3d::color::WHITE, finish.image, Rc::new(RefCell::new(paint)));
        // The shadow pass ignores alpha, and would give glass or a leaf a solid shadow.
        let is_opaque = matches!(finish.pass, Pass::Shape | Pass::Model) && finish.block.cutoff == 0.0;
        object.set_casts_shadows(is_opaque);
        Self { node: parent.add_object(Vec3::ONE, Pose3::IDENTITY, object), mesh, details }
    }

    pub(crate) fn set_mesh(&mut self, mesh: Mesh) {
        let sent = self.mesh.borrow();
        if let (Ok(mut positions), Ok(mut triangles)) = (sent.coords().write(), sent.faces().write()) {
            *positions.data_mut() = Some(mesh.positions);
            *triangles.data_mut() = Some(mesh.triangles);
        }
        *self.details.borrow_mut().data_mut() = Some(mesh.attributes);
    }

    /// Sets each instance's transform and mark. A mark is a linear color and flags.
    pub(crate) fn set_instances(&mut self, instances: impl Iterator<Item = (Affine3A, [f32; 4])>) {
        let instance = |(matrix, [red, green, blue, flags]): (Affine3A, [f32; 4])| InstanceData3d {
            position: matrix.translation.into(),
            deformation: matrix.matrix3.into(),
            color: Color::new(red, green, blue, flags),
            ..InstanceData3d::default()
        };
        let instances: Vec<InstanceData3d> = instances.map(instance).collect();
        self.node.set_visible(!instances.is_empty()).set_instances(&instances);
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.node.detach();
    }
}

impl GpuData for NoData {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }
}

impl Material3d for BatchMaterial {
    fn create_gpu_data(&self) -> Box<dyn GpuData> {
        Box::new(NoData)
    }

    fn render(
        &mut self,
        _: usize,
        _: Pose3,
        _: Vec3,
        _: &mut dyn Camera3d,
        _: &LightCollection,
        _: &ObjectData3d,
        mesh: &mut GpuMesh3d,
        instances: &mut InstancesBuffer3d,
        _: &mut dyn GpuData,
        target: &mut wgpu::RenderPass<'_>,
        context: &RenderContext,
    ) {
        let Some(shadow) = context.shadow.as_ref().filter(|_| context.phase == RenderPhase::Opaque) else {
            return;
        };
        self.shading.bind(self.pass, shadow, context, target);
        target.set_bind_group(1, &self.group, &[]);
        if self.pass == Pass::Backdrop {
            return target.draw(0..3, 0..1);
        }
        let (Ok(mut positions), Ok(mut triangles)) = (mesh.coords().write(), mesh.faces().write()) else {
            return;
        };
        let mut details = self.details.borrow_mut();
        let corners = 3 * triangles.len() as u32;
        let count = instances.len() as u32;
        let buffers = [
            positions.ensure_on_gpu(),
            details.ensure_on_gpu(),
            instances.positions.ensure_on_gpu(),
            instances.deformations.ensure_on_gpu(),
            instances.colors.ensure_on_gpu(),
        ];
        if let Some(triangles) = triangles.ensure_on_gpu().filter(|_| buffers.iter().all(Option::is_some)) {
            for (slot, buffer) in (0..).zip(buffers.into_iter().flatten()) {
                target.set_vertex_buffer(slot, buffer.slice(..));
            }
            target.set_index_buffer(triangles.slice(..), wgpu::IndexFormat::Uint32);
            target.draw_indexed(0..corners, 0, 0..count);
        }
    }
}
