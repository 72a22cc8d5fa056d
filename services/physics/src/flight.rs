//! The whole flight: its time and its vessels, and what one tick does to them.

use std::sync::Arc;

use apsis_astro::Field;
use apsis_kernel::{Error, Outbox};
use apsis_messages::{
    Command, Event, Forces, Pace, STEP_US, Setup, Stages, StarSystem, Structure, Time, VesselId, World,
};
use serde::{Deserialize, Serialize};

use crate::pacing::{FASTEST_ACTIVE_WARP, Pacing};
use crate::surroundings::Surroundings;
use crate::vessel::{Regime, Vessel};
use crate::{coasting, flying, launch, summary};

/// While engines burn, the figures for the stages are sent this often.
const STAGES_EVERY_US: i64 = 8 * STEP_US;

#[derive(Serialize, Deserialize)]
pub(crate) struct Flight {
    pub(crate) system: Arc<StarSystem>,
    start: Time,
    time: Time,
    pub(crate) autopilot: bool,
    /// The active one is first. None is ever removed, so their number is the next id.
    pub(crate) vessels: Vec<Vessel>,
    /// Something has happened that logic has not had its tick to answer, so time stands still for one.
    awaits_logic: bool,
    /// Whether the figures for the stages must be sent in this tick. False between ticks.
    #[serde(skip)]
    stages_changed: bool,
}

impl Flight {
    pub(crate) fn new(setup: &Setup, surroundings: &mut Surroundings) -> Result<Self, Error> {
        if setup.vessels.is_empty() {
            return Err("the setup has no vessel".into());
        }
        let place = |(id, new)| launch::place(VesselId(id), new, setup.start, surroundings);
        Ok(Self {
            system: setup.system.clone(),
            start: setup.start,
            time: setup.start,
            autopilot: setup.autopilot,
            vessels: (0..).zip(&setup.vessels).map(place).collect::<Result<_, _>>()?,
            awaits_logic: true,
            stages_changed: true,
        })
    }

    /// Whether every index in it points at something, which a file cannot be trusted for.
    pub(crate) fn is_sound(&self) -> bool {
        let is_sound = |vessel: &Vessel| vessel.body < self.system.bodies.len() && launch::is_ordered(&vessel.parts);
        !self.vessels.is_empty() && self.vessels.iter().all(is_sound)
    }

    pub(crate) fn obey(&mut self, command: &Command) {
        let next_id = VesselId(self.vessels.len() as u32);
        let active = &mut self.vessels[0];
        match *command {
            Command::Steer { pitch, yaw, roll } if active.can_be_flown() => active.steer(pitch, yaw, roll),
            Command::Throttle { level } if active.can_be_flown() => active.controls.throttle = level.clamp(0.0, 1.0),
            Command::Assist { on } if active.can_be_flown() => (active.controls.assist, active.held) = (on, None),
            Command::Stage if active.can_be_flown() => {
                let debris = active.stage(next_id);
                self.vessels.extend(debris);
            }
            Command::Autopilot { on } => self.hand_over(on),
            Command::Switch { vessel } => {
                if let Some(index) = self.vessels.iter().position(|other| other.id == vessel) {
                    self.hand_over(false);
                    self.vessels[0].steer(0.0, 0.0, 0.0);
                    self.vessels[..=index].rotate_right(1);
                    self.stages_changed = true;
                }
            }
            _ => {}
        }
    }

    /// A vessel that comes back from the autopilot holds its attitude until the player steers.
    fn hand_over(&mut self, to_autopilot: bool) {
        let active = &mut self.vessels[0];
        if std::mem::replace(&mut self.autopilot, to_autopilot) && !to_autopilot {
            active.steer(0.0, 0.0, 0.0);
            (active.controls.assist, active.held) = (active.can_be_flown(), None);
        }
    }

    /// Runs one tick: no time at all, one step, or on rails as many steps as the warp asks for.
    pub(crate) fn advance(&mut self, pacing: &Pacing, surroundings: &mut Surroundings) -> Result<Pace, Error> {
        let from = self.time;
        for vessel in &mut self.vessels {
            vessel.choose_regime(from, surroundings);
        }
        let is_active = matches!(self.vessels[0].regime, Regime::Active { .. });
        let warp = if is_active { pacing.warp.min(FASTEST_ACTIVE_WARP) } else { pacing.warp };
        let single = self.autopilot || self.vessels.iter().any(Vessel::needs_every_step);
        let steps = if single { 1 } else { warp as i64 };
        let mut to = Time(self.step_end(Time(from.0 + 1)).0 + (steps - 1) * STEP_US);
        to = pacing.stop_at.map_or(to, |stop| to.min(stop.max(from)));
        if std::mem::take(&mut self.awaits_logic) || pacing.paused {
            to = from;
        }

        if to > from {
            for index in 0..self.vessels.len() {
                let entry = coasting::entry_before(&mut self.vessels[index], to, surroundings)?;
                to = entry.map_or(to, |entry| to.min(self.step_end(entry.max(Time(from.0 + 1)))));
            }
            for vessel in &mut self.vessels {
                match vessel.regime {
                    Regime::Rails { .. } => coasting::advance(vessel, from, to, surroundings),
                    Regime::Active { .. } => flying::step(vessel, from, to, surroundings)?,
                    Regime::Resting { .. } => vessel.turn_with_ground(&surroundings.orientation(vessel.body, to)),
                }
            }
            self.time = to;
            self.stages_changed |= self.vessels[0].is_thrusting() && (to.0 - self.start.0) % STAGES_EVERY_US == 0;
        }
        Ok(Pace { span_s: to.since(from), warp, wanted_warp: pacing.warp, paused: pacing.paused })
    }

    /// The first end of a step that is not before `time`. Steps are counted from the start.
    fn step_end(&self, time: Time) -> Time {
        Time(self.start.0 + (time.0 - self.start.0 + STEP_US - 1) / STEP_US * STEP_US)
    }

    /// Says what acted on each vessel. One that was not stepped had only gravity to move it.
    pub(crate) fn probe(&self, surroundings: &mut Surroundings, outbox: &mut Outbox) {
        for vessel in self.vessels.iter().filter(|vessel| !vessel.parts.is_empty()) {
            outbox.send(vessel.forces.clone().unwrap_or_else(|| {
                let pole = surroundings.orientation(vessel.body, self.time).pole;
                let field = Field::new(&mut surroundings.ephemeris, vessel.body, pole, self.time, 0.0);
                Forces {
                    vessel: vessel.id,
                    gravity_n: field.at(&self.system, vessel.position) * vessel.mass.mass_kg,
                    ..Forces::default()
                }
            }));
        }
    }

    pub(crate) fn report(&mut self, pace: Pace, outbox: &mut Outbox) {
        self.stages_changed |= self.vessels[0].restructured;
        for vessel in &mut self.vessels {
            vessel.forces = None;
            if std::mem::take(&mut vessel.restructured) {
                outbox.send(Structure { vessel: vessel.id, parts: vessel.parts.clone() });
            }
            for what in vessel.happenings.drain(..) {
                self.awaits_logic = true;
                outbox.send(Event { time: self.time, vessel: vessel.id, what });
            }
        }
        if std::mem::take(&mut self.stages_changed) {
            outbox.send(Stages { stages: apsis_craft::stages(&self.vessels[0].parts) });
        }
        let vessels = self.vessels.iter().map(|vessel| summary::of(vessel, &self.system, self.time)).collect();
        outbox.send(World {
            time: self.time,
            elapsed_s: self.time.since(self.start),
            autopilot: self.autopilot,
            vessels,
        });
        outbox.send(pace);
    }
}
