//! One step of an active vessel: gathers its forces, and moves it by our own integrator unless it is at the ground.

use apsis_astro::{Field, State, ambient};
use apsis_kernel::Error;
use apsis_messages::{Forces, Happening, Time, Vector};

use crate::contact::{self, Nearness};
use crate::surroundings::Surroundings;
use crate::vessel::{Regime, Vessel};
use crate::{aerodynamics, forces, orders, steering};

pub(crate) fn step(vessel: &mut Vessel, from: Time, to: Time, surroundings: &mut Surroundings) -> Result<(), Error> {
    let seconds = to.since(from);
    let system = surroundings.ephemeris.system().clone();
    let body = &system.bodies[vessel.body];
    let orientation = surroundings.orientation(vessel.body, from);
    let nearness = contact::nearness(vessel, &orientation, seconds, surroundings)?;
    if let Nearness::Crash { part, speed_m_s } = nearness {
        vessel.destroy(part, speed_m_s, None, &orientation);
        vessel.turn_with_ground(&surroundings.orientation(vessel.body, to));
        return Ok(());
    }

    // Forces and mass are taken at the middle of the step, which makes it second order.
    let middle = vessel.position + vessel.velocity * (seconds / 2.0);
    let air = ambient(body, middle.length() - body.radius_m);
    let endurance_s = vessel.plumbing.endurance_s(&vessel.parts).unwrap_or(0.0);
    let throttle = vessel.controls.throttle.min(endurance_s / seconds);
    let demand = steering::demand(vessel, forces::authority(vessel, air.pressure_pa));
    let propulsion = forces::propulsion(vessel, throttle, demand, air.pressure_pa);
    let airspeed = vessel.attitude.inverse() * (vessel.velocity - orientation.velocity_at(vessel.position));
    let drag = aerodynamics::load(vessel, airspeed, &air, seconds);
    let planned = orders::delta_v(vessel, body.gm_m3_s2, from).filter(|_| throttle > 0.0);
    let mass_before_kg = vessel.mass.mass_kg;
    if throttle > 0.0 {
        vessel.burn(throttle * seconds);
    }
    let felt = vessel.attitude * (propulsion.force + drag.force) / mass_before_kg.midpoint(vessel.mass.mass_kg);
    let gravity = Field::new(&mut surroundings.ephemeris, vessel.body, from, seconds / 2.0).at(middle);
    let (acceleration, torque) = (felt + gravity, propulsion.torque + drag.torque);

    vessel.forces = Some(Forces {
        vessel: vessel.id,
        gravity_n: gravity * vessel.mass.mass_kg,
        thrust_n: vessel.attitude * propulsion.force,
        air_n: vessel.attitude * drag.force,
        steering_n_m: propulsion.torque,
        air_n_m: drag.torque,
        contacts: Vec::new(),
    });

    if let Nearness::Close(parts) = nearness {
        let velocity_before = vessel.velocity;
        let push = contact::Push { acceleration, torque, seconds };
        contact::step(vessel, &parts, &push, [orientation, surroundings.orientation(vessel.body, to)], surroundings)?;
        let is_at_rest = matches!(vessel.regime, Regime::Resting { .. });
        let change = if is_at_rest { Vector::ZERO } else { (vessel.velocity - velocity_before) / seconds };
        vessel.felt_m_s2 = (change - gravity).length();
        return Ok(());
    }
    if vessel.footing.take().is_some() {
        vessel.happenings.push(Happening::Liftoff);
    }
    let gained = vessel.attitude * propulsion.force * (seconds / mass_before_kg.midpoint(vessel.mass.mass_kg));
    vessel.turn(torque, seconds);
    let position = vessel.position + (vessel.velocity + acceleration * (seconds / 2.0)) * seconds;
    let state = State { position, velocity: vessel.velocity + acceleration * seconds };
    let (nearest, state) = surroundings.ephemeris.nearest_body(vessel.body, to, state);
    if std::mem::replace(&mut vessel.body, nearest) != nearest {
        vessel.happenings.push(Happening::Sphere { body: system.bodies[nearest].name.clone() });
    }
    vessel.set_state(state);
    if let Some(planned) = planned {
        orders::count_thrust(vessel, [planned, gained], system.bodies[nearest].gm_m3_s2, to);
    }
    (vessel.felt_m_s2, vessel.regime) = (felt.length(), Regime::Active { still_steps: 0 });
    Ok(())
}
