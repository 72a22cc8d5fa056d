//! What the game puts in a recording, beside the journal, hashes and keyframes. A save is a recording of no ticks.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use apsis_kernel::{Kernel, Keyframe, Mailbox, Message, Tick, Topic};
use apsis_messages::{Event, Graphics, Input, Mission, Notice, Settings, Structure, Viewport, World};
use apsis_record::{Reader, Recorder};
use serde::{Deserialize, Serialize};

use crate::failure::Failure;
use crate::library::{Library, Recorded};
use crate::telemetry::{self, Telemetry};

/// Raised when the layout of a recording changes so that an older program could misread it.
const FORMAT: u32 = 1;
/// Raised when the same journal would give another flight. A test pins a hash to this.
pub(crate) const SIMULATION: u32 = 1;

pub(crate) const HEADER: &str = "header";
pub(crate) const TRACK: &str = "track";
pub(crate) const TELEMETRY: &str = "telemetry";

const TICKS_PER_SAMPLE: u64 = 16;
const TICKS_PER_KEYFRAME: u64 = 1920;

/// The first message of a recording.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) format: u32,
    pub(crate) simulation: u32,
    /// The program's version.
    pub(crate) apsis: String,
    pub(crate) scenario: String,
    pub(crate) content: Vec<Recorded>,
}

impl Header {
    pub(crate) fn new(scenario: String, library: &Library) -> Self {
        Self {
            format: FORMAT,
            simulation: SIMULATION,
            apsis: env!("CARGO_PKG_VERSION").into(),
            scenario,
            content: library.to_recorded(),
        }
    }
}

/// Reads a recording's header, and leaves the reader at what follows.
pub(crate) fn open(path: &Path) -> Result<(Header, Reader), Failure> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let mut reader = Reader::open(path).map_err(Failure::at(path))?;
    let first = reader.next().ok_or_else(|| Failure::at(path)("the recording is empty, or damaged at its start"))?;
    match first.decode() {
        Ok(Version { format }) if &*first.topic == HEADER && format > FORMAT => Err(Failure::at(path)(format!(
            "it has format {format}, and needs a newer Apsis than this, which reads {FORMAT}"
        ))),
        Ok(_) if &*first.topic == HEADER => Ok((first.decode().map_err(Failure::at(path))?, reader)),
        _ => Err(Failure::at(path)("this MCAP file was not written by Apsis")),
    }
}

pub(crate) fn write_save(path: &Path, header: &Header, keyframe: Keyframe) -> io::Result<()> {
    crate::folders::replace(path, |file| {
        let mut recorder = Recorder::new(file)?;
        recorder.note(HEADER, header.clone());
        recorder.keyframe(keyframe);
        recorder.finish()
    })
}

/// A flight's recording as it is made.
pub(crate) struct Tape {
    pub(crate) path: PathBuf,
    pub(crate) recorder: Recorder,
    /// What the edge says that is worth keeping.
    tap: Mailbox,
    ticks: u64,
}

impl Tape {
    pub(crate) fn new(path: PathBuf, file: File, header: &Header, kernel: &Kernel) -> io::Result<Self> {
        let mut recorder = Recorder::new(file)?;
        recorder.note(HEADER, header.clone());
        let tap = kernel.mailbox(&[
            Topic::of::<Settings>(),
            Topic::of::<Graphics>(),
            Topic::of::<Viewport>(),
            Topic::of::<Input>(),
        ]);
        Ok(Self { path, recorder, tap, ticks: 0 })
    }

    /// Messages are stamped with the game time since the scenario's start.
    pub(crate) fn set_time(&mut self, world: &World) {
        self.recorder.set_time((world.elapsed_s * 1e9).round() as u64);
    }

    /// Says whether a keyframe is due.
    pub(crate) fn tick(&mut self, tick: &Tick, world: &Arc<World>) -> bool {
        self.set_time(world);
        let is_kept = |topic| [Structure::TOPIC, Event::TOPIC, Mission::TOPIC, Notice::TOPIC].contains(&topic);
        let kept = tick.output.iter().filter(|packet| is_kept(packet.topic().name));
        let is_eventful = kept.inspect(|packet| self.recorder.packet((*packet).clone())).count() > 0;
        if is_eventful || self.ticks.is_multiple_of(TICKS_PER_SAMPLE) {
            self.sample(world);
        }
        self.recorder.tick(tick);
        self.ticks += 1;
        self.ticks.is_multiple_of(TICKS_PER_KEYFRAME)
    }

    pub(crate) fn sample(&mut self, world: &Arc<World>) {
        self.tap.drain().packets.into_iter().for_each(|packet| self.recorder.packet(packet));
        self.recorder.note(TRACK, world.clone());
        let world = world.clone();
        self.recorder.json(TELEMETRY, &telemetry::SCHEMA, move || {
            serde_json::to_vec(&Telemetry::of(&world)).unwrap_or_default()
        });
    }
}
