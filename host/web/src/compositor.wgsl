// Draws a picture on a square from -1 to 1, wherever a matrix puts that square.

@group(0) @binding(0) var<uniform> placement: mat4x4<f32>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var smoothing: sampler;

struct Corner {
    @builtin(position) clip: vec4<f32>,
    @location(0) at: vec2<f32>,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let at = vec2(f32(index & 1u), f32(index >> 1u));
    return Corner(placement * vec4(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0), at);
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4<f32> {
    return vec4(textureSample(picture, smoothing, corner.at).rgb, 1.0);
}
