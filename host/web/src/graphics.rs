//! The renderer on a canvas's WebGL2 context.

use std::sync::{Arc, Weak};
use std::task::Waker;

use glam::{Mat4, UVec2, Vec2};
use kiss3d::context::Context;
use kiss3d::window::{CanvasSetup, NumSamples, OffscreenSurface};
use storm_protocol::Stage;
use storm_render::{Coloring, Quality, Renderer};
use storm_scene::Lens;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use wgpu::util::DeviceExt;

use crate::client::Client;
use crate::compositor::{Compositor, FORMAT};
use crate::headset::pose;

/// Only one may exist at a time, since kiss3d keeps its device in a global.
#[wasm_bindgen]
pub struct Graphics {
    // These hold the device's resources, so they are dropped before `target`, which resets kiss3d.
    renderer: Renderer,
    compositor: Compositor,
    /// The picture of a headset's panel.
    panel: Option<wgpu::TextureView>,
    target: OffscreenSurface,
    /// The stage whose models the renderer has.
    stage: Weak<Stage>,
}

#[wasm_bindgen]
impl Graphics {
    pub async fn open(canvas: HtmlCanvasElement, is_cheap: bool) -> Result<Graphics, JsError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::GL,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let options =
            wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&wanted).await?;
        // kiss3d starts by making layouts that WebGL2 refuses and Storm never uses. The renderer catches errors
        // from then on.
        device.on_uncaptured_error(Arc::new(drop));
        Context::init(instance, device, queue, adapter, FORMAT);
        let setup = CanvasSetup { samples: NumSamples::One, ..CanvasSetup::default() };
        let mut target = OffscreenSurface::with_setup(1, 1, setup).await;
        let renderer =
            Renderer::new(target.window_mut(), if is_cheap { Quality::Low } else { Quality::High });
        Ok(Self { renderer, compositor: Compositor::new(surface), panel: None, target, stage: Weak::new() })
    }

    /// Draws what the client has laid out, at this size in pixels.
    pub fn draw(&mut self, client: &Client, width: u32, height: u32) -> Result<(), JsError> {
        let Some((lens, _)) = &client.shown else { return Ok(()) };
        self.begin(width, height)?;
        let lens = lens.scaled(UVec2::new(width, height).as_vec2() / lens.screen);
        self.add_scene(client, &lens, [0, 0, width, height])?;
        self.present();
        Ok(())
    }

    /// Starts a frame of a headset's eyes, at this size in pixels.
    pub fn begin(&mut self, width: u32, height: u32) -> Result<(), JsError> {
        self.compositor.begin(UVec2::new(width, height))
    }

    /// Draws one eye in a viewport: a left, a top, a width and a height. `panel` is the pose of the panel's
    /// centre, and then its width and height. It is drawn over the scene, so that nothing hides it.
    #[wasm_bindgen(js_name = drawEye)]
    pub fn draw_eye(
        &mut self,
        client: &Client,
        eye: &[f32],
        projection: &[f32],
        viewport: &[u32],
        panel: &[f32],
    ) -> Result<(), JsError> {
        let viewport: [u32; 4] = viewport.try_into()?;
        let size = UVec2::new(viewport[2], viewport[3]).as_vec2();
        let lens = Lens::of_eye(pose(eye)?, Mat4::from_cols_array(projection.try_into()?), size);
        self.add_scene(client, &lens, viewport)?;
        if let Some((picture, (centre, size))) = self.panel.as_ref().zip(panel.split_last_chunk::<2>()) {
            let scale = Mat4::from_scale((Vec2::from(*size) / 2.0).extend(1.0));
            self.compositor.add(
                picture,
                lens.matrix() * Mat4::from(pose(centre)?.matrix()) * scale,
                viewport,
            );
        }
        Ok(())
    }

    pub fn present(&mut self) {
        self.compositor.present();
    }

    /// Sets the picture of a headset's panel, from rows of RGBA.
    #[wasm_bindgen(js_name = setPanel)]
    pub fn set_panel(&mut self, pixels: &[u8], width: u32, height: u32) {
        let context = Context::get();
        let description = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texture =
            context.device.create_texture_with_data(&context.queue, &description, Default::default(), pixels);
        self.panel = Some(texture.create_view(&Default::default()));
    }
}

impl Graphics {
    fn add_scene(&mut self, client: &Client, lens: &Lens, viewport: [u32; 4]) -> Result<(), JsError> {
        let Some((player, (_, drawing))) = client.player.as_ref().zip(client.shown.as_ref()) else {
            return Ok(());
        };
        let stage = Arc::downgrade(player.stage());
        if !self.stage.ptr_eq(&stage) {
            self.renderer.forget_models();
            self.stage = stage;
        }
        let size = lens.screen.round().as_uvec2().max(UVec2::ONE);
        if self.target.size() != size {
            self.target.resize(size.x, size.y);
        }
        // The renderer rounds corners down, which must not cut off the last row and column.
        let lens = Lens { high: lens.high + 0.01, ..*lens };
        let coloring = Coloring::Colors(&|thing| player.highlight(thing));
        run_without_waiting(self.renderer.render(
            self.target.window_mut(),
            &player.scene,
            drawing,
            &lens,
            coloring,
        ));
        self.renderer.check()?;
        self.compositor.add(&self.target.output_view(), Mat4::IDENTITY, viewport);
        Ok(())
    }
}

/// kiss3d draws, and then waits for the window's next animation frame, which never comes in a headset. So the
/// wait is dropped, and its request is cancelled. Requests are numbered in order, which gives its number.
fn run_without_waiting(drawing: impl Future) {
    let Some(window) = web_sys::window() else { return };
    let nothing = Closure::<dyn Fn()>::new(|| {});
    let request = || window.request_animation_frame(nothing.as_ref().unchecked_ref()).unwrap_or_default();
    let first = request();
    _ = std::pin::pin!(drawing).poll(&mut std::task::Context::from_waker(Waker::noop()));
    (first..=request()).for_each(|number| drop(window.cancel_animation_frame(number)));
}
