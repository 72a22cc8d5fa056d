// All that lies behind the ground and the vessels: air, the sun, and clouds from below.

#import view::{view, screen_corner, planet_km, clamped}
#import air
#import clouds

// Far below the real sun's, which half floats cannot hold, and still far above white.
const SUN_RADIANCE: f32 = 400.0;

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Ray {
    let corner = screen_corner(index);
    let aside = view.right.xyz * (view.right.w * corner.x) + view.top.xyz * (view.top.w * corner.y);
    return Ray(vec4f(corner, 0.0, 1.0), view.forward.xyz + aside);
}

@fragment
fn fragment(ray: Ray) -> @location(0) vec4f {
    let direction = normalize(ray.direction);
    let angle = air::nadir_angle(direction);
    // Ground is made of flat cells, so a sliver just below the true horizon can be left to this pass.
    let place = air::volume_place(direction, angle, false, 1.0);
    var colour = textureSampleLevel(air::glow_volume, clamped, place, 0.0).rgb;

    let r = view.radius_km + view.zenith.w;
    let past_rim = length(direction - view.sun.xyz) - view.sun.w;
    // In the sun's radii, except that the glare of a sun that is close is no wider than ours.
    let from_sun = 1.0 + max(past_rim, 0.0) / min(view.sun.w, 0.005);
    if from_sun < 60.0 {
        let disc = saturate(0.5 - past_rim / view.pixel_angle);
        let glare = 2.2 / (0.6 + from_sun * from_sun) * saturate(1.0 - from_sun / 60.0);
        let seen = air::sunlight(r, dot(view.sun.xyz, view.zenith.xyz));
        colour += seen * vec3f(1.0, 0.96, 0.9) * (disc * SUN_RADIANCE + glare);
    }

    let distance = clouds::cloud_distance(direction);
    if distance > 0.0 {
        let point = planet_km(direction * (distance * 1e3));
        let cloud = clouds::cloud(point, clouds::weather(point), direction, distance);
        if cloud.a > 0.0 {
            let veil = air::veil(direction * (distance * 1e3));
            colour = mix(colour, cloud.rgb * veil.haze + veil.glow, cloud.a);
        }
    }
    return vec4f(colour, 1.0);
}
