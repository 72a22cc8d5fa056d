//! The active vessel and the others: a close pass holds warp down, and a hard hit destroys both.
//! Two vessels of which neither is active pass through each other, as do any that meet gently.

use apsis_astro::{Ephemeris, Orientation, State, rails_floor_m};
use apsis_messages::{STEP_US, Time, Vector, VesselId};
use glam::DVec3;
use rapier3d_f64::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d_f64::prelude::{Capsule, Pose};

use crate::coasting;
use crate::guidance::seen_from;
use crate::vessel::{Regime, Vessel};

/// A threat is this many seconds from passing within this distance, faster than this.
const WARNING_S: f64 = 10.0;
const PASS_M: f64 = 200.0;
const DRIFT_M_S: f64 = 0.5;
/// No planned burn is harder.
const HARDEST_M_S2: f64 = 1000.0;

fn is_threat(relative: State, reach_m: f64) -> bool {
    let speed = relative.velocity.length();
    speed > DRIFT_M_S
        && !relative.recedes()
        && relative.position.length() < reach_m + WARNING_S * speed
        && relative.angular_momentum().length() < (reach_m + PASS_M) * speed
}

/// The places in the list of those that threaten the active vessel now, and their states from it.
fn threats(vessels: &[Vessel], now: Time, ephemeris: &mut Ephemeris) -> Vec<(usize, State)> {
    let (own, others) = (&vessels[0], (1..).zip(&vessels[1..]));
    let whole = others.filter(|(_, other)| !own.parts.is_empty() && !other.parts.is_empty());
    let threat = |(index, other): (usize, &Vessel)| {
        let relative = seen_from(own, other, now, ephemeris);
        is_threat(relative, own.reach_m() + other.reach_m()).then_some((index, relative))
    };
    whole.filter_map(threat).collect()
}

pub(crate) fn first_threat(vessels: &[Vessel], now: Time, ephemeris: &mut Ephemeris) -> Option<VesselId> {
    threats(vessels, now, ephemeris).first().map(|(index, _)| vessels[*index].id)
}

/// The first end of a step, from `first` to `last`, at which two vessels on rails are a threat to each other.
/// It skips as many steps as they could not become one in, so the answer is the same wherever the search starts.
pub(crate) fn next_threat(pair: [&Vessel; 2], [first, last]: [Time; 2], ephemeris: &mut Ephemeris) -> Option<Time> {
    if !pair.iter().all(|vessel| matches!(vessel.regime, Regime::Rails(_))) {
        return None;
    }
    let reach_m = pair[0].reach_m() + pair[1].reach_m();
    // A cost is the mean over a leg, and its peak is higher.
    let push = |vessel: &Vessel| if vessel.is_burning() { HARDEST_M_S2 } else { 4.0 * coasting::dearest_m_s2(vessel) };
    let push = push(pair[0]) + push(pair[1]) + 1e-9;
    let mut time = first;
    while time <= last {
        let [(home, own), (away, other)] = pair.map(|vessel| coasting::state_at(vessel, time));
        let relative = ephemeris.state_from(home, away, time) + other - own;
        if is_threat(relative, reach_m) {
            return Some(time);
        }
        let (distance, speed) = (relative.position.length(), relative.velocity.length());
        // Gravity differs between them by no more than its tide, or twice its strength, at the lowest they could be.
        let tide = |body: usize| {
            let body = &ephemeris.system().bodies[body];
            let floor_m = rails_floor_m(body);
            body.gm_m3_s2 / (floor_m * floor_m) * (8.0 * distance / floor_m).min(2.0)
        };
        let swerve = tide(home).max(tide(away)) + push;
        let margin_m = (distance - reach_m - WARNING_S * speed).max(0.0);
        let apart_s = (margin_m / (2.0 * (speed + WARNING_S * swerve))).min((margin_m / swerve).sqrt());
        let slow_s = ((DRIFT_M_S - speed) / swerve).min(distance.max(reach_m) / speed);
        let steps = (apart_s.max(slow_s).min(1e9) * 1e6) as i64 / STEP_US;
        time = Time(time.0 + steps.max(1) * STEP_US);
    }
    None
}

/// Round the whole stack, from the centre of mass.
fn hull(vessel: &Vessel) -> Capsule {
    let (mut low, mut high, mut radius) = (f64::MAX, f64::MIN, 0.0_f64);
    for part in &vessel.parts {
        let base = (part.position_m - vessel.mass.centre_m).xyz.y;
        (low, high) = (low.min(base), high.max(base + part.kind.length_m));
        radius = radius.max(part.kind.base_radius_m).max(part.kind.top_radius_m);
    }
    let inset = radius.min((high - low) / 2.0);
    Capsule::new(DVec3::Y * (low + inset), DVec3::Y * (high - inset), radius)
}

/// Sweeps the active vessel and each threat through the coming step.
pub(crate) fn collide(vessels: &mut [Vessel], now: Time, seconds: f64, ephemeris: &mut Ephemeris) {
    for (index, relative) in threats(vessels, now, ephemeris) {
        let Ok([own, other]) = vessels.get_disjoint_mut([0, index]) else { continue };
        let pose = |vessel: &Vessel, at: Vector<_>| Pose::from_parts(at.xyz, vessel.attitude.quaternion);
        let (here, there) = (pose(own, Vector::ZERO), pose(other, relative.position));
        let options = ShapeCastOptions::with_max_time_of_impact(seconds);
        let hit = cast_shapes(&here, DVec3::ZERO, &hull(own), &there, relative.velocity.xyz, &hull(other), options);
        let speed_m_s = relative.velocity.length();
        let weakest = |vessel: &Vessel| {
            let part = vessel.parts.iter().min_by(|a, b| a.kind.crash_speed_m_s.total_cmp(&b.kind.crash_speed_m_s))?;
            (speed_m_s > part.kind.crash_speed_m_s).then(|| part.kind.title.clone())
        };
        // Hulls that overlap already are stages that have just parted.
        if let (Ok(Some(hit)), Some(own_part), Some(other_part)) = (hit, weakest(own), weakest(other))
            && hit.time_of_impact > 0.0
        {
            let orientation = |vessel: &Vessel| Orientation::of(&ephemeris.system().bodies[vessel.body], now);
            own.destroy(own_part, speed_m_s, Some(other.name.clone()), &orientation(own));
            return other.destroy(other_part, speed_m_s, Some(own.name.clone()), &orientation(other));
        }
    }
}
