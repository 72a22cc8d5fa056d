//! Sound.

use crate::Bulk;

/// Frames a second of all sound on the bus. The host resamples it for the device.
pub const SAMPLE_RATE: u32 = 48_000;

data! {
    /// The next stretch of sound.
    pub struct Samples {
        /// Left and right, within ±1.
        pub frames: Bulk<[f32; 2]>,
    }
}
