//! Finds what gives off particles in a frame, and starts them.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use apsis_messages::{BodyFixed, Engine, Event, Frame, Happening, Part, Rotation, StarSystem, Structure, Vector};
use apsis_messages::{Vessel, VesselFixed, VesselId, World};
use glam::{DVec3, Vec3};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::effect::{Effect, Trigger};
use crate::pool::{Home, Particle, Pool};

/// A jet raises a cloud from ground within this many of its engine's radii.
const JET_REACH: f64 = 55.0;
/// The size of the effects of a separation and of a crash.
const SEPARATION_M: f32 = 1.5;
const CRASH_M: f32 = 6.0;

/// Where a vessel's flame lights its surroundings from, and with what colour.
pub(crate) type Lamp = (Vector<VesselFixed>, Vec3);

pub(crate) struct Scene<'a> {
    pub(crate) system: &'a StarSystem,
    pub(crate) world: &'a World,
    pub(crate) frame: &'a Frame,
    pub(crate) structures: &'a BTreeMap<VesselId, Arc<Structure>>,
}

/// A vessel where the frame shows it, in its body's axes.
struct Seen<'a> {
    vessel: &'a Vessel,
    body: usize,
    origin: Vector<BodyFixed>,
    attitude: Rotation<VesselFixed, BodyFixed>,
    airspeed: Vec3,
    ground_radius_m: f64,
}

impl Scene<'_> {
    fn see<'a>(&self, vessel: &'a Vessel) -> Option<Seen<'a>> {
        let body = self.system.index_of(&vessel.body)?;
        let (planet, pose) =
            (self.frame.bodies.get(body)?, self.frame.vessels.iter().find(|pose| pose.id == vessel.id)?);
        let to_body = planet.rotation.inverse();
        Some(Seen {
            vessel,
            body,
            origin: to_body * (pose.offset_m - planet.offset_m),
            attitude: to_body * pose.attitude,
            airspeed: (to_body * vessel.surface_velocity_m_s).xyz.as_vec3(),
            ground_radius_m: self.system.bodies[body].radius_m + vessel.ground_m,
        })
    }

    /// Where smoke is anchored, and fades into the ground.
    pub(crate) fn ground_below_active(&self, body: usize) -> Option<Vector<BodyFixed>> {
        let seen = self.world.vessels.iter().filter_map(|vessel| self.see(vessel)).find(|seen| seen.body == body)?;
        Some(seen.origin.unit() * seen.ground_radius_m)
    }
}

/// A place that gives off particles, in the frame of `home`.
struct Jet {
    home: Home,
    position: DVec3,
    /// Of the source through that frame, and the share of it that particles start with.
    velocity: Vec3,
    inherited: f32,
    direction: Vec3,
    /// Whether particles leave all round `direction`, as along the ground, and not along it.
    fans_out: bool,
    size_m: f32,
    strength: f32,
    pressure_pa: f32,
}

pub(crate) struct Sources {
    random: Pcg32,
}

impl Default for Sources {
    fn default() -> Self {
        Self { random: Pcg32::seed_from_u64(1) }
    }
}

impl Sources {
    /// Starts the particles of the last `seconds`, and returns the light of each vessel's flame.
    pub(crate) fn emit(
        &mut self,
        scene: &Scene,
        effects: &[Effect],
        events: &[Arc<Event>],
        seconds: f64,
        pool: &mut Pool,
    ) -> BTreeMap<VesselId, Lamp> {
        let mut lamps = BTreeMap::new();
        for seen in scene.world.vessels.iter().filter_map(|vessel| scene.see(vessel)) {
            let parts = scene.structures.get(&seen.vessel.id).map_or(&[][..], |structure| &structure.parts);
            let firing = parts.iter().filter(|part| part.lit && seen.vessel.thrust_n > 0.0);
            for (part, engine) in firing.filter_map(|part| Some((part, part.kind.engine.as_ref()?))) {
                for (index, effect) in effects.iter().enumerate() {
                    for jet in jets(&seen, part, engine, effect.trigger) {
                        let strength = jet.strength * effect.strength.at(jet.pressure_pa);
                        let lamp = lamps
                            .entry(seen.vessel.id)
                            .or_insert((part.position_m - Vector::Y * (8.0 * engine.nozzle_radius_m), Vec3::ZERO));
                        lamp.1 += Vec3::from(effect.light) * (strength * jet.size_m * jet.size_m);
                        // Particles leave at even times whatever the frame rate, so a jet has no clumps or gaps.
                        let due = scene.frame.time.seconds().rem_euclid(1e4) * effect.count;
                        let ages = (0..).map(|earlier| (due.fract() + f64::from(earlier)) / effect.count);
                        for age_s in ages.take_while(|age_s| *age_s < seconds.min(effect.life_s.into())) {
                            self.start(&jet, index, effect, age_s as f32, pool);
                        }
                    }
                }
            }
            for event in events.iter().filter(|event| event.vessel == seen.vessel.id) {
                for (index, effect) in effects.iter().enumerate() {
                    if let Some(jet) = burst(&seen, parts, &event.what, effect.trigger) {
                        (0..effect.count as usize).for_each(|_| self.start(&jet, index, effect, 0.0, pool));
                    }
                }
            }
        }
        lamps
    }

