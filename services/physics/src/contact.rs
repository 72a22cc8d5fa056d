//! A vessel at the ground: a sweep that finds crashes at any speed, and Rapier for the gentler rest.
//!
//! Rapier's world is built anew for each step, in the body's axes round the vessel, from the few parts and cells
//! that can touch. So it holds no state, and a snapshot needs none of Rapier's bytes.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use apsis_astro::{Orientation, level_axes};
use apsis_ground::{corner_height, direction, locate, side_m};
use apsis_kernel::Error;
use apsis_messages::{BodyFixed, Contact, Happening, Inertial, Name, PAGE_CELLS, Part, Rotation, Vector, VesselFixed};
use glam::{DVec2, DVec3};
use rapier3d_f64::prelude::{ColliderBuilder, MassProperties, PhysicsWorld, Pose, RigidBodyBuilder};

use crate::surroundings::Surroundings;
use crate::vessel::{Regime, Vessel};

const FRICTION: f64 = 0.8;
/// A part is a prism of this many sides.
const SIDES: usize = 12;
/// A part's rim this far under the ground can only have been put there.
const BURIED_M: f64 = 2.0;
/// A vessel that is slower than this, in m/s at any part, for so many steps is fixed to the ground.
const STILL_M_S: f64 = 0.05;
const STEPS_TO_REST: u32 = 32;
/// Seconds of look-ahead for the hint to terrain. Too few stall a fast descent.
const LOOK_AHEAD_S: f64 = 1.0;

pub(crate) enum Nearness {
    Clear,
    /// These parts may touch within the step.
    Close(Vec<usize>),
    Crash {
        part: Name,
        speed_m_s: f64,
    },
}

/// What acts on a vessel during a step, besides the ground.
pub(crate) struct Push {
    pub(crate) acceleration: Vector<Inertial>,
    pub(crate) torque: Vector<VesselFixed>,
    pub(crate) seconds: f64,
}

/// A vessel's motion relative to the turning ground.
struct Motion {
    position: Vector<BodyFixed>,
    velocity: Vector<BodyFixed>,
    attitude: Rotation<VesselFixed, BodyFixed>,
    spin: Vector<BodyFixed>,
}

impl Motion {
    fn of(vessel: &Vessel, orientation: &Orientation) -> Self {
        let to_ground = orientation.rotation.inverse();
        Self {
            position: to_ground * vessel.position,
            velocity: to_ground * (vessel.velocity - orientation.velocity_at(vessel.position)),
            attitude: to_ground * vessel.attitude,
            spin: to_ground * (vessel.attitude * vessel.spin - orientation.angular_velocity),
        }
    }

    fn give_to(&self, vessel: &mut Vessel, orientation: &Orientation) {
        let rotation = orientation.rotation;
        (vessel.position, vessel.attitude) = (rotation * self.position, rotation * self.attitude);
        vessel.velocity = rotation * self.velocity + orientation.velocity_at(vessel.position);
        vessel.spin = vessel.attitude.inverse() * (rotation * self.spin + orientation.angular_velocity);
    }
}

/// The centre and radius of a part's base and top, from the vessel's centre of mass.
fn ends(vessel: &Vessel, part: &Part) -> [(Vector<VesselFixed>, f64); 2] {
    let base = part.position_m - vessel.mass.centre_m;
    [(base, part.kind.base_radius_m), (base + Vector::Y * part.kind.length_m, part.kind.top_radius_m)]
}

