//! Paces the ticks by the wall clock, and runs the errands that the scenes ask for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use apsis_kernel::{Health, Mailbox, Pacing, Publisher, Topic};
use apsis_messages::{Capture, Drawn, Errand, Graphics, Notice, Picture, Samples};
use apsis_renderer::Window;

use super::speaker::Speaker;
use crate::failure::Failure;
use crate::folders;
use crate::media::{Wav, write_png};
use crate::report::Report;
use crate::run::{Plan, STOP};
use crate::session::{Session, Start, read_save};

/// A machine that falls further behind than this lets game time slip, and does not rush to catch up.
const LONGEST_DEBT: Duration = Duration::from_millis(250);
/// How long a paused game sleeps between looks at its errands.
const PAUSED_NAP: Duration = Duration::from_millis(50);
/// In a pause, a command is followed by this many ticks, so that the core can answer it.
const TICKS_TO_ANSWER: u32 = 3;
const SHOT_LIMIT: Duration = Duration::from_secs(60);

struct Conductor<'a> {
    plan: &'a Plan,
    session: Session,
    mailbox: Mailbox,
    wav: Option<Wav>,
    /// The flight waits until the player can see it.
    is_shown: bool,
    /// The restarts of each service that the player has been told of.
    told: BTreeMap<String, u32>,
}

/// `started` is given the bus as soon as there is one.
pub(super) fn conduct(
    plan: &Plan,
    window: Arc<dyn Window>,
    started: impl FnOnce(Publisher),
) -> Result<Report, Failure> {
    let renderer = apsis_renderer::service(Some(window), plan.settings.graphics);
    let mut session = plan.open(
        vec![apsis_scenes::service(), apsis_particles::service(), renderer, apsis_audio::service()],
        Pacing::Live,
    )?;
    let wav = plan.options.wav.as_deref().map(Wav::create).transpose()?;
    let mut topics = vec![Topic::of::<Errand>(), Topic::of::<Picture>(), Topic::of::<Drawn>(), Topic::of::<Graphics>()];
    topics.extend(wav.is_some().then(Topic::of::<Samples>));
    let mailbox = session.kernel.mailbox(&topics);
    started(session.kernel.publisher());
    plan.begin(&mut session, &plan.start)?;
    // The first tick sets the world up, and in the second the mission has its first word.
    while session.sequencer.next_tick() < 2 && !plan.is_over(&session.standing) {
        session.tick()?;
    }

    let mut conductor = Conductor { plan, session, mailbox, wav, is_shown: false, told: BTreeMap::new() };
    while !conductor.is_shown && !STOP.load(SeqCst) {
        conductor.attend()?;
        std::thread::sleep(Duration::from_millis(5));
    }
    let speaker = Speaker::start(&conductor.session.kernel);
    conductor.keep_time()?;
    drop(speaker);
    conductor.finish()
}

fn quick_save() -> PathBuf {
    folders::data("saves").join("quick.save")
}

impl Conductor<'_> {
    fn keep_time(&mut self) -> Result<(), Failure> {
        let (mut due, mut owed) = (Instant::now(), 0);
        while !self.plan.is_over(&self.session.standing) {
            self.attend()?;
            if self.session.standing.pace.is_some_and(|pace| pace.paused) && owed == 0 {
                self.session.rest();
                owed = if self.session.sequencer.await_arrival(PAUSED_NAP) { TICKS_TO_ANSWER } else { 0 };
                due = Instant::now();
                continue;
            }
            self.session.tick()?;
            owed = owed.saturating_sub(1);
            let real_s = self.session.standing.pace.map_or(0.0, |pace| pace.span_s / pace.warp);
            let now = Instant::now();
            due = (due + Duration::try_from_secs_f64(real_s.min(1.0)).unwrap_or_default())
                .max(now.checked_sub(LONGEST_DEBT).unwrap_or(now));
            std::thread::sleep(due.saturating_duration_since(now));
        }
        Ok(())
    }

    /// Deals with all that has come for the host.
    fn attend(&mut self) -> Result<(), Failure> {
        let inbox = self.mailbox.drain();
        self.is_shown |= inbox.last::<Drawn>().is_some();
        if let Some(graphics) = inbox.last::<Graphics>() {
            tracing::info!(
                "Drawing with {}, on the {} preset",
                graphics.adapter,
                if graphics.low { "low" } else { "high" }
            );
        }
        self.wav.as_mut().map_or(Ok(()), |wav| inbox.all().try_for_each(|samples| wav.add(samples)))?;
        for picture in inbox.shared::<Picture>() {
            let bus = self.session.kernel.publisher();
            // Compressing takes many ticks.
            std::thread::spawn(move || bus.send(Notice { text: keep_screenshot(&picture) }));
        }
        for errand in inbox.all::<Errand>() {
            match self.run_errand(*errand) {
                Err(Failure::Input(text)) => self.session.warn(text),
                other => other?,
            }
        }
        for status in self.session.kernel.statuses() {
            if status.health == Health::Running
                && self.told.insert(status.service.clone(), status.restarts).unwrap_or(0) < status.restarts
            {
                self.tell(format!("The {} service was restarted. Your flight is unharmed", status.service));
            }
        }
        self.session.check_services()
    }

    fn tell(&self, text: String) {
        self.session.kernel.publisher().send(Notice { text });
    }

    fn run_errand(&mut self, errand: Errand) -> Result<(), Failure> {
        match errand {
            Errand::Quit => STOP.store(true, SeqCst),
            Errand::Screenshot => self.session.kernel.publisher().send(Capture {}),
            Errand::Restart => self.plan.begin(&mut self.session, &self.plan.start)?,
            Errand::QuickSave => {
                let path = quick_save();
                std::fs::create_dir_all(folders::parent(&path)).map_err(Failure::at(&path))?;
                self.session.save(&path)?;
                self.tell("Saved".into());
            }
            Errand::QuickLoad if !quick_save().exists() => {
                self.tell("There is no quick save yet. Make one with {quick_save}".into())
            }
            Errand::QuickLoad => {
                self.plan.begin(&mut self.session, &Start::Save(read_save(&quick_save())?.1))?;
                self.tell("Loaded".into());
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Report, Failure> {
        let options = &self.plan.options;
        self.wav.take().map_or(Ok(()), Wav::finish)?;
        options.save.as_ref().map_or(Ok(()), |path| self.session.save(path))?;
        let report = self.session.finish()?;
        if let Some(path) = &options.shot {
            self.session.kernel.publisher().send(Capture {});
            let asked = Instant::now();
            let mut waits =
                std::iter::repeat_with(|| self.mailbox.wait(PAUSED_NAP)).take_while(|_| asked.elapsed() < SHOT_LIMIT);
            let picture = waits
                .find_map(|inbox| inbox.last::<Picture>())
                .ok_or_else(|| Failure::Flight("the renderer made no picture".into()))?;
            folders::replace(path, |file| write_png(file, &picture)).map_err(Failure::at(path))?;
        }
        Ok(report)
    }
}

/// Returns what to tell the player.
fn keep_screenshot(picture: &Picture) -> String {
    let kept = folders::create_beside(&folders::dated("screenshots", "png"))
        .and_then(|(path, file)| write_png(file, picture).map(|()| path));
    kept.map_or_else(
        |error| format!("The screenshot was not saved: {error}"),
        |path| format!("Saved {}", path.display()),
    )
}
