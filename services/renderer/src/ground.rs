//! Draws the ground from a fixed pool of pages on the GPU, which it keeps filled from the terrain service.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use apsis_ground::{corner_height, direction, level_for_cell, side_m};
use apsis_kernel::{CallError, Context, Error, Pending, Priority};
use apsis_messages::{BodyFixed, MakePage, PAGE_CELLS, Page, PageKey, Recipe, Vector};
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec2, Vec3};
use wgpu::*;

use crate::gpu::{self, Gpu, Stream, sampled, vertices};
use crate::painter::{Shared, Subject};
use crate::preset::Preset;
use crate::quadtree::{Eye, Span};
use crate::shaders::Shaders;
use crate::view::{half_field, planet, sky_of};

/// The shader's noise repeats over this distance.
const TILE_M: f64 = 2048.0;
/// A skirt hangs this share of a page's side below its edge, to close the cracks between levels.
const SKIRT: f64 = 0.03;
const UPLOADS_PER_FRAME: usize = 64;
/// A body whose radius spans a smaller angle is not drawn.
const SMALLEST_ANGLE: f64 = 2e-4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Corner {
    position: Vec3,
    up: Vec3,
    along_x: Vec3,
    uv: Vec2,
    drop_m: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    offset: Vec3,
    rotation: [f32; 4],
    in_tile: [f32; 4],
}

/// A body's place in the system, and a page of it.
type Address = (usize, PageKey);

struct Resident {
    slot: u32,
    centre: Vector<BodyFixed>,
    span: Span,
    last_wanted: u64,
}

pub(crate) struct Ground {
    preset: Preset,
    /// For an eye below the clouds, and above them.
    pipelines: [RenderPipeline; 2],
    is_above_clouds: bool,
    atlases: [TextureView; 2],
    atlas_group: BindGroup,
    corners: Buffer,
    /// For each vertex of a page: its column and row of heights, and whether it hangs as skirt.
    grid: Vec<(usize, usize, bool)>,
    indices: Stream,
    index_count: u32,
    placements: Stream,
    /// The slot of each page to draw, nearest first.
    drawn: Vec<u32>,

    recipes: Vec<Option<Arc<Recipe>>>,
    resident: BTreeMap<Address, Resident>,
    pending: BTreeMap<Address, Pending<Page>>,
    free: Vec<u32>,
    round: u64,
}

/// The vertices and triangles that every page has.
fn mesh(stride: usize) -> (Vec<(usize, usize, bool)>, Vec<u32>) {
    let cells = PAGE_CELLS / stride;
    let index = |x: usize, y: usize| (y * (cells + 1) + x) as u32;
    let mut grid: Vec<_> =
        (0..=cells).flat_map(|y| (0..=cells).map(move |x| (x * stride, y * stride, false))).collect();
    let mut indices = Vec::new();
    for (x, y) in (0..cells).flat_map(|y| (0..cells).map(move |x| (x, y))) {
        indices.extend([
            index(x, y),
            index(x + 1, y),
            index(x + 1, y + 1),
            index(x, y),
            index(x + 1, y + 1),
            index(x, y + 1),
        ]);
    }
    let round = |step: usize| match (step / cells % 4, step % cells) {
        (0, along) => (along, 0),
        (1, along) => (cells, along),
        (2, along) => (cells - along, cells),
        (_, along) => (0, cells - along),
    };
    let first_skirt = grid.len() as u32;
    for step in 0..4 * cells {
        let ((x, y), (next_x, next_y)) = (round(step), round(step + 1));
        let (low, next_low) = (first_skirt + step as u32, first_skirt + ((step + 1) % (4 * cells)) as u32);
        grid.push((x * stride, y * stride, true));
        indices.extend([index(x, y), low, next_low, index(x, y), next_low, index(next_x, next_y)]);
    }
    (grid, indices)
}

