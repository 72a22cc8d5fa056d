//! What engines and wheels do to a vessel, in its own axes.

use apsis_craft::thrust_n;
use apsis_messages::{Engine, Part, Vector, VesselFixed};
use glam::DVec3;

use crate::steering::wheel_torque_n_m;
use crate::vessel::Vessel;

/// A force through the centre of mass, and a torque about it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub(crate) force: Vector<VesselFixed>,
    pub(crate) torque: Vector<VesselFixed>,
}

impl Load {
    pub(crate) fn push(&mut self, force: Vector<VesselFixed>, arm: Vector<VesselFixed>) {
        self.force += force;
        self.torque += arm.cross(force);
    }
}

/// Where an engine pushes, from the centre of mass, and how far its nozzles are from its axis, on average.
fn geometry(vessel: &Vessel, part: &Part, engine: &Engine) -> (Vector<VesselFixed>, f64) {
    let nozzles = || engine.nozzles_m.iter().copied().map(DVec3::from);
    let count = engine.nozzles_m.len().max(1) as f64;
    let spread = nozzles().map(|at| at.with_y(0.0).length()).sum::<f64>() / count;
    (part.position_m + Vector::new(nozzles().sum::<DVec3>() / count) - vessel.mass.centre_m, spread)
}

fn swing(engine: &Engine) -> f64 {
    libm::tan(engine.gimbal_deg.to_radians())
}

/// The angular acceleration that a full demand gives about each axis, at the present throttle.
pub(crate) fn authority(vessel: &Vessel, pressure_pa: f64) -> DVec3 {
    let mut torque = DVec3::splat(wheel_torque_n_m(vessel));
    for (part, engine) in vessel.plumbing.engines(&vessel.parts) {
        let (arm, spread) = geometry(vessel, part, engine);
        let sideways = thrust_n(engine, pressure_pa) * vessel.controls.throttle * swing(engine);
        torque += DVec3::new(arm.xyz.y.abs(), spread, arm.xyz.y.abs()) * sideways;
    }
    if vessel.parts.is_empty() { DVec3::ZERO } else { torque / vessel.mass.moments() }
}

/// Wheels and gimballed engines, meeting a steering demand.
pub(crate) fn propulsion(vessel: &Vessel, throttle: f64, demand: DVec3, pressure_pa: f64) -> Load {
    let mut load = Load { force: Vector::ZERO, torque: Vector::new(demand * wheel_torque_n_m(vessel)) };
    for (part, engine) in vessel.plumbing.engines(&vessel.parts) {
        let (arm, spread) = geometry(vessel, part, engine);
        let (thrust, swing) = (thrust_n(engine, pressure_pa) * throttle, swing(engine));
        // An engine ahead of the centre of mass swings the other way. A cluster rolls by swinging round its axis.
        let aside = DVec3::new(-demand.z, 0.0, demand.x) * swing * arm.xyz.y.signum();
        load.push(Vector::new((DVec3::Y + aside).normalize() * thrust), arm);
        load.torque += Vector::Y * (demand.y * thrust * swing * spread);
    }
    load
}
