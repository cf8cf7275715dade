// Storm's look: flat facets under one sun and the sky, on a tiled ground that fades into haze.

struct Frame {
    view_projection: mat4x4<f32>,
    inverse: mat4x4<f32>,
    eye: vec3<f32>,
    // Draw each thing in the flat color that stands for its id.
    shows_ids: f32,
    to_sun: vec3<f32>,
    // The width of a texel of the shadow map, in metres.
    texel: f32,
    haze_distance: f32,
    has_soft_shadows: f32,
}

struct Finish {
    color: vec4<f32>,
    glow: vec3<f32>,
    is_unlit: f32,
    cutoff: f32,
    // 1 for the capsule and 2 for the torus, whose round parts keep their radius when stretched.
    rounding: f32,
}

// The start of kiss3d's own block. The sun is its only light.
struct Shadow {
    view_projection: mat4x4<f32>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> shadow: Shadow;
@group(0) @binding(2) var shadow_map: texture_depth_2d_array;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;
@group(1) @binding(0) var<uniform> finish: Finish;
@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var image_sampler: sampler;

// The flags of a mark. Above them is how much it is highlighted, in tenths.
const GLOWS = 1u;
const GHOST = 2u;

const SUN = vec3(0.62, 0.57, 0.48);
const SKY_LIGHT = vec3(0.50, 0.54, 0.62);
const GROUND_LIGHT = vec3(0.36, 0.33, 0.30);
const ZENITH = vec3(0.25, 0.47, 0.82);
const HAZE = vec3(0.74, 0.82, 0.88);
const GROUND = vec3(0.39, 0.35, 0.26);
const HIGHLIGHT = vec3(1.0, 0.9, 0.6);
// Just below zero, so that paint on the floor does not flicker.
const GROUND_LEVEL = -0.003;

fn sunlit(position: vec3<f32>, normal: vec3<f32>) -> f32 {
    let clip = shadow.view_projection * vec4(position + (1.5 * normal + frame.to_sun) * frame.texel, 1.0);
    let point = clip.xyz / max(clip.w, 1e-6);
    let rim = max(abs(point.x), abs(point.y));
    if clip.w <= 0.0 || rim >= 1.0 {
        return 1.0;
    }
    let at = vec2(0.5, -0.5) * point.xy + 0.5;
    // Under a wide view the sun is so far that the last bits of a depth are noise.
    let depth = min(point.z, 0.99999) - 2e-7;
    var lit = textureSampleCompareLevel(shadow_map, shadow_sampler, at, 0, depth);
    if frame.has_soft_shadows > 0.5 {
        let step = 1.0 / f32(textureDimensions(shadow_map).x);
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, at + vec2(step, 0.4 * step), 0, depth);
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, at - vec2(step, 0.4 * step), 0, depth);
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, at + vec2(-0.4 * step, step), 0, depth);
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, at - vec2(-0.4 * step, step), 0, depth);
        lit *= 0.2;
    }
    return mix(lit, 1.0, smoothstep(0.9, 1.0, rim));
}

fn light(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    // A little more from one side, so that faces in the shade still differ.
    let ambient = mix(GROUND_LIGHT, SKY_LIGHT, 0.5 + 0.5 * normal.y) * (1.0 + 0.12 * normal.z + 0.04 * normal.x);
    return ambient + SUN * max(dot(normal, frame.to_sun), 0.0) * sunlit(position, normal);
}

fn hazed(color: vec3<f32>, distance: f32) -> vec3<f32> {
    let depth = distance / frame.haze_distance;
    return mix(HAZE, color, 1.0 / (1.0 + depth * depth));
}

struct Vertex {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) coordinates: vec2<f32>,
    @location(3) color: vec4<f32>,
    // A mark is a color and flags. Merged meshes have it on their vertices, and the rest on their instances.
    @location(4) mark: vec4<f32>,
    @location(5) origin: vec3<f32>,
    @location(6) x_axis: vec3<f32>,
    @location(7) y_axis: vec3<f32>,
    @location(8) z_axis: vec3<f32>,
    @location(9) instance_mark: vec4<f32>,
}

struct Point {
    @builtin(position) clip: vec4<f32>,
    @location(0) from_eye: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) coordinates: vec2<f32>,
    @location(3) color: vec4<f32>,
    @location(4) @interpolate(flat) mark: vec4<f32>,
}