impl Ground {
    pub(crate) fn new(gpu: &Gpu, preset: Preset, shared: &Shared, shaders: &mut Shaders) -> Result<Self, Error> {
        let side = preset.pool_side * preset.page_texels;
        let atlases =
            [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rg8Unorm].map(|format| gpu.picture([side, side, 1], format));
        let layout = gpu.layout(&[sampled(TextureViewDimension::D2); 2]);
        let (grid, indices) = mesh(preset.mesh_stride);
        let slots = preset.pool_side.pow(2);
        let module = shaders.module(gpu, "ground")?;
        let pipeline = |entry| {
            gpu.pipeline(gpu::Recipe {
                buffers: &[
                    vertices::<Corner>(VertexStepMode::Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x2, 4 => Float32]),
                    vertices::<Placement>(VertexStepMode::Instance, &vertex_attr_array![5 => Float32x3, 6 => Float32x4, 7 => Float32x4]),
                ],
                fragment: Some((entry, gpu::HDR)),
                ..gpu::Recipe::scene(&module, &[&shared.layout, &layout], preset.samples)
            })
        };
        Ok(Self {
            preset,
            pipelines: if preset.is_high { ["fragment"; 2] } else { ["below_clouds", "above_clouds"] }.map(pipeline),
            is_above_clouds: false,
            atlas_group: gpu.group(&layout, (0..).zip(atlases.iter().map(BindingResource::TextureView))),
            atlases,
            corners: gpu.buffer(slots as usize * grid.len() * size_of::<Corner>(), BufferUsages::VERTEX),
            grid,
            indices: Stream::of(gpu, &indices),
            index_count: indices.len() as u32,
            placements: Stream::new(gpu),
            drawn: Vec::new(),
            recipes: Vec::new(),
            resident: BTreeMap::new(),
            pending: BTreeMap::new(),
            free: (0..slots).collect(),
            round: 0,
        })
    }

    /// Chooses the pages for a frame. With `complete` it waits for all that the view calls for.
    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        context: &Context,
        subject: &Subject,
        complete: bool,
    ) -> Result<(), Error> {
        let recipes: Vec<_> = subject.system.bodies.iter().map(|body| body.ground.clone()).collect();
        if recipes != self.recipes {
            self.free.extend(std::mem::take(&mut self.resident).values().map(|page| page.slot));
            self.pending.clear();
            self.recipes = recipes;
        }
        self.receive(gpu, false)?;
        let mut drawn = self.choose(context, subject);
        while complete && self.receive(gpu, true)? {
            drawn = self.choose(context, subject);
        }

        drawn.sort_by(|a, b| a.1.total_cmp(&b.1));
        let with_air = planet(subject);
        let body = &subject.system.bodies[with_air];
        let (sky, altitude_m) = (sky_of(body), subject.frame.bodies[with_air].offset_m.length() - body.radius_m);
        self.is_above_clouds = sky.cloud_cover > 0.0 && altitude_m > 1e3 * f64::from(sky.cloud_height_km);
        let place = |((body, key), _): &(Address, f64)| {
            let (pose, centre) = (subject.frame.bodies[*body], self.resident[&(*body, *key)].centre);
            Placement {
                offset: (pose.offset_m + pose.rotation * centre).xyz.as_vec3(),
                rotation: pose.rotation.quaternion.as_quat().into(),
                in_tile: centre
                    .xyz
                    .rem_euclid(DVec3::splat(TILE_M))
                    .as_vec3()
                    .extend(f32::from(*body == with_air))
                    .into(),
            }
        };
        let placements: Vec<_> = drawn.iter().map(place).collect();
        self.placements.write(gpu, &placements);
        self.drawn = drawn.iter().map(|(address, _)| self.resident[address].slot).collect();
        Ok(())
    }

    /// Returns what to draw, asks for what is missing, and cancels what is no longer wanted.
    fn choose(&mut self, context: &Context, subject: &Subject) -> Vec<(Address, f64)> {
        self.round += 1;
        let [across, up] = half_field(subject);
        let sides = [[1.0, 0.0, -across], [-1.0, 0.0, -across], [0.0, 1.0, -up], [0.0, -1.0, -up]];
        let (mut drawn, mut wanted) = (Vec::new(), Vec::new());
        for (body, (recipe, pose)) in self.recipes.iter().zip(&subject.frame.bodies).enumerate() {
            let Some(recipe) =
                recipe.as_ref().filter(|recipe| recipe.radius_m > SMALLEST_ANGLE * pose.offset_m.length())
            else {
                continue;
            };
            let to_body = pose.rotation.inverse();
            let eye = Eye {
                position: to_body * -pose.offset_m,
                sides: sides.map(|side| to_body * subject.frame.camera * Vector::new(side.into()).unit()),
                radius_m: recipe.radius_m,
                lowest_m: recipe.solid_height(recipe.surface.heights.as_ref().map_or(0.0, |map| map.lowest_m)),
                split_distance: self.preset.split_distance,
                deepest_level: level_for_cell(recipe.radius_m, self.preset.finest_cell_m),
            };
            let choice = eye.choose(&|key| self.resident.get(&(body, key)).map(|page| page.span));
            drawn.extend(choice.drawn.into_iter().map(|(key, distance)| ((body, key), distance)));
            wanted.extend(choice.wanted.into_iter().map(|key| (body, key)));
        }

        wanted.sort_by_key(|(_, key)| key.level);
        let mut missing = Vec::new();
        for address in wanted {
            match self.resident.get_mut(&address) {
                Some(page) => page.last_wanted = self.round,
                None => missing.push(address),
            }
        }
        // Where the pool is too small for the view, the finest pages are done without.
        missing.truncate(self.free.len() + self.resident.values().filter(|page| page.last_wanted < self.round).count());
        let still_wanted: BTreeSet<_> = missing.iter().collect();
        self.pending.retain(|address, _| still_wanted.contains(address));
        for &(body, key) in &missing {
            if let Some(recipe) = self.recipes[body].clone() {
                let request = MakePage { recipe, key, texels: self.preset.page_texels };
                self.pending.entry((body, key)).or_insert_with(|| context.ask(request, Priority::Normal));
            }
        }
        drawn
    }

    /// Takes the pages that have come, or with `wait` all that were asked for. Says whether there were any.
    fn receive(&mut self, gpu: &Gpu, wait: bool) -> Result<bool, Error> {
        let reply = |(address, pending): (&Address, &Pending<Page>)| {
            Some((*address, if wait { pending.wait() } else { pending.poll()? }))
        };
        let replies: Vec<_> =
            self.pending.iter().filter_map(reply).take(if wait { usize::MAX } else { UPLOADS_PER_FRAME }).collect();
        let mut stored = false;
        for (address, reply) in replies {
            self.pending.remove(&address);
            match reply {
                Ok(page) => stored |= self.store(gpu, address, &page)?,
                Err(CallError::Absent(_)) => {}
                Err(error) => return Err(format!("terrain: {error}").into()),
            }
        }
        Ok(stored)
    }

    /// A free slot, or else that of the page that has gone unwanted the longest.
    fn claim_slot(&mut self) -> Option<u32> {
        self.free.pop().or_else(|| {
            let unwanted = self.resident.iter().filter(|(_, page)| page.last_wanted < self.round);
            let (&address, _) = unwanted.min_by_key(|(_, page)| page.last_wanted)?;
            self.resident.remove(&address).map(|page| page.slot)
        })
    }

    fn store(&mut self, gpu: &Gpu, (body, key): Address, page: &Page) -> Result<bool, Error> {
        let texels = self.preset.page_texels;
        if !apsis_ground::is_whole(page) || [page.colours.len(), page.slopes.len()] != [texels.pow(2) as usize; 2] {
            return Err("terrain: a page is not of the size that was asked for".into());
        }
        let (Some(recipe), Some(slot)) = (self.recipes[body].clone(), self.claim_slot()) else { return Ok(false) };
        let origin = [slot % self.preset.pool_side * texels, slot / self.preset.pool_side * texels];
        gpu.upload(&self.atlases[0], origin, [texels, texels, 1], &page.colours);
        gpu.upload(&self.atlases[1], origin, [texels, texels, 1], &page.slopes);

        let heights = page.heights_m.iter().map(|height| recipe.solid_height((*height).into()));
        let span = heights.fold([f64::MAX, f64::MIN], |[low, high], height| [low.min(height), high.max(height)]);
        let centre = direction(key, DVec2::splat(0.5)) * (recipe.radius_m + span[0].midpoint(span[1]));
        let corner = |&(x, y, hangs): &(usize, usize, bool)| {
            let within = DVec2::new(x as f64, y as f64) / PAGE_CELLS as f64;
            let up = direction(key, within);
            let drop_m = if hangs { SKIRT * side_m(recipe.radius_m, key.level) } else { 0.0 };
            let texel = glam::UVec2::from(origin).as_vec2() + 0.5 + within.as_vec2() * (texels - 1) as f32;
            Corner {
                position: (up * (recipe.radius_m + recipe.solid_height(corner_height(page, x, y))) - centre)
                    .xyz
                    .as_vec3(),
                up: up.xyz.as_vec3(),
                drop_m: drop_m as f32,
                along_x: (direction(key, within + DVec2::X * 0.01) - up).unit().xyz.as_vec3(),
                uv: texel / (self.preset.pool_side * texels) as f32,
            }
        };
        let corners: Vec<_> = self.grid.iter().map(corner).collect();
        gpu.queue.write_buffer(
            &self.corners,
            u64::from(slot) * size_of_val(&corners[..]) as u64,
            bytemuck::cast_slice(&corners),
        );
        self.resident.insert((body, key), Resident { slot, centre, span, last_wanted: self.round });
        Ok(true)
    }

    pub(crate) fn draw(&self, pass: &mut RenderPass) {
        pass.set_pipeline(&self.pipelines[usize::from(self.is_above_clouds)]);
        pass.set_bind_group(1, &self.atlas_group, &[]);
        pass.set_vertex_buffer(0, self.corners.slice(..));
        pass.set_vertex_buffer(1, self.placements.all());
        pass.set_index_buffer(self.indices.all(), IndexFormat::Uint32);
        for (instance, slot) in (0..).zip(&self.drawn) {
            pass.draw_indexed(0..self.index_count, (slot * self.grid.len() as u32) as i32, instance..instance + 1);
        }
    }
}
