//! Plays the audio service's samples. The device's callback only takes from a ring: it never locks or allocates.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use apsis_kernel::{Error, Kernel, Mailbox, Publisher, Topic};
use apsis_messages::{Notice, SAMPLE_RATE, Samples};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, SampleFormat, SizedSample};
use rtrb::{Consumer, Producer, RingBuffer};

/// Sound that is kept in hand, against a frame that is late.
const RESERVE_S: f64 = 0.1;
/// The most that the pitch is bent by, to hold that reserve against a device whose clock differs from ours.
const MOST_BEND: f64 = 0.02;
/// How often a device that is missing or lost is looked for.
const RETRY: Duration = Duration::from_secs(3);

/// Plays until it is dropped.
pub(super) struct Speaker {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Speaker {
    pub(super) fn start(kernel: &Kernel) -> Self {
        let (stop, mailbox, bus) =
            (Arc::new(AtomicBool::new(false)), kernel.waking_mailbox(&[Topic::of::<Samples>()]), kernel.publisher());
        let stopped = stop.clone();
        Self {
            stop,
            thread: thread::Builder::new().name("speaker".into()).spawn(move || play(mailbox, &bus, &stopped)).ok(),
        }
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn play(mut mailbox: Mailbox, bus: &Publisher, stop: &AtomicBool) {
    let (mut output, mut next_try, mut has_told) = (None, Instant::now(), false);
    while !stop.load(Relaxed) {
        output.take_if(|output: &mut Output| output.is_lost.load(Relaxed));
        if output.is_none() && Instant::now() >= next_try {
            (output, next_try) = (Output::open().ok(), Instant::now() + RETRY);
            if output.is_none() && !std::mem::replace(&mut has_told, true) {
                let text = "No sound device was found, so the game is silent".to_owned();
                tracing::warn!("{text}");
                bus.send(Notice { text });
            }
        }
        let inbox = mailbox.wait(Duration::from_millis(100));
        output.iter_mut().for_each(|output| inbox.all().for_each(|samples| output.feed(samples)));
    }
}

struct Output {
    _stream: cpal::Stream,
    ring: Producer<[f32; 2]>,
    rate: f64,
    is_lost: Arc<AtomicBool>,
    /// The last frame from the bus, and how far past it the next frame for the device lies.
    previous: [f32; 2],
    phase: f64,
}

impl Output {
    fn open() -> Result<Self, Error> {
        // ALSA would otherwise print a page of complaints for each attempt.
        #[cfg(target_os = "linux")]
        let _complaints = alsa::Output::local_error_handler();
        let device = cpal::default_host().default_output_device().ok_or("no device")?;
        let supported = device.default_output_config()?;
        let (format, mut config): (_, cpal::StreamConfig) = (supported.sample_format(), supported.into());
        let rate = f64::from(config.sample_rate);
        let period = (rate * RESERVE_S / 4.0) as u32;
        if matches!(supported.buffer_size(), cpal::SupportedBufferSize::Range { min, max } if (*min..=*max).contains(&period))
        {
            config.buffer_size = cpal::BufferSize::Fixed(period);
        }
        let (ring, frames) = RingBuffer::new((rate * RESERVE_S * 4.0) as usize);
        let is_lost = Arc::new(AtomicBool::new(false));
        let build = match format {
            SampleFormat::F32 => stream::<f32>,
            SampleFormat::F64 => stream::<f64>,
            SampleFormat::I16 => stream::<i16>,
            SampleFormat::I24 => stream::<cpal::I24>,
            SampleFormat::I32 => stream::<i32>,
            SampleFormat::U8 => stream::<u8>,
            SampleFormat::U16 => stream::<u16>,
            other => return Err(format!("samples of type {other}").into()),
        };
        let stream = build(&device, config, frames, is_lost.clone())?;
        stream.play()?;
        Ok(Self { _stream: stream, ring, rate, is_lost, previous: [0.0; 2], phase: 0.0 })
    }

    fn feed(&mut self, samples: &Samples) {
        let held_s = (self.ring.buffer().capacity() - self.ring.slots()) as f64 / self.rate;
        let stride =
            f64::from(SAMPLE_RATE) / self.rate * (1.0 + MOST_BEND * (held_s / RESERVE_S - 1.0).clamp(-1.0, 1.0));
        for frame in samples.frames.iter() {
            let frame = frame.map(|sample| if sample.is_finite() { sample.clamp(-1.0, 1.0) } else { 0.0 });
            while self.phase < 1.0 {
                let _ = self.ring.push(
                    [0, 1].map(|side| self.previous[side] + (frame[side] - self.previous[side]) * self.phase as f32),
                );
                self.phase += stride;
            }
            (self.previous, self.phase) = (frame, self.phase - 1.0);
        }
    }
}

fn stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    mut frames: Consumer<[f32; 2]>,
    is_lost: Arc<AtomicBool>,
) -> Result<cpal::Stream, cpal::Error> {
    let (channels, reserve) = (usize::from(config.channels), (f64::from(config.sample_rate) * RESERVE_S) as usize);
    let (mut level, mut is_filling) = ([0.0_f32; 2], true);
    let fill = move |buffer: &mut [T], _: &cpal::OutputCallbackInfo| {
        is_filling &= frames.slots() < reserve;
        for outputs in buffer.chunks_mut(channels) {
            // When the ring runs dry the last level dies away, which does not click, until there is a reserve again.
            let next = if is_filling { None } else { frames.pop().ok() };
            (level, is_filling) = (next.unwrap_or(level.map(|sample| sample * 0.995 + 1e-20)), next.is_none());
            for (channel, output) in outputs.iter_mut().enumerate() {
                *output = T::from_sample(if channels == 1 {
                    level[0].midpoint(level[1])
                } else {
                    level.get(channel).copied().unwrap_or(0.0)
                });
            }
        }
    };
    let on_error = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            is_lost.store(true, Relaxed);
        }
    };
    device.build_output_stream(config, fill, on_error, None)
}
