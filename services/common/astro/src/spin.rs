//! How bodies turn, and places on them.

use std::f64::consts::FRAC_PI_2;

use apsis_messages::{Body, BodyFixed, Inertial, Rotation, Time, Vector};
use glam::{DQuat, DVec3};

/// A body's attitude at one time.
#[derive(Clone, Copy, Debug)]
pub struct Orientation {
    pub rotation: Rotation<BodyFixed, Inertial>,
    pub pole: Vector<Inertial>,
    pub angular_velocity: Vector<Inertial>,
}

impl Orientation {
    pub fn of(body: &Body, time: Time) -> Self {
        let days = time.seconds() / 86_400.0;
        let at = |[start, rate]: [f64; 2], elapsed: f64| ((start + rate * elapsed) % 360.0).to_radians();
        let node = DQuat::from_rotation_z(FRAC_PI_2 + at(body.spin.pole_right_ascension, days / 36_525.0));
        let tilt = DQuat::from_rotation_x(FRAC_PI_2 - at(body.spin.pole_declination, days / 36_525.0));
        let rotation = Rotation::new(node * tilt * DQuat::from_rotation_z(at(body.spin.prime_meridian, days)));
        let pole = rotation * Vector::Z;
        Self { rotation, pole, angular_velocity: pole * (body.spin.prime_meridian[1].to_radians() / 86_400.0) }
    }

    /// The velocity of the ground or the air at a point.
    pub fn velocity_at(&self, position: Vector<Inertial>) -> Vector<Inertial> {
        self.angular_velocity.cross(position)
    }
}

/// A body's north pole, for less than its whole attitude costs.
pub fn pole_of(body: &Body, time: Time) -> Vector<Inertial> {
    let at = |[start, rate]: [f64; 2]| start + rate * time.seconds() / (36_525.0 * 86_400.0);
    Vector::new(direction_of(at(body.spin.pole_declination), at(body.spin.pole_right_ascension)).xyz)
}

/// The unit vector to a place.
pub fn direction_of(latitude_deg: f64, longitude_deg: f64) -> Vector<BodyFixed> {
    let (sin_latitude, cos_latitude) = libm::sincos(latitude_deg.to_radians());
    let (sin_longitude, cos_longitude) = libm::sincos(longitude_deg.to_radians());
    Vector::new(DVec3::new(cos_latitude * cos_longitude, cos_latitude * sin_longitude, sin_latitude))
}

pub fn latitude_longitude_deg(position: Vector<BodyFixed>) -> (f64, f64) {
    let DVec3 { x, y, z } = position.xyz;
    (libm::atan2(z, (x * x + y * y).sqrt()).to_degrees(), libm::atan2(y, x).to_degrees())
}

/// East, north and up at a position. Over a pole, east is any level direction.
pub fn level_axes<F: Copy>(position: Vector<F>, pole: Vector<F>) -> [Vector<F>; 3] {
    let up = position.xyz.try_normalize().unwrap_or(pole.xyz);
    let across = pole.xyz.cross(up);
    let east = if across.length_squared() > 1e-18 { across.normalize() } else { up.any_orthonormal_vector() };
    [east, up.cross(east), up].map(Vector::new)
}
