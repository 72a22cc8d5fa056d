//! Orbits, gravity, air and the motion of the bodies. Everything here is a pure function, the same on every
//! platform, so that physics and the predictor agree to the bit. It knows nothing of parts or services.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod air;
mod chebyshev;
mod ephemeris;
mod gravity;
mod kepler;
mod rails;
mod spin;

pub use air::{Ambient, ambient};
pub use ephemeris::{Ephemeris, RANGE_YEARS, State};
pub use gravity::Field;
pub use kepler::osculating_orbit;
pub use rails::Leg;
pub use spin::{Orientation, direction_of, latitude_longitude_deg, level_axes};

/// The gravity that specific impulse and g-loads are measured with, in m/s².
pub const STANDARD_GRAVITY: f64 = 9.80665;
