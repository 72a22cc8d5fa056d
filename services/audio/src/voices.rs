//! The sounds of a flight, for one ear. Each is shaped noise.

use apsis_messages::SAMPLE_RATE;
use dasp::Signal;
use dasp::signal::{self, ConstHz, Noise, NoiseSimplex};

use crate::filter::{Filter, Tuning};
use crate::mixer::Soundscape;

/// The filters' corners for one block of samples.
pub(crate) struct Tunings {
    rumble: Tuning,
    roar: Tuning,
    crackle: Tuning,
    wind: Tuning,
    blast: Tuning,
}

impl Tunings {
    pub(crate) fn new(scape: &Soundscape) -> Self {
        Self {
            rumble: Tuning::new(70.0 + 70.0 * scape.throttle, 1.0),
            roar: Tuning::new(230.0 + (200.0 + 450.0 * scape.throttle) * scape.air, 0.8),
            crackle: Tuning::new(1500.0, 0.5),
            wind: Tuning::new(350.0 + 450.0 * scape.mach.min(3.0), 1.2),
            blast: Tuning::new(110.0 + 500.0 * scape.air, 0.8),
        }
    }
}

pub(crate) struct Ear {
    noise: Noise,
    /// Slow swells, as of turbulence in the jet.
    swell: NoiseSimplex<ConstHz>,
    /// The fading tail of the last shock wave.
    shock: f32,
    rumble: [Filter; 2],
    roar: [Filter; 2],
    crackle: Filter,
    wind: [Filter; 2],
    blast: [Filter; 2],
}

impl Ear {
    pub(crate) fn new(side: u32) -> Self {
        let swell = signal::rate(SAMPLE_RATE.into()).const_hz(7.0 + 2.3 * f64::from(side)).noise_simplex();
        let (rumble, roar, crackle, wind, blast) = Default::default();
        Self {
            noise: signal::noise(u64::from(side) * 1_000_003_000),
            swell,
            shock: 0.0,
            rumble,
            roar,
            crackle,
            wind,
            blast,
        }
    }

    /// `blast` is the present strength of a bang.
    pub(crate) fn next(&mut self, scape: &Soundscape, tunings: &Tunings, blast: f32) -> f32 {
        let [white, chance, breath] = [(); 3].map(|()| self.noise.next() as f32);
        let swell = 1.0 + 0.3 * self.swell.next() as f32;
        let twice = |filters: &mut [Filter; 2], input, tuning| {
            filters.iter_mut().fold(input, |signal, filter| filter.low(signal, tuning))
        };

        // The hull carries the rumble and a dull roar to the listener, with or without air.
        let rumble = twice(&mut self.rumble, white, tunings.rumble) * (2.6 + 1.4 * scape.air);
        let roar = twice(&mut self.roar, breath, tunings.roar) * 1.4 * swell;
        // Crackle is the jet's shock waves: sudden rises, at random, that die away.
        self.shock = if chance > 0.994 { white * white * swell } else { self.shock * 0.93 + 1e-20 };
        let crackle = self.crackle.band(self.shock + 0.05 * breath, tunings.crackle) * 1.3 * scape.throttle;
        let engine = scape.engine * (rumble + roar * scape.air.max(0.45) + crackle * scape.air * scape.air);

        let gust = self.wind[0].band(chance, tunings.wind);
        let wind = self.wind[1].band(gust, tunings.wind) * 0.5 * scape.wind * swell;
        engine + wind + twice(&mut self.blast, breath, tunings.blast) * 3.5 * blast
    }
}
