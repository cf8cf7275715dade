// One sun, the light from the surroundings, and haze.

@group(2) @binding(0) var shadow_maps: texture_depth_2d_array;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(2) var occlusion_map: texture_2d<f32>;
@group(2) @binding(3) var screen_sampler: sampler;

const SUN = vec3(0.62, 0.57, 0.48);
const SKY_LIGHT = vec3(0.50, 0.54, 0.62);
const GROUND_LIGHT = vec3(0.36, 0.33, 0.30);
const HAZE = vec3(0.74, 0.82, 0.88);

// How much of the sun reaches a point. `facet` is the normal of its triangle.
fn sunlit(position: vec3<f32>, facet: vec3<f32>) -> f32 {
    let outer = (frame.to_shadow * vec4(position, 1.0)).xyz;
    let scale = frame.inner_shadow.z;
    let inner = outer.xy * scale + frame.inner_shadow.xy;
    let is_inner = max(abs(inner.x - 0.5), abs(inner.y - 0.5)) < 0.495;
    let layer = i32(is_inner);
    // The point is lifted off its surface by more than the filter's reach, so that it does not shade itself.
    let lift = (select(1.5, 2.2, IS_HIGH_QUALITY) * facet + frame.to_sun) * frame.texel / select(1.0, scale, is_inner);
    let shift = (frame.to_shadow * vec4(lift, 0.0)).xyz;
    let at = select(outer.xy + shift.xy, inner + shift.xy * scale, is_inner);
    let depth = min(outer.z + shift.z, 1.0);
    var lit: f32;
    if IS_HIGH_QUALITY {
        let reach = vec2(0.9, 0.4) / f32(textureDimensions(shadow_maps).x);
        let across = vec2(-reach.y, reach.x);
        lit = 0.25 * (textureSampleCompareLevel(shadow_maps, shadow_sampler, at + reach, layer, depth)
            + textureSampleCompareLevel(shadow_maps, shadow_sampler, at - reach, layer, depth)
            + textureSampleCompareLevel(shadow_maps, shadow_sampler, at + across, layer, depth)
            + textureSampleCompareLevel(shadow_maps, shadow_sampler, at - across, layer, depth));
    } else {
        lit = textureSampleCompareLevel(shadow_maps, shadow_sampler, at, layer, depth);
    }
    return mix(lit, 1.0, saturate(20.0 * max(abs(outer.x - 0.5), abs(outer.y - 0.5)) - 9.0));
}

// How much of the surroundings the nearest surface at a pixel can see.
fn openness(pixel: vec2<f32>) -> f32 {
    if !IS_HIGH_QUALITY {
        return 1.0;
    }
    return textureSampleLevel(occlusion_map, screen_sampler, pixel / frame.screen, 0.0).r;
}

fn ambient(normal: vec3<f32>) -> vec3<f32> {
    // A little more from one side, so that faces in the shade still differ.
    return mix(GROUND_LIGHT, SKY_LIGHT, 0.5 + 0.5 * normal.y) * (1.0 + 0.12 * normal.z + 0.04 * normal.x);
}

fn diffuse_light(normal: vec3<f32>, sun: f32, open: f32) -> vec3<f32> {
    return ambient(normal) * open + SUN * (max(dot(normal, frame.to_sun), 0.0) * sun * (0.6 + 0.4 * open));
}

// What a mirror would show in a direction: a hall with three tall windows, which give a turned part its streaks.
// Roughness widens every border, which stands in for blurring.
fn surroundings(direction: vec3<f32>, roughness: f32) -> vec3<f32> {
    let blur = 0.03 + 1.5 * roughness * roughness;
    let above = mix(vec3(0.92, 0.93, 0.95), vec3(0.46, 0.51, 0.60), direction.y);
    let below = mix(vec3(0.36, 0.35, 0.34), vec3(0.70, 0.68, 0.64), -direction.y);
    let heading = direction.xz * inverseSqrt(dot(direction.xz, direction.xz) + 0.1);
    let wave = heading.x * (heading.x * heading.x - 3.0 * heading.y * heading.y) + 0.3 * heading.y;
    let windows = mix(0.4, 2.1, smoothstep(-2.5 * blur, 2.5 * blur, wave - 0.3));
    return mix(below, above, smoothstep(-blur, blur, direction.y)) * mix(windows, 1.0, roughness * roughness);
}

// The surroundings by Schlick's Fresnel term, and the sun by GGX with Kelemen's visibility term.
fn specular_light(normal: vec3<f32>, to_eye: vec3<f32>, tint: vec3<f32>, roughness: f32, sun: f32, open: f32) -> vec3<f32> {
    let grazing = 1.0 - saturate(dot(normal, to_eye));
    let fresnel = mix(tint, max(tint, vec3(0.6 - 0.6 * roughness)), grazing * grazing * grazing * grazing * grazing);
    let mirrored = surroundings(reflect(-to_eye, normal), roughness) * open * (0.75 + 0.25 * sun);
    let halfway = unit(to_eye + frame.to_sun);
    let alpha = max(roughness * roughness, 0.02);
    let alignment = saturate(dot(normal, halfway));
    let spread = alpha / (alignment * alignment * (alpha * alpha - 1.0) + 1.0);
    let incidence = max(dot(to_eye, halfway), 0.3);
    let glint = spread * spread * 0.25 / (incidence * incidence) * max(dot(normal, frame.to_sun), 0.0) * sun;
    // The glint is held down, or a flat part that faces it would be blank white.
    return fresnel * mirrored + tint * SUN * glint / (1.0 + 2.0 * roughness * glint);
}

// Rolls bright reflections off towards white, where they would otherwise be clipped flat.
fn compressed(color: vec3<f32>) -> vec3<f32> {
    let excess = max(color - 0.7, vec3(0.0));
    return color - excess + excess * 0.3 / (excess + 0.3);
}

fn clearness(distance: f32) -> f32 {
    let depth = distance * frame.haze_density;
    return 1.0 / (1.0 + depth * depth);
}

fn hazed(color: vec3<f32>, distance: f32) -> vec3<f32> {
    return mix(HAZE, color, clearness(distance));
}
