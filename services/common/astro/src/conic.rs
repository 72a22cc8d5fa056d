//! Motion along a conic, in the universal anomaly χ, which serves ellipse, parabola, hyperbola and line alike.
//! α is the inverse of the semi-major axis, z = αχ², and C and S are Stumpff's functions.

use std::f64::consts::TAU;

use crate::State;

/// C(z) and S(z).
pub(crate) fn stumpff(z: f64) -> [f64; 2] {
    let root = z.abs().sqrt();
    if root < 1.0 {
        let series = |order: f64| {
            let term =
                |sum: f64, k: u8| 1.0 - sum * z / ((2.0 * f64::from(k) + order) * (2.0 * f64::from(k) + order - 1.0));
            (1..=9).rev().fold(1.0, term)
        };
        return [series(2.0) / 2.0, series(3.0) / 6.0];
    }
    let (sin, cos) = if z > 0.0 { libm::sincos(root) } else { (libm::sinh(root), libm::cosh(root)) };
    [(1.0 - cos) / z, (root - sin) / (z * root)]
}

/// Where a state is after so many seconds about a point mass, or before if they are negative.
pub fn conic_after(gm: f64, state: State, seconds: f64) -> State {
    let State { position, velocity } = state;
    let (radius, root_gm) = (position.length(), gm.sqrt());
    let (alpha, climb) = (2.0 / radius - velocity.dot(velocity) / gm, position.dot(velocity) / root_gm);
    let seconds = if alpha > 0.0 { seconds % (TAU / (root_gm * alpha * alpha.sqrt())) } else { seconds };
    // √GM times the time to reach χ, and the distance there, which is its slope.
    let reach = |chi: f64| {
        let z = alpha * chi * chi;
        let [c, s] = stumpff(z);
        let elapsed = chi * (radius + chi * (climb * c + (1.0 - alpha * radius) * chi * s));
        (elapsed, chi * chi * c + climb * chi * (1.0 - z * s) + radius * (1.0 - z * c), c, s)
    };

    // Newton's method, kept inside a bracket. No flight takes a hyperbolic anomaly past 40.
    let widest = if alpha > 0.0 { TAU / alpha.sqrt() } else { (40.0 / alpha.abs().sqrt()).min(1e12) };
    let (mut low, mut high) = if seconds < 0.0 { (-widest, 0.0) } else { (0.0, widest) };
    let (mut chi, mut last_step) = ((root_gm * seconds / radius).clamp(low, high), f64::MAX);
    for _ in 0..200 {
        let (elapsed, distance, ..) = reach(chi);
        let miss = elapsed - root_gm * seconds;
        *if miss > 0.0 { &mut high } else { &mut low } = chi;
        let step = miss / distance;
        if step.abs() <= 1e-14 * chi.abs() {
            chi -= step;
            break;
        }
        let is_sound = (low..=high).contains(&(chi - step)) && step.abs() < 0.6 * last_step;
        let next = if is_sound { chi - step } else { low.midpoint(high) };
        (last_step, chi) = ((next - chi).abs(), next);
        if last_step == 0.0 {
            break;
        }
    }
    let (_, distance, c, s) = reach(chi);
    let (f, g) = (1.0 - chi * chi * c / radius, seconds - chi * chi * chi * s / root_gm);
    let f_rate = root_gm * chi * (alpha * chi * chi * s - 1.0) / (radius * distance);
    State {
        position: position * f + velocity * g,
        velocity: position * f_rate + velocity * (1.0 - chi * chi * c / distance),
    }
}
