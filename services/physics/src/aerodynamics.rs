//! Air on a stack of round parts: drag along it, and across it the slender-body lift and cross-flow drag of
//! Allen and Perkins, with a flat plate for each set of fins.

use std::f64::consts::PI;

use apsis_astro::Ambient;
use apsis_messages::{Part, Vector, VesselFixed};
use glam::DVec3;

use crate::forces::Load;
use crate::vessel::Vessel;

/// The drag coefficient of a pointed end, by Mach number.
const POINTED_DRAG: [[f64; 2]; 7] =
    [[0.0, 0.3], [0.7, 0.3], [0.9, 0.42], [1.15, 0.68], [2.0, 0.48], [3.5, 0.34], [6.0, 0.28]];
/// What a flat end adds to it.
const BLUNT_DRAG: f64 = 0.9;
const CROSS_FLOW_DRAG: f64 = 1.1;
/// Normal force for each radian of attack.
const FIN_LIFT_SLOPE: f64 = 3.5;

fn pointed_drag(mach: f64) -> f64 {
    let between = POINTED_DRAG.array_windows().find(|[_, next]| mach < next[0]);
    between.map_or(POINTED_DRAG[6][1], |[[m0, c0], [m1, c1]]| c0 + (c1 - c0) * (mach - m0) / (m1 - m0))
}

/// `airspeed` is the velocity of the centre of mass through the air.
pub(crate) fn load(vessel: &Vessel, airspeed: Vector<VesselFixed>, air: &Ambient, seconds: f64) -> Load {
    let mut load = Load::default();
    if air.density_kg_m3 == 0.0 {
        return load;
    }
    let half_density = air.density_kg_m3 / 2.0;
    let nose_first = airspeed.xyz.y >= 0.0;
    // The radius that meets the air, and the one behind it.
    let radii = |part: &Part| match nose_first {
        true => (part.kind.top_radius_m, part.kind.base_radius_m),
        false => (part.kind.base_radius_m, part.kind.top_radius_m),
    };
    let middle = |part: &Part| part.position_m + Vector::Y * (part.kind.length_m / 2.0);
    let mut front_to_back: Vec<_> = vessel.parts.iter().collect();
    front_to_back.sort_by(|a, b| middle(a).xyz.y.total_cmp(&middle(b).xyz.y));
    if nose_first {
        front_to_back.reverse();
    }

    let pointed = pointed_drag(airspeed.length() / air.sound_speed_m_s);
    // The area that the parts in front have shielded, and the force on the whole stack for each m/s.
    let (mut shielded, mut stiffness) = (0.0, 0.0);
    for part in front_to_back {
        let (front, back) = radii(part);
        let flat = (PI * front * front - shielded).max(0.0);
        let exposed = (PI * front.max(back) * front.max(back) - shielded).max(0.0);
        shielded += exposed;

        let arm = middle(part) - vessel.mass.centre_m;
        let through_air = (airspeed + vessel.spin.cross(arm)).xyz;
        let (along, across) = (through_air.y, through_air.with_y(0.0));
        let drag = (pointed * exposed + BLUNT_DRAG * flat) * along.abs();
        let side_area = (front + back) * part.kind.length_m + part.kind.fin_area_m2;
        let lifting_area = 2.0 * (exposed - flat) + FIN_LIFT_SLOPE * part.kind.fin_area_m2;
        let normal = lifting_area * along.abs() + CROSS_FLOW_DRAG * side_area * across.length();
        load.push(Vector::new((DVec3::Y * (drag * along) + across * normal) * -half_density), arm);
        let roll_damping = 2.0 * FIN_LIFT_SLOPE * part.kind.fin_area_m2 * along.abs() * front * back;
        load.torque += Vector::Y * (-half_density * roll_damping * vessel.spin.xyz.y);
        stiffness += half_density * (drag + normal);
    }
    // Air can at most stop a vessel within a step. Without this a very light one would be thrown back harder each time.
    let scale = (vessel.mass.mass_kg / (4.0 * stiffness * seconds)).min(1.0);
    Load { force: load.force * scale, torque: load.torque * scale }
}
