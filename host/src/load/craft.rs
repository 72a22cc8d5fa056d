//! Craft, and the kinds of part that they are stacked from.

use std::collections::BTreeMap;
use std::sync::Arc;

use apsis_content::{ContentError, Document, Text, choose};
use apsis_messages::{Part, PartKind, Vector};
use schemars::JsonSchema;
use serde::Deserialize;

use super::find;
use crate::library::Library;

#[derive(Deserialize, JsonSchema)]
struct CraftFile {
    #[schemars(length(min = 1, max = 10_000))]
    part: Vec<PartEntry>,
}

#[derive(Deserialize, JsonSchema)]
struct PartEntry {
    id: String,
    kind: String,
    /// It hangs below this earlier part. Only the first has none.
    parent: Option<String>,
    #[schemars(range(min = 1))]
    stage: Option<u32>,
}

pub(super) fn part_kind(library: &Library, name: &str) -> Result<Arc<PartKind>, ContentError> {
    let document: Document<PartKind> = Document::load(library, &format!("config/parts/{name}.toml"))?;
    let kind = &document.value;
    let model = find(library, "model", "config/models", "toml", &kind.model)
        .map_err(|message| document.error("model", message))?;
    if kind.engine.as_ref().is_some_and(|engine| engine.sea_level_isp_s > engine.vacuum_isp_s) {
        return Err(document.error("engine.sea_level_isp_s", "`sea_level_isp_s` cannot be above `vacuum_isp_s`"));
    }
    Ok(Arc::new(PartKind { model: model.into(), ..kind.clone() }))
}

pub(super) fn parse(library: &Library, text: Text) -> Result<Vec<Part>, ContentError> {
    let document: Document<CraftFile> = Document::parse(text)?;
    let mut parts: Vec<Part> = Vec::new();
    let (mut kinds, mut places, mut carries) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for (index, entry) in document.value.part.iter().enumerate() {
        let error = |key: &str, message: String| document.error(&format!("part.{index}.{key}"), message);
        if !kinds.contains_key(&entry.kind) {
            let name =
                find(library, "part", "config/parts", "toml", &entry.kind).map_err(|message| error("kind", message))?;
            kinds.insert(&entry.kind, part_kind(library, &name)?);
        }
        let kind: Arc<PartKind> = kinds[&entry.kind].clone();
        let earlier = |name: &String| match places.get(&name.to_lowercase()) {
            Some(place) => Ok(*place),
            None => choose("earlier part", name, &places.keys().collect::<Vec<_>>()).map(|found| places[*found]),
        };
        let parent: Option<usize> =
            entry.parent.as_ref().map(earlier).transpose().map_err(|message| error("parent", message))?;
        if parent.is_none() && index > 0 {
            return Err(error("id", format!("`{}` is loose: give it a `parent`", entry.id)));
        }
        if let Some(other) = parent.and_then(|parent| carries.insert(parent, &entry.id)) {
            return Err(error("parent", format!("`{other}` already hangs below that part")));
        }
        if places.insert(entry.id.to_lowercase(), index).is_some() {
            return Err(error("id", format!("there is already a part `{}`", entry.id)));
        }
        if entry.stage.is_some() && kind.engine.is_none() && kind.decoupler.is_none() {
            return Err(error("stage", format!("`{}` has no engine or decoupler to stage", entry.id)));
        }
        let position_m = parent
            .map_or(Vector::ZERO, |parent| parts[parent].position_m - Vector::Y * (kind.length_m - kind.overlap_m));
        let propellant_kg = kind.tank.as_ref().map_or(0.0, |tank| tank.capacity_kg);
        parts.push(Part {
            id: entry.id.as_str().into(),
            kind,
            parent,
            position_m,
            stage: entry.stage,
            propellant_kg,
            lit: false,
        });
    }
    Ok(parts)
}
