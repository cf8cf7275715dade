// Lines along creases and silhouettes. Each edge is a quad, which is collapsed unless the edge shows.

struct Edge {
    @builtin(vertex_index) corner: u32,
    @location(0) start: vec3<f32>,
    @location(1) end: vec3<f32>,
    // The normals of the two faces. The first `w` is 1 for a ridge, -1 for a groove, and 0 on a smooth surface.
    @location(2) one_face: vec4<f32>,
    @location(3) other_face: vec4<f32>,
}

struct Line {
    @builtin(position) clip: vec4<f32>,
    @location(0) from_eye: vec3<f32>,
    // The distance from the middle of the line in pixels is `x / y`, since WebGL2 interpolates only in perspective.
    @location(1) across: vec2<f32>,
    @location(2) @interpolate(flat) color: vec4<f32>,
    // Half the width in pixels, and the instance's flags.
    @location(3) @interpolate(flat) style: vec2<f32>,
}

// Moves an end that is nearer than the near plane along its line, on to that plane.
fn before_eye(end: vec4<f32>, other: vec4<f32>) -> vec4<f32> {
    return select(end, mix(end, other, saturate(end.z / (end.z - other.z))), end.z < 0.0);
}

fn stroke(edge: Edge, instance: Instance, width: f32) -> Line {
    let start = world_position(instance, edge.start) - frame.eye;
    let end = world_position(instance, edge.end) - frame.eye;
    let one = -dot(world_normal(instance, edge.one_face.xyz), start + end);
    let other = -dot(world_normal(instance, edge.other_face.xyz), start + end);
    let is_silhouette = (one > 0.0) != (other > 0.0);
    // The line is brought towards the eye, so that its own faces do not hide it.
    let nearer = 1.0 - 1.6 * frame.line_width * frame.pixel_angle;
    let first = frame.view_projection * vec4(frame.eye + start * nearer, 1.0);
    let last = frame.view_projection * vec4(frame.eye + end * nearer, 1.0);
    let ends = mat2x4(before_eye(first, last), before_eye(last, first));
    let along = unit(vec3((ends[1].xy / ends[1].w - ends[0].xy / ends[0].w) * frame.screen, 0.0));
    let is_last = (edge.corner & 2u) != 0u;
    let across = (0.5 * width + 0.5) * select(-1.0, 1.0, (edge.corner & 1u) != 0u);
    var clip = select(ends[0], ends[1], is_last);
    clip += vec4(vec2(-along.y, along.x) * (2.0 * across * clip.w) / frame.screen, 0.0, 0.0);
    let is_shown = (is_silhouette || (edge.one_face.w != 0.0 && one > 0.0)) && max(first.z, last.z) > 0.0;
    // A dark line would be lost on a dark part, whose ridges catch the light instead.
    let paint = accented(instance.paint.rgb * material.color.rgb, flags_of(instance.paint));
    let is_light = luminance(paint) < 0.06 && edge.one_face.w > 0.0 && !is_silhouette;
    let color = select(0.06 * paint, 1.5 * paint + 0.1, is_light);
    return Line(
        select(vec4(2.0, 2.0, 2.0, 1.0), clip, is_shown),
        select(start, end, is_last),
        vec2(across, 1.0) * clip.w,
        vec4(color, instance.finish.z * select(0.7, 0.85, is_silhouette) * clearness(1.5 * length(start + end))),
        vec2(0.5 * width, instance.paint.a),
    );
}

@vertex
fn outline_vertex(edge: Edge, instance: Instance) -> Line {
    return stroke(edge, instance, frame.line_width);
}

@vertex
fn ghost_outline_vertex(edge: Edge, instance: Instance) -> Line {
    var line = stroke(edge, instance, frame.line_width);
    line.color = vec4(0.08 * GHOST, 0.55 * instance.finish.z);
    return line;
}

// A mark is drawn over its lines, which leaves a border around it.
@vertex
fn mark_outline_vertex(edge: Edge, instance: Instance) -> Line {
    var line = stroke(edge, instance, 2.5 * frame.line_width);
    line.clip = in_front(line.clip);
    line.color = vec4(0.03 * instance.paint.rgb, 1.0);
    return line;
}

@fragment
fn outline_fragment(line: Line) -> @location(0) vec4<f32> {
    if CLIPS && is_cut_away(line.from_eye, u32(line.style.y + 0.5)) {
        discard;
    }
    return vec4(line.color.rgb, line.color.a * saturate(line.style.x + 0.5 - abs(line.across.x / line.across.y)));
}
