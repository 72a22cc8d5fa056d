//! A position with its velocity.

use apsis_messages::{Inertial, Vector};
use glam::DVec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct State {
    pub position: Vector<Inertial>,
    pub velocity: Vector<Inertial>,
}

impl State {
    /// For each kilogram, about the origin.
    pub fn angular_momentum(self) -> Vector<Inertial> {
        self.position.cross(self.velocity)
    }

    /// Points at periapsis, about a point mass at the origin. Its length is the eccentricity.
    pub fn eccentricity(self, gm: f64) -> Vector<Inertial> {
        self.velocity.cross(self.angular_momentum()) / gm - self.position / self.position.length()
    }

    /// Whether the distance from the origin is growing.
    pub fn recedes(self) -> bool {
        self.position.dot(self.velocity) > 0.0
    }
}

impl std::ops::Add for State {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { position: self.position + other.position, velocity: self.velocity + other.velocity }
    }
}

impl std::ops::Sub for State {
    type Output = Self;
    fn sub(self, origin: Self) -> Self {
        Self { position: self.position - origin.position, velocity: self.velocity - origin.velocity }
    }
}

impl std::ops::Mul<f64> for State {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { position: self.position * factor, velocity: self.velocity * factor }
    }
}

impl From<(DVec3, DVec3)> for State {
    fn from((position, velocity): (DVec3, DVec3)) -> Self {
        Self { position: Vector::new(position), velocity: Vector::new(velocity) }
    }
}
