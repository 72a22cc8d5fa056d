// Parts and buildings, and their shadows.

#import view::{view, noise, rotate, planet_km}
#import air
#import lighting

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) albedo: vec3f,
    // Metal, roughness and weathering.
    @location(3) finish: vec3f,
    @location(4) offset: vec3f,
    @location(5) rotation: vec4f,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) in_model: vec3f,
    @location(2) normal: vec3f,
    @location(3) albedo: vec3f,
    @location(4) finish: vec3f,
    @location(5) sun: vec3f,
    @location(6) sky: vec3f,
    @location(7) ground: vec3f,
    @location(8) glow: vec3f,
    @location(9) haze: vec3f,
}

@vertex
fn shadow(corner: Corner) -> @builtin(position) vec4f {
    return view.shadow_from_world * vec4f(corner.offset + rotate(corner.rotation, corner.position), 1.0);
}

@vertex
fn vertex(corner: Corner) -> Point {
    let position = corner.offset + rotate(corner.rotation, corner.position);
    let light = lighting::daylight(position);
    let veil = air::veil(position);
    return Point(
        view.clip_from_world * vec4f(position, 1.0),
        position,
        corner.position,
        rotate(corner.rotation, corner.normal),
        corner.albedo,
        corner.finish,
        light.sun,
        light.sky,
        light.ground,
        veil.glow,
        veil.haze,
    );
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    let normal = normalize(point.normal);
    let blur = length(point.position) * view.pixel_angle;
    // Stains run downwards.
    let streaks = noise(point.in_model * vec3f(0.17, 0.02, 0.17)).r * saturate(2.0 - blur / 0.3);
    let stains = (noise(point.in_model * 0.013).g * saturate(2.0 - blur / 4.0) + 0.6 * streaks) * point.finish.z;
    let roughness = clamp(point.finish.y - 0.3 * stains, 0.08, 1.0);
    let surface = lighting::Surface(point.position, normal, point.albedo * (1.0 + stains), point.finish.x, roughness);
    // Night is never so dark that a player cannot see their vessel.
    let fill = lighting::NIGHT_LIGHT * 3.0;
    let sun = point.sun * lighting::unshadowed(point.position, normal);
    let light = lighting::Daylight(sun, point.sky + fill, point.ground + fill);
    let colour = lighting::glossy(surface, light, normalize(planet_km(point.position)));
    return vec4f(colour * point.haze + point.glow, 1.0);
}
