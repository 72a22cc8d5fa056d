//! The conic that touches a path.

use std::f64::consts::{PI, TAU};

use apsis_messages::{Inertial, Orbit, Vector};

/// The orbit that a state would keep about a point mass. Energy alone decides whether it is bound, so that a
/// vertical climb, whose eccentricity is 1 at any speed, is ordinary.
pub fn osculating_orbit(
    gm: f64,
    position: Vector<Inertial>,
    velocity: Vector<Inertial>,
    pole: Vector<Inertial>,
) -> Orbit {
    let radius = position.length();
    let momentum = position.cross(velocity);
    let eccentricity = (velocity.cross(momentum) / gm - position / radius).length();
    let periapsis_m = momentum.dot(momentum) / gm / (1.0 + eccentricity);
    let inclination_deg = libm::atan2(momentum.cross(pole).length(), momentum.dot(pole)).to_degrees();
    let mut orbit = Orbit {
        periapsis_m,
        apoapsis_m: None,
        eccentricity,
        inclination_deg,
        period_s: None,
        time_to_apoapsis_s: None,
    };

    let inverse_axis = 2.0 / radius - velocity.dot(velocity) / gm;
    if inverse_axis > 0.0 {
        let semi_major_axis = 1.0 / inverse_axis;
        let mean_motion = (gm * inverse_axis).sqrt() * inverse_axis;
        let e_sin_anomaly = position.dot(velocity) / (gm * semi_major_axis).sqrt();
        let mean_anomaly = libm::atan2(e_sin_anomaly, 1.0 - radius * inverse_axis) - e_sin_anomaly;
        orbit.apoapsis_m = Some(2.0 * semi_major_axis - periapsis_m);
        orbit.period_s = Some(TAU / mean_motion);
        orbit.time_to_apoapsis_s = Some((PI - mean_anomaly) / mean_motion);
    }
    orbit
}
