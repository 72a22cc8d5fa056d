//! Samples the ground into a page.

use apsis_ground::{direction, side_m};
use apsis_messages::{Bulk, PAGE_CELLS, Page, PageKey};
use glam::DVec2;

use crate::ground::{Ground, Sample};

pub(crate) fn make(ground: &Ground, key: PageKey, texels: usize) -> Page {
    let heights_m = grid(ground, key, PAGE_CELLS, 0).iter().map(|sample| sample.height_m as f32).collect();
    let mut page = Page { heights_m, colours: Bulk::default(), slopes: Bulk::default() };
    if texels > 0 {
        paint(ground, key, texels, &mut page);
    }
    page
}

/// Samples at the corners of `cells` by `cells`, and `border` more all round.
fn grid(ground: &Ground, key: PageKey, cells: usize, border: usize) -> Vec<Sample> {
    let spacing_m = side_m(ground.recipe.radius_m, key.level) / cells as f64;
    let along = (0..=cells + 2 * border).map(|step| (step as f64 - border as f64) / cells as f64);
    let points = along.clone().flat_map(|y| along.clone().map(move |x| DVec2::new(x, y)));
    points.map(|within| ground.sample(direction(key, within), spacing_m)).collect()
}

fn paint(ground: &Ground, key: PageKey, texels: usize, page: &mut Page) {
    let samples = grid(ground, key, texels - 1, 1);
    let (row, two_texels_m) = (texels + 2, 2.0 * side_m(ground.recipe.radius_m, key.level) / (texels - 1) as f64);
    let surface = |index: usize| ground.recipe.solid_height(samples[index].height_m);
    let byte = |signed: f64| (127.5 * (1.0 + signed) + 0.5) as u8;
    for index in (1..=texels).flat_map(|y| (1..=texels).map(move |x| y * row + x)) {
        let rise = DVec2::new(surface(index + 1) - surface(index - 1), surface(index + row) - surface(index - row));
        let sines = rise / (rise.length_squared() + two_texels_m * two_texels_m).sqrt();
        let sample = &samples[index];
        let [red, green, blue] =
            ground.colour(sample, sines.length() as f32).to_array().map(|channel| (channel + 0.5) as u8);
        page.colours.0.push([red, green, blue, byte(sample.inland.into())]);
        page.slopes.0.push([byte(sines.x), byte(sines.y)]);
    }
}
