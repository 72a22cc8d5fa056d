//! One body's height function, and the colour that goes with it.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use apsis_astro::direction_of;
use apsis_kernel::{Context, Error};
use apsis_messages::{BodyFixed, Recipe, Relief, Vector};
use glam::{DVec2, DVec3, Vec3};

use crate::coast::Coast;
use crate::maps::{Colours, Heights};
use crate::noise::noise;

/// No relief is finer. Physics meets the ground in cells of 2 m at most, which must be able to show all of it.
const SHORTEST_WAVE_M: f64 = 12.0;
/// Each octave of relief is this much shorter than the last, and this much lower.
const LACUNARITY: f64 = 2.3;
const GAIN: f64 = 0.44;
/// Where the map's heights stray this far from their neighbours, the relief is that of mountains.
const RUGGED_M: f64 = 300.0;
/// Land behind a beach is at least this high, and the sea off it this deep.
const SHORE_STEP_M: f64 = 3.0;

const SAND: Vec3 = Vec3::new(196.0, 180.0, 142.0);
const ROCK: Vec3 = Vec3::new(112.0, 100.0, 88.0);
const SHALLOWS: Vec3 = Vec3::new(44.0, 118.0, 122.0);
const SHELF: Vec3 = Vec3::new(12.0, 62.0, 88.0);
const OCEAN: Vec3 = Vec3::new(6.0, 26.0, 62.0);

/// The ground at one point.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) height_m: f64,
    /// From −1 at sea to 1 inland.
    pub(crate) inland: f32,
    place: DVec2,
    /// Two patterns with detail at every scale, for varying the colour.
    mottle: [f32; 2],
}

pub(crate) struct Ground {
    pub(crate) recipe: Arc<Recipe>,
    heights: Option<Heights>,
    coast: Option<Coast>,
    colours: Option<Colours>,
    /// The direction of each of the recipe's sites.
    sites: Vec<DVec3>,
}

fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Wavelengths from `longest_m` down, each with a weight that fades those that samples `spacing_m` apart cannot show.
fn octaves(longest_m: f64, spacing_m: f64) -> impl Iterator<Item = (u32, f64, f64)> {
    let wavelengths = std::iter::successors(Some(longest_m), |wavelength| Some(wavelength / LACUNARITY));
    let shown = wavelengths.take_while(move |wavelength| *wavelength > SHORTEST_WAVE_M.max(1.5 * spacing_m));
    (0..).zip(shown).map(move |(index, wavelength)| (index, wavelength, smoothstep(1.5, 3.0, wavelength / spacing_m)))
}

impl Ground {
    pub(crate) fn load(recipe: Arc<Recipe>, context: &Context) -> Result<Self, Error> {
        let surface = &recipe.surface;
        let heights =
            context.slowly(|| surface.heights.as_ref().map(|map| Heights::load(context, &map.file)).transpose())?;
        let coast = surface.coast.as_ref().map(|path| Coast::load(context, path)).transpose()?;
        let sites = recipe.sites.iter().map(|site| direction_of(site.latitude_deg, site.longitude_deg).xyz).collect();
        Ok(Self { recipe, heights, coast, colours: None, sites })
    }

    /// Left until a picture is wanted, since a flight without one needs only heights.
    pub(crate) fn load_colours(&mut self, context: &Context) -> Result<(), Error> {
        if let (None, Some(path)) = (&self.colours, &self.recipe.surface.colour_map) {
            self.colours = Some(context.slowly(|| Colours::load(context, path))?);
        }
        Ok(())
    }

