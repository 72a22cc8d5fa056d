//! A flight in progress: the kernel, its recording, and how the world stands. Live and headless runs pace it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use apsis_kernel::{Health, Kernel, Keyframe, Packet, Sequencer, Tick};
use apsis_messages::{Command, Mission, Notice, Pace, Setup, World};
use apsis_record::KEYFRAME;

use crate::cli::PlannedFault;
use crate::crew::DISPENSABLE;
use crate::failure::Failure;
use crate::folders;
use crate::recording::{self, Header, Tape};
use crate::report::Report;

/// What a flight starts from.
#[derive(Clone)]
pub(crate) enum Start {
    Scenario(Setup),
    Save(Keyframe),
}

/// The last keyframe of a save or a recording, with its header.
pub(crate) fn read_save(path: &Path) -> Result<(Header, Keyframe), Failure> {
    let (header, reader) = recording::open(path)?;
    let last = reader.filter(|item| &*item.topic == KEYFRAME).last();
    let keyframe =
        last.ok_or_else(|| Failure::at(path)("it holds no saved state"))?.decode().map_err(Failure::at(path))?;
    Ok((header, keyframe))
}

/// The newest that the core has said.
#[derive(Clone, Default)]
pub(crate) struct Standing {
    pub(crate) world: Option<Arc<World>>,
    pub(crate) pace: Option<Pace>,
    pub(crate) mission: Arc<Mission>,
}

impl Standing {
    pub(crate) fn learn(&mut self, packets: &[Packet]) {
        for packet in packets {
            self.world = packet.share().or(self.world.take());
            self.pace = packet.get().copied().or(self.pace);
            self.mission = packet.share().unwrap_or_else(|| self.mission.clone());
        }
    }

    pub(crate) fn at(keyframe: &Keyframe) -> Self {
        let (catalogue, mut standing) = (apsis_messages::catalogue(), Self::default());
        standing
            .learn(&keyframe.retained.iter().filter_map(|encoded| catalogue.decode(encoded).ok()).collect::<Vec<_>>());
        standing
    }

    pub(crate) fn elapsed_s(&self) -> f64 {
        self.world.as_ref().map_or(0.0, |world| world.elapsed_s)
    }
}

pub(crate) struct Session {
    // Dropped before the kernel, which then finds the core's threads already ending.
    pub(crate) sequencer: Sequencer,
    pub(crate) kernel: Kernel,
    pub(crate) standing: Standing,
    header: Header,
    /// The core before anything has happened to it.
    blank: Keyframe,
    /// Where the player asked for the recording, and whether one has gone there yet.
    record_to: Option<(PathBuf, bool)>,
    tape: Option<Tape>,
    faults: Vec<PlannedFault>,
}

impl Session {
    pub(crate) fn new(
        (kernel, mut sequencer): (Kernel, Sequencer),
        header: Header,
        record_to: Option<PathBuf>,
        faults: Vec<PlannedFault>,
    ) -> Result<Self, Failure> {
        let running: Vec<_> = kernel.statuses().into_iter().map(|status| status.service).collect();
        for planned in &faults {
            apsis_content::choose("service in this run", &planned.service, &running)
                .map_err(|message| Failure::Input(format!("--fault: {message}")))?;
        }
        let (blank, record_to) = (sequencer.keyframe()?, record_to.map(|path| (path, false)));
        Ok(Self { sequencer, kernel, standing: Standing::default(), header, blank, record_to, tape: None, faults })
    }

    /// Starts a flight, and a new recording of it. A start that is refused leaves the present flight as it was.
    pub(crate) fn begin(&mut self, start: &Start) -> Result<(), Failure> {
        let last = self.sequencer.keyframe()?;
        let keyframe = match start {
            Start::Scenario(_) => &self.blank,
            Start::Save(keyframe) => keyframe,
        };
        if *keyframe != last {
            self.sequencer
                .restore(keyframe)
                .map_err(|error| Failure::Input(format!("the save cannot be loaded: {error}")))?;
        }
        let standing = Standing::at(keyframe);
        self.close_tape(last);
        self.standing = standing;
        self.open_tape()?;
        match (start, &mut self.tape, &self.standing.world) {
            (Start::Scenario(setup), ..) => self.sequencer.submit(setup.clone()),
            (Start::Save(keyframe), Some(tape), Some(world)) => {
                tape.set_time(world);
                tape.recorder.keyframe(keyframe.clone());
            }
            _ => {}
        }
        self.sequencer.submit(Command::Pause { on: false });
        Ok(())
    }

