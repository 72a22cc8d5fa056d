//! Which services a run has.

use std::sync::Arc;

use apsis_kernel::{Kernel, Options, Pacing, Sequencer, Service};

use crate::failure::Failure;
use crate::library::Library;

/// The services that a flight can do without, when they keep failing.
pub(crate) const DISPENSABLE: [&str; 3] = ["audio", "particles", "predictor"];

/// Starts the workers and the core, with some edge services.
pub(crate) fn start(
    library: &Arc<Library>,
    edge: Vec<Service>,
    pacing: Pacing,
) -> Result<(Kernel, Sequencer), Failure> {
    let always = [
        library.service(),
        apsis_terrain::service(),
        apsis_predictor::service(),
        apsis_physics::service(),
        apsis_logic::service(),
    ];
    let options = Options { pacing, topics: apsis_messages::catalogue().topics().collect(), ..Options::default() };
    Kernel::start(always.into_iter().chain(edge).collect(), options).map_err(|error| Failure::Input(error.cause))
}
