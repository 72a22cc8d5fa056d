//! `apsis inspect`: what is in a recording.

use std::collections::BTreeMap;

use apsis_kernel::Message;
use apsis_messages::{Event, Happening, Mission, Outcome, VesselId};
use apsis_record::{Ending, HASHES, Hashes, Item, ReadError, Reader};
use serde::Serialize;
use serde_json::{Value, json};

use crate::cli::Inspect;
use crate::failure::Failure;
use crate::recording::{self, Header};
use crate::report::{say, word};

#[derive(Serialize)]
struct Summary {
    scenario: String,
    apsis: String,
    format: u32,
    simulation: u32,
    /// `complete`, `cut off`, or how it is damaged.
    ending: String,
    elapsed_s: f64,
    ticks: usize,
    outcome: Outcome,
    topics: BTreeMap<String, Count>,
    events: Vec<Noted>,
}

#[derive(Default, Serialize)]
struct Count {
    messages: u64,
    /// Before compression.
    bytes: usize,
}

#[derive(Serialize)]
struct Noted {
    elapsed_s: f64,
    vessel: VesselId,
    #[serde(flatten)]
    what: Happening,
}

fn seconds(item: &Item) -> f64 {
    item.time_ns as f64 / 1e9
}

pub(crate) fn inspect(options: &Inspect) -> Result<(), Failure> {
    let path = &options.file;
    let (header, reader) = recording::open(path)?;
    let summary = summarise(header, reader).map_err(Failure::at(path))?;
    if let Some(wanted) = &options.topic {
        let topics: Vec<_> = summary.topics.keys().map(String::as_str).chain([recording::HEADER]).collect();
        let topic = *apsis_content::choose("topic", wanted, &topics).map_err(Failure::at(path))?;
        for item in Reader::open(path).map_err(Failure::at(path))?.filter(|item| &*item.topic == topic) {
            if !say(to_json(&item).map_err(Failure::at(path))?) {
                break;
            }
        }
    } else if options.json {
        say(serde_json::to_string_pretty(&summary).unwrap_or_default());
    } else {
        print(&summary);
    }
    Ok(())
}

fn summarise(header: Header, mut reader: Reader) -> Result<Summary, ReadError> {
    let Header { scenario, apsis, format, simulation, .. } = header;
    let (ending, outcome, topics, events) = Default::default();
    let mut summary =
        Summary { scenario, apsis, format, simulation, ending, elapsed_s: 0.0, ticks: 0, outcome, topics, events };
    for item in &mut reader {
        let count = summary.topics.entry(item.topic.to_string()).or_default();
        (count.messages, count.bytes, summary.elapsed_s) =
            (count.messages + 1, count.bytes + item.data.len(), seconds(&item));
        match &*item.topic {
            HASHES => summary.ticks += item.decode::<Hashes>()?.ticks.len(),
            Mission::TOPIC => summary.outcome = item.decode::<Mission>()?.outcome,
            Event::TOPIC => {
                let Event { vessel, what, .. } = item.decode()?;
                summary.events.push(Noted { elapsed_s: seconds(&item), vessel, what });
            }
            _ => {}
        }
    }
    summary.ending = match reader.ending() {
        Some(Ending::Damaged(cause)) => format!("damaged: {cause}"),
        Some(Ending::CutOff) => "cut off".into(),
        _ => "complete".into(),
    };
    Ok(summary)
}

fn print(summary: &Summary) {
    say(format_args!("Scenario  {}", summary.scenario));
    say(format_args!(
        "Made by   Apsis {}, simulation {}, format {}",
        summary.apsis, summary.simulation, summary.format
    ));
    say(format_args!("Length    {} ticks to {:.1} s, {}", summary.ticks, summary.elapsed_s, summary.ending));
    say(format_args!("Mission   {}\n\n{:<12}{:>10}{:>12}", word(summary.outcome), "Topic", "Messages", "Bytes"));
    for (topic, count) in &summary.topics {
        say(format_args!("{topic:<12}{:>10}{:>12}", count.messages, count.bytes));
    }
    if !summary.events.is_empty() {
        say("\n   Seconds  Vessel  Event");
    }
    for event in &summary.events {
        let fields = serde_json::to_value(&event.what).unwrap_or_default();
        let describe =
            |(key, value): (&String, &Value)| if key == "kind" { word(value) } else { format!("{key} {value}") };
        let words: Vec<_> = fields.as_object().into_iter().flatten().map(describe).collect();
        say(format_args!("{:>10.2}{:>8}  {}", event.elapsed_s, event.vessel.0, words.join(", ")));
    }
}

/// A message, with the time that it was recorded at beside its own fields.
fn to_json(item: &Item) -> Result<Value, ReadError> {
    let bad =
        |error: serde_json::Error| ReadError::BadMessage { topic: item.topic.to_string(), cause: error.to_string() };
    let mut value =
        if item.is_json { serde_json::from_slice(&item.data).map_err(bad)? } else { readable(item.decode()?, "") };
    if let Some(fields) = value.as_object_mut().filter(|fields| !fields.contains_key("elapsed_s")) {
        fields.shift_insert(0, "elapsed_s".into(), seconds(item).into());
    }
    Ok(value)
}

/// Opens the messages and states that a message holds encoded. Other bytes are only counted.
fn readable(value: rmpv::Value, key: &str) -> Value {
    match value {
        rmpv::Value::Binary(bytes) => {
            let inner = ["data", "state"].contains(&key).then(|| rmpv::decode::read_value(&mut &bytes[..]).ok());
            inner.flatten().map_or_else(|| json!({ "bytes": bytes.len() }), |inner| readable(inner, ""))
        }
        rmpv::Value::Array(items) => items.into_iter().map(|item| readable(item, "")).collect(),
        rmpv::Value::Map(fields) => {
            let field = |(key, value): (rmpv::Value, _)| {
                let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
                let value = readable(value, &key);
                (key, value)
            };
            Value::Object(fields.into_iter().map(field).collect())
        }
        plain => serde_json::to_value(plain).unwrap_or_default(),
    }
}
