//! The three kinds of service.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Inbox, Message, Packet, Topic, digest};

/// A deterministic service that steps in lockstep with the other core services.
pub trait Core {
    /// Runs one tick. What it sends reaches the other core services in the next.
    fn step(&mut self, tick: u64, inbox: &Inbox, outbox: &mut Outbox) -> Result<(), Error>;
    /// All that [`Core::restore`] needs to go on bit for bit.
    fn snapshot(&self) -> Result<Snapshot, Error>;
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error>;
}

/// A service whose reply depends on the request alone. It may keep caches.
pub trait Worker {
    /// An error goes to the caller, and does not restart the worker.
    fn answer(&mut self, request: &Packet) -> Result<Packet, Error>;
}

/// A service that runs at its own pace, and never reads a clock but the one that it is given.
pub trait Edge {
    fn frame(&mut self, clock: Clock, inbox: &Inbox, outbox: &mut Outbox) -> Result<(), Error>;

    /// What a successor should start from, besides the retained topics.
    fn checkpoint(&self) -> Option<Snapshot> {
        None
    }

    fn resume(&mut self, _checkpoint: &Snapshot) -> Result<(), Error> {
        Ok(())
    }
}

/// An edge service's time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    /// Seconds since the kernel started: real ones when live, and counted from the ticks when stepped.
    pub now_s: f64,
    /// Whether the host steps this service. It should then wait for its workers rather than make do.
    pub stepped: bool,
    /// False for a frame that nobody will see.
    pub shown: bool,
}

/// When a live edge service runs.
#[derive(Clone, Copy)]
pub struct Cadence {
    /// The longest time between frames.
    pub period: Duration,
    /// A topic whose messages start a frame sooner.
    pub woken_by: Option<Topic>,
}

/// A service's state as MessagePack, with a hash of the part of it that defines the flight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    #[serde(with = "serde_bytes")]
    pub state: Vec<u8>,
    pub hash: u64,
}

impl Snapshot {
    pub fn new(state: &impl Serialize, hashed: &impl Serialize) -> Result<Self, Error> {
        Ok(Self { state: rmp_serde::to_vec_named(state)?, hash: digest(hashed)? })
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        Ok(rmp_serde::from_slice(&self.state)?)
    }
}

/// What a service sends in one step or frame. It leaves when the step has ended well.
#[derive(Default)]
pub struct Outbox(pub(crate) Vec<Packet>);

impl Outbox {
    pub fn send<M: Message>(&mut self, message: M) {
        self.0.push(Packet::new(message));
    }

    pub fn forward(&mut self, packet: Packet) {
        self.0.push(packet);
    }

    pub fn packets(&self) -> &[Packet] {
        &self.0
    }

    pub fn into_packets(self) -> Vec<Packet> {
        self.0
    }
}
