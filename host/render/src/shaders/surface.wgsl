// The faces of meshes: shaded, as ids, as ghosts, as marks, and where a section has cut them.

@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var finish_map: texture_2d<f32>;
@group(1) @binding(3) var normal_map: texture_2d<f32>;
@group(1) @binding(4) var map_sampler: sampler;
@group(2) @binding(4) var crossings_map: texture_2d<f32>;

const HIGHLIGHT = vec3(1.0, 0.9, 0.6);
const GHOST = vec3(0.42, 0.50, 0.60);
const CAP = vec3(0.85, 0.52, 0.36);

struct Vertex {
    @location(0) position: vec3<f32>,
    // A zero normal gives flat shading.
    @location(1) normal: vec3<f32>,
    @location(2) coordinates: vec2<f32>,
    @location(3) color: vec4<f32>,
}

struct Point {
    @builtin(position) clip: vec4<f32>,
    @location(0) from_eye: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) coordinates: vec2<f32>,
    @location(3) color: vec4<f32>,
    @location(4) @interpolate(flat) paint: vec4<f32>,
    @location(5) @interpolate(flat) finish: vec4<f32>,
}

fn place(vertex: Vertex, instance: Instance) -> Point {
    let position = world_position(instance, vertex.position);
    return Point(
        frame.view_projection * vec4(position, 1.0),
        position - frame.eye,
        world_normal(instance, vertex.normal),
        vertex.coordinates,
        vertex.color * material.color,
        instance.paint,
        instance.finish * vec4(material.finish, 1.0, 1.0),
    );
}

@vertex
fn surface_vertex(vertex: Vertex, instance: Instance) -> Point {
    return place(vertex, instance);
}

@vertex
fn mark_vertex(vertex: Vertex, instance: Instance) -> Point {
    var point = place(vertex, instance);
    point.clip = in_front(point.clip);
    return point;
}

@vertex
fn depth_vertex(@location(0) position: vec3<f32>, instance: Instance) -> @builtin(position) vec4<f32> {
    return frame.view_projection * vec4(world_position(instance, position), 1.0);
}

fn base_color(point: Point) -> vec4<f32> {
    var color = point.color * vec4(point.paint.rgb, 1.0);
    if HAS_TEXTURES {
        color *= textureSample(color_map, map_sampler, point.coordinates);
    }
    return color;
}

// Derivatives are undefined after a discard, so this comes after them.
fn discard_clipped(point: Point, alpha: f32) {
    if CLIPS && (alpha < material.cutoff || is_cut_away(point.from_eye, flags_of(point.paint))) {
        discard;
    }
}

// The normal of the triangle, on the eye's side.
fn facet_of(point: Point) -> vec3<f32> {
    return unit(cross(dpdy(point.from_eye) * 1e3, dpdx(point.from_eye) * 1e3));
}

fn normal_of(point: Point, facet: vec3<f32>) -> vec3<f32> {
    let normal = unit(point.normal) * select(1.0, -1.0, dot(point.normal, facet) < 0.0);
    return select(facet, normal, dot(point.normal, point.normal) > 1e-6);
}

// The tangents come from the derivatives, so a model needs none of its own.
fn bumped(point: Point, normal: vec3<f32>) -> vec3<f32> {
    let bump = 2.0 * textureSample(normal_map, map_sampler, point.coordinates).xyz - 1.0;
    let across = dpdx(point.coordinates) * 1e3;
    let down = dpdy(point.coordinates) * 1e3;
    let steps = mat2x3(dpdx(point.from_eye), dpdy(point.from_eye)) * (1e3 * sign(across.x * down.y - across.y * down.x));
    let right = steps * vec2(down.y, -across.y);
    // A normal map's Y points up its image, and texture coordinates run down it.
    let up = steps * vec2(down.x, -across.x);
    let tangents = mat2x3(unit(right - normal * dot(right, normal)), unit(up - normal * dot(up, normal)));
    return unit(tangents * bump.xy * material.normal_scale + normal * max(bump.z, 0.01));
}

