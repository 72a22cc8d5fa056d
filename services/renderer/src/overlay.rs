//! The last passes: develops the scene for the screen, and draws lines and the interface over it.

use std::collections::BTreeMap;

use apsis_kernel::Error;
use apsis_messages::{Frame, UiTexture, UiVertex};
use bytemuck::{Pod, Zeroable};
use wgpu::*;

use crate::gpu::{Gpu, Recipe, Stream, begin_pass, sampled, vertices};
use crate::painter::Shared;
use crate::shaders::Shaders;

pub(crate) const DEVELOPED: TextureFormat = TextureFormat::Rgba8Unorm;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Segment {
    /// Its two ends, between the point before and the point after.
    points: [[f32; 3]; 4],
    colour: [u8; 4],
    width_px: f32,
}

pub(crate) struct Overlay {
    /// Of a group that is one texture.
    layout: BindGroupLayout,
    develop: RenderPipeline,
    present: RenderPipeline,
    lines: RenderPipeline,
    interface: RenderPipeline,
    segments: Stream,
    ui_vertices: Stream,
    ui_indices: Stream,
    textures: BTreeMap<u64, BindGroup>,
}

impl Overlay {
    pub(crate) fn new(gpu: &Gpu, format: TextureFormat, shared: &Shared, shaders: &mut Shaders) -> Result<Self, Error> {
        let layout = gpu.layout(&[sampled(TextureViewDimension::D2)]);
        let groups = [&shared.basic_layout, &layout];
        let flat = |module, entry, format| Recipe {
            fragment: Some((entry, format)),
            tests_depth: false,
            ..Recipe::scene(module, &groups, 1)
        };
        let (tone, lines, interface) =
            (shaders.module(gpu, "tone")?, shaders.module(gpu, "lines")?, shaders.module(gpu, "interface")?);
        let segment = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3, 4 => Unorm8x4, 5 => Float32];
        let ui_vertex = vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4];
        Ok(Self {
            develop: gpu.pipeline(flat(&tone, "develop", DEVELOPED)),
            present: gpu.pipeline(flat(&tone, "present", format)),
            lines: gpu.pipeline(Recipe {
                buffers: &[vertices::<Segment>(VertexStepMode::Instance, &segment)],
                blends: true,
                quads: true,
                ..flat(&lines, "fragment", format)
            }),
            interface: gpu.pipeline(Recipe {
                buffers: &[vertices::<UiVertex>(VertexStepMode::Vertex, &ui_vertex)],
                blends: true,
                ..flat(&interface, "fragment", format)
            }),
            layout,
            segments: Stream::new(gpu),
            ui_vertices: Stream::new(gpu),
            ui_indices: Stream::new(gpu),
            textures: BTreeMap::new(),
        })
    }

    fn bind(&self, gpu: &Gpu, texture: &TextureView) -> BindGroup {
        gpu.group(&self.layout, [(0, BindingResource::TextureView(texture))])
    }

    pub(crate) fn set_texture(&mut self, gpu: &Gpu, texture: &UiTexture) {
        let size = [texture.size[0], texture.size[1], 1];
        let view = gpu.picture(size, TextureFormat::Rgba8Unorm);
        gpu.upload(&view, [0, 0], size, &texture.pixels);
        self.textures.insert(texture.id, self.bind(gpu, &view));
    }

    /// `stages` are the lit scene, a texture of its size to develop it in, and the picture to finish.
    pub(crate) fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        shared: &Shared,
        frame: &Frame,
        stages: [&TextureView; 3],
    ) {
        let [scene, developed, target] = stages;
        let cover = |pass: &mut RenderPass, pipeline, source| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &shared.basic_group, &[]);
            pass.set_bind_group(1, &self.bind(gpu, source), &[]);
            pass.draw(0..3, 0..1);
        };
        cover(&mut begin_pass(encoder, Some((developed, None)), None), &self.develop, scene);
        let mut pass = begin_pass(encoder, Some((target, None)), None);
        cover(&mut pass, &self.present, developed);
        self.draw_lines(gpu, &mut pass, frame);
        self.draw_interface(gpu, &mut pass, frame);
    }

    fn draw_lines(&mut self, gpu: &Gpu, pass: &mut RenderPass, frame: &Frame) {
        let segments = frame.lines.iter().flat_map(|line| {
            let last = line.points_m.len().saturating_sub(1);
            (0..last).map(move |start| Segment {
                points: [start.saturating_sub(1), start, start + 1, last.min(start + 2)]
                    .map(|index| line.points_m[index]),
                colour: line.colour.0,
                width_px: line.width_px,
            })
        });
        let segments: Vec<_> = segments.collect();
        self.segments.write(gpu, &segments);
        pass.set_pipeline(&self.lines);
        pass.set_vertex_buffer(0, self.segments.all());
        pass.draw(0..4, 0..segments.len() as u32);
    }

    fn draw_interface(&mut self, gpu: &Gpu, pass: &mut RenderPass, frame: &Frame) {
        self.ui_vertices
            .write(gpu, &frame.interface.iter().flat_map(|mesh| mesh.vertices.iter().copied()).collect::<Vec<_>>());
        self.ui_indices
            .write(gpu, &frame.interface.iter().flat_map(|mesh| mesh.indices.iter().copied()).collect::<Vec<_>>());
        pass.set_pipeline(&self.interface);
        pass.set_vertex_buffer(0, self.ui_vertices.all());
        pass.set_index_buffer(self.ui_indices.all(), IndexFormat::Uint32);
        let (mut first_vertex, mut first_index) = (0, 0);
        for mesh in &frame.interface {
            let [left, top, right, bottom] =
                [0, 1, 2, 3].map(|edge| (mesh.clip_px[edge].round() as u32).min(frame.viewport.size[edge % 2]));
            let last_index = first_index + mesh.indices.len() as u32;
            if let Some(texture) = self.textures.get(&mesh.texture).filter(|_| left < right && top < bottom) {
                pass.set_scissor_rect(left, top, right - left, bottom - top);
                pass.set_bind_group(1, texture, &[]);
                pass.draw_indexed(first_index..last_index, first_vertex, 0..1);
            }
            (first_vertex, first_index) = (first_vertex + mesh.vertices.len() as i32, last_index);
        }
    }
}
