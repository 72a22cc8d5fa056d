//! Engines, and the tanks that feed them.

use apsis_astro::STANDARD_GRAVITY;
use apsis_messages::{Engine, Part};

pub(crate) const SEA_LEVEL_PA: f64 = 101_325.0;
/// Tanks with less than this between them are dry.
const DREGS_KG: f64 = 1e-6;

/// At full throttle. It does not depend on the pressure outside.
pub fn flow_kg_s(engine: &Engine) -> f64 {
    engine.vacuum_thrust_n / (engine.vacuum_isp_s * STANDARD_GRAVITY)
}

/// At full throttle, against a pressure.
pub fn thrust_n(engine: &Engine, pressure_pa: f64) -> f64 {
    let loss = (1.0 - engine.sea_level_isp_s / engine.vacuum_isp_s) * pressure_pa / SEA_LEVEL_PA;
    engine.vacuum_thrust_n * (1.0 - loss).max(0.0)
}

/// Lit engines and the tanks that they share, as places in the list of parts.
#[derive(Clone, Debug)]
struct Circuit {
    engines: Vec<usize>,
    tanks: Vec<usize>,
    flow_kg_s: f64,
}

impl Circuit {
    fn propellant_kg(&self, parts: &[Part]) -> f64 {
        self.tanks.iter().map(|&tank| parts[tank].propellant_kg).sum()
    }
}

/// Which tanks feed the lit engines. It holds until a part is staged, lost or put out.
#[derive(Clone, Debug, Default)]
pub struct Plumbing(Vec<Circuit>);

impl Plumbing {
    pub fn of(parts: &[Part]) -> Self {
        // Propellant does not cross a decoupler, so each starts a section.
        let mut sections: Vec<usize> = Vec::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            sections
                .push(part.parent.filter(|_| part.kind.decoupler.is_none()).map_or(index, |parent| sections[parent]));
        }
        let mut circuits = std::collections::BTreeMap::new();
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.lit) {
            if let Some(engine) = &part.kind.engine {
                let empty = || Circuit { engines: Vec::new(), tanks: Vec::new(), flow_kg_s: 0.0 };
                let circuit = circuits.entry((sections[index], &engine.propellant)).or_insert_with(empty);
                circuit.engines.push(index);
                circuit.flow_kg_s += flow_kg_s(engine);
            }
        }
        for (index, part) in parts.iter().enumerate() {
            let fed = part.kind.tank.as_ref().and_then(|tank| circuits.get_mut(&(sections[index], &tank.propellant)));
            fed.into_iter().for_each(|circuit| circuit.tanks.push(index));
        }
        Self(circuits.into_values().collect())
    }

    /// The lit engines' parts.
    pub fn engines<'a>(&self, parts: &'a [Part]) -> impl Iterator<Item = (&'a Part, &'a Engine)> {
        let lit = self.0.iter().flat_map(|circuit| &circuit.engines).map(|&index| &parts[index]);
        lit.filter_map(|part| Some((part, part.kind.engine.as_ref()?)))
    }

    /// The tanks that they draw on.
    pub(crate) fn tanks<'a>(&self, parts: &'a [Part]) -> impl Iterator<Item = &'a Part> {
        self.0.iter().flat_map(|circuit| &circuit.tanks).map(|&index| &parts[index])
    }

    /// Seconds at full throttle until the first engine runs dry. `None` if none is lit.
    pub fn endurance_s(&self, parts: &[Part]) -> Option<f64> {
        self.0.iter().map(|circuit| circuit.propellant_kg(parts) / circuit.flow_kg_s).min_by(f64::total_cmp)
    }

    /// Sets the tanks to what they hold after so many seconds of full throttle from `start_kg`, which has a figure for
    /// each part. No engine goes out.
    pub fn drain(&self, parts: &mut [Part], start_kg: &[f64], seconds: f64) {
        for circuit in &self.0 {
            let held: f64 = circuit.tanks.iter().map(|&tank| start_kg[tank]).sum();
            let share = (1.0 - circuit.flow_kg_s * seconds / held).max(0.0);
            circuit.tanks.iter().for_each(|&tank| parts[tank].propellant_kg = start_kg[tank] * share);
        }
    }

    /// Burns for so many seconds of full throttle, from all of an engine's tanks in proportion.
    /// Engines that run dry go out, and the result says whether any did.
    pub fn burn(&mut self, parts: &mut [Part], seconds: f64) -> bool {
        let before = self.0.len();
        self.0.retain(|circuit| {
            let held = circuit.propellant_kg(parts);
            let left = held - circuit.flow_kg_s * seconds;
            let is_fed = left > DREGS_KG;
            circuit.tanks.iter().for_each(|&tank| parts[tank].propellant_kg *= if is_fed { left / held } else { 0.0 });
            circuit.engines.iter().for_each(|&engine| parts[engine].lit = is_fed);
            is_fed
        });
        self.0.len() < before
    }
}