fn shade(point: Point, open: f32) -> vec4<f32> {
    let base = base_color(point);
    let facet = facet_of(point);
    var normal = normal_of(point, facet);
    var finish = point.finish.xy;
    if HAS_TEXTURES && material.normal_scale != 0.0 {
        normal = bumped(point, normal);
    }
    if HAS_TEXTURES && material.has_finish_map > 0.5 {
        finish *= textureSample(finish_map, map_sampler, point.coordinates).bg;
    }
    discard_clipped(point, base.a);
    let flags = flags_of(point.paint);
    let distance = length(point.from_eye);
    let color = accented(base.rgb, flags);
    var shaded = color;
    if material.is_unlit < 0.5 && (flags & GLOWS) == 0u {
        let sun = sunlit(point.from_eye + frame.eye, facet);
        let metal = finish.x * select(1.0, 0.4, (flags & ACCENTED) != 0u);
        // Worked metal is never a clean mirror, and what it scatters keeps its form and its shadows readable.
        shaded = color * (1.0 - 0.75 * metal) * diffuse_light(normal, sun, open);
        if metal > 0.0 || finish.y < select(0.5, 0.9, IS_HIGH_QUALITY) {
            // Even blackened steel reflects more than paint does.
            let tint = mix(vec3(0.04 * saturate(2.0 - 2.2 * finish.y)), 0.04 + 0.75 * color, metal);
            shaded = compressed(shaded + specular_light(normal, -point.from_eye / distance, tint, finish.y, sun, open));
        }
        shaded += material.glow;
    }
    shaded = mix(shaded, HIGHLIGHT, 0.1 * f32(flags >> HIGHLIGHT_SHIFT));
    return vec4(hazed(shaded, distance), base.a);
}

@fragment
fn solid_fragment(point: Point) -> @location(0) vec4<f32> {
    return shade(point, openness(point.clip.xy));
}

@fragment
fn translucent_fragment(point: Point) -> @location(0) vec4<f32> {
    return shade(point, 1.0);
}

// The instance's color as it is, which is an id or a mark's.
@fragment
fn flat_fragment(point: Point) -> @location(0) vec4<f32> {
    discard_clipped(point, base_color(point).a);
    return vec4(point.paint.rgb, 1.0);
}

@fragment
fn depth_fragment(point: Point) {
    discard_clipped(point, base_color(point).a);
}

// A ghost is thickest at its rim, like a bubble.
@fragment
fn ghost_fragment(point: Point) -> @location(0) vec4<f32> {
    let base = base_color(point);
    let normal = normal_of(point, facet_of(point));
    discard_clipped(point, base.a);
    let rim = 1.0 - abs(dot(normal, unit(point.from_eye)));
    let color = accented(mix(GHOST, base.rgb, 0.3), flags_of(point.paint));
    return vec4(color * diffuse_light(normal, 1.0, 1.0), 0.11 + 0.25 * rim * rim);
}

fn is_outside(point: Point, is_front: bool) -> bool {
    return is_front != ((flags_of(point.paint) & MIRRORED) != 0u);
}

// Summed over all the faces behind the section's plane, this counts the solids that the plane is inside, and adds
// up their numbers.
@fragment
fn crossing_fragment(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    discard_clipped(point, base_color(point).a);
    return select(1.0, -1.0, is_outside(point, is_front)) * vec4(1.0, point.finish.w, 0.0, 0.0);
}

struct Cap {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

fn crossings(pixel: vec2<f32>) -> vec2<f32> {
    return textureSampleLevel(crossings_map, screen_sampler, pixel / frame.screen, 0.0).xy;
}

// Where the plane is inside a solid, the nearest inner face is that solid's, and is drawn on the plane.
@fragment
fn cap_fragment(point: Point, @builtin(front_facing) is_front: bool) -> Cap {
    let base = base_color(point);
    let ray = ray_through(point.clip.xy / frame.screen);
    let metres = -dot(frame.section, vec4(frame.eye, 1.0)) / min(dot(frame.section.xyz, ray), -1e-6);
    let normal = frame.section.xyz;
    let right = unit(cross(normal, select(vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0), abs(normal.y) > 0.9)));
    // As on a drawing, neighbouring parts are hatched in other directions.
    let slant = select(0.7, -0.7, fract(0.5 * point.finish.w) < 0.25);
    let stripes = dot(frame.eye + ray * metres, 0.7 * right + slant * cross(normal, right)) / frame.hatch_spacing;
    let hatch = saturate(frame.line_width - abs(fract(stripes) - 0.5) / max(fwidth(stripes), 1e-6));
    discard_clipped(point, base.a);
    let inside = crossings(point.clip.xy);
    if is_outside(point, is_front) || inside.x < 0.4 {
        discard;
    }
    let reach = vec2(frame.line_width, 0.0);
    let change = abs(crossings(point.clip.xy + reach) - inside) + abs(crossings(point.clip.xy - reach) - inside)
        + abs(crossings(point.clip.xy + reach.yx) - inside) + abs(crossings(point.clip.xy - reach.yx) - inside);
    let ink = max(0.55 * hatch, 0.9 * saturate(change.x + change.y));
    let color = accented(mix(CAP, base.rgb, 0.35), flags_of(point.paint)) * (1.0 - ink);
    // A trace of the face's own depth lets the nearest one win.
    let depth = mix(saturate(frame.depth_terms.x + frame.depth_terms.y / metres), point.clip.z, 0.01);
    return Cap(vec4(select(color, point.paint.rgb, frame.shows_ids > 0.5), 1.0), depth);
}
