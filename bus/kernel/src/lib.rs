//! A microkernel: isolated services, one thread each, that talk over typed topics. It knows no game.
//!
//! A [`Service`] is one of three kinds. [`Core`] services step in lockstep under the [`Sequencer`], and are
//! deterministic. A [`Worker`] answers requests. An [`Edge`] runs at its own pace, and reaches the core only
//! through the sequencer's journal. [`Kernel::start`] runs them all, and restarts any that panics or hangs.

mod context;
mod digest;
mod edge;
mod kernel;
mod life;
mod lockstep;
mod message;
mod router;
mod sequencer;
mod service;
mod supervisor;
mod worker;

pub use context::{CallError, Context, Pending, Priority};
pub use digest::{NotANumber, digest};
pub use kernel::{Kernel, Options, Pacing, ServiceError};
pub use life::Fault;
pub use message::{Catalogue, Delivery, Encoded, Message, Packet, Request, Topic};
pub use router::{Inbox, Mailbox, Publisher};
pub use sequencer::{Entry, Keyframe, Sequencer, Tick};
pub use service::{Cadence, Clock, Core, Edge, Outbox, Service, Snapshot, Worker};
pub use supervisor::{Health, Status};

/// Why a service could not do its work.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// Locks without regard to poison: a service may panic, and nothing here is left half written when one does.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
