//! A vessel on rails. Its integrator takes its own steps and ticks only sample them, so warp cannot change the path.

use apsis_astro::Leg;
use apsis_kernel::Error;
use apsis_messages::{Happening, Inertial, Rotation, Time, Vector, VesselFixed};
use glam::DQuat;
use serde::{Deserialize, Serialize};

use crate::steering;
use crate::surroundings::Surroundings;
use crate::vessel::{Regime, Vessel};

/// A leg that has been worked out, with the time in it at which the vessel must leave its rails.
#[derive(Clone)]
pub(crate) struct Ahead {
    leg: Leg,
    entry: Option<Time>,
}

/// The moment from which a vessel has turned freely.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Tumble {
    since: Time,
    attitude: Rotation<VesselFixed, Inertial>,
    spin: Vector<VesselFixed>,
}

/// Works the path out as far as `until`, and returns the time by then at which it comes down to air or ground.
pub(crate) fn entry_before(
    vessel: &mut Vessel,
    until: Time,
    surroundings: &mut Surroundings,
) -> Result<Option<Time>, Error> {
    let Regime::Rails { coast, .. } = &vessel.regime else { return Ok(None) };
    let mut checked = 0;
    loop {
        if checked == vessel.ahead.len() {
            let leg = match vessel.ahead.back() {
                Some(last) => last.leg.next(&mut surroundings.ephemeris),
                None => Leg::new(&mut surroundings.ephemeris, coast).ok_or("a coast is about an unknown body")?,
            };
            vessel.ahead.push_back(Ahead { entry: leg.descends_below(surroundings.rails_floor_m(leg.body)), leg });
        }
        let Ahead { leg, entry } = &vessel.ahead[checked];
        if entry.is_some() || leg.end > until {
            return Ok(entry.filter(|entry| *entry <= until));
        }
        checked += 1;
    }
}

/// Moves the vessel to `to`, which [`entry_before`] has looked ahead to.
pub(crate) fn advance(vessel: &mut Vessel, from: Time, to: Time, surroundings: &mut Surroundings) {
    let tumble = turn(vessel, from, to);
    let enters = vessel.ahead.iter().any(|ahead| ahead.entry.is_some_and(|entry| entry <= to));
    while vessel.ahead.len() > 1 && vessel.ahead[0].leg.end <= to {
        vessel.ahead.pop_front();
    }
    // After an entry no further leg is made, so the last may be sampled up to a step past its end.
    let leg = &vessel.ahead[0].leg;
    let state = leg.at(to);
    (vessel.body, vessel.position, vessel.velocity) = (leg.body, state.position, state.velocity);
    vessel.regime = Regime::Rails { coast: leg.coast(&surroundings.ephemeris), tumble };
    if enters {
        vessel.activate();
        vessel.happenings.push(Happening::Entry);
    }
}

/// Turns the vessel: by its wheels for one step, or freely for any time.
fn turn(vessel: &mut Vessel, from: Time, to: Time) -> Option<Tumble> {
    if steering::is_turning(vessel) {
        let wheels_n_m = steering::wheel_torque_n_m(vessel);
        let demand = steering::demand(vessel, wheels_n_m / vessel.mass.moments());
        vessel.turn(Vector::new(demand * wheels_n_m), to.since(from));
        steering::settle(vessel);
        return None;
    }
    if vessel.spin == Vector::ZERO {
        return None;
    }
    let start = match vessel.regime {
        Regime::Rails { tumble: Some(tumble), .. } => tumble,
        _ => Tumble { since: from, attitude: vessel.attitude, spin: vessel.spin },
    };
    // A symmetric top cones round its angular momentum, and rolls about its own axis besides.
    let moments = vessel.mass.moments();
    let roll = Vector::Y * (start.spin.xyz.y * (1.0 - moments.y / moments.x.midpoint(moments.z)));
    let seconds = to.since(start.since);
    vessel.attitude = start.attitude.turned((start.spin - roll) * seconds).turned(roll * seconds);
    vessel.spin = Vector::new(DQuat::from_scaled_axis(-roll.xyz * seconds) * start.spin.xyz);
    Some(start)
}