@vertex
fn solid(vertex: Vertex) -> Point {
    let axes = mat3x3(vertex.x_axis, vertex.y_axis, vertex.z_axis);
    var local = vertex.position;
    var normal = mat3x3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * vertex.normal;
    normal /= max(length(normal), 1e-30);
    if finish.rounding > 0.5 {
        let size = max(vec3(length(axes[0]), length(axes[1]), length(axes[2])), vec3(1e-9));
        let across = min(size.y, min(size.x, size.z) * select(1.0, 0.5, finish.rounding > 1.5));
        var radii = vec3(0.5, 0.5 * across / size.y, 0.5);
        var core = vec3(0.0, 0.5 * sign(local.y), 0.0);
        if finish.rounding > 1.5 {
            radii = vec3(0.5 * across / size.x, 0.5, 0.5 * across / size.z);
            core = 0.5 * normalize(vec3(local.x, 0.0, local.z));
        }
        local = core * (1.0 - 2.0 * radii) + vertex.normal * radii;
        normal = vec3(0.0);
    }
    let position = vertex.origin + axes * local;
    let clip = frame.view_projection * vec4(position, 1.0);
    return Point(clip, position - frame.eye, normal, vertex.coordinates, vertex.color * finish.color, vertex.mark + vertex.instance_mark);
}

fn shade(point: Point, color: vec4<f32>) -> vec4<f32> {
    var facet = cross(dpdy(point.from_eye) * 1e3, dpdx(point.from_eye) * 1e3);
    facet /= max(length(facet), 1e-30);
    let flags = u32(point.mark.a + 0.5);
    // One pixel in four is left of what stands in the way.
    if (flags & GHOST) != 0u && ((u32(point.clip.x) | u32(point.clip.y)) & 1u) != 0u {
        discard;
    }
    if frame.shows_ids > 0.5 {
        return vec4(point.mark.rgb, 1.0);
    }
    var normal = facet;
    if dot(point.normal, point.normal) > 0.01 {
        normal = normalize(point.normal) * select(1.0, -1.0, dot(point.normal, facet) < 0.0);
    }
    var shaded = color.rgb * point.mark.rgb;
    if finish.is_unlit < 0.5 && (flags & GLOWS) == 0u {
        shaded = shaded * light(point.from_eye + frame.eye, normal) + finish.glow;
    }
    shaded = mix(shaded, HIGHLIGHT, 0.1 * f32(flags >> 2u));
    return vec4(hazed(shaded, length(point.from_eye)), color.a);
}

@fragment
fn plain(point: Point) -> @location(0) vec4<f32> {
    return shade(point, vec4(point.color.rgb, 1.0));
}

@fragment
fn textured(point: Point) -> @location(0) vec4<f32> {
    let color = shade(point, point.color * textureSample(image, image_sampler, point.coordinates));
    if color.a < finish.cutoff {
        discard;
    }
    return color;
}

struct Backdrop {
    @builtin(position) clip: vec4<f32>,
    @location(0) way: vec3<f32>,
}

struct Horizon {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn screen(@builtin(vertex_index) corner: u32) -> Backdrop {
    let at = vec2(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    let point = frame.inverse * vec4(at, 0.9, 1.0);
    return Backdrop(vec4(at, 0.0, 1.0), point.xyz / point.w);
}

@fragment
fn ground_and_sky(backdrop: Backdrop) -> Horizon {
    let way = normalize(backdrop.way);
    let distance = max(frame.eye.y - GROUND_LEVEL, 0.0) / max(-way.y, 1e-5);
    let position = frame.eye + way * distance;
    let blur = max(fwidth(position.xz), vec2(1e-5));
    var color = mix(HAZE, ZENITH, sqrt(clamp(way.y * 1.5, 0.0, 1.0)));
    var depth = 1.0;
    if way.y < 0.0 {
        // Joints a metre apart give the scale. They fade once they are thinner than a pixel.
        let joints = clamp((0.008 - abs(fract(position.xz + 0.5) - 0.5)) / blur + 0.5, vec2(0.0), vec2(1.0)) * min(0.016 / blur, vec2(1.0));
        color = hazed(GROUND * (1.0 - 0.2 * max(joints.x, joints.y)) * light(position, vec3(0.0, 1.0, 0.0)), distance);
        let clip = frame.view_projection * vec4(position, 1.0);
        depth = clamp(clip.z / clip.w, 0.0, 1.0);
    }
    return Horizon(vec4(color * (1.0 - frame.shows_ids), 1.0), depth);
}
