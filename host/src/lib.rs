//! The host: the `apsis` program. It reads the command line and the content, wires the services to the kernel,
//! records, and owns what only one thread may: the window, the sound device and the files.

mod cli;
mod crew;
mod failure;
mod folders;
mod headless;
mod inspect;
mod library;
mod live;
mod load;
mod logging;
mod media;
mod recording;
mod replay;
mod report;
mod run;
mod session;
mod telemetry;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::{Cli, Task};
use crate::failure::Failure;

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match logging::start(cli.trace.as_deref()).and_then(|_trace| perform(cli)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("apsis: {failure}");
            failure.status()
        }
    }
}

fn perform(cli: Cli) -> Result<(), Failure> {
    match cli.task.unwrap_or_default() {
        Task::Run(options) => run::run(options),
        Task::Replay(options) => replay::replay(&options),
        Task::Inspect(options) => inspect::inspect(&options),
        Task::Check(options) => load::check(&options),
    }
}
