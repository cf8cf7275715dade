// The sky, and a tiled ground that fades into haze. They are drawn last, so only their visible pixels are shaded.

const ZENITH = vec3(0.25, 0.47, 0.82);
const GROUND = vec3(0.39, 0.35, 0.26);
// Just below zero, so that paint on the floor does not flicker.
const GROUND_LEVEL = -0.003;

struct Backdrop {
    @builtin(position) clip: vec4<f32>,
    @location(0) ray: vec3<f32>,
}

// A plane's depth is linear across the screen, and the far plane clips it at the horizon.
@vertex
fn ground_vertex(@builtin(vertex_index) corner: u32) -> Backdrop {
    let at = screen_corner(corner);
    let ray = frame.rays * vec3(at, 1.0);
    let height = max(frame.eye.y - GROUND_LEVEL, 1e-3);
    return Backdrop(vec4(at, frame.depth_terms.x - frame.depth_terms.y * ray.y / height, 1.0), ray);
}

@fragment
fn ground_fragment(backdrop: Backdrop) -> @location(0) vec4<f32> {
    let from_eye = backdrop.ray * max(frame.eye.y - GROUND_LEVEL, 0.0) / max(-backdrop.ray.y, 1e-5);
    let position = frame.eye + from_eye;
    // Joints a metre apart give the scale. They fade once they are thinner than a pixel.
    let blur = max(fwidth(position.xz), vec2(1e-5));
    let joints = saturate((0.008 - abs(fract(position.xz + 0.5) - 0.5)) / blur + 0.5) * min(0.016 / blur, vec2(1.0));
    let up = vec3(0.0, 1.0, 0.0);
    let light = diffuse_light(up, sunlit(position, up), openness(backdrop.clip.xy));
    let color = hazed(GROUND * (1.0 - 0.2 * max(joints.x, joints.y)) * light, length(from_eye));
    return vec4(color * (1.0 - frame.shows_ids), 1.0);
}

@vertex
fn screen_vertex(@builtin(vertex_index) corner: u32) -> Backdrop {
    let at = screen_corner(corner);
    return Backdrop(vec4(at, 1.0, 1.0), frame.rays * vec3(at, 1.0));
}

@fragment
fn sky_fragment(backdrop: Backdrop) -> @location(0) vec4<f32> {
    return vec4(mix(HAZE, ZENITH, sqrt(saturate(1.5 * normalize(backdrop.ray).y))), 1.0);
}
