//! What a programme does to a vessel's parts while it is on rails: fuel burns, engines run dry and stages fall.

use apsis_astro::{Leg, burn_axes, burn_of};
use apsis_craft::MassProperties;
use apsis_messages::{Happening, Programme, Time, VesselId, Work};

use crate::vessel::{Regime, Vessel};

/// Acts on what happened between two legs. The vessel already has its state at the tick's end.
pub(crate) fn pass(vessel: &mut Vessel, [before, after]: [&Leg; 2], next_id: VesselId, debris: &mut Vec<Vessel>) {
    let (Some(old), Some(new)) = (&before.programme, &after.programme) else { return };
    // A throttle that was left open while no engine was lit would take the burn over, and never close.
    vessel.controls.throttle = 0.0;
    if !before.is_burning() && after.is_burning() {
        vessel.happenings.push(Happening::BurnStarted);
    }
    for drive in &old.drives[..old.drives.len() - new.drives.len()] {
        drain(vessel, drive.burn_s, true);
        // The integrator has the separation in it already, so the stage is placed by the path.
        let state = vessel.state();
        let mut fallen = vessel.stage(VesselId(next_id.0 + debris.len() as u32));
        let error = state - vessel.state();
        fallen.iter_mut().for_each(|piece| piece.set_state(piece.state() + error));
        vessel.set_state(state);
        debris.append(&mut fallen);
        if let Regime::Rails(rails) = &mut vessel.regime {
            rails.tanks_kg = vessel.parts.iter().map(|part| part.propellant_kg).collect();
        }
    }
    if let Some(left_m_s) = after.cutoff_m_s {
        vessel.happenings.push(Happening::BurnEnded { left_m_s });
        (vessel.orders.burns, vessel.orders.armed) = (new.burns.clone(), !new.burns.is_empty());
    }
    if old.work == Work::KeepingStation && new.work != Work::KeepingStation {
        vessel.happenings.push(Happening::StationLost);
        vessel.orders.keeps_station = false;
    }
}

/// Brings the tanks, the load and what is left of a burn up to a programme as it stands `now`.
pub(crate) fn account(vessel: &mut Vessel, programme: &Programme, cost_m_s2: f64, gm: f64, now: Time) {
    let Some(drive) = programme.drives.first() else { return };
    let is_dry = programme.work == Work::Waiting && apsis_astro::is_dry(programme);
    drain(vessel, if is_dry { drive.burn_s } else { programme.used_s }, is_dry);
    vessel.felt_m_s2 = cost_m_s2;
    if let (Work::Burning { direction, throttle, left_m_s }, Some(burn)) = (programme.work, programme.burns.first()) {
        let left = burn_of(burn_axes(gm, vessel.state(), now, burn.time), burn.time, direction * left_m_s);
        vessel.orders.burns = std::iter::once(left).chain(programme.burns[1..].iter().copied()).collect();
        vessel.felt_m_s2 = drive.thrust_n * throttle / vessel.mass.mass_kg;
    }
}

/// The tanks are worked out from what they held when the drive began, so that how often this is done cannot matter.
fn drain(vessel: &mut Vessel, used_s: f64, is_dry: bool) {
    let Regime::Rails(rails) = &vessel.regime else { return };
    vessel.plumbing.drain(&mut vessel.parts, &rails.tanks_kg, used_s);
    if is_dry && vessel.plumbing.burn(&mut vessel.parts, 0.0) {
        vessel.happenings.push(Happening::Flameout);
        vessel.restructured = true;
    }
    (vessel.mass, vessel.drives) = (MassProperties::of(&vessel.parts), None);
}
