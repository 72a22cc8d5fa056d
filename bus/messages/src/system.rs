//! A star system: its bodies, their air and their ground.

use std::sync::Arc;

use crate::{Inertial, Name, Recipe, Time, Vector};

data! {
    /// The bodies that a flight takes place among.
    pub struct StarSystem {
        pub name: Name,
        /// When the bodies have the states given.
        pub epoch: Time,
        /// The first is the star.
        pub bodies: Vec<Body>,
    }

    /// A star, a planet or a moon.
    pub struct Body {
        pub name: Name,
        pub title: Name,
        /// The body that it goes round.
        pub parent: Option<Name>,
        pub gm_m3_s2: f64,
        /// Of the sphere that heights are measured from.
        pub radius_m: f64,
        pub oblateness: Option<Oblateness>,
        pub spin: Spin,
        /// From the system's barycentre, at its epoch.
        pub position_m: Vector<Inertial>,
        pub velocity_m_s: Vector<Inertial>,
        pub air: Option<Air>,
        /// `None` for a body that has no surface to stand on.
        pub ground: Option<Arc<Recipe>>,
        pub sites: Vec<Site>,
    }

    /// The second zonal harmonic of a body's gravity.
    pub struct Oblateness {
        pub j2: f64,
        #[schemars(range(min = 1))]
        pub radius_m: f64,
    }

    /// A body's pole and rotation, as the IAU states them: each a value at J2000 and a rate.
    pub struct Spin {
        /// Degrees, and degrees a century.
        pub pole_right_ascension: [f64; 2],
        /// Degrees, and degrees a century.
        pub pole_declination: [f64; 2],
        /// Degrees, and degrees a day.
        pub prime_meridian: [f64; 2],
    }

    /// An atmosphere in hydrostatic balance.
    pub struct Air {
        /// There is no drag above this altitude.
        #[schemars(range(min = 1))]
        pub top_m: f64,
        #[schemars(range(min = 0))]
        pub surface_pressure_pa: f64,
        /// The gravity that geopotential height is measured with.
        #[schemars(range(min = 0.001))]
        pub surface_gravity_m_s2: f64,
        #[schemars(range(min = 0.001))]
        pub molar_mass_kg_mol: f64,
        #[schemars(range(min = 1))]
        pub heat_capacity_ratio: f64,
        /// Geopotential height in metres and temperature in kelvin, from height 0 up. Linear in between.
        #[schemars(length(min = 1))]
        pub temperatures: Vec<[f64; 2]>,
        pub sky: Sky,
    }

    /// How air scatters light. Coefficients are for red, green and blue at the surface.
    pub struct Sky {
        pub rayleigh_per_km: [f32; 3],
        #[schemars(range(min = 0.1))]
        pub rayleigh_height_km: f32,
        pub mie_per_km: [f32; 3],
        #[schemars(range(min = 0.1))]
        pub mie_height_km: f32,
        /// Absorption at the ozone layer's densest, 25 km up.
        pub ozone_per_km: [f32; 3],
        /// The share of the sky that clouds cover.
        #[serde(default)]
        #[schemars(range(min = 0, max = 1))]
        pub cloud_cover: f32,
        #[serde(default)]
        #[schemars(range(min = 0))]
        pub cloud_height_km: f32,
    }

    /// A place to launch from, on level ground.
    pub struct Site {
        pub name: Name,
        #[schemars(range(min = -90, max = 90))]
        pub latitude_deg: f64,
        #[schemars(range(min = -360, max = 360))]
        pub longitude_deg: f64,
        pub height_m: f64,
        /// The ground is level this far from the centre, and meets the land around it at three times as far.
        #[schemars(range(min = 1))]
        pub radius_m: f64,
        /// What stands there: `config/models/NAME.toml`, with x east, y up and z south.
        pub model: Option<Name>,
    }
}

impl StarSystem {
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.bodies.iter().position(|body| &*body.name == name)
    }

    pub fn body(&self, name: &str) -> Option<&Body> {
        self.index_of(name).map(|index| &self.bodies[index])
    }
}
