//! Mass, centre of mass and inertia.

use apsis_messages::{Part, Vector, VesselFixed};
use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MassProperties {
    pub mass_kg: f64,
    pub centre_m: Vector<VesselFixed>,
    /// About the centre of mass, in the vessel's axes.
    pub inertia_kg_m2: DMat3,
}

impl MassProperties {
    /// Each part, with its propellant, counts as a solid cylinder of its mean radius.
    pub fn of(parts: &[Part]) -> Self {
        if parts.is_empty() {
            return Self::default();
        }
        let mass = |part: &Part| part.kind.mass_kg + part.propellant_kg;
        let middle = |part: &Part| part.position_m.xyz + DVec3::Y * (part.kind.length_m / 2.0);
        let mass_kg: f64 = parts.iter().map(mass).sum();
        let centre = parts.iter().map(|part| middle(part) * mass(part)).sum::<DVec3>() / mass_kg;
        let inertia = |part: &Part| {
            let (radius, length) = (part.kind.base_radius_m.midpoint(part.kind.top_radius_m), part.kind.length_m);
            let across = radius * radius / 4.0 + length * length / 12.0;
            let arm = middle(part) - centre;
            let own = DVec3::new(across, radius * radius / 2.0, across) + arm.length_squared();
            (DMat3::from_diagonal(own) - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)) * mass(part)
        };
        Self { mass_kg, centre_m: Vector::new(centre), inertia_kg_m2: parts.iter().map(inertia).sum() }
    }

    /// The inertia about each of the vessel's axes.
    pub fn moments(&self) -> DVec3 {
        let inertia = &self.inertia_kg_m2;
        DVec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z)
    }
}
