// The interface, blended in sRGB as its colours were chosen.

#import view::{view, clamped}

@group(1) @binding(0) var picture: texture_2d<f32>;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) colour: vec4f,
}

@vertex
fn vertex(@location(0) pixel: vec2f, @location(1) uv: vec2f, @location(2) colour: vec4f) -> Point {
    return Point(vec4f((pixel / view.size * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0), uv, colour);
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    return point.colour * textureSampleLevel(picture, clamped, point.uv, 0.0);
}
