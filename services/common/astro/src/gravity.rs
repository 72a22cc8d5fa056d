//! The gravity that a vessel feels: every body as a point mass, and the flattening of the one that it is near.

use apsis_messages::{Body, Inertial, StarSystem, Time, Vector};
use glam::DVec3;

use crate::Ephemeris;

/// The acceleration at `offset` from a point whose GM is 1.
pub(crate) fn point_mass(offset: DVec3) -> DVec3 {
    let squared = offset.length_squared();
    offset * (-1.0 / (squared * squared.sqrt()))
}

/// What a body's J2 adds to that.
pub(crate) fn oblateness(body: &Body, pole: DVec3, offset: DVec3) -> DVec3 {
    let Some(shape) = &body.oblateness else { return DVec3::ZERO };
    let (squared, north) = (offset.length_squared(), offset.dot(pole));
    let scale = -1.5 * shape.j2 * shape.radius_m * shape.radius_m / (squared * squared * squared.sqrt());
    (offset * (1.0 - 5.0 * north * north / squared) + pole * (2.0 * north)) * scale
}

/// Gravity at one time, in the frame that falls with one body's centre.
pub struct Field {
    centre: usize,
    pole: DVec3,
    /// The position and GM of each other body.
    others: Vec<(DVec3, f64)>,
    /// The acceleration of the centre itself.
    fall: DVec3,
}

impl Field {
    /// The field about `centre`, whose pole is given, `later_s` after `time`.
    pub fn new(ephemeris: &mut Ephemeris, centre: usize, pole: Vector<Inertial>, time: Time, later_s: f64) -> Self {
        let system = ephemeris.system().clone();
        let all = ephemeris.positions_from(centre, time, later_s).zip(&system.bodies).enumerate();
        let others: Vec<_> =
            all.filter(|(index, _)| *index != centre).map(|(_, (at, body))| (at, body.gm_m3_s2)).collect();
        let pull =
            |&(at, gm): &(DVec3, f64)| (point_mass(-at) + oblateness(&system.bodies[centre], pole.xyz, -at)) * gm;
        Self { centre, pole: pole.xyz, fall: others.iter().map(pull).sum(), others }
    }

    pub fn at(&self, system: &StarSystem, position: Vector<Inertial>) -> Vector<Inertial> {
        let (body, position) = (&system.bodies[self.centre], position.xyz);
        let tide = self.others.iter().map(|&(at, gm)| point_mass(position - at) * gm).sum::<DVec3>() - self.fall;
        Vector::new((point_mass(position) + oblateness(body, self.pole, position)) * body.gm_m3_s2 + tide)
    }
}
