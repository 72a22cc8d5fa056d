//! Recordings of a kernel's traffic, as MCAP files. It knows no game.
//!
//! Three channels make a recording replayable: [`JOURNAL`], [`HASHES`] and [`KEYFRAME`]. A host adds what it likes
//! beside them. The [`Recorder`] encodes and writes on a thread of its own, the [`Reader`] reads as far as a file
//! is whole, and [`verify`] runs a recording again and names the first tick that differs.

mod reader;
mod recorder;
mod verify;

use apsis_kernel::Encoded;
use serde::{Deserialize, Serialize};

pub use reader::{Ending, Item, ReadError, Reader, is_recording};
pub use recorder::Recorder;
pub use verify::{Divergence, Replay, VerifyError, verify};

/// One [`JournalEntry`] for each message that entered the core from outside.
pub const JOURNAL: &str = "journal";
/// [`Hashes`] for a run of ticks. They follow the journal entries of those ticks.
pub const HASHES: &str = "hashes";
/// A [`apsis_kernel::Keyframe`], after the hashes of all the ticks before it.
pub const KEYFRAME: &str = "keyframe";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JournalEntry {
    pub tick: u64,
    pub sender: String,
    pub message: Encoded,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hashes {
    pub first_tick: u64,
    /// For each tick, the hash of each core service's output.
    pub ticks: Vec<Vec<u32>>,
}
