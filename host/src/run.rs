//! `apsis run`: reads all that a flight needs, so that bad input is refused before anything starts, then flies it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use apsis_kernel::{Pacing, Service};
use apsis_messages::{Command, Settings, Time, Viewport};

use crate::cli::Run;
use crate::failure::Failure;
use crate::library::Library;
use crate::recording::Header;
use crate::session::{Session, Standing, Start, read_save};
use crate::{crew, folders, headless, live, load};

const USUAL_SIZE: [u32; 2] = [1280, 720];

/// Set by Ctrl-C, by a request to terminate, and by closing the window.
pub(crate) static STOP: AtomicBool = AtomicBool::new(false);

/// A run that has been read and found sound.
pub(crate) struct Plan {
    pub(crate) options: Run,
    pub(crate) settings: Settings,
    pub(crate) start: Start,
    /// When `--for` is up.
    pub(crate) end: Option<Time>,
    library: Arc<Library>,
    scenario: String,
}

pub(crate) fn run(options: Run) -> Result<(), Failure> {
    let plan = Plan::new(options)?;
    // A signal ends the flight cleanly. If that hangs, another a second later ends it at once.
    let mut first = None;
    let _ = ctrlc::set_handler(move || {
        STOP.store(true, SeqCst);
        if first.get_or_insert_with(std::time::Instant::now).elapsed().as_secs() >= 1 {
            std::process::exit(130);
        }
    });
    let (as_json, is_headless) = (plan.options.json, plan.options.headless);
    let report = if is_headless { headless::fly(&plan) } else { live::fly(plan) }?;
    if as_json || is_headless {
        report.print(as_json);
    }
    report.verdict()
}

impl Plan {
    fn new(options: Run) -> Result<Self, Failure> {
        for path in [&options.record, &options.save, &options.shot, &options.wav].into_iter().flatten() {
            check_output(path)?;
        }
        let mut library = Library::new(&options.content.mods)?;
        let (start, time, scenario) = if apsis_record::is_recording(&options.scenario) {
            if options
                .record
                .as_ref()
                .is_some_and(|record| record.canonicalize().ok() == options.scenario.canonicalize().ok())
            {
                return Err(Failure::input("--record would overwrite the file that the flight starts from"));
            }
            let (header, keyframe) = read_save(&options.scenario)?;
            library.adopt_mods(&header.content);
            let world =
                Standing::at(&keyframe).world.ok_or_else(|| Failure::at(&options.scenario)("it holds no flight"))?;
            (Start::Save(keyframe), world.time, header.scenario)
        } else {
            let setup = load::scenario(&library, &options.scenario)?;
            let name = options.scenario.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            (Start::Scenario(setup.clone()), setup.start, name)
        };
        let end = options.duration_s.map(|seconds| time.plus(seconds));
        Ok(Self { settings: load::settings(&library)?, library: Arc::new(library), options, start, end, scenario })
    }

    pub(crate) fn viewport(&self) -> Viewport {
        Viewport { size: self.options.size.unwrap_or(USUAL_SIZE), scale: 1.0 }
    }

    /// Starts the services, ready for [`Plan::begin`].
    pub(crate) fn open(&self, edge: Vec<Service>, pacing: Pacing) -> Result<Session, Failure> {
        let header = Header::new(self.scenario.clone(), &self.library);
        let session = Session::new(
            crew::start(&self.library, edge, pacing)?,
            header,
            self.options.record.clone(),
            self.options.faults.clone(),
        )?;
        session.kernel.publisher().send(self.settings.clone());
        Ok(session)
    }

    pub(crate) fn begin(&self, session: &mut Session, start: &Start) -> Result<(), Failure> {
        session.begin(start)?;
        session.sequencer.submit(Command::Warp { factor: self.options.warp.unwrap_or(1.0) });
        session.sequencer.submit(Command::StopAt { time: self.end });
        Ok(())
    }

    pub(crate) fn is_over(&self, standing: &Standing) -> bool {
        standing.world.as_ref().is_some_and(|world| STOP.load(SeqCst) || self.end.is_some_and(|end| world.time >= end))
    }
}

/// So that a long flight is not lost to a misspelt folder.
fn check_output(path: &Path) -> Result<(), Failure> {
    match folders::parent(path) {
        _ if path.is_dir() => Err(Failure::at(path)("this is a folder, and a file's name is needed")),
        folder if !folder.is_dir() => Err(Failure::at(path)(format!("there is no folder {}", folder.display()))),
        _ => Ok(()),
    }
}
