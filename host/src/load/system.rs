//! Star systems: `config/systems/NAME.toml`.

use std::sync::Arc;

use apsis_content::{ContentError, Document, Source, choose};
use apsis_messages::{Air, Body, Inertial, Oblateness, Recipe, Site, Spin, StarSystem, Surface, Time, Vector};
use schemars::JsonSchema;
use serde::Deserialize;

use super::find;
use crate::library::Library;

#[derive(Deserialize, JsonSchema)]
struct SystemFile {
    #[schemars(range(min = 0, max = 1e7))]
    epoch_jd: f64,
    #[schemars(length(min = 1))]
    body: Vec<BodyEntry>,
}

#[derive(Deserialize, JsonSchema)]
struct BodyEntry {
    name: String,
    title: String,
    parent: Option<String>,
    #[schemars(range(min = 1))]
    gm_m3_s2: f64,
    #[schemars(range(min = 100))]
    radius_m: f64,
    position_m: Vector<Inertial>,
    velocity_m_s: Vector<Inertial>,
    spin: Spin,
    oblateness: Option<Oblateness>,
    air: Option<Air>,
    surface: Option<Surface>,
    #[serde(default)]
    site: Vec<Site>,
}

pub(super) fn load(library: &Library, name: &str) -> Result<Arc<StarSystem>, ContentError> {
    let document: Document<SystemFile> = Document::load(library, &format!("config/systems/{name}.toml"))?;
    let mut bodies = Vec::new();
    for (index, entry) in document.value.body.iter().enumerate() {
        let body = resolve(library, entry, &bodies)
            .map_err(|(key, message)| document.error(&format!("body.{index}.{key}"), message))?;
        bodies.push(body);
    }
    Ok(Arc::new(StarSystem { name: name.into(), epoch: Time::from_julian_date(document.value.epoch_jd), bodies }))
}

/// An error has the key that it is about.
fn resolve(library: &Library, entry: &BodyEntry, earlier: &[Body]) -> Result<Body, (&'static str, String)> {
    let name = entry.name.to_lowercase();
    let names: Vec<_> = earlier.iter().map(|body| body.name.clone()).collect();
    if names.iter().any(|other| **other == name) {
        return Err(("name", format!("there is already a body `{name}`")));
    }
    let parent = entry.parent.as_ref().map(|parent| choose("earlier body", parent, &names).cloned());
    let parent = parent.transpose().map_err(|message| ("parent", message))?;
    if parent.is_none() != earlier.is_empty() {
        return Err(("name", "the first body is the star, and every other needs a `parent`".into()));
    }
    if let Some(other) =
        earlier.iter().find(|other| (other.position_m - entry.position_m).length() < other.radius_m + entry.radius_m)
    {
        return Err(("position_m", format!("this is inside `{}`", other.name)));
    }
    if let Some(levels) = entry.air.as_ref().map(|air| &air.temperatures)
        && (levels[0][0] != 0.0
            || !levels.is_sorted_by(|a, b| a[0] < b[0])
            || levels.iter().any(|level| level[1] <= 0.0))
    {
        return Err(("air.temperatures", "heights must rise from 0, and temperatures be above 0 K".into()));
    }
    if let Some(surface) = &entry.surface {
        let heights = surface.heights.as_ref().map(|map| &map.file);
        for (key, path) in [
            ("surface.heights", heights),
            ("surface.colour_map", surface.colour_map.as_ref()),
            ("surface.coast", surface.coast.as_ref()),
        ] {
            let is_missing = |path: &&String| {
                !library.paths(&path.to_lowercase()).is_ok_and(|paths| paths.contains(&path.to_lowercase()))
            };
            if let Some(path) = path.filter(is_missing) {
                return Err((key, format!("there is no content file `{path}`")));
            }
        }
    }
    let mut sites = entry.site.clone();
    for model in sites.iter_mut().filter_map(|site| site.model.as_mut()) {
        *model = find(library, "model", "config/models", "toml", model).map_err(|message| ("site", message))?.into();
    }
    Ok(Body {
        name: name.into(),
        title: entry.title.as_str().into(),
        parent,
        gm_m3_s2: entry.gm_m3_s2,
        radius_m: entry.radius_m,
        oblateness: entry.oblateness.clone(),
        spin: entry.spin.clone(),
        position_m: entry.position_m,
        velocity_m_s: entry.velocity_m_s,
        air: entry.air.clone(),
        ground: entry
            .surface
            .clone()
            .map(|surface| Arc::new(Recipe { radius_m: entry.radius_m, surface, sites: sites.clone() })),
        sites,
    })
}
