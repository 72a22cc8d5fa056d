// Each star is a small spot of its true brightness and colour, which a bright sky drowns.

#import view::{view, quad_corner, luminance}
#import air

struct Spot {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) colour: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) direction: vec3f, @location(1) light: vec2f) -> Spot {
    let magnitude = light.x;
    // B-V: 0 is blue-white, 0.65 the sun's, and 1.6 orange.
    let warmth = saturate((light.y + 0.2) / 1.8);
    let tint = mix(vec3f(0.65, 0.78, 1.0), vec3f(1.0, 0.72, 0.45), warmth) + 0.8 * warmth * (1.0 - warmth);
    let veil = air::veil_at(air::volume_place(direction, air::nadir_angle(direction), false, 1.0));
    // A screen has less range than the eye, so five magnitudes are shown as a ratio of 32, not 100.
    let brightness = exp2(-magnitude) * 2.2 * exp(-luminance(veil.glow) * 700.0) / sqrt(view.exposure);

    let corner = quad_corner(index);
    let radius = view.pixel_angle * (1.6 + 0.3 * max(2.5 - magnitude, 0.0)) * step(1e-4, brightness);
    let point = direction + (view.right.xyz * corner.x + view.top.xyz * corner.y) * radius;
    let clip = view.clip_from_world * vec4f(point, 0.0);
    return Spot(vec4f(clip.xy, 0.0, clip.w), corner, tint * brightness * veil.haze);
}

@fragment
fn fragment(spot: Spot) -> @location(0) vec4f {
    let falloff = saturate(1.0 - dot(spot.corner, spot.corner));
    return vec4f(spot.colour * falloff * falloff * falloff, 0.0);
}