    /// The ground in a direction, without the detail that samples `spacing_m` apart would miss.
    pub(crate) fn sample(&self, direction: Vector<BodyFixed>, spacing_m: f64) -> Sample {
        let (unit, surface) = (direction.xyz, &self.recipe.surface);
        let point = unit * self.recipe.radius_m;
        let from_axis = (unit.x * unit.x + unit.y * unit.y).sqrt();
        let place = DVec2::new(0.5 + libm::atan2(unit.y, unit.x) / TAU, libm::atan2(from_axis, unit.z) / PI);
        let (mapped_m, rugged_m) =
            self.heights.as_ref().zip(surface.heights.as_ref()).map_or((0.0, 0.0), |(heights, map)| {
                let (level, ruggedness) = heights.sample(place);
                (map.lowest_m + level * map.step_m, ruggedness * map.step_m)
            });
        let inland = self.coast.as_ref().map_or(1.0, |coast| inland(coast, place, point, spacing_m));
        let mut sample = Sample { height_m: mapped_m, inland: inland as f32, place, mottle: [0.0; 2] };

        if let Some(relief) = surface.relief.as_ref().filter(|_| inland > 0.0) {
            add_relief(&mut sample, relief, point, smoothstep(0.0, RUGGED_M, rugged_m), spacing_m);
        }
        if self.coast.is_some() {
            // The coast map decides what is land. The height map only says how high or deep it is.
            let beyond_shore = (sample.height_m * inland.signum()).max(0.0) * inland * inland;
            sample.height_m = SHORE_STEP_M * (4.0 * inland).clamp(-1.0, 1.0) + beyond_shore * inland.signum();
        }
        for (site, centre) in self.recipe.sites.iter().zip(&self.sites) {
            let level = 1.0 - smoothstep(1.0, 3.0, unit.distance(*centre) * self.recipe.radius_m / site.radius_m);
            sample.height_m += (site.height_m - sample.height_m) * level;
            sample.inland += (1.0 - sample.inland) * level as f32;
        }
        sample.height_m = sample.height_m.min(surface.highest_m);
        sample
    }

    /// sRGB, from 0 to 255. `steepness` is the sine of the slope.
    pub(crate) fn colour(&self, sample: &Sample, steepness: f32) -> Vec3 {
        let blend = |from, to, value: f32| smoothstep(from, to, value.into()) as f32;
        let has_sea = self.coast.is_some();
        if has_sea && sample.height_m < 0.0 {
            let depth = -sample.height_m as f32;
            return SHALLOWS.lerp(SHELF, blend(1.0, 12.0, depth)).lerp(OCEAN, blend(0.0, 160.0, depth));
        }
        let [bright, dry] = sample.mottle;
        // A shifted look-up breaks the map's pixels into ragged patches.
        let shifted =
            (sample.place + DVec2::new(bright.into(), (2.0 * dry).into()) * 4e-5).clamp(DVec2::ZERO, DVec2::ONE);
        let mapped = self.colours.as_ref().map_or(Vec3::splat(255.0), |colours| colours.sample(shifted));
        let [red, green, blue, _] = self.recipe.surface.tint.0.map(|channel| f32::from(channel) / 255.0);
        let base = mapped * Vec3::new(red, green, blue);
        if !has_sea {
            return base * (1.0 + 0.07 * bright);
        }
        // The picture is dark where plants grow, and they vary the most.
        let plants = 1.0 - blend(70.0, 170.0, base.max_element());
        let meadow = Vec3::new(30.0, 24.0, 13.0) * (0.6 + 1.3 * blend(-0.3, 0.8, dry)) * plants;
        let varied = (base + meadow) * (1.0 + (0.04 + 0.1 * plants) * bright);
        varied.lerp(ROCK, 0.7 * blend(0.45, 0.75, steepness)).lerp(SAND, 1.0 - blend(0.05, 0.13, sample.inland))
    }
}

/// From −1 at sea to 1 inland, with bays and spits finer than the map.
fn inland(coast: &Coast, place: DVec2, point: DVec3, spacing_m: f64) -> f64 {
    let mapped = (2.0 * coast.land(place) - 1.0).clamp(-1.0, 1.0);
    let near_shore = 1.0 - mapped * mapped;
    if near_shore < 1e-9 {
        return mapped.signum();
    }
    let wiggle = |(index, wavelength, weight): (u32, f64, f64)| {
        f64::from(noise(point / wavelength, 100 + index)) * weight * wavelength
    };
    mapped + near_shore * octaves(1100.0, spacing_m).take(4).map(wiggle).sum::<f64>() / 5000.0
}

fn add_relief(sample: &mut Sample, relief: &Relief, point: DVec3, rugged: f64, spacing_m: f64) {
    let mut amplitude = relief.plains_m + (relief.mountains_m - relief.plains_m) * rugged;
    for (index, wavelength, weight) in octaves(relief.wavelength_m, spacing_m) {
        let value = noise(point / wavelength, index);
        // Folding the noise over gives mountains their ridges.
        let ridged = 0.5 - 2.0 * f64::from(value.abs());
        sample.height_m += amplitude * weight * (f64::from(value) * (1.0 - rugged) + ridged * rugged);
        sample.mottle[index as usize % 2] += value * weight as f32;
        amplitude *= GAIN;
    }
}