/// Sweeps the lowest point of each end of each part through the coming step.
pub(crate) fn nearness(
    vessel: &mut Vessel,
    orientation: &Orientation,
    seconds: f64,
    surroundings: &mut Surroundings,
) -> Result<Nearness, Error> {
    let motion = Motion::of(vessel, orientation);
    let (ground_m, is_near) =
        surroundings.sound(vessel.body, motion.position, vessel.reach_m() + motion.velocity.length() * seconds)?;
    vessel.ground_m = ground_m;
    if !is_near {
        return Ok(Nearness::Clear);
    }
    surroundings.expect(vessel.body, motion.position + motion.velocity * LOOK_AHEAD_S);
    let (radius_m, is_gaseous) = (surroundings.body(vessel.body).radius_m, surroundings.body(vessel.body).gaseous);
    let up = motion.attitude.inverse() * motion.position.unit();
    let downhill = Vector::new(-up.xyz.with_y(0.0)).unit();
    let mut close = Vec::new();
    for (index, part) in vessel.parts.iter().enumerate() {
        for (centre, radius) in ends(vessel, part) {
            let arm = motion.attitude * (centre + downhill * radius);
            let velocity = motion.velocity + motion.spin.cross(arm);
            let reached = motion.position + arm + velocity * seconds;
            let clearance = reached.length() - radius_m - surroundings.ground(vessel.body, reached)?.height_m;
            let is_fatal = is_gaseous || velocity.length() > part.kind.crash_speed_m_s;
            if clearance < -BURIED_M || (clearance < 0.0 && is_fatal) {
                return Ok(Nearness::Crash { part: part.kind.title.clone(), speed_m_s: velocity.length() });
            }
            // Ground may rise towards the rest of the rim, or under the middle of a part that lies flat.
            let lying = (1.0 - up.xyz.y.abs()) * part.kind.length_m / 8.0;
            if clearance < 0.3 + radius + lying + velocity.length() * seconds && close.last() != Some(&index) {
                close.push(index);
            }
        }
    }
    Ok(if close.is_empty() { Nearness::Clear } else { Nearness::Close(close) })
}

/// Steps the vessel with Rapier. `orientations` are the body's before and after.
pub(crate) fn step(
    vessel: &mut Vessel,
    close: &[usize],
    push: &Push,
    orientations: [Orientation; 2],
    surroundings: &mut Surroundings,
) -> Result<(), Error> {
    let mut motion = Motion::of(vessel, &orientations[0]);
    let (to_ground, arrival_m_s) = (orientations[0].rotation.inverse(), motion.velocity.length());
    let turning = to_ground * orientations[0].angular_velocity;
    let fictitious = turning.cross(motion.velocity * 2.0 + turning.cross(motion.position));

    let mut world = PhysicsWorld::new();
    world.gravity = (to_ground * push.acceleration - fictitious).xyz;
    let parameters = &mut world.integration_parameters;
    (parameters.dt, parameters.num_solver_iterations, parameters.num_internal_pgs_iterations) = (push.seconds, 8, 4);
    parameters.normalized_max_linear_velocity = f64::MAX;
    parameters.normalized_prediction_distance += (arrival_m_s + motion.spin.length() * vessel.reach_m()) * push.seconds;
    let ground = world.insert_collider(ground_collider(vessel, close, &motion, surroundings)?.friction(FRICTION), None);
    let handle = world.insert_body(
        RigidBodyBuilder::dynamic()
            .pose(Pose::from_parts(DVec3::ZERO, motion.attitude.quaternion))
            .linvel(motion.velocity.xyz)
            .angvel(motion.spin.xyz)
            .additional_mass_properties(MassProperties::with_inertia_matrix(
                DVec3::ZERO,
                vessel.mass.mass_kg,
                vessel.mass.inertia_kg_m2,
            )),
    );
    let mut hulls = Vec::new();
    for part in close.iter().map(|&index| &vessel.parts[index]) {
        let hull = part_collider(vessel, part).map(|hull| hull.density(0.0).friction(FRICTION));
        hulls.extend(hull.map(|hull| (part.id.clone(), world.insert_collider(hull, Some(handle)))));
    }
    world.bodies[handle].add_torque((motion.attitude * push.torque).xyz, true);
    world.step();

    let body = &world.bodies[handle];
    motion.position += Vector::new(body.translation());
    (motion.velocity, motion.spin) = (Vector::new(body.linvel()), Vector::new(body.angvel()));
    motion.attitude = Rotation::new(body.rotation().normalize());
    motion.give_to(vessel, &orientations[1]);

    let contact = |(part, hull)| {
        let pair = world.contact_pair(ground, hull).filter(|pair| pair.total_impulse_magnitude() > 0.0)?;
        let impulse = if pair.collider1 == ground { pair.total_impulse() } else { -pair.total_impulse() };
        Some(Contact { part, force_n: orientations[0].rotation * Vector::new(impulse / push.seconds) })
    };
    let contacts: Vec<_> = hulls.into_iter().filter_map(contact).collect();
    let touches = !contacts.is_empty();
    vessel.forces.get_or_insert_default().contacts = contacts;
    if touches && vessel.footing.replace(surroundings.ground(vessel.body, motion.position)?.footing).is_none() {
        vessel.happenings.push(Happening::Touchdown { speed_m_s: arrival_m_s });
    }
    let fastest_m_s = motion.velocity.length() + motion.spin.length() * vessel.reach_m();
    let is_still = touches && fastest_m_s < STILL_M_S && !vessel.is_thrusting();
    if let Regime::Active { still_steps } = &mut vessel.regime {
        *still_steps = if is_still { *still_steps + 1 } else { 0 };
        if *still_steps >= STEPS_TO_REST {
            vessel.come_to_rest(&orientations[1]);
        }
    }
    Ok(())
}

