//! Predicted paths.

use std::sync::Arc;

use crate::{Bulk, Inertial, Name, StarSystem, Time, Vector};

data! {
    /// The whole state of the integrator that flies a coast. The same state always gives the same path.
    pub struct Coast {
        pub body: Name,
        pub time: Time,
        /// From the body's centre.
        pub position_m: Vector<Inertial>,
        pub velocity_m_s: Vector<Inertial>,
    }

    /// Asks the predictor where a coast leads. Air is left out.
    pub struct Predict {
        pub system: Arc<StarSystem>,
        pub coast: Coast,
        /// Where the path starts: at the coast's time or after it.
        pub from: Time,
    }

    /// A path ahead: one turn about its body, or until it meets the surface, or 60 days.
    pub struct Path {
        /// The body that the points are measured from.
        pub body: Name,
        /// Microseconds from J2000, one for each point.
        pub times: Bulk<i64>,
        pub points_m: Bulk<[f64; 3]>,
        pub marks: Vec<Mark>,
    }

    /// A point of note on a path.
    pub struct Mark {
        pub kind: MarkKind,
        pub time: Time,
        pub position_m: Vector<Inertial>,
        pub altitude_m: f64,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum MarkKind {
        Apoapsis,
        Periapsis,
        Impact,
    }
}

impl Coast {
    /// The coast that a vessel is on, or would start now if thrust and air let go of it.
    pub fn of(vessel: &crate::Vessel, time: Time) -> Self {
        let now = || Self {
            body: vessel.body.clone(),
            time,
            position_m: vessel.position_m,
            velocity_m_s: vessel.velocity_m_s,
        };
        vessel.coast.clone().unwrap_or_else(now)
    }
}
