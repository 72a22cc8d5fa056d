//! Firing stages, for real or to see what they would give.

use std::collections::BTreeSet;

use apsis_messages::{Drive, Name, Part, Stage};

use crate::fuel::SEA_LEVEL_PA;
use crate::{MassProperties, Plumbing, flow_kg_s, thrust_n};

/// Parts that a decoupler let go of. The decoupler is their root.
pub struct Separation {
    pub parts: Vec<Part>,
    pub impulse_n_s: f64,
}

pub fn next_stage(parts: &[Part]) -> Option<u32> {
    parts.iter().filter_map(|part| part.stage).min()
}

pub fn stages_left(parts: &[Part]) -> u32 {
    parts.iter().filter_map(|part| part.stage).collect::<BTreeSet<_>>().len() as u32
}

/// Lights the engines of the next stage and releases its decouplers. `parts` keeps the side with the root.
pub fn fire_stage(parts: &mut Vec<Part>) -> Vec<Separation> {
    let Some(number) = next_stage(parts) else { return Vec::new() };
    let mut pieces = vec![Separation { parts: Vec::new(), impulse_n_s: 0.0 }];
    // For each old part, its piece and its place in that.
    let mut moved: Vec<(usize, usize)> = Vec::new();
    for mut part in parts.drain(..) {
        let fired = part.stage.take_if(|stage| *stage == number).is_some();
        part.lit |= fired && part.kind.engine.is_some();
        let mut piece = part.parent.map_or(0, |parent| moved[parent].0);
        part.parent = part.parent.map(|parent| moved[parent].1);
        if let Some(decoupler) = part.kind.decoupler.as_ref().filter(|_| fired && part.parent.is_some()) {
            (piece, part.parent) = (pieces.len(), None);
            pieces.push(Separation { parts: Vec::new(), impulse_n_s: decoupler.impulse_n_s });
        }
        moved.push((piece, pieces[piece].parts.len()));
        pieces[piece].parts.push(part);
    }
    for piece in &mut pieces {
        // Puts out any engine that has nothing to burn.
        Plumbing::of(&piece.parts).burn(&mut piece.parts, 0.0);
    }
    *parts = pieces.remove(0).parts;
    pieces
}

/// What the lit engines and each stage to come would give, if each were fired when an engine runs dry.
pub fn stages(parts: &[Part]) -> Vec<Stage> {
    let mut parts = parts.to_vec();
    let mut stages = Vec::new();
    if let Some(engine) = parts.iter().find(|part| part.lit) {
        let title = engine.kind.title.clone();
        stages.push(burn_out(&mut parts, None, title));
    }
    while let Some(number) = next_stage(&parts) {
        let fired = parts.iter().filter(|part| part.stage == Some(number));
        let title = fired.min_by_key(|part| part.kind.engine.is_none()).map(|part| part.kind.title.clone());
        fire_stage(&mut parts);
        stages.push(burn_out(&mut parts, Some(number), title.unwrap_or_default()));
    }
    stages
}

/// The lit engines, and then each stage up to the last that lights one, fired when an engine runs dry.
pub fn drives(parts: &[Part]) -> Vec<Drive> {
    let (mut parts, mut drives, mut drive) = (parts.to_vec(), Vec::new(), Drive::default());
    loop {
        let mut plumbing = Plumbing::of(&parts);
        for (_, engine) in plumbing.engines(&parts) {
            drive.thrust_n += thrust_n(engine, 0.0);
            drive.flow_kg_s += flow_kg_s(engine);
        }
        let burn_s = plumbing.endurance_s(&parts).unwrap_or(0.0);
        drives.push(Drive { mass_kg: MassProperties::of(&parts).mass_kg, burn_s, ..drive });
        if !parts.iter().any(|part| part.stage.is_some() && part.kind.engine.is_some()) {
            return drives;
        }
        plumbing.burn(&mut parts, burn_s);
        let before = MassProperties::of(&parts);
        let fallen = fire_stage(&mut parts);
        let after = MassProperties::of(&parts);
        let push = |piece: &Separation| {
            (after.centre_m - MassProperties::of(&piece.parts).centre_m).unit().xyz.y * piece.impulse_n_s
        };
        let kick_m_s = fallen.iter().fold(0.0, |sum, piece| sum + push(piece)) / after.mass_kg;
        drive = Drive { shift_m: (after.centre_m - before.centre_m).xyz.y, kick_m_s, ..Drive::default() };
    }
}

/// Burns until the first engine runs dry, or in the last stage until all have.
fn burn_out(parts: &mut [Part], number: Option<u32>, title: Name) -> Stage {
    let mut plumbing = Plumbing::of(parts);
    let thrust = |plumbing: &Plumbing, parts: &[Part], pressure_pa| {
        plumbing.engines(parts).fold(0.0, |sum, (_, engine)| sum + thrust_n(engine, pressure_pa))
    };
    let mut stage = Stage {
        number,
        title,
        start_mass_kg: MassProperties::of(parts).mass_kg,
        propellant_kg: plumbing.tanks(parts).fold(0.0, |sum, part| sum + part.propellant_kg),
        capacity_kg: plumbing
            .tanks(parts)
            .flat_map(|part| &part.kind.tank)
            .fold(0.0, |sum, tank| sum + tank.capacity_kg),
        vacuum_thrust_n: thrust(&plumbing, parts, 0.0),
        sea_level_thrust_n: thrust(&plumbing, parts, SEA_LEVEL_PA),
        delta_v_m_s: 0.0,
        burn_s: 0.0,
    };
    let mut mass_kg = stage.start_mass_kg;
    while let Some(seconds) = plumbing.endurance_s(parts) {
        let flow: f64 = plumbing.engines(parts).map(|(_, engine)| flow_kg_s(engine)).sum();
        stage.delta_v_m_s += thrust(&plumbing, parts, 0.0) / flow * libm::log(mass_kg / (mass_kg - flow * seconds));
        stage.burn_s += seconds;
        mass_kg -= flow * seconds;
        if !plumbing.burn(parts, seconds) || next_stage(parts).is_some() {
            break;
        }
    }
    stage
}
