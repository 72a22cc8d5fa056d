//! Draws parts and buildings, one call for each model however often it occurs, and casts their shadows.

use std::collections::BTreeMap;
use std::ops::Range;

use apsis_astro::{direction_of, level_axes};
use apsis_content::Source;
use apsis_kernel::Error;
use apsis_messages::{Inertial, Rotation, Vector, VesselFixed};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::*;

use crate::gpu::{Gpu, Recipe, Stream, begin_pass, vertices};
use crate::model::{self, Corner};
use crate::painter::{Shared, Subject};
use crate::preset::Preset;
use crate::shaders::Shaders;
use crate::view::ShadowBounds;

/// A model whose radius spans a smaller angle is not drawn.
const SMALLEST_ANGLE: f64 = 2e-4;
/// The shadow map covers this far round a site, and stays there until the vessel is that far beyond it again.
const SITE_SHADOW_M: f64 = 110.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    offset: Vec3,
    rotation: [f32; 4],
}

struct Mesh {
    indices: Range<u32>,
    first_corner: i32,
    radius_m: f64,
    /// Its share of this frame's placements.
    instances: Range<u32>,
}

pub(crate) struct Solids {
    lit: RenderPipeline,
    shadow: RenderPipeline,
    corners: Stream,
    indices: Stream,
    placements: Stream,
    meshes: BTreeMap<String, Mesh>,
}

impl Solids {
    pub(crate) fn new(
        gpu: &Gpu,
        preset: Preset,
        shared: &Shared,
        shaders: &mut Shaders,
        source: &impl Source,
    ) -> Result<Self, Error> {
        let (mut corners, mut indices, mut meshes) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (name, model) in model::load_all(source)? {
            let radius_m = model.corners.iter().map(|corner| corner.position.length()).fold(0.0, f32::max).into();
            let range = indices.len() as u32..(indices.len() + model.indices.len()) as u32;
            meshes.insert(name, Mesh { indices: range, first_corner: corners.len() as i32, radius_m, instances: 0..0 });
            corners.extend(model.corners);
            indices.extend(model.indices);
        }
        let module = shaders.module(gpu, "solids")?;
        let buffers = &[
            vertices::<Corner>(
                VertexStepMode::Vertex,
                &const { vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3] },
            ),
            vertices::<Placement>(
                VertexStepMode::Instance,
                &const { vertex_attr_array![4 => Float32x3, 5 => Float32x4] },
            ),
        ];
        Ok(Self {
            lit: gpu.pipeline(Recipe { buffers, ..Recipe::scene(&module, &[&shared.layout], preset.samples) }),
            shadow: gpu.pipeline(Recipe {
                buffers,
                vertex: "shadow",
                fragment: None,
                ..Recipe::scene(&module, &[&shared.basic_layout], 1)
            }),
            corners: Stream::of(gpu, &corners),
            indices: Stream::of(gpu, &indices),
            placements: Stream::new(gpu),
            meshes,
        })
    }

    /// Places everything for a frame, and returns what the shadow map should cover.
    pub(crate) fn prepare(&mut self, gpu: &Gpu, subject: &Subject) -> ShadowBounds {
        let mut placed: BTreeMap<&str, Vec<Placement>> = BTreeMap::new();
        let mut place = |model, offset: Vector<Inertial>, rotation: Rotation<VesselFixed, Inertial>| {
            if self.meshes.get(model).is_some_and(|mesh: &Mesh| mesh.radius_m > SMALLEST_ANGLE * offset.length()) {
                let placement =
                    Placement { offset: offset.xyz.as_vec3(), rotation: rotation.quaternion.as_quat().into() };
                placed.entry(model).or_default().push(placement);
            }
        };
        for pose in &subject.frame.vessels {
            for part in subject.structures.get(&pose.id).iter().flat_map(|structure| &structure.parts) {
                place(&*part.kind.model, pose.offset_m + pose.attitude * part.position_m, pose.attitude);
            }
        }
        let mut bounds = active_vessel_bounds(subject);
        for (body, pose) in subject.system.bodies.iter().zip(&subject.frame.bodies) {
            for (site, model) in body.sites.iter().filter_map(|site| Some((site, site.model.as_deref()?))) {
                let [east, north, up] = level_axes(direction_of(site.latitude_deg, site.longitude_deg), Vector::Z);
                let offset = pose.offset_m + pose.rotation * up * (body.radius_m + site.height_m);
                place(model, offset, pose.rotation * Rotation::from_axes(east, up, -north));
                if (offset - bounds.centre).length() < 2.0 * SITE_SHADOW_M {
                    bounds = ShadowBounds { centre: offset + pose.rotation * up * 20.0, radius_m: SITE_SHADOW_M };
                }
            }
        }

        let mut placements = Vec::new();
        for (name, mesh) in &mut self.meshes {
            let first = placements.len() as u32;
            placements.extend(placed.remove(name.as_str()).unwrap_or_default());
            mesh.instances = first..placements.len() as u32;
        }
        self.placements.write(gpu, &placements);
        bounds
    }

    pub(crate) fn cast_shadows(&self, encoder: &mut CommandEncoder, shared: &Shared) {
        let mut pass = begin_pass(encoder, None, Some(&shared.shadow_map));
        pass.set_bind_group(0, &shared.basic_group, &[]);
        self.draw_with(&mut pass, &self.shadow);
    }

    pub(crate) fn draw(&self, pass: &mut RenderPass) {
        self.draw_with(pass, &self.lit);
    }

    fn draw_with(&self, pass: &mut RenderPass, pipeline: &RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, self.corners.all());
        pass.set_vertex_buffer(1, self.placements.all());
        pass.set_index_buffer(self.indices.all(), IndexFormat::Uint32);
        for mesh in self.meshes.values().filter(|mesh| !mesh.instances.is_empty()) {
            pass.draw_indexed(mesh.indices.clone(), mesh.first_corner, mesh.instances.clone());
        }
    }
}

fn active_vessel_bounds(subject: &Subject) -> ShadowBounds {
    let Some(pose) = subject.frame.vessels.first() else { return ShadowBounds { centre: Vector::ZERO, radius_m: 1.0 } };
    let (mut low, mut high) = (glam::DVec3::ZERO, glam::DVec3::ZERO);
    for part in subject.structures.get(&pose.id).iter().flat_map(|structure| &structure.parts) {
        let radius = part.kind.base_radius_m.max(part.kind.top_radius_m);
        low = low.min(part.position_m.xyz - radius);
        high = high.max(part.position_m.xyz + glam::DVec3::Y * part.kind.length_m + radius);
    }
    ShadowBounds {
        centre: pose.offset_m + pose.attitude * Vector::new(low.midpoint(high)),
        radius_m: low.distance(high) / 2.0 + 2.0,
    }
}
