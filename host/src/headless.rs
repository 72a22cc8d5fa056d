//! A run without a window: ticks as fast as they come, and the edge stepped from them for `--shot` and `--wav`.

use apsis_kernel::{Clock, Kernel, Mailbox, Pacing, Topic};
use apsis_messages::{Capture, Outcome, Picture, Samples};

use crate::failure::Failure;
use crate::folders;
use crate::media::{Wav, write_png};
use crate::report::Report;
use crate::run::Plan;
use crate::session::{Standing, Start};

/// The edge runs as it would at 32 frames a second.
const FRAME_S: f64 = 1.0 / 32.0;

pub(crate) fn fly(plan: &Plan) -> Result<Report, Failure> {
    let options = &plan.options;
    let has_mission = match &plan.start {
        Start::Scenario(setup) => setup.mission.is_some(),
        Start::Save(keyframe) => !Standing::at(keyframe).mission.title.is_empty(),
    };
    if plan.end.is_none() && !has_mission {
        return Err(Failure::input("this flight has no mission to end it, so a headless run needs --for SECONDS"));
    }
    let mut edge = Vec::new();
    if options.shot.is_some() {
        edge.extend([
            apsis_scenes::service(),
            apsis_particles::service(),
            apsis_renderer::service(None, plan.settings.graphics),
        ]);
    }
    edge.extend(options.wav.is_some().then(apsis_audio::service));
    let has_edge = !edge.is_empty();
    let mut session = plan.open(edge, Pacing::Stepped)?;
    let mut wav = options.wav.as_deref().map(Wav::create).transpose()?;
    let mut mailbox = session.kernel.mailbox(&[Topic::of::<Samples>(), Topic::of::<Picture>()]);
    session.kernel.publisher().send(plan.viewport());
    plan.begin(&mut session, &plan.start)?;

    let (mut now_s, mut next_frame_s) = (0.0, 0.0);
    while !plan.is_over(&session.standing)
        && (plan.end.is_some() || session.standing.mission.outcome == Outcome::Running)
    {
        if has_edge && now_s >= next_frame_s {
            step_edge(&session.kernel, Clock { now_s, stepped: true, shown: false }, &mut mailbox, &mut wav)?;
            session.check_services()?;
            next_frame_s = now_s + FRAME_S;
        }
        session.tick()?;
        now_s += session.standing.pace.map_or(0.0, |pace| pace.span_s / pace.warp);
    }

    session.await_restarts(|_| true)?;
    session.kernel.publisher().send(Capture {});
    let picture = step_edge(&session.kernel, Clock { now_s, stepped: true, shown: true }, &mut mailbox, &mut wav)?;
    session.check_services()?;
    wav.map_or(Ok(()), Wav::finish)?;
    if let Some(path) = &options.shot {
        let picture = picture.ok_or_else(|| Failure::Flight("the renderer made no picture".into()))?;
        folders::replace(path, |file| write_png(file, &picture)).map_err(Failure::at(path))?;
    }
    options.save.as_ref().map_or(Ok(()), |path| session.save(path))?;
    session.finish()
}

fn step_edge(
    kernel: &Kernel,
    clock: Clock,
    mailbox: &mut Mailbox,
    wav: &mut Option<Wav>,
) -> Result<Option<std::sync::Arc<Picture>>, Failure> {
    kernel.step_edges(clock);
    let inbox = mailbox.drain();
    wav.as_mut().map_or(Ok(()), |wav| inbox.all().try_for_each(|samples| wav.add(samples)))?;
    Ok(inbox.last())
}
