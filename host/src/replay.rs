//! `apsis replay --verify`: flies a recording's journal again, with the content that it was made with.

use std::sync::Arc;

use apsis_kernel::Pacing;
use apsis_record::{Ending, VerifyError};

use crate::cli::Replay;
use crate::crew;
use crate::failure::Failure;
use crate::library::Library;
use crate::recording::{self, SIMULATION};
use crate::report::Report;
use crate::session::Standing;

pub(crate) fn replay(options: &Replay) -> Result<(), Failure> {
    let path = &options.file;
    let (header, mut reader) = recording::open(path)?;
    if header.simulation != SIMULATION {
        let reason = format!(
            "it was flown by simulation {} (Apsis {}), and this is simulation {SIMULATION}",
            header.simulation, header.apsis
        );
        return Err(Failure::at(path)(format!("it cannot be verified: {reason}")));
    }
    let mut library = Library::new(&options.content.mods)?;
    library.adopt_all(&header.content);
    let (kernel, mut sequencer) = crew::start(&Arc::new(library), Vec::new(), Pacing::Stepped)?;

    let (mut ticks, mut standing) = (0, Standing::default());
    let verified = apsis_record::verify(&mut reader, &mut sequencer, &apsis_messages::catalogue(), |tick| {
        ticks += 1;
        standing.learn(&tick.output);
    });
    match verified {
        Err(VerifyError::Diverged(divergence)) => {
            return Err(Failure::Flight(format!("{divergence}, {:.3} s into the flight", standing.elapsed_s())));
        }
        Err(VerifyError::Service(error)) => return Err(error.into()),
        Err(error) => return Err(Failure::at(path)(error)),
        Ok(()) => {}
    }
    match reader.ending() {
        Some(Ending::CutOff) => tracing::warn!("the recording is cut off"),
        Some(Ending::Damaged(cause)) => tracing::warn!("the recording is damaged from here on: {cause}"),
        _ => {}
    }
    tracing::info!("Verified {ticks} ticks");
    let last = sequencer.keyframe()?;
    Report::new(&Standing::at(&last), last.state_hash, &kernel.statuses()).print(options.json);
    Ok(())
}
