//! The one filter that every voice is shaped with.

use std::f32::consts::PI;

use apsis_messages::SAMPLE_RATE;

/// A two-pole state-variable filter in Zavalishin's form, whose corner may move without clicks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Filter {
    band_state: f32,
    low_state: f32,
}

/// A filter's corner and damping.
#[derive(Clone, Copy)]
pub(crate) struct Tuning {
    gain: f32,
    damping: f32,
}

impl Tuning {
    /// A `quality` of 0.7 is flat, and more rings.
    pub(crate) fn new(corner_hz: f32, quality: f32) -> Self {
        Self { gain: (PI * corner_hz / SAMPLE_RATE as f32).tan(), damping: 1.0 / quality }
    }
}

impl Filter {
    fn run(&mut self, input: f32, Tuning { gain, damping }: Tuning) -> (f32, f32) {
        // The tiny offset keeps a silent filter out of the denormal numbers, which are slow.
        let band = (self.band_state + gain * (input + 1e-20 - self.low_state)) / (1.0 + gain * (gain + damping));
        let low = self.low_state + gain * band;
        (self.band_state, self.low_state) = (2.0 * band - self.band_state, 2.0 * low - self.low_state);
        (low, band * damping)
    }

    pub(crate) fn low(&mut self, input: f32, tuning: Tuning) -> f32 {
        self.run(input, tuning).0
    }

    pub(crate) fn band(&mut self, input: f32, tuning: Tuning) -> f32 {
        self.run(input, tuning).1
    }
}
