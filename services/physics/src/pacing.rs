//! Warp, pause and the time to stop at. They decide how a flight is cut into ticks, and are not hashed with it.

use apsis_messages::{Command, Time};
use serde::{Deserialize, Serialize};

const FASTEST_WARP: f64 = 1e7;
/// The limit while the active vessel needs every step flown.
pub(crate) const FASTEST_ACTIVE_WARP: f64 = 4.0;

#[derive(Serialize, Deserialize)]
pub(crate) struct Pacing {
    pub(crate) warp: f64,
    pub(crate) paused: bool,
    pub(crate) stop_at: Option<Time>,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { warp: 1.0, paused: false, stop_at: None }
    }
}

impl Pacing {
    pub(crate) fn obey(&mut self, command: &Command) {
        match *command {
            Command::Warp { factor } => self.warp = factor.clamp(1.0, FASTEST_WARP),
            Command::Pause { on } => self.paused = on,
            Command::StopAt { time } => self.stop_at = time,
            _ => {}
        }
    }
}
