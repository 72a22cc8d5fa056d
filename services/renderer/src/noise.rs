//! The block of noise that clouds, ground, stains and smoke are all cut from.

use glam::{IVec3, Vec3, Vec4};
use rand::{Rng, SeedableRng};

pub(crate) const SIDE: u32 = 64;
/// Lattice cells along the block, and the weight of that octave.
const OCTAVES: [(i32, f32); 3] = [(8, 0.58), (16, 0.33), (32, 0.19)];

/// Four unrelated patterns of value noise that repeat with the block.
pub(crate) fn volume() -> Vec<[u8; 4]> {
    let mut random = rand_pcg::Pcg32::seed_from_u64(11);
    let side = SIDE as i32;
    let mut sums = vec![Vec4::ZERO; SIDE.pow(3) as usize];
    for (cells, weight) in OCTAVES {
        let lattice: Vec<_> = (0..cells.pow(3)).map(|_| Vec4::from_array(random.random()) * 2.0 - 1.0).collect();
        let shift = Vec3::from_array(random.random()) * cells as f32;
        for (index, sum) in (0..).zip(&mut sums) {
            let point = IVec3::new(index % side, index / side % side, index / (side * side)).as_vec3()
                * (cells as f32 / side as f32)
                + shift;
            let cell = point.as_ivec3();
            let t = point - cell.as_vec3();
            let fade = t * t * (3.0 - 2.0 * t);
            let at = |x, y, z| {
                let corner = (cell + IVec3::new(x, y, z)) & (cells - 1);
                lattice[(corner.x + cells * (corner.y + cells * corner.z)) as usize]
            };
            let row = |y, z| at(0, y, z).lerp(at(1, y, z), fade.x);
            *sum += row(0, 0).lerp(row(1, 0), fade.y).lerp(row(0, 1).lerp(row(1, 1), fade.y), fade.z) * weight;
        }
    }
    sums.iter().map(|sum| sum.to_array().map(|value| (128.0 + 127.0 * value) as u8)).collect()
}
