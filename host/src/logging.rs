//! Sends the log to standard error, and with `--trace` every span to a file.

use std::fmt;
use std::fs::File;
use std::path::Path;

use tracing::{Event, Level, Subscriber};
use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::{FormatEvent, FormatFields, Writer};
use tracing_subscriber::fmt::{FmtContext, layer};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use crate::failure::Failure;

/// One plain line for each event.
struct Plain;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N> for Plain {
    fn format_event(&self, context: &FmtContext<'_, S, N>, mut writer: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => write!(writer, "error: ")?,
            Level::WARN => write!(writer, "warning: ")?,
            _ => {}
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}

/// The trace is complete once the result is dropped.
pub(crate) fn start(trace: Option<&Path>) -> Result<Option<FlushGuard>, Failure> {
    let ours = |level| Targets::new().with_target("apsis", level);
    let file = trace.map(|path| File::create(path).map_err(Failure::at(path))).transpose()?;
    let (spans, guard) = file.map(|file| ChromeLayerBuilder::new().writer(file).include_args(true).build()).unzip();
    let log = layer().with_writer(std::io::stderr).event_format(Plain).with_filter(ours(LevelFilter::INFO));
    let subscriber =
        tracing_subscriber::registry().with(log).with(spans.map(|spans| spans.with_filter(ours(LevelFilter::TRACE))));
    // A program that embeds the host may have its own.
    let _ = tracing::subscriber::set_global_default(subscriber);
    Ok(guard)
}
