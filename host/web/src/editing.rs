//! What the studio needs to select things and to draw their handles. Places on the screen are in points.

use glam::{Vec2, Vec3};
use wasm_bindgen::prelude::*;

use crate::client::Client;

#[wasm_bindgen]
impl Client {
    /// The name of the thing at a place on the screen.
    #[wasm_bindgen(js_name = nameAt)]
    pub fn name_at(&self, x: f32, y: f32) -> Option<String> {
        let thing = self.spot_at(Vec2::new(x, y), 1.0)?.on?;
        Some(self.player.as_ref()?.stage().thing(thing).name.clone())
    }

    #[wasm_bindgen(js_name = idOf)]
    pub fn id_of(&self, name: &str) -> Option<u32> {
        self.player.as_ref()?.stage().find(name).map(|thing| thing.0)
    }

    #[wasm_bindgen(js_name = pixelOf)]
    pub fn pixel_of(&self, x: f32, y: f32, z: f32) -> Option<Vec<f32>> {
        self.shown.as_ref()?.0.pixel_of(Vec3::new(x, y, z)).map(|pixel| pixel.to_array().into())
    }

    #[wasm_bindgen(js_name = pointAtHeight)]
    pub fn point_at_height(&self, x: f32, y: f32, height: f32) -> Option<Vec<f32>> {
        self.shown.as_ref()?.0.point_at_height(Vec2::new(x, y), height).map(|point| point.to_array().into())
    }

    /// The low corner of the box around a thing as it is drawn, and then the high corner.
    #[wasm_bindgen(js_name = boundsOf)]
    pub fn bounds_of(&self, thing: u32) -> Option<Vec<f32>> {
        let (thing, scene) = (self.known(thing)?, &self.player.as_ref()?.scene);
        let bounds = scene.body(thing).map(|_| scene.whole_bounds(thing))?;
        Some([bounds.low.to_array(), bounds.high.to_array()].concat())
    }
}
