// Lines through space, widened on the screen. They are drawn over the developed picture, in its colours.

#import view::{view, quad_corner}

struct Segment {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) colour: vec4f,
    @location(3) width: f32,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) colour: vec4f,
    // Pixels from the middle of the line, and half its width.
    @location(2) @interpolate(linear) across: vec2f,
}

// Moves an end that is behind the eye along the segment, to just in front of it.
fn in_front(end: vec3f, other: vec3f) -> vec3f {
    let depths = vec2f(dot(end, view.forward.xyz), dot(other, view.forward.xyz));
    let least = 1e-3 * abs(depths.y);
    return select(end, mix(end, other, (least - depths.x) / (depths.y - depths.x)), depths.x < least && depths.y > 0.0);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, segment: Segment) -> Point {
    let corner = quad_corner(index);
    let start = in_front(segment.start, segment.end);
    let end = in_front(segment.end, segment.start);
    let first = view.clip_from_world * vec4f(start, 1.0);
    let last = view.clip_from_world * vec4f(end, 1.0);
    let along = normalize((last.xy / last.w - first.xy / first.w) * view.size + 1e-9);
    let aside = corner.y * (segment.width / 2.0 + 1.0);
    let clip = select(first, last, corner.x > 0.0);
    let moved = clip.xy + vec2f(-along.y, along.x) * aside * 2.0 / view.size * clip.w;
    return Point(vec4f(moved, 0.0, clip.w), select(start, end, corner.x > 0.0), segment.colour, vec2f(aside, segment.width / 2.0));
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    let sight = normalize(point.position);
    let closest = dot(view.occluder.xyz, sight);
    let miss = length(view.occluder.xyz - sight * closest) / view.occluder.w;
    let surface = closest - view.occluder.w * sqrt(max(1.0 - miss * miss, 0.0));
    let hidden = miss < 1.0 && closest > 0.0 && length(point.position) > surface + 0.002 * view.occluder.w;
    let opacity = saturate(point.across.y + 0.5 - abs(point.across.x)) * point.colour.a * select(1.0, 0.16, hidden);
    return vec4f(point.colour.rgb * opacity, opacity);
}
