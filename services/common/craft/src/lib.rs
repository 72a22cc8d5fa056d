//! What a list of parts adds up to: its mass, its engines, which tanks feed them, and its Δv by stage.
//! Flight and the figures shown for it share this code. It knows nothing of where a vessel is.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod fuel;
mod mass;
mod staging;

pub use fuel::{Plumbing, flow_kg_s, thrust_n};
pub use mass::MassProperties;
pub use staging::{Separation, drives, fire_stage, next_stage, stages, stages_left};
