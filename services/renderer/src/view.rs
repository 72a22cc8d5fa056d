//! What every pass is told about a frame, worked out in f64. `shaders/lib/view.wgsl` describes the fields.

use std::f64::consts::PI;

use apsis_messages::{Body, Inertial, Sky, Vector};
use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, DVec4, Mat4, Vec3, Vec4};

use crate::painter::Subject;

const NEAR_M: f64 = 0.2;
/// Air scatters nothing to speak of above this many of its scale heights.
const SCALE_HEIGHTS: f32 = 12.0;
/// By day, and the most that the eye gains in a planet's shadow.
const EXPOSURE: f64 = 1.35;
const NIGHT_GAIN: f64 = 5.0;
const VACUUM: Sky = Sky {
    rayleigh_per_km: [0.0; 3],
    rayleigh_height_km: 1.0,
    mie_per_km: [0.0; 3],
    mie_height_km: 1.0,
    ozone_per_km: [0.0; 3],
    cloud_cover: 0.0,
    cloud_height_km: 0.0,
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct View {
    clip_from_world: Mat4,
    shadow_from_world: Mat4,
    right: Vec4,
    top: Vec4,
    forward: Vec4,
    sun: Vec4,
    zenith: Vec4,
    to_planet: Vec4,
    rayleigh: Vec4,
    mie: Vec4,
    ozone: Vec4,
    lamp: Vec4,
    lamp_colour: Vec4,
    occluder: Vec4,
    horizon_angle: f32,
    air_angle: f32,
    radius_km: f32,
    top_km: f32,
    cloud_cover: f32,
    cloud_height_km: f32,
    exposure: f32,
    time: f32,
    size: [f32; 2],
    pixel_angle: f32,
    shadow_texel: f32,
}

/// A ball that the shadow map covers.
#[derive(Clone, Copy)]
pub(crate) struct ShadowBounds {
    pub(crate) centre: Vector<Inertial>,
    pub(crate) radius_m: f64,
}

/// A local light: where it is, and its colour at 1 m.
pub(crate) type Lamp = (Vec3, Vec3);

/// The body that looks largest, other than the star. Its air, or its lack of any, is what the frame is seen through.
pub(crate) fn planet(subject: &Subject) -> usize {
    let apparent =
        |index: &usize| subject.system.bodies[*index].radius_m / subject.frame.bodies[*index].offset_m.length();
    let with_air =
        |index: &usize| apparent(index) * if subject.system.bodies[*index].air.is_some() { 10.0 } else { 1.0 };
    (1..subject.system.bodies.len()).max_by(|a, b| with_air(a).total_cmp(&with_air(b))).unwrap_or(0)
}

pub(crate) fn sky_of(body: &Body) -> &Sky {
    body.air.as_ref().map_or(&VACUUM, |air| &air.sky)
}

/// The tangents of half the field of view, across and up.
pub(crate) fn half_field(subject: &Subject) -> [f64; 2] {
    let [width, height] = subject.frame.viewport.size.map(f64::from);
    let up = (subject.frame.vertical_field_deg.to_radians() / 2.0).tan();
    [up * width / height, up]
}

impl View {
    /// `scene_height` is in pixels.
    pub(crate) fn new(
        subject: &Subject,
        scene_height: u32,
        shadow: ShadowBounds,
        shadow_texels: u32,
        lamp: Lamp,
    ) -> Self {
        let Subject { system, frame, .. } = subject;
        let [across, up] = half_field(subject);
        // Reversed and without a far plane: depth is the near distance over the distance.
        let projection = DMat4::from_cols(DVec4::X / across, DVec4::Y / up, DVec4::NEG_W, DVec4::Z * NEAR_M);
        let camera = frame.camera.quaternion;
        let to_sun = frame.bodies[0].offset_m;
        let sun = to_sun.unit().xyz;

        let index = planet(subject);
        let (body, pose) = (&system.bodies[index], frame.bodies[index]);
        let sky = sky_of(body);
        let zenith = -pose.offset_m.unit().xyz;
        let distance_m = pose.offset_m.length().max(body.radius_m + 2.0);
        let top_m = body.radius_m + 1e3 * f64::from(SCALE_HEIGHTS * sky.rayleigh_height_km.max(sky.mie_height_km));
        let horizon_angle = (body.radius_m / distance_m).asin();
        let sun_over_horizon = sun.angle_between(-zenith) - horizon_angle;
        // From afar the eye takes in sunlit things as well, and does not adapt.
        let darkness =
            ((0.05 - sun_over_horizon) / 0.2).clamp(0.0, 1.0) * (2.0 - distance_m / body.radius_m).clamp(0.0, 1.0);

        Self {
            clip_from_world: (projection * DMat4::from_quat(camera.conjugate())).as_mat4(),
            shadow_from_world: shadow_projection(sun, shadow).as_mat4(),
            right: (camera * DVec3::X).extend(across).as_vec4(),
            top: (camera * DVec3::Y).extend(up).as_vec4(),
            forward: (camera * DVec3::NEG_Z).extend(0.0).as_vec4(),
            sun: sun.extend(system.bodies[0].radius_m / to_sun.length()).as_vec4(),
            zenith: zenith.extend((distance_m - body.radius_m) / 1e3).as_vec4(),
            to_planet: pose.rotation.inverse().quaternion.as_quat().into(),
            rayleigh: Vec3::from(sky.rayleigh_per_km).extend(sky.rayleigh_height_km),
            mie: Vec3::from(sky.mie_per_km).extend(sky.mie_height_km),
            ozone: Vec3::from(sky.ozone_per_km).extend(0.0),
            lamp: lamp.0.extend(0.0),
            lamp_colour: lamp.1.extend(0.0),
            occluder: pose.offset_m.xyz.extend(body.radius_m).as_vec4(),
            horizon_angle: horizon_angle as f32,
            air_angle: if distance_m > top_m { (top_m / distance_m).asin() } else { PI } as f32,
            radius_km: (body.radius_m / 1e3) as f32,
            top_km: (top_m / 1e3) as f32,
            cloud_cover: sky.cloud_cover,
            cloud_height_km: sky.cloud_height_km,
            exposure: (EXPOSURE * NIGHT_GAIN.powf(darkness)) as f32,
            time: frame.time.seconds().rem_euclid(4096.0) as f32,
            size: frame.viewport.size.map(|pixels| pixels as f32),
            pixel_angle: (2.0 * up / f64::from(scene_height)) as f32,
            shadow_texel: (2.0 * shadow.radius_m / f64::from(shadow_texels)) as f32,
        }
    }
}

/// Looks from the sun, with depth rising towards it.
fn shadow_projection(sun: DVec3, ShadowBounds { centre, radius_m }: ShadowBounds) -> DMat4 {
    let x = DVec3::Z.cross(sun).normalize_or(DVec3::X);
    let row = |axis: DVec3, reach_m: f64, middle: f64| (axis / reach_m).extend(middle - axis.dot(centre.xyz) / reach_m);
    DMat4::from_cols(row(x, radius_m, 0.0), row(sun.cross(x), radius_m, 0.0), row(sun, 8.0 * radius_m, 0.5), DVec4::W)
        .transpose()
}
