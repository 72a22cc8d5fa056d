//! Parts, and craft made of them.

use std::sync::Arc;

use crate::{Name, Vector, VesselFixed};

data! {
    /// A kind of part: `config/parts/NAME.toml`. It stands on its base, along its y axis.
    pub struct PartKind {
        pub title: Name,
        /// Its look: `config/models/NAME.toml`.
        pub model: Name,
        /// Without propellant.
        #[schemars(range(min = 0.001))]
        pub mass_kg: f64,
        #[schemars(range(min = 0.01))]
        pub length_m: f64,
        #[schemars(range(min = 0.01))]
        pub base_radius_m: f64,
        #[schemars(range(min = 0.01))]
        pub top_radius_m: f64,
        /// How far its top reaches round the part above it, as an interstage does round an engine.
        #[serde(default)]
        #[schemars(range(min = 0))]
        pub overlap_m: f64,
        /// Hitting the ground faster than this destroys it.
        #[schemars(range(min = 0))]
        pub crash_speed_m_s: f64,
        /// The area of fins in any one plane through its axis.
        #[serde(default)]
        #[schemars(range(min = 0))]
        pub fin_area_m2: f64,
        pub control: Option<Control>,
        pub tank: Option<Tank>,
        pub engine: Option<Engine>,
        pub decoupler: Option<Decoupler>,
    }

    /// Lets a vessel be flown.
    pub struct Control {
        /// Of its reaction wheels, about any axis.
        #[schemars(range(min = 0))]
        pub torque_n_m: f64,
    }

    /// Feeds every engine that burns its propellant and is not beyond a decoupler.
    pub struct Tank {
        pub propellant: Name,
        #[schemars(range(min = 0.001))]
        pub capacity_kg: f64,
    }

    /// A liquid engine, or a cluster of them. Thrust falls in proportion to the pressure outside.
    pub struct Engine {
        pub propellant: Name,
        #[schemars(range(min = 0.001))]
        pub vacuum_thrust_n: f64,
        #[schemars(range(min = 1))]
        pub vacuum_isp_s: f64,
        /// At 101,325 Pa.
        #[schemars(range(min = 0))]
        pub sea_level_isp_s: f64,
        #[schemars(range(min = 0, max = 30))]
        pub gimbal_deg: f64,
        /// Where each nozzle opens, from the part's base.
        #[schemars(length(min = 1))]
        pub nozzles_m: Vec<[f64; 3]>,
        #[schemars(range(min = 0.001))]
        pub nozzle_radius_m: f64,
    }

    /// When staged, lets go of its parent and leaves with all that hangs from it.
    pub struct Decoupler {
        #[schemars(range(min = 0))]
        pub impulse_n_s: f64,
    }

    /// One part of a vessel. A vessel lists its root first, and every part after its parent.
    pub struct Part {
        pub id: Name,
        pub kind: Arc<PartKind>,
        /// Its parent's place in the list.
        pub parent: Option<usize>,
        /// Of the centre of its base.
        pub position_m: Vector<VesselFixed>,
        /// The stage that lights or releases it, until that has happened. The lowest number goes first.
        pub stage: Option<u32>,
        pub propellant_kg: f64,
        /// Whether it is an engine that has been staged and has propellant.
        pub lit: bool,
    }
}
