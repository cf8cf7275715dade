//! Short forms of wgpu's descriptors.

use bytemuck::Pod;
use glam::UVec2;
use kiss3d::context::Context;
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, Buffer, BufferUsages, CommandEncoder, LoadOp,
    RenderPass, TextureFormat, TextureUsages, TextureView,
};

pub(crate) fn buffer<Item: Pod>(items: &[Item], usage: BufferUsages) -> Buffer {
    Context::get().create_buffer_init(None, bytemuck::cast_slice(items), usage)
}

/// The bindings are numbered from `first`.
pub(crate) fn layout(first: u32, bindings: &[BindingType]) -> BindGroupLayout {
    let entry = |(binding, kind): (u32, &BindingType)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty: *kind,
        count: None,
    };
    let entries = &Vec::from_iter((first..).zip(bindings).map(entry));
    Context::get().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}

pub(crate) fn group(layout: &BindGroupLayout, first: u32, resources: &[BindingResource<'_>]) -> BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries = &Vec::from_iter((first..).zip(resources.iter().cloned()).map(entry));
    Context::get().create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

/// A texture that one pass draws and another reads.
pub(crate) fn target(size: UVec2, layers: u32, format: TextureFormat) -> wgpu::Texture {
    Context::get().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x.max(1), height: size.y.max(1), depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

/// Begins a pass that clears a color or a depth texture, and draws on it.
pub(crate) fn begin_pass<'a>(encoder: &'a mut CommandEncoder, view: &TextureView) -> RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    let color = [Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load: LoadOp::Clear(wgpu::Color::TRANSPARENT), store },
    })];
    let depth_ops = Some(wgpu::Operations { load: LoadOp::Clear(1.0), store });
    let depth = wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None };
    let is_depth = view.texture().format().has_depth_aspect();
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: if is_depth { &[] } else { &color },
        depth_stencil_attachment: is_depth.then_some(depth),
        ..Default::default()
    })
}