    fn start(&mut self, jet: &Jet, index: usize, effect: &Effect, age_s: f32, pool: &mut Pool) {
        let strength = jet.strength * effect.strength.at(jet.pressure_pa);
        if strength <= 0.0 {
            return;
        }
        let [angle, stray, pace, life, size, seed]: [f32; 6] = self.random.random();
        let (x, y) = jet.direction.any_orthonormal_pair();
        let outward = x * (angle * TAU).cos() + y * (angle * TAU).sin();
        let stray = effect.spread.at(jet.pressure_pa) * stray.sqrt();
        let direction =
            if jet.fans_out { outward + jet.direction * stray } else { jet.direction + outward * stray }.normalize();
        let pace = if jet.fans_out { 0.25 + pace } else { 0.85 + 0.3 * pace };
        let mut particle = Particle {
            home: jet.home,
            effect: index,
            position: jet.position + (direction * (effect.start * jet.size_m) - jet.velocity * age_s).as_dvec3(),
            velocity: direction * (effect.speed_per_s * jet.size_m * pace) + jet.velocity * jet.inherited,
            stretch: jet.velocity * (1.0 - jet.inherited) * 1.5 / effect.count as f32,
            age: 0.0,
            life_s: effect.life_s * (0.7 + 0.3 * life),
            size_m: jet.size_m * (0.8 + 0.4 * size),
            strength,
            seed,
        };
        if particle.age_by(effect, age_s) {
            pool.add(particle);
        }
    }
}

/// The sources that a firing engine has for one kind of effect.
fn jets(seen: &Seen, part: &Part, engine: &Engine, trigger: Trigger) -> Vec<Jet> {
    let throttle = seen.vessel.controls.throttle as f32;
    let size_m = engine.nozzle_radius_m * (engine.nozzles_m.len() as f64).sqrt();
    let (exit, down) = (seen.origin + seen.attitude * part.position_m, seen.attitude * -Vector::Y);
    let whole = Jet {
        home: Home::Air(seen.body),
        position: exit.xyz,
        velocity: seen.airspeed,
        inherited: 0.0,
        direction: down.xyz.as_vec3(),
        fans_out: false,
        size_m: size_m as f32,
        strength: throttle.sqrt(),
        pressure_pa: seen.vessel.pressure_pa as f32,
    };
    let to_ground_m = (exit.length() - seen.ground_radius_m).max(0.0) / -down.dot(exit.unit());
    let nearness = 1.0 - to_ground_m / (JET_REACH * size_m);
    match trigger {
        Trigger::Nozzle => {
            let (home, size_m) = (Home::Vessel(seen.vessel.id), engine.nozzle_radius_m as f32 * (0.6 + 0.4 * throttle));
            let nozzle = |at: &[f64; 3]| Jet {
                home,
                position: part.position_m.xyz + DVec3::from(*at),
                velocity: Vec3::ZERO,
                direction: Vec3::NEG_Y,
                size_m,
                ..whole
            };
            engine.nozzles_m.iter().map(nozzle).collect()
        }
        Trigger::Engine => vec![whole],
        Trigger::Ground if down.dot(exit.unit()) < 0.0 && nearness > 0.0 => {
            let (position, direction) = ((exit + down * to_ground_m).xyz, exit.unit().xyz.as_vec3());
            vec![Jet {
                position,
                velocity: Vec3::ZERO,
                direction,
                fans_out: true,
                strength: whole.strength * nearness.sqrt() as f32,
                ..whole
            }]
        }
        _ => Vec::new(),
    }
}

/// The source that an event is for one kind of effect.
fn burst(seen: &Seen, parts: &[Part], happening: &Happening, trigger: Trigger) -> Option<Jet> {
    let jet = |home, position, direction, size_m| {
        let pressure_pa = seen.vessel.pressure_pa as f32;
        Jet {
            home,
            position,
            velocity: Vec3::ZERO,
            inherited: 1.0,
            direction,
            fans_out: true,
            size_m,
            strength: 1.0,
            pressure_pa,
        }
    };
    match (happening, trigger) {
        (Happening::Separation { .. }, Trigger::Separation) => {
            let base = parts.iter().map(|part| part.position_m.xyz).min_by(|a, b| a.y.total_cmp(&b.y))?;
            Some(jet(Home::Vessel(seen.vessel.id), base, Vec3::NEG_Y, SEPARATION_M))
        }
        (Happening::Crash { .. }, Trigger::Crash) => {
            let up = seen.origin.unit().xyz;
            Some(jet(Home::Air(seen.body), up * (seen.ground_radius_m + f64::from(CRASH_M)), up.as_vec3(), CRASH_M))
        }
        _ => None,
    }
}
