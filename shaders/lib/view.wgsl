// What every pass knows about the frame. Positions are metres from the eye, in inertial axes, unless a name says km.
// Light is measured so that a white surface facing the sun has a radiance of 1.

struct View {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    // The camera's axes. `right.w` and `top.w` are the tangents of half the field of view.
    right: vec4f,
    top: vec4f,
    forward: vec4f,
    // Towards the sun, and its angular radius.
    sun: vec4f,
    // The planet whose air is drawn: straight up at the eye, and the eye's altitude in km.
    zenith: vec4f,
    // A quaternion from inertial axes to the planet's.
    to_planet: vec4f,
    // Scattering per km at the surface, and the height in km over which it falls by e.
    rayleigh: vec4f,
    mie: vec4f,
    ozone: vec4f,
    // The brightest local light, and its colour at 1 m.
    lamp: vec4f,
    lamp_colour: vec4f,
    // The centre and radius of the body that hides lines.
    occluder: vec4f,
    // Angles from straight down to the horizon, and to the top of the air.
    horizon_angle: f32,
    air_angle: f32,
    radius_km: f32,
    top_km: f32,
    cloud_cover: f32,
    cloud_height_km: f32,
    exposure: f32,
    // Seconds, wrapped.
    time: f32,
    // Of the final picture.
    size: vec2f,
    // The angle that one pixel of the scene spans.
    pixel_angle: f32,
    shadow_texel: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var clamped: sampler;
@group(0) @binding(2) var repeated: sampler;
@group(0) @binding(3) var noise_volume: texture_3d<f32>;

const PI: f32 = 3.14159265;

fn rotate(quaternion: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, vector) + quaternion.w * vector);
}

// From the planet's centre.
fn planet_km(position: vec3f) -> vec3f {
    return position * 1e-3 + view.zenith.xyz * (view.radius_km + view.zenith.w);
}

// Four unrelated patterns from -1 to 1, which repeat every unit and have features an eighth of that across.
fn noise(point: vec3f) -> vec4f {
    return textureSampleLevel(noise_volume, repeated, point, 0.0) * 2.0 - 1.0;
}

fn luminance(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.2126, 0.7152, 0.0722));
}

// A corner of the triangle that covers the screen, in clip space.
fn screen_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}

// A corner of a quad drawn as a strip, from -1 to 1.
fn quad_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
}
