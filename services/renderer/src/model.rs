//! Models, which are built from simple shapes in `config/models/NAME.toml`. y is up, and lengths are metres.

use std::collections::BTreeMap;
use std::f32::consts::{SQRT_2, TAU};

use apsis_content::{ContentError, Document, Source};
use apsis_messages::Colour;
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec2, Vec3};
use rand::{Rng, SeedableRng};
use schemars::JsonSchema;
use serde::Deserialize;

/// Where an outline bends by more than this many radians, the edge is sharp.
const CREASE: f32 = 0.6;
const MOST_CORNERS: usize = 1 << 20;

#[derive(Deserialize, JsonSchema)]
struct ModelFile {
    shape: Vec<Shape>,
}

/// One of `lathe`, `block`, `fin` and `truss`, with its finish and its place.
#[derive(Deserialize, JsonSchema)]
struct Shape {
    /// Radius and height of an outline that is turned about y. The outside is on the right as the outline runs.
    #[schemars(length(min = 2))]
    lathe: Option<Vec<[f32; 2]>>,
    /// The size of a box that stands on the origin.
    block: Option<[f32; 3]>,
    /// The x and y of a convex plate's corners, anticlockwise.
    #[schemars(length(min = 3))]
    fin: Option<Vec<[f32; 2]>>,
    /// The width and height of a square lattice tower.
    truss: Option<[f32; 2]>,
    /// Of a fin, or of a truss's beams.
    #[schemars(range(min = 0.001))]
    thickness: Option<f32>,
    /// Of a lathe. With 6 or fewer its faces are flat.
    #[schemars(range(min = 1, max = 256))]
    sides: Option<u32>,
    /// How far round a lathe goes.
    #[schemars(range(min = 0, max = 360))]
    arc_deg: Option<f32>,

    colour: Colour,
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    metal: f32,
    #[schemars(range(min = 0, max = 1))]
    roughness: Option<f32>,
    /// How stained it is.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    weathering: f32,

    /// It is tilted about z, moved out along x, turned about y, and then moved to `at`.
    #[serde(default)]
    tilt_deg: f32,
    #[serde(default)]
    out: f32,
    #[serde(default)]
    turn_deg: f32,
    #[serde(default)]
    at: [f32; 3],
    /// Copies are spread evenly round y, or else `step` apart, or else at random in size and place between two radii.
    #[schemars(range(min = 1, max = 2000))]
    copies: Option<u32>,
    step: Option<[f32; 3]>,
    scatter: Option<[f32; 2]>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Corner {
    pub(crate) position: Vec3,
    normal: Vec3,
    albedo: Vec3,
    finish: Vec3,
}

#[derive(Default)]
pub(crate) struct Model {
    pub(crate) corners: Vec<Corner>,
    pub(crate) indices: Vec<u32>,
}

pub(crate) fn load_all(source: &impl Source) -> Result<BTreeMap<String, Model>, ContentError> {
    let load = |name: String| {
        let document: Document<ModelFile> = Document::load(source, &format!("config/models/{name}.toml"))?;
        let mut model = Model::default();
        for (index, shape) in document.value.shape.iter().enumerate() {
            shape
                .add_to(&mut model, index as u64)
                .map_err(|message| document.error(&format!("shape.{index}"), message))?;
        }
        Ok((name, model))
    };
    source.names("config/models", "toml")?.into_iter().map(load).collect()
}

/// A shape before it is placed and painted: positions with normals, and triangles.
#[derive(Default)]
struct Form {
    points: Vec<(Vec3, Vec3)>,
    indices: Vec<u32>,
}

impl Shape {
    fn add_to(&self, model: &mut Model, seed: u64) -> Result<(), &'static str> {
        let mut form = Form::default();
        let thickness = self.thickness.unwrap_or(0.1);
        match (&self.lathe, self.block, &self.fin, self.truss) {
            (Some(outline), None, None, None) => {
                form.lathe(outline, self.sides.unwrap_or(40), self.arc_deg.unwrap_or(360.0).to_radians())
            }
            (None, Some([x, y, z]), None, None) => {
                form.plate(&[[-x / 2.0, 0.0], [x / 2.0, 0.0], [x / 2.0, y], [-x / 2.0, y]], z)
            }
            (None, None, Some(outline), None) => form.plate(outline, thickness),
            (None, None, None, Some([width, height])) => form.truss(width, height, thickness),
            _ => return Err("a shape needs exactly one of `lathe`, `block`, `fin` and `truss`"),
        }
        let copies = self.copies.unwrap_or(1);
        if model.corners.len() + form.points.len() * copies as usize > MOST_CORNERS {
            return Err("a model may have a million vertices at most");
        }
        let finish = Vec3::new(self.metal, self.roughness.unwrap_or(0.6), self.weathering);
        let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
        for copy in 0..copies {
            let (mut at, mut out, mut turn) = (Vec3::from(self.at), self.out, self.turn_deg.to_radians());
            let (mut scale, mut albedo) = (Vec3::ONE, Vec3::from(self.colour.linear()));
            if let Some([inner, outer]) = self.scatter {
                let [place, angle, width, height, shade]: [f32; 5] = random.random();
                (out, turn) = (inner + (outer - inner) * place, angle * TAU);
                (scale, albedo) =
                    (Vec3::new(0.6 + 1.2 * width, 0.6 + 0.8 * height, 0.7 + width), albedo * (0.6 + 0.8 * shade));
            } else if let Some(step) = self.step {
                at += Vec3::from(step) * copy as f32;
            } else {
                turn += TAU * copy as f32 / copies as f32;
            }
            let placing = Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), at)
                * Affine3A::from_scale_rotation_translation(
                    scale,
                    Quat::from_rotation_z(self.tilt_deg.to_radians()),
                    Vec3::X * out,
                );
            let first = model.corners.len() as u32;
            model.indices.extend(form.indices.iter().map(|index| first + index));
            model.corners.extend(form.points.iter().map(|&(position, normal)| Corner {
                position: placing.transform_point3(position),
                normal: placing.transform_vector3(normal).normalize_or(Vec3::Y),
                albedo,
                finish,
            }));
        }
        Ok(())
    }
}

