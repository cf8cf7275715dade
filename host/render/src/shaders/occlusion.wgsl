// Contact shadows, as ambient occlusion from a depth picture of half the size.

@group(1) @binding(5) var source: texture_2d<f32>;
@group(1) @binding(6) var source_sampler: sampler;

// The reach as a share of the picture's height, so that it suits a bolt and a street alike.
const OCCLUSION_REACH = 0.05;
const OCCLUSION_TAPS = 8;
const GOLDEN_ANGLE = 2.39996;

fn source_at(texel: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(source, source_sampler, texel / vec2<f32>(textureDimensions(source)), 0.0);
}

fn metres_at(texel: vec2<f32>) -> f32 {
    return frame.depth_terms.y / min(source_at(texel).r - frame.depth_terms.x, -1e-9);
}

fn point_at(texel: vec2<f32>) -> vec3<f32> {
    return ray_through(texel / vec2<f32>(textureDimensions(source))) * metres_at(texel);
}

// The shorter of the steps to either side, since the other may cross an edge.
fn tangent_at(texel: vec2<f32>, centre: vec3<f32>, stride: vec2<f32>) -> vec3<f32> {
    let ahead = point_at(texel + stride) - centre;
    let behind = centre - point_at(texel - stride);
    let size = vec2<f32>(textureDimensions(source));
    let is_ahead = (dot(ahead, ahead) < dot(behind, behind) && all(texel + stride < size)) || any(texel < stride);
    return unit(select(behind, ahead, is_ahead));
}

// Gives the openness and the logarithm of the depth. Each texel of a square of nine looks in other directions.
@fragment
fn occlusion_fragment(backdrop: Backdrop) -> @location(0) vec4<f32> {
    let texel = backdrop.clip.xy;
    let metres = metres_at(texel);
    let centre = point_at(texel);
    let normal = unit(cross(tangent_at(texel, centre, vec2(0.0, 1.0)), tangent_at(texel, centre, vec2(1.0, 0.0))));
    let size = vec2<f32>(textureDimensions(source));
    let radius = OCCLUSION_REACH * frame.screen.y * frame.pixel_angle * metres;
    let phase = f32((u32(texel.x) % 3u * 3u + u32(texel.y) % 3u) * 4u % 9u) / 9.0;
    var heading = vec2(cos(6.2832 * phase), sin(6.2832 * phase));
    let turn = mat2x2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));
    var occlusion = 0.0;
    for (var tap = 0; tap < OCCLUSION_TAPS; tap++) {
        let share = (f32(tap) + fract(4.0 * phase)) / f32(OCCLUSION_TAPS);
        let offset = round(heading * (1.5 + share * sqrt(share) * OCCLUSION_REACH * size.y));
        let to_other = point_at(clamp(texel + offset, vec2(0.5), size - 0.5)) - centre;
        let nearness = saturate(1.0 - dot(to_other, to_other) / (4.0 * radius * radius));
        occlusion += nearness * saturate(dot(unit(to_other), normal) - 0.12);
        heading = turn * heading;
    }
    let open = 1.0 / (1.0 + 7.0 * occlusion / f32(OCCLUSION_TAPS));
    return vec4(open, log2(metres), 0.0, 1.0);
}

// Averages each square of nine, except across steps in depth.
@fragment
fn blur_fragment(backdrop: Backdrop) -> @location(0) vec4<f32> {
    let depth = source_at(backdrop.clip.xy).g;
    var sum = vec2(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let other = source_at(backdrop.clip.xy + vec2(f32(tap % 3), f32(tap / 3)) - 1.0);
        sum += vec2(other.r, 1.0) * saturate(1.5 - 20.0 * abs(other.g - depth));
    }
    return vec4(sum.x / sum.y);
}
