//! The command line.

use std::path::PathBuf;

use apsis_kernel::Fault;
use clap::{Args, Parser, Subcommand};

/// The largest side of a picture that every GPU can draw.
const LARGEST_SIDE: u32 = 8192;

/// A space-flight game. With no command, it opens on the launch pad.
#[derive(Parser)]
#[command(name = "apsis", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) task: Option<Task>,
    /// Write a trace of every service and tick, for ui.perfetto.dev
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) trace: Option<PathBuf>,
}

const EXAMPLES: &str = "Examples:
  apsis                                            Fly from the pad
  apsis run orbit                                  Watch the autopilot reach orbit
  apsis run orbit --headless --record flight.mcap  Fly it as fast as possible
  apsis replay flight.mcap --verify                Check that it replays exactly";

#[derive(Subcommand)]
pub(crate) enum Task {
    /// Fly a scenario or a save
    Run(Run),
    /// Simulate a recording again
    Replay(Replay),
    /// Summarise a recording, or print its messages
    Inspect(Inspect),
    /// Validate a mod, a scenario, a craft or a settings file
    Check(Check),
}

impl Default for Task {
    fn default() -> Self {
        Self::Run(Run { scenario: "pad".into(), ..Run::default() })
    }
}

#[derive(Args, Default)]
pub(crate) struct Run {
    /// A stock scenario's name, a scenario file or a save
    pub(crate) scenario: PathBuf,
    /// Open no window or sound device, and run as fast as possible
    #[arg(long)]
    pub(crate) headless: bool,
    /// Stop after exactly this much game time
    #[arg(long = "for", value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub(crate) duration_s: Option<f64>,
    /// The warp to ask for
    #[arg(long, value_name = "N", value_parser = warp, allow_negative_numbers = true)]
    pub(crate) warp: Option<f64>,
    /// Where to record, instead of the recordings folder
    #[arg(long, value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
    /// Save at the end
    #[arg(long, value_name = "FILE")]
    pub(crate) save: Option<PathBuf>,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    pub(crate) shot: Option<PathBuf>,
    /// The size of the window or the shot [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<[u32; 2]>,
    /// Write the whole flight's sound
    #[arg(long, value_name = "FILE")]
    pub(crate) wav: Option<PathBuf>,
    /// Make a service really panic or hang at a game time
    #[arg(long = "fault", value_name = "NAME:panic|hang@SECONDS", value_parser = fault)]
    pub(crate) faults: Vec<PlannedFault>,
    #[command(flatten)]
    pub(crate) content: Content,
    /// Print the flight report as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args, Default)]
pub(crate) struct Content {
    /// Lay a mod over the stock content
    #[arg(long = "mod", value_name = "DIR")]
    pub(crate) mods: Vec<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Replay {
    pub(crate) file: PathBuf,
    /// Compare every tick with the recording, without a window
    #[arg(long, required = true)]
    pub(crate) verify: bool,
    #[command(flatten)]
    pub(crate) content: Content,
    /// Print the flight report as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Inspect {
    pub(crate) file: PathBuf,
    /// Print this topic's messages as JSON Lines
    #[arg(long, value_name = "NAME")]
    pub(crate) topic: Option<String>,
    /// Print the summary as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Check {
    pub(crate) path: PathBuf,
    #[command(flatten)]
    pub(crate) content: Content,
}

#[derive(Clone)]
pub(crate) struct PlannedFault {
    pub(crate) service: String,
    pub(crate) fault: Fault,
    /// From the scenario's start.
    pub(crate) at_s: f64,
}

fn seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=1e10).contains(seconds))
        .ok_or_else(|| "expected seconds, from 0 to 1e10".into())
}

fn warp(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|factor| (1.0..=1e7).contains(factor))
        .ok_or_else(|| "expected a number from 1 to 10000000".into())
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|pixels| (16..=LARGEST_SIDE).contains(pixels));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected a size such as 1280x720, with sides from 16 to {LARGEST_SIDE}"))
}

fn fault(text: &str) -> Result<PlannedFault, String> {
    let expected = || "expected a fault such as physics:panic@17.5 or renderer:hang@30".to_owned();
    let (service, rest) = text.split_once(':').ok_or_else(expected)?;
    let (kind, time) = rest.split_once('@').ok_or_else(expected)?;
    let fault = match kind.to_lowercase().as_str() {
        "panic" => Fault::Panic,
        "hang" => Fault::Hang,
        _ => return Err(expected()),
    };
    Ok(PlannedFault { service: service.to_lowercase(), fault, at_s: seconds(time)? })
}
