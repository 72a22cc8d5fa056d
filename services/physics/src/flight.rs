//! The whole flight: its time and its vessels, the commands that it obeys, and what it reports.

use std::sync::Arc;

use apsis_astro::Field;
use apsis_kernel::{Error, Outbox};
use apsis_messages::{
    Command, Event, Forces, Pace, Setup, Stages, StarSystem, Structure, Target, Time, VesselId, World,
};
use serde::{Deserialize, Serialize};

use crate::surroundings::Surroundings;
use crate::vessel::{Regime, Vessel};
use crate::{guidance, launch, orders, summary};

/// Who has sent a command, and whose alarm it would set.
#[derive(Clone, Copy)]
pub(crate) enum Sender {
    Other,
    Autopilot,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Flight {
    pub(crate) system: Arc<StarSystem>,
    pub(crate) start: Time,
    pub(crate) time: Time,
    pub(crate) autopilot: bool,
    /// The active one is first. None is ever removed, so their number is the next id.
    pub(crate) vessels: Vec<Vessel>,
    /// Something has happened that logic has not had its tick to answer, so time stands still for one.
    pub(crate) awaits_logic: bool,
    /// One for each [`Sender`].
    #[serde(default)]
    pub(crate) alarms: [Option<Time>; 2],
    /// The vessel that the active one is about to pass close to.
    #[serde(default)]
    pub(crate) threat: Option<VesselId>,
    /// Whether the figures for the stages must be sent in this tick. False between ticks.
    #[serde(skip)]
    pub(crate) stages_changed: bool,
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
            alarms: [None; 2],
            threat: None,
            stages_changed: true,
        })
    }

    /// Whether every index in it points at something, which a file cannot be trusted for.
    pub(crate) fn is_sound(&self) -> bool {
        let is_sound = |vessel: &Vessel| {
            let has_tanks = |rails: &crate::vessel::Rails| rails.tanks_kg.len() == vessel.parts.len();
            let is_fuelled =
                !matches!(&vessel.regime, Regime::Rails(rails) if rails.coast.programme.is_some() && !has_tanks(rails));
            vessel.body < self.system.bodies.len() && launch::is_ordered(&vessel.parts) && is_fuelled
        };
        !self.vessels.is_empty() && self.vessels.iter().all(is_sound)
    }

    /// An error says why a command was refused, for the player to read.
    pub(crate) fn obey(&mut self, command: &Command, sender: Sender) -> Result<(), String> {
        let next_id = VesselId(self.vessels.len() as u32);
        let active = &mut self.vessels[0];
        match *command {
            Command::Stage if active.can_be_flown() => {
                orders::take_over(active, self.time);
                let debris = active.stage(next_id);
                if !debris.is_empty() || active.programme().is_some() {
                    active.activate();
                }
                self.vessels.extend(debris);
            }
            Command::Autopilot { on } => self.hand_over(on),
            Command::Alarm { time } => self.alarms[sender as usize] = time,
            Command::Switch { vessel } => {
                if let Some(index) = self.vessels.iter().position(|other| other.id == vessel) {
                    self.hand_over(false);
                    self.vessels[0].steer(0.0, 0.0, 0.0);
                    self.vessels[..=index].rotate_right(1);
                    self.stages_changed = true;
                }
            }
            Command::Target { ref target } => {
                match target {
                    Some(Target::Body { name }) if self.system.index_of(name).is_none() => {
                        return Err(format!("There is no body `{name}` to target"));
                    }
                    Some(Target::Vessel { id }) if *id == active.id || *id >= next_id => {
                        return Err(format!("There is no other vessel {} to target", id.0));
                    }
                    _ => active.orders.target = target.clone(),
                }
                active.unlock();
            }
            _ if active.can_be_flown() => {
                return orders::obey(active, command, &self.system.bodies[active.body], self.time);
            }
            _ => {}
        }
        Ok(())
    }

    /// A vessel that comes back from the autopilot holds its attitude until the player steers.
    fn hand_over(&mut self, to_autopilot: bool) {
        let active = &mut self.vessels[0];
        if std::mem::replace(&mut self.autopilot, to_autopilot) && !to_autopilot {
            active.steer(0.0, 0.0, 0.0);
            (active.controls.assist, active.held) = (active.can_be_flown(), None);
            self.alarms[Sender::Autopilot as usize] = None;
        }
    }

    /// Says what acted on each vessel. One that was not stepped had only gravity and a planned burn to move it.
    pub(crate) fn probe(&self, surroundings: &mut Surroundings, outbox: &mut Outbox) {
        for vessel in self.vessels.iter().filter(|vessel| !vessel.parts.is_empty()) {
            outbox.send(vessel.forces.clone().unwrap_or_else(|| {
                let field = Field::new(&mut surroundings.ephemeris, vessel.body, self.time, 0.0);
                let push =
                    vessel.burning().map_or_else(Default::default, |(direction, _)| direction * vessel.felt_m_s2);
                Forces {
                    vessel: vessel.id,
                    gravity_n: field.at(vessel.position) * vessel.mass.mass_kg,
                    thrust_n: push * vessel.mass.mass_kg,
                    ..Forces::default()
                }
            }));
        }
    }

    pub(crate) fn report(&mut self, pace: Pace, surroundings: &mut Surroundings, outbox: &mut Outbox) {
        self.stages_changed |= self.vessels[0].restructured || !self.vessels[0].happenings.is_empty();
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
        outbox.send(World {
            time: self.time,
            elapsed_s: self.time.since(self.start),
            autopilot: self.autopilot,
            guidance: guidance::report(&mut self.vessels, self.time, &mut surroundings.ephemeris),
            vessels: self.vessels.iter().map(|vessel| summary::of(vessel, &self.system, self.time)).collect(),
        });
        outbox.send(pace);
    }
}
