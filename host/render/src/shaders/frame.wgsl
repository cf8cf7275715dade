// What all passes share. The files of this folder are joined into one module.

// Soft shadows, contact shadows, and a sheen on paint.
override IS_HIGH_QUALITY: bool;
override HAS_TEXTURES: bool;
// Only these pipelines discard fragments, so the others keep their early depth test.
override CLIPS: bool;

struct Frame {
    view_projection: mat4x4<f32>,
    // From the world to the texture coordinates and the depth of the outer shadow map.
    to_shadow: mat4x4<f32>,
    // From a place on the screen to the ray through it, which is one metre deep.
    rays: mat3x3<f32>,
    section: vec4<f32>,
    eye: vec3<f32>,
    pixel_angle: f32,
    to_sun: vec3<f32>,
    haze_density: f32,
    // The offset and the scale from the outer shadow map's coordinates to the inner one's.
    inner_shadow: vec3<f32>,
    // The width of a texel of the outer shadow map, in metres.
    texel: f32,
    screen: vec2<f32>,
    // The depth buffer holds `x + y / metres`.
    depth_terms: vec2<f32>,
    // In pixels.
    line_width: f32,
    // In metres.
    hatch_spacing: f32,
    shows_ids: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

fn luminance(color: vec3<f32>) -> f32 {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

fn unit(vector: vec3<f32>) -> vec3<f32> {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

// A corner of the triangle that covers the screen.
fn screen_corner(corner: u32) -> vec2<f32> {
    return vec2(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
}

fn ray_through(coordinates: vec2<f32>) -> vec3<f32> {
    return frame.rays * vec3(2.0 * coordinates.x - 1.0, 1.0 - 2.0 * coordinates.y, 1.0);
}