impl Form {
    /// A flat convex face, anticlockwise from outside.
    fn face(&mut self, corners: &[Vec3]) {
        let fan = corners[1..].array_windows().map(|[a, b]| (*a - corners[0]).cross(*b - corners[0]));
        let (normal, first) = (fan.sum::<Vec3>().normalize_or(Vec3::Y), self.points.len() as u32);
        self.points.extend(corners.iter().map(|corner| (*corner, normal)));
        self.indices.extend((1..corners.len() as u32 - 1).flat_map(|index| [first, first + index, first + index + 1]));
    }

    fn lathe(&mut self, outline: &[[f32; 2]], sides: u32, arc: f32) {
        let outline: Vec<Vec2> = outline.iter().copied().map(Vec2::from).collect();
        let normals: Vec<Vec2> =
            outline.array_windows().map(|[from, to]| -(*to - *from).normalize_or(Vec2::Y).perp()).collect();
        let turned = |flat: Vec2, side: u32| Quat::from_rotation_y(arc * side as f32 / sides as f32) * flat.extend(0.0);
        for (index, normal) in normals.iter().enumerate() {
            let (from, to) = (outline[index], outline[index + 1]);
            if sides <= 6 && arc > 3.0 {
                (0..sides).for_each(|side| {
                    self.face(&[turned(from, side), turned(from, side + 1), turned(to, side + 1), turned(to, side)])
                });
                continue;
            }
            let blended = |other: Option<&Vec2>| {
                other
                    .filter(|other| other.dot(*normal) > CREASE.cos())
                    .map_or(*normal, |other| (*other + *normal).normalize())
            };
            let ends = [(from, blended(normals.get(index.wrapping_sub(1)))), (to, blended(normals.get(index + 1)))];
            let first = self.points.len() as u32;
            self.points.extend(
                (0..=sides).flat_map(|side| ends.map(|(point, normal)| (turned(point, side), turned(normal, side)))),
            );
            self.indices.extend((0..sides).flat_map(|side| [0, 2, 3, 0, 3, 1].map(|corner| first + 2 * side + corner)));
        }
    }

    /// A convex outline in x and y, with a thickness in z.
    fn plate(&mut self, outline: &[[f32; 2]], thickness: f32) {
        let side = |z: f32| outline.iter().map(move |point| Vec2::from(*point).extend(z * thickness / 2.0));
        let (front, back): (Vec<_>, Vec<_>) = (side(1.0).collect(), side(-1.0).collect());
        self.face(&front);
        self.face(&side(-1.0).rev().collect::<Vec<_>>());
        for (index, next) in (0..outline.len()).map(|index| (index, (index + 1) % outline.len())) {
            self.face(&[back[index], back[next], front[next], front[index]]);
        }
    }

    fn beam(&mut self, from: Vec3, to: Vec3, thickness: f32) {
        let along = (to - from).normalize_or(Vec3::Y);
        let aside = along.any_orthonormal_vector() * (thickness / SQRT_2);
        let round = [aside, along.cross(aside), -aside, -along.cross(aside), aside];
        round.array_windows().for_each(|&[a, b]| self.face(&[from + a, from + b, to + b, to + a]));
    }

    /// Four posts, with a rail and a brace on each side of each bay.
    fn truss(&mut self, width: f32, height: f32, thickness: f32) {
        let posts = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [1.0, 1.0]]
            .map(|[x, z]| Vec3::new(x, 0.0, z) * (width / 2.0));
        let bays = (height / width).round().clamp(1.0, 100.0) as u32;
        let floor = |bay: u32| Vec3::Y * (height * bay as f32 / bays as f32);
        for &[post, next] in posts.array_windows() {
            self.beam(post, post + floor(bays), 1.6 * thickness);
            for bay in 0..bays {
                self.beam(post + floor(bay + 1), next + floor(bay + 1), thickness);
                self.beam(post + floor(bay + bay % 2), next + floor(bay + 1 - bay % 2), thickness);
            }
        }
    }
}
