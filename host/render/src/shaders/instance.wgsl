// Places a copy of a mesh in the world.

struct Material {
    color: vec4<f32>,
    glow: vec3<f32>,
    is_unlit: f32,
    // Metal and roughness.
    finish: vec2<f32>,
    cutoff: f32,
    // Zero without a normal map.
    normal_scale: f32,
    // 1 for the capsule and 2 for the torus, whose round parts keep their radius when stretched.
    rounding: f32,
    has_finish_map: f32,
}

@group(1) @binding(0) var<uniform> material: Material;

struct Instance {
    @location(4) x_row: vec4<f32>,
    @location(5) y_row: vec4<f32>,
    @location(6) z_row: vec4<f32>,
    // A color, and then the flags.
    @location(7) paint: vec4<f32>,
    // Metal, roughness, the strength of the outline, and a small number that tells neighbouring things apart.
    @location(8) finish: vec4<f32>,
}

// The flags. Above them is how much the instance is highlighted, in tenths.
const GLOWS = 1u;
const ACCENTED = 2u;
const CUT = 4u;
const MIRRORED = 8u;
const HIGHLIGHT_SHIFT = 4u;

const ACCENT = vec3(0.0, 0.62, 0.86);

fn flags_of(paint: vec4<f32>) -> u32 {
    return u32(paint.a + 0.5);
}

fn is_cut_away(from_eye: vec3<f32>, flags: u32) -> bool {
    return (flags & CUT) != 0u && dot(frame.section, vec4(from_eye + frame.eye, 1.0)) > 0.0;
}

// An accent keeps some of the part's own light and dark, so that its markings still show.
fn accented(color: vec3<f32>, flags: u32) -> vec3<f32> {
    return select(color, ACCENT * (0.55 + 0.45 * sqrt(luminance(color))), (flags & ACCENTED) != 0u);
}

fn axes_of(instance: Instance) -> mat3x3<f32> {
    return transpose(mat3x3(instance.x_row.xyz, instance.y_row.xyz, instance.z_row.xyz));
}

// The radii of the round part of a capsule's or a torus's mesh.
fn mesh_radii() -> vec3<f32> {
    return select(vec3(0.5, 0.25, 0.5), vec3(0.125, 0.5, 0.125), material.rounding > 1.5);
}

// The radii that come out round in the world.
fn round_radii(axes: mat3x3<f32>) -> vec3<f32> {
    let size = max(vec3(length(axes[0]), length(axes[1]), length(axes[2])), vec3(1e-9));
    let is_torus = material.rounding > 1.5;
    let radii = 0.5 * min(size.y, min(size.x, size.z) * select(1.0, 0.5, is_torus)) / size;
    return select(vec3(0.5, radii.y, 0.5), vec3(radii.x, 0.5, radii.z), is_torus);
}

fn world_position(instance: Instance, position: vec3<f32>) -> vec3<f32> {
    var local = position;
    if material.rounding > 0.5 {
        let radii = round_radii(axes_of(instance));
        let core = unit(local * select(vec3(0.0, 1.0, 0.0), vec3(1.0, 0.0, 1.0), material.rounding > 1.5));
        local = core * (0.5 - radii) + (local - core * (0.5 - mesh_radii())) * radii / mesh_radii();
    }
    return vec4(local, 1.0) * mat3x4(instance.x_row, instance.y_row, instance.z_row);
}

fn world_normal(instance: Instance, normal: vec3<f32>) -> vec3<f32> {
    let axes = axes_of(instance);
    var local = select(normal, -normal, (flags_of(instance.paint) & MIRRORED) != 0u);
    if material.rounding > 0.5 {
        local *= mesh_radii() / round_radii(axes);
    }
    return unit(mat3x3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * local);
}

// Marks take the nearest sliver of the depth range, so they hide each other and nothing else hides them.
fn in_front(clip: vec4<f32>) -> vec4<f32> {
    return vec4(clip.xy, 0.002 * clip.z, clip.w);
}
