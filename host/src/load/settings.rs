//! The player's settings, laid over the defaults in `config/settings.toml`.

use std::collections::BTreeMap;

use apsis_content::{ContentError, Document, Source, Text, choose};
use apsis_messages::{GraphicsChoice, Settings};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::crew::Programs;
use crate::library::Library;
use crate::{folders, live};

const USUAL_RECORDING_BYTES: u64 = 500_000_000;
const PRESETS: [(&str, GraphicsChoice); 3] =
    [("auto", GraphicsChoice::Auto), ("low", GraphicsChoice::Low), ("high", GraphicsChoice::High)];

#[derive(Deserialize, JsonSchema)]
struct SettingsFile {
    #[serde(default)]
    graphics: GraphicsTable,
    #[serde(default)]
    sound: SoundTable,
    #[serde(default)]
    keys: BTreeMap<String, Keys>,
    #[serde(default)]
    recordings: RecordingsTable,
    #[serde(default)]
    services: BTreeMap<String, String>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct RecordingsTable {
    #[schemars(range(min = 0))]
    keep_mb: Option<f64>,
}

/// The settings that the services see, and those that only the host does.
#[derive(Clone)]
pub(crate) struct Preferences {
    pub(crate) shared: Settings,
    pub(crate) programs: Programs,
    /// What the automatic recordings may take in all.
    pub(crate) recording_bytes: u64,
}

#[derive(Default, Deserialize, JsonSchema)]
struct GraphicsTable {
    preset: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct SoundTable {
    #[schemars(range(min = 0, max = 1))]
    volume: Option<f32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a key's name in quotes, or a list of them")]
enum Keys {
    One(String),
    Many(Vec<String>),
}

pub(crate) fn settings(library: &Library) -> Result<Preferences, ContentError> {
    let path = folders::settings();
    parse(library, path.exists().then(|| super::read(&path)).transpose()?)
}

pub(super) fn parse(library: &Library, own: Option<Text>) -> Result<Preferences, ContentError> {
    let shared = Settings { graphics: GraphicsChoice::Auto, volume: 1.0, keys: BTreeMap::new() };
    let mut settings = Preferences { shared, programs: Programs::new(), recording_bytes: USUAL_RECORDING_BYTES };
    apply(&mut settings, &Document::parse(library.text("config/settings.toml")?)?, true)?;
    own.map_or(Ok(()), |own| apply(&mut settings, &Document::parse(own)?, false))?;
    Ok(settings)
}

/// Only the defaults may name a new action. They may come from a mod or a recording, so they can neither start a
/// program nor have recordings deleted.
fn apply(
    preferences: &mut Preferences,
    document: &Document<SettingsFile>,
    is_default: bool,
) -> Result<(), ContentError> {
    let (file, settings) = (&document.value, &mut preferences.shared);
    if !is_default {
        preferences.recording_bytes =
            file.recordings.keep_mb.map_or(preferences.recording_bytes, |megabytes| (megabytes * 1e6) as u64);
        for (name, command) in &file.services {
            let words =
                crate::cli::words(command).map_err(|message| document.error(&format!("services.{name}"), message))?;
            preferences.programs.insert(name.to_lowercase(), words);
        }
    }
    if let Some(wanted) = &file.graphics.preset {
        let name = *choose("preset", wanted, &PRESETS.map(|(name, _)| name))
            .map_err(|message| document.error("graphics.preset", message))?;
        settings.graphics = PRESETS.iter().find(|preset| preset.0 == name).map_or(settings.graphics, |preset| preset.1);
    }
    settings.volume = file.sound.volume.unwrap_or(settings.volume);
    let (actions, key_names): (Vec<_>, _) = (settings.keys.keys().cloned().collect(), live::key_names());
    for (action, keys) in &file.keys {
        let error = |message| document.error(&format!("keys.{action}"), message);
        let keys = match keys {
            Keys::One(key) => std::slice::from_ref(key),
            Keys::Many(keys) => keys,
        };
        let keys =
            keys.iter().map(|key| choose("key", key, &key_names).cloned()).collect::<Result<_, _>>().map_err(error)?;
        let action = if is_default { action } else { choose("action", action, &actions).map_err(error)? };
        settings.keys.insert(action.clone(), keys);
    }
    for action in file.keys.keys().filter(|action| !is_default && settings.keys.contains_key(*action)) {
        let shares = |(other, keys): &(&String, &Vec<String>)| {
            *other != action && keys.iter().any(|key| settings.keys[action].contains(key))
        };
        if let Some((other, _)) = settings.keys.iter().find(shares) {
            tracing::warn!(
                "{}",
                document.error(&format!("keys.{action}"), format!("a key of `{action}` also does `{other}`"))
            );
        }
    }
    Ok(())
}
