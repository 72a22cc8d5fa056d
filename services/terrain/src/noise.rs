//! Gradient noise. The lattice cell is an integer and the offset in it an f32, so it is as smooth at a metre from a
//! planet's centre as at its surface.

use glam::{DVec3, Vec4};

/// Odd constants that spread neighbouring cells over all the bits.
const SPREAD: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];

/// Smooth noise from about −1 to 1, with features one unit apart.
pub(crate) fn noise(point: DVec3, seed: u32) -> f32 {
    // Shifted to be positive, so that the conversion to an integer rounds down.
    let shifted = point + f64::from(1 << 30);
    let cell = shifted.as_i64vec3();
    let offset = (shifted - cell.as_dvec3()).as_vec3();
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let near = (cell[axis] as u32).wrapping_mul(SPREAD[axis]);
        [near, near.wrapping_add(SPREAD[axis])]
    });
    let edges = [x[0] ^ y[0], x[1] ^ y[0], x[0] ^ y[1], x[1] ^ y[1]];
    let (from_x, from_y) = (offset.x - Vec4::new(0.0, 1.0, 0.0, 1.0), offset.y - Vec4::new(0.0, 0.0, 1.0, 1.0));
    // The four corners of one side of the cell at once: each has a gradient made of three bytes of its hash.
    let side = |z: u32, from_z: f32| {
        let hashes = edges.map(|edge| {
            let mixed = edge ^ z ^ seed;
            (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d)
        });
        let byte = |shift: u32| Vec4::from_array(hashes.map(|hash| ((hash << shift) as i32 >> 24) as f32));
        byte(0) * from_x + byte(8) * from_y + byte(16) * from_z
    };
    let fade = offset * offset * offset * (offset * (offset * 6.0 - 15.0) + 10.0);
    let (low, high) = (side(z[0], offset.z), side(z[1], offset.z - 1.0));
    let [a, b, c, d] = (low + (high - low) * fade.z).to_array();
    let (near, far) = (a + (b - a) * fade.x, c + (d - c) * fade.x);
    (near + (far - near) * fade.y) / 80.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_centred_bounded_and_smooth_far_from_the_origin() {
        let along =
            |step: i32| noise(DVec3::new(-8e5, 3e5, 6e5) + DVec3::new(0.011, 0.007, 0.003) * f64::from(step), 7);
        let values: Vec<f32> = (0..50_000).map(along).collect();
        assert!((values.iter().sum::<f32>() / 50_000.0).abs() < 0.03);
        assert!((0.6..1.5).contains(&values.iter().fold(0.0, |most: f32, value| most.max(value.abs()))));
        assert!(values.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.06));
    }
}
