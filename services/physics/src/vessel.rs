//! One vessel: a rigid body made of parts, and the changes between its regimes.

use std::collections::VecDeque;
use std::sync::Arc;

use apsis_astro::{Orientation, State, rails_floor_m};
use apsis_craft::{MassProperties, Plumbing};
use apsis_messages::{Bearing, Drive, Orders, Programme, VesselFixed, VesselId, Work};
use apsis_messages::{BodyFixed, Coast, Controls, Forces, Happening, Inertial, Name, Part, Rotation, Time, Vector};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::coasting::Ahead;
use crate::surroundings::Surroundings;
use crate::turning::{Lock, Tumble};
use crate::{orders, steering};

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Regime {
    /// Clear of air and ground, and under no live thrust.
    Rails(Box<Rails>),
    /// Flown step by step. `still_steps` counts how long it has lain on the ground without moving.
    Active { still_steps: u32 },
    /// Fixed to the body: parked, or what is left of a crash.
    Resting { position: Vector<BodyFixed>, attitude: Rotation<VesselFixed, BodyFixed> },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rails {
    /// Starts the leg that it is in.
    pub(crate) coast: Coast,
    pub(crate) tumble: Option<Tumble>,
    #[serde(default)]
    pub(crate) lock: Option<Lock>,
    /// With a programme: what each part held when its first drive began.
    #[serde(default)]
    pub(crate) tanks_kg: Vec<f64>,
}

/// What a vessel stands on.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Footing {
    Land,
    Sea,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Vessel {
    pub(crate) id: VesselId,
    pub(crate) name: Name,
    /// Empty once it is destroyed.
    pub(crate) parts: Vec<Part>,
    pub(crate) body: usize,
    /// Of the centre of mass, from the body's centre.
    pub(crate) position: Vector<Inertial>,
    pub(crate) velocity: Vector<Inertial>,
    pub(crate) attitude: Rotation<VesselFixed, Inertial>,
    pub(crate) spin: Vector<VesselFixed>,
    pub(crate) regime: Regime,
    pub(crate) footing: Option<Footing>,
    pub(crate) controls: Controls,
    /// The attitude that stability assist is holding.
    pub(crate) held: Option<Rotation<VesselFixed, Inertial>>,
    /// The height of the ground below, and the acceleration other than gravity's, in the last step.
    pub(crate) ground_m: f64,
    pub(crate) felt_m_s2: f64,
    #[serde(default)]
    pub(crate) orders: Orders,

    /// These follow from the parts, or from the regime.
    #[serde(skip)]
    pub(crate) mass: MassProperties,
    #[serde(skip)]
    pub(crate) plumbing: Plumbing,
    #[serde(skip)]
    pub(crate) drives: Option<Arc<Vec<Drive>>>,
    #[serde(skip)]
    pub(crate) ahead: VecDeque<Ahead>,
    /// What its nose is to turn to in this tick.
    #[serde(skip)]
    pub(crate) aim: Option<(Bearing, Vector<Inertial>)>,

    /// These are reported and cleared in the tick that sets them.
    #[serde(skip)]
    pub(crate) happenings: Vec<Happening>,
    #[serde(skip)]
    pub(crate) restructured: bool,
    #[serde(skip)]
    pub(crate) forces: Option<Forces>,
}

impl Vessel {
    /// A vessel at its body's centre, for the caller to place.
    pub(crate) fn new(id: VesselId, name: Name, parts: Vec<Part>, body: usize) -> Self {
        Self {
            id,
            name,
            body,
            position: Vector::ZERO,
            velocity: Vector::ZERO,
            attitude: Rotation::default(),
            spin: Vector::ZERO,
            regime: Regime::Active { still_steps: 0 },
            footing: None,
            controls: Controls::default(),
            held: None,
            ground_m: 0.0,
            felt_m_s2: 0.0,
            mass: MassProperties::of(&parts),
            plumbing: Plumbing::of(&parts),
            parts,
            orders: Orders::default(),
            drives: None,
            ahead: VecDeque::new(),
            aim: None,
            happenings: Vec::new(),
            restructured: true,
            forces: None,
        }
    }

    /// Works out again all that follows from the parts.
    pub(crate) fn refit(&mut self) {
        (self.mass, self.plumbing) = (MassProperties::of(&self.parts), Plumbing::of(&self.parts));
        self.drives = None;
    }

    pub(crate) fn drives(&mut self) -> Arc<Vec<Drive>> {
        self.drives.get_or_insert_with(|| Arc::new(apsis_craft::drives(&self.parts))).clone()
    }

    pub(crate) fn state(&self) -> State {
        State { position: self.position, velocity: self.velocity }
    }

    pub(crate) fn set_state(&mut self, state: State) {
        (self.position, self.velocity) = (state.position, state.velocity);
    }

    /// As it stood at the start of the present leg.
    pub(crate) fn programme(&self) -> Option<&Programme> {
        if let Regime::Rails(rails) = &self.regime { rails.coast.programme.as_deref() } else { None }
    }

    /// The direction and throttle of a planned burn that it is flying.
    pub(crate) fn burning(&self) -> Option<(Vector<Inertial>, f64)> {
        if let Work::Burning { direction, throttle, .. } = self.programme()?.work {
            Some((direction, throttle))
        } else {
            None
        }
    }

    pub(crate) fn is_burning(&self) -> bool {
        self.burning().is_some()
    }

    pub(crate) fn unlock(&mut self) {
        if let Regime::Rails(rails) = &mut self.regime {
            rails.lock = None;
        }
    }

    /// Has a vessel on rails start a new coast in the next tick, by its orders as they then are.
    pub(crate) fn reboard(&mut self) {
        if let Regime::Rails(_) = self.regime {
            self.activate();
        }
    }

    pub(crate) fn can_be_flown(&self) -> bool {
        self.parts.iter().any(|part| part.kind.control.is_some())
    }

    pub(crate) fn steer(&mut self, pitch: f64, yaw: f64, roll: f64) {
        [self.controls.pitch, self.controls.yaw, self.controls.roll] =
            [pitch, yaw, roll].map(|axis| axis.clamp(-1.0, 1.0));
    }

    pub(crate) fn is_thrusting(&self) -> bool {
        self.controls.throttle > 0.0 && self.plumbing.engines(&self.parts).next().is_some()
    }

    pub(crate) fn needs_every_step(&self) -> bool {
        match self.regime {
            Regime::Active { .. } => true,
            // A bearing that has no direction yet may have one after any step.
            Regime::Rails(_) => steering::is_turning(self) || (self.orders.hold.is_some() && self.aim.is_none()),
            Regime::Resting { .. } => false,
        }
    }

    /// How far any part reaches from the centre of mass.
    pub(crate) fn reach_m(&self) -> f64 {
        let reach = |part: &Part| {
            let middle = part.position_m + Vector::Y * (part.kind.length_m / 2.0);
            (middle - self.mass.centre_m).length()
                + part.kind.length_m / 2.0
                + part.kind.base_radius_m.max(part.kind.top_radius_m)
        };
        self.parts.iter().map(reach).fold(0.0, f64::max)
    }

    /// Puts a coasting vessel on rails, and takes one that thrusts off them or off the ground.
    pub(crate) fn choose_regime(&mut self, time: Time, surroundings: &Surroundings) {
        let is_clear = self.position.length() > rails_floor_m(surroundings.body(self.body));
        self.orders.keeps_station &= !self.is_thrusting();
        match self.regime {
            Regime::Rails(_) | Regime::Resting { .. } if self.is_thrusting() => self.activate(),
            Regime::Resting { .. } if steering::wanted(&self.controls) != DVec3::ZERO => self.activate(),
            Regime::Active { .. } if !self.is_thrusting() && is_clear => {
                let body = surroundings.body(self.body).name.clone();
                let programme = orders::programme(self, time).map(Arc::new);
                let tanks_kg = programme.iter().flat_map(|_| &self.parts).map(|part| part.propellant_kg).collect();
                let coast = Coast { body, time, position_m: self.position, velocity_m_s: self.velocity, programme };
                self.regime = Regime::Rails(Box::new(Rails { coast, tumble: None, lock: None, tanks_kg }));
                (self.ground_m, self.felt_m_s2) = (0.0, 0.0);
            }
            _ => {}
        }
    }

    pub(crate) fn activate(&mut self) {
        self.regime = Regime::Active { still_steps: 0 };
        self.ahead.clear();
    }

    /// Fixes the vessel to the ground where it is.
    pub(crate) fn come_to_rest(&mut self, orientation: &Orientation) {
        let to_ground = orientation.rotation.inverse();
        self.regime = Regime::Resting { position: to_ground * self.position, attitude: to_ground * self.attitude };
        self.turn_with_ground(orientation);
    }

    pub(crate) fn turn_with_ground(&mut self, orientation: &Orientation) {
        if let Regime::Resting { position, attitude } = self.regime {
            (self.position, self.attitude) = (orientation.rotation * position, orientation.rotation * attitude);
            self.velocity = orientation.velocity_at(self.position);
            self.spin = self.attitude.inverse() * orientation.angular_velocity;
        }
    }

    pub(crate) fn destroy(&mut self, part: Name, speed_m_s: f64, other: Option<Name>, orientation: &Orientation) {
        self.happenings.push(Happening::Crash { part, speed_m_s, other });
        self.parts.clear();
        self.ahead.clear();
        self.orders = Orders::default();
        self.refit();
        (self.controls, self.felt_m_s2, self.restructured) = (Controls::default(), 0.0, true);
        self.come_to_rest(orientation);
    }

    /// Burns so many seconds of full throttle. The hull stays where it is while the centre of mass moves within it.
    pub(crate) fn burn(&mut self, seconds: f64) {
        if self.plumbing.burn(&mut self.parts, seconds) {
            self.happenings.push(Happening::Flameout);
            self.restructured = true;
        }
        self.drives = None;
        let before = std::mem::replace(&mut self.mass, MassProperties::of(&self.parts));
        self.position += self.attitude * (self.mass.centre_m - before.centre_m);
    }

    /// Fires the next stage, and returns what fell off, numbered from `next_id`.
    pub(crate) fn stage(&mut self, next_id: VesselId) -> Vec<Vessel> {
        let Some(number) = apsis_craft::next_stage(&self.parts) else { return Vec::new() };
        if self.parts.iter().any(|part| part.stage == Some(number) && part.kind.engine.is_some()) {
            self.happenings.push(Happening::Ignition);
        }
        let whole = self.clone();
        let separations = apsis_craft::fire_stage(&mut self.parts);
        self.refit();
        self.restructured = true;
        if !separations.is_empty() {
            self.move_as_part_of(&whole);
        }
        let mut debris = Vec::new();
        for (id, separation) in (next_id.0..).map(VesselId).zip(separations) {
            let heaviest = separation.parts.iter().max_by(|a, b| a.kind.mass_kg.total_cmp(&b.kind.mass_kg));
            let name = format!("{} debris ({})", self.name, heaviest.map_or("", |part| &part.kind.title));
            let mut piece = Vessel::new(id, name.into(), separation.parts, self.body);
            piece.move_as_part_of(&whole);
            let away = whole.attitude * (piece.mass.centre_m - self.mass.centre_m).unit() * separation.impulse_n_s;
            piece.velocity += away / piece.mass.mass_kg;
            self.velocity += -away / self.mass.mass_kg;
            self.happenings.push(Happening::Separation { debris: id });
            debris.push(piece);
        }
        debris
    }

    /// Takes on the motion that its parts had in a larger vessel.
    fn move_as_part_of(&mut self, whole: &Vessel) {
        let arm = self.mass.centre_m - whole.mass.centre_m;
        self.position = whole.position + whole.attitude * arm;
        self.velocity = whole.velocity + whole.attitude * whole.spin.cross(arm);
        (self.attitude, self.spin, self.footing, self.ground_m) =
            (whole.attitude, whole.spin, whole.footing, whole.ground_m);
    }

    /// Turns for one step under a torque. Angular momentum is carried round exactly, so a free spin never grows.
    pub(crate) fn turn(&mut self, torque: Vector<VesselFixed>, seconds: f64) {
        let inertia = self.mass.inertia_kg_m2;
        let (momentum, inverse) = (inertia * self.spin.xyz + torque.xyz * seconds, inertia.inverse());
        let spin_after = |turn: DVec3| inverse * (glam::DQuat::from_scaled_axis(-turn) * momentum);
        let turn = spin_after(self.spin.xyz * (seconds / 2.0)) * seconds;
        self.attitude = self.attitude.turned(Vector::new(turn));
        self.spin = Vector::new(spin_after(turn));
    }
}
