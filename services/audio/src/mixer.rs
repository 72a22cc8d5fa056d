//! Glides from one state of the flight to the next, so that nothing clicks, and keeps the sum within full scale.

use apsis_messages::SAMPLE_RATE;
use dasp::Frame;

use crate::voices::{Ear, Tunings};

/// Seconds in which a level goes most of the way to a new value, and in which a bang builds up.
const GLIDE_S: f32 = 0.06;
const ATTACK_S: f32 = 0.004;
/// Samples between changes of the filters' corners.
const BLOCK: usize = 64;
const CEILING: f32 = 0.95;

/// What there is to hear. Levels are about 1 at their strongest.
#[derive(Clone, Copy, Default)]
pub(crate) struct Soundscape {
    pub(crate) engine: f32,
    pub(crate) throttle: f32,
    /// How well the air outside carries sound.
    pub(crate) air: f32,
    pub(crate) wind: f32,
    pub(crate) mach: f32,
    pub(crate) gain: f32,
}

impl Soundscape {
    fn glide(&mut self, target: &Self) {
        let towards =
            |level: &mut f32, target: f32| *level += (target + 1e-12 - *level) / (GLIDE_S * SAMPLE_RATE as f32);
        towards(&mut self.engine, target.engine);
        towards(&mut self.throttle, target.throttle);
        towards(&mut self.air, target.air);
        towards(&mut self.wind, target.wind);
        towards(&mut self.mach, target.mach);
        towards(&mut self.gain, target.gain);
    }
}

pub(crate) struct Mixer {
    ears: [Ear; 2],
    now: Soundscape,
    /// The strength that the last bang has left, the share of it that each sample keeps, and its smoothed level.
    bang: f32,
    bang_kept: f32,
    blast: f32,
}

impl Default for Mixer {
    fn default() -> Self {
        Self { ears: [Ear::new(0), Ear::new(1)], now: Soundscape::default(), bang: 0.0, bang_kept: 0.0, blast: 0.0 }
    }
}

impl Mixer {
    /// Starts a bang, unless a louder one is sounding.
    pub(crate) fn strike(&mut self, strength: f32, decay_s: f32) {
        if strength > self.bang {
            (self.bang, self.bang_kept) = (strength, 1.0 - 1.0 / (decay_s * SAMPLE_RATE as f32));
        }
    }

    pub(crate) fn render(&mut self, target: Soundscape, frames: usize) -> impl Iterator<Item = [f32; 2]> {
        let mut tunings = Tunings::new(&self.now);
        (1..=frames).map(move |index| {
            if index % BLOCK == 0 {
                tunings = Tunings::new(&self.now);
            }
            self.now.glide(&target);
            self.bang = self.bang * self.bang_kept + 1e-16;
            self.blast += (self.bang - self.blast) / (ATTACK_S * SAMPLE_RATE as f32);
            let [left, right] = self.ears.each_mut().map(|ear| ear.next(&self.now, &tunings, self.blast));
            // Each ear gets some of the other, or the sound would have no middle.
            let mixed = [left, right].scale_amp(0.8).add_amp([right, left].scale_amp(0.4)).scale_amp(self.now.gain);
            mixed.map(|sample| CEILING * sample / (1.0 + sample * sample).sqrt())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAUNCH: Soundscape = Soundscape { engine: 1.0, throttle: 1.0, air: 1.0, wind: 0.0, mach: 0.0, gain: 1.0 };

    /// The RMS of a second of sound, and of its second differences, which is mostly treble.
    fn levels(scape: Soundscape) -> (f32, f32) {
        let left: Vec<f32> = Mixer::default().render(scape, 96_000).skip(48_000).map(|frame| frame[0]).collect();
        let rms = |squares: f32| (squares / 48_000.0).sqrt();
        (
            rms(left.iter().map(|x| x * x).sum()),
            rms(left.array_windows().map(|[a, b, c]| (a - 2.0 * b + c).powi(2)).sum()),
        )
    }

    #[test]
    fn a_launch_is_loud_and_vacuum_leaves_a_rumble() {
        let (launch, vacuum) = (levels(LAUNCH), levels(Soundscape { air: 0.0, ..LAUNCH }));
        assert!((0.1..0.4).contains(&launch.0), "{launch:?}");
        assert!(vacuum.0 > 0.03 && vacuum.1 < launch.1 / 10.0, "{launch:?} {vacuum:?}");
        assert!(levels(Soundscape { gain: 1.0, ..Soundscape::default() }).0 < 1e-6);
    }

    #[test]
    fn the_loudest_moment_stays_within_full_scale() {
        let mut mixer = Mixer::default();
        mixer.strike(100.0, 1.0);
        assert!(
            mixer.render(Soundscape { wind: 1.3, ..LAUNCH }, 48_000).flatten().all(|sample| sample.abs() <= CEILING)
        );
    }
}
