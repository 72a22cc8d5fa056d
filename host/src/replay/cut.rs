//! `apsis cut`: a stretch of a recording, as a recording of its own.

use apsis_kernel::Message;
use apsis_messages::{Graphics, SceneState, Settings, Viewport};
use apsis_record::Recorder;

use super::Recording;
use crate::cli::Cut;
use crate::crew::Wishes;
use crate::failure::Failure;
use crate::recording::{HEADER, seconds};
use crate::{folders, run};

pub(crate) fn cut(options: &Cut, wishes: &Wishes) -> Result<(), Failure> {
    run::check_output(&options.out)?;
    if options.to <= options.from {
        return Err(Failure::input("--to must be later than --from"));
    } else if options.out.canonicalize().is_ok_and(|out| options.file.canonicalize().is_ok_and(|file| file == out)) {
        return Err(Failure::input("--out would overwrite the recording that is being cut"));
    }
    let recording = Recording::open(&options.file, |_| true)?;
    recording.require_simulation()?;
    let reel = &recording.reel;
    let start = if options.from == 0.0 { reel.start() } else { recording.position_at(options.from)? };
    let mut end = recording.position_at(options.to.min(seconds(reel.time_ns(u64::MAX))))?;
    // A stand-in's state is known only at keyframes, so the stretch grows to the next one.
    while reel.has_stand_in_by(end) && reel.keyframe_before(end).tick < end && end < reel.end() {
        end += 1;
    }
    let (_kernel, mut sequencer) = recording.start_core(&options.content, wishes)?;
    let ends = [recording.state_at(start, &mut sequencer)?, recording.state_at(end, &mut sequencer)?];
    let [from_s, to_s] = ends.each_ref().map(|keyframe| seconds(reel.time_ns(keyframe.tick)));

    let write = |file| {
        let mut recorder = Recorder::new(file)?;
        recorder.note(HEADER, recording.header.clone());
        reel.write(&mut recorder, ends, &[Settings::TOPIC, Graphics::TOPIC, Viewport::TOPIC, SceneState::TOPIC]);
        recorder.finish()
    };
    folders::replace(&options.out, write).map_err(Failure::at(&options.out))?;
    tracing::info!("Kept {from_s} to {to_s} s in {}", options.out.display());
    Ok(())
}
