//! What the rest of the game is told about a vessel in each tick.

use apsis_astro::{Orientation, STANDARD_GRAVITY, ambient, latitude_longitude_deg, level_axes, osculating_orbit};
use apsis_craft::{flow_kg_s, stages_left, thrust_n};
use apsis_messages::{Controls, Situation, StarSystem, Time, Vector};

use crate::forces;
use crate::vessel::{Footing, Regime, Vessel};

pub(crate) fn of(vessel: &Vessel, system: &StarSystem, time: Time) -> apsis_messages::Vessel {
    let body = &system.bodies[vessel.body];
    let orientation = Orientation::of(body, time);
    let altitude_m = vessel.position.length() - body.radius_m;
    let (latitude_deg, longitude_deg) = latitude_longitude_deg(orientation.rotation.inverse() * vessel.position);
    let orbit = osculating_orbit(body.gm_m3_s2, vessel.position, vessel.velocity, orientation.pole);
    let air = ambient(body, altitude_m);
    let surface_velocity = vessel.velocity - orientation.velocity_at(vessel.position);
    let airspeed = surface_velocity.length();
    let engines = || vessel.plumbing.engines(&vessel.parts).map(|(_, engine)| engine);
    let full_thrust_n = engines().fold(0.0, |sum, engine| sum + thrust_n(engine, air.pressure_pa));

    let air_top_m = body.air_top_m();
    let throttle = vessel.burning().map_or(vessel.controls.throttle, |(_, throttle)| throttle);
    let passes_clear = orbit.periapsis_m > body.radius_m + air_top_m;
    let is_leaving = altitude_m > air_top_m && vessel.position.dot(vessel.velocity) > 0.0;
    let situation = match (vessel.footing, orbit.apoapsis_m) {
        _ if vessel.parts.is_empty() => Situation::Destroyed,
        (Some(Footing::Land), _) => Situation::Landed,
        (Some(Footing::Sea), _) => Situation::Splashed,
        (None, Some(_)) if passes_clear => Situation::Orbiting,
        (None, None) if passes_clear || is_leaving => Situation::Escaping,
        (None, _) => Situation::Flying,
    };

    apsis_messages::Vessel {
        id: vessel.id,
        name: vessel.name.clone(),
        body: body.name.clone(),
        situation,
        parts: vessel.parts.len() as u32,
        mass_kg: vessel.mass.mass_kg,
        centre_of_mass_m: vessel.mass.centre_m,
        position_m: vessel.position,
        velocity_m_s: vessel.velocity,
        surface_velocity_m_s: surface_velocity,
        attitude: vessel.attitude,
        angular_velocity_rad_s: vessel.spin,
        north: level_axes(vessel.position, orientation.pole)[1],
        latitude_deg,
        longitude_deg,
        altitude_m,
        ground_m: vessel.ground_m,
        orbit,
        coast: match &vessel.regime {
            Regime::Rails(rails) => Some(rails.coast.clone()),
            _ => None,
        },
        controls: Controls { throttle, ..vessel.controls },
        authority_rad_s2: Vector::new(forces::authority(vessel, air.pressure_pa)),
        thrust_n: full_thrust_n * throttle,
        full_thrust_n,
        full_flow_kg_s: engines().fold(0.0, |sum, engine| sum + flow_kg_s(engine)),
        stages_left: stages_left(&vessel.parts),
        pressure_pa: air.pressure_pa,
        dynamic_pressure_pa: air.density_kg_m3 * airspeed * airspeed / 2.0,
        mach: if air.sound_speed_m_s > 0.0 { airspeed / air.sound_speed_m_s } else { 0.0 },
        load_g: vessel.felt_m_s2 / STANDARD_GRAVITY,
    }
}