    fn open_tape(&mut self) -> Result<(), Failure> {
        let tape = |(path, file)| Tape::new(path, file, &self.header, &self.kernel);
        match &mut self.record_to {
            Some((path, is_used @ false)) => {
                self.tape =
                    Some(File::create(&path).and_then(|file| tape((path.clone(), file))).map_err(Failure::at(path))?);
                *is_used = true;
            }
            chosen => {
                let wanted =
                    chosen.as_ref().map_or_else(|| folders::dated("recordings", "mcap"), |(path, _)| path.clone());
                match folders::create_beside(&wanted).and_then(tape) {
                    Ok(tape) => self.tape = Some(tape),
                    Err(error) => {
                        self.warn(format!("This flight is not being recorded: {}: {error}", wanted.display()))
                    }
                }
            }
        }
        Ok(())
    }

    fn close_tape(&mut self, last: Keyframe) {
        let Some(mut tape) = self.tape.take() else { return };
        if let Some(world) = &self.standing.world {
            tape.sample(world);
        }
        tape.recorder.keyframe(last);
        match tape.recorder.finish() {
            Ok(()) => tracing::info!("Recorded {}", tape.path.display()),
            Err(error) => self.warn(format!("The recording {} is cut off: {error}", tape.path.display())),
        }
    }

    /// Tells the player, on the screen and in the log.
    pub(crate) fn warn(&self, text: String) {
        tracing::warn!("{text}");
        self.kernel.publisher().send(Notice { text });
    }

    pub(crate) fn tick(&mut self) -> Result<Tick, Failure> {
        let tick = self.sequencer.step()?;
        self.standing.learn(&tick.output);
        if let Some((tape, world)) = self.tape.as_mut().zip(self.standing.world.as_ref()) {
            if tape.tick(&tick, world) {
                tape.recorder.keyframe(self.sequencer.keyframe()?);
            }
            if let Some(cause) = tape.recorder.failure() {
                let text = format!("The recording {} has stopped: {cause}", tape.path.display());
                self.tape = None;
                self.warn(text);
            }
        }
        self.inject_due_faults()?;
        Ok(tick)
    }

    /// Hands what has been recorded to the disk, for a while in which there will be no ticks.
    pub(crate) fn rest(&mut self) {
        self.tape.iter_mut().for_each(|tape| tape.recorder.hand_over());
    }

    fn inject_due_faults(&mut self) -> Result<(), Failure> {
        while let Some(index) = self.faults.iter().position(|planned| planned.at_s <= self.standing.elapsed_s()) {
            let planned = self.faults.remove(index);
            // A fault must meet a live instance, or two in quick succession would count as one.
            self.await_restarts(|service| service == planned.service)?;
            self.kernel.inject(&planned.service, planned.fault);
        }
        Ok(())
    }

    pub(crate) fn await_restarts(&mut self, matters: impl Fn(&str) -> bool) -> Result<(), Failure> {
        while self.kernel.statuses().iter().any(|status| status.health == Health::Starting && matters(&status.service))
        {
            self.sequencer.revive()?;
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }

    /// Fails if a service that the run cannot do without has been given up.
    pub(crate) fn check_services(&self) -> Result<(), Failure> {
        match self
            .kernel
            .statuses()
            .into_iter()
            .find(|status| status.health == Health::Down && !DISPENSABLE.contains(&&*status.service))
        {
            Some(status) => {
                Err(Failure::Flight(format!("{} keeps failing: {}", status.service, status.cause.unwrap_or_default())))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn save(&mut self, path: &Path) -> Result<(), Failure> {
        recording::write_save(path, &self.header, self.sequencer.keyframe()?).map_err(Failure::at(path))
    }

    /// Waits for any restart that is under way, and completes the recording.
    pub(crate) fn finish(&mut self) -> Result<Report, Failure> {
        self.await_restarts(|_| true)?;
        let last = self.sequencer.keyframe()?;
        let report = Report::new(&self.standing, last.state_hash, &self.kernel.statuses());
        self.close_tape(last);
        Ok(report)
    }
}

impl Drop for Session {
    /// A flight that broke off keeps its recording up to the last whole tick.
    fn drop(&mut self) {
        if let Some(tape) = self.tape.take()
            && tape.recorder.finish().is_ok()
        {
            tracing::info!("Recorded {}", tape.path.display());
        }
    }
}