fn part_collider(vessel: &Vessel, part: &Part) -> Option<ColliderBuilder> {
    let rim = |(centre, radius): (Vector<VesselFixed>, f64)| {
        (0..SIDES).map(move |side| {
            let (sin, cos) = libm::sincos(TAU * side as f64 / SIDES as f64);
            centre.xyz + DVec3::new(cos, 0.0, sin) * radius
        })
    };
    ColliderBuilder::convex_hull(&ends(vessel, part).into_iter().flat_map(rim).collect::<Vec<_>>())
}

/// The triangles of every cell under the close parts, from the vessel's centre of mass.
fn ground_collider(
    vessel: &Vessel,
    close: &[usize],
    motion: &Motion,
    surroundings: &mut Surroundings,
) -> Result<ColliderBuilder, Error> {
    let (level, radius_m) = (surroundings.contact_level(vessel.body), surroundings.body(vessel.body).radius_m);
    let stride_m = side_m(radius_m, level) / PAGE_CELLS as f64 / 2.0;
    let [east, north, _] = level_axes(motion.position, Vector::Z);
    let mut cells = BTreeSet::new();
    for part in close.iter().map(|&index| &vessel.parts[index]) {
        let [base, top] = ends(vessel, part)
            .map(|(centre, _)| motion.attitude * centre)
            .map(|at| DVec2::new(at.dot(east), at.dot(north)));
        let margin = part.kind.base_radius_m.max(part.kind.top_radius_m) + stride_m;
        let (low, high) = (base.min(top) - margin, base.max(top) + margin);
        let strides = ((high - low) / stride_m).ceil().as_uvec2();
        for (x, y) in (0..=strides.x).flat_map(|x| (0..=strides.y).map(move |y| (x, y))) {
            let at = low + DVec2::new(x.into(), y.into()) * stride_m;
            let (key, within) = locate(motion.position + east * at.x + north * at.y, level);
            let [x, y] = (within * PAGE_CELLS as f64).to_array().map(|cell| (cell as usize).min(PAGE_CELLS - 1));
            cells.insert((key, x, y));
        }
    }
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (key, x, y) in cells {
        let page = surroundings.page(vessel.body, key)?;
        let first = vertices.len() as u32;
        for (x, y) in [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)] {
            let height_m =
                surroundings.solid_height(vessel.body, page.as_ref().map_or(0.0, |page| corner_height(page, x, y)));
            let up = direction(key, DVec2::new(x as f64, y as f64) / PAGE_CELLS as f64);
            vertices.push((up * (radius_m + height_m) - motion.position).xyz);
        }
        triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
    Ok(ColliderBuilder::trimesh(vertices, triangles).map_err(|error| format!("the ground has no shape: {error:?}"))?)
}
