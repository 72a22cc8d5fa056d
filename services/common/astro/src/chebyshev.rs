//! Integrates x'' = a(t, x) over one step by Picard iteration at Chebyshev nodes (Clenshaw and Norton, 1963).
//! The result is a polynomial, so a step is also the way that its stretch of path is stored and sampled.
//!
//! τ runs from −1 to 1 over the step, h is half its length, and T_k is the k-th Chebyshev polynomial.

use std::f64::consts::PI;
use std::sync::LazyLock;

use glam::DVec3;

pub(crate) const NODES: usize = 13;
/// Integrating twice raises the degree by two.
const TERMS: usize = NODES + 2;
const MOST_ITERATIONS: usize = 24;

struct Tables {
    tau: [f64; NODES],
    /// The terms of the first and second integral from τ = −1 of a function that is 1 at one node, and 0 at the rest.
    once: [[f64; TERMS]; NODES],
    twice: [[f64; TERMS]; NODES],
    /// `twice[source]`, evaluated at each node: `[node][source]`.
    twice_at_nodes: [[f64; NODES]; NODES],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let last = (NODES - 1) as f64;
    let angle = |node: usize| PI * (1.0 - node as f64 / last);
    let end_weight = |index: usize| if index == 0 || index == NODES - 1 { 0.5 } else { 1.0 };
    let cardinal = |node: usize| -> [f64; TERMS] {
        let term = |k: usize| 2.0 / last * end_weight(node) * end_weight(k) * libm::cos(k as f64 * angle(node));
        std::array::from_fn(|k| if k < NODES { term(k) } else { 0.0 })
    };
    let tau: [f64; NODES] = std::array::from_fn(|node| libm::cos(angle(node)));
    let once: [_; NODES] = std::array::from_fn(|node| integral(&cardinal(node)));
    let twice: [_; NODES] = std::array::from_fn(|node| integral(&once[node]));
    let twice_at_nodes = tau.map(|tau| twice.map(|terms| terms.iter().zip(basis(tau)).map(|(c, t)| c * t).sum()));
    Tables { tau, once, twice, twice_at_nodes }
});

/// The terms of the integral that is zero at τ = −1.
fn integral(terms: &[f64; TERMS]) -> [f64; TERMS] {
    let mut result = [0.0; TERMS];
    for k in 1..TERMS {
        let before = if k == 1 { 2.0 * terms[0] } else { terms[k - 1] };
        result[k] = (before - terms.get(k + 1).unwrap_or(&0.0)) / (2 * k) as f64;
        result[0] += if k % 2 == 1 { result[k] } else { -result[k] };
    }
    result
}

fn basis(tau: f64) -> [f64; TERMS] {
    let mut values = [1.0; TERMS];
    values[1] = tau;
    for k in 2..TERMS {
        values[k] = 2.0 * tau * values[k - 1] - values[k - 2];
    }
    values
}

fn combine<const N: usize>(weights: [f64; N], vectors: &[DVec3; N]) -> DVec3 {
    weights.iter().zip(vectors).fold(DVec3::ZERO, |sum, (weight, vector)| sum + *vector * *weight)
}

/// Seconds from the start of a step to each of its nodes.
pub(crate) fn node_times(length_s: f64) -> [f64; NODES] {
    TABLES.tau.map(|tau| (tau + 1.0) * length_s / 2.0)
}

/// One body's path over one step, which may run backwards.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    length_s: f64,
    position: DVec3,
    velocity: DVec3,
    /// What acceleration adds to uniform motion. Kept apart from it, so that large coordinates cost no precision.
    position_terms: [DVec3; TERMS],
    velocity_terms: [DVec3; TERMS],
}

impl Piece {
    /// Position and velocity, so many seconds after the start.
    pub(crate) fn at(&self, seconds: f64) -> (DVec3, DVec3) {
        if seconds == 0.0 {
            return (self.position, self.velocity);
        }
        let basis = basis(2.0 * seconds / self.length_s - 1.0);
        let moved = self.velocity * seconds + combine(basis, &self.position_terms);
        (self.position + moved, self.velocity + combine(basis, &self.velocity_terms))
    }
}

/// Steps some bodies together. `accelerate(node, positions, accelerations)` gives the field at one node.
pub(crate) fn step(
    states: &[(DVec3, DVec3)],
    length_s: f64,
    mut accelerate: impl FnMut(usize, &[DVec3], &mut [DVec3]),
) -> Vec<Piece> {
    let tables = &*TABLES;
    let (times, h) = (node_times(length_s), length_s / 2.0);
    let mut positions: Vec<_> = states.iter().map(|state| state.0).collect();
    let mut found = vec![DVec3::ZERO; states.len()];
    accelerate(0, &positions, &mut found);
    let mut accelerations: Vec<_> = found.iter().map(|first| [*first; NODES]).collect();

    for _ in 0..MOST_ITERATIONS {
        let mut settled = true;
        for node in 1..NODES {
            for ((position, (x0, v0)), own) in positions.iter_mut().zip(states).zip(&accelerations) {
                *position = *x0 + (*v0 * times[node] + combine(tables.twice_at_nodes[node], own) * (h * h));
            }
            accelerate(node, &positions, &mut found);
            for (own, new) in accelerations.iter_mut().zip(&found) {
                settled &= own[node].distance_squared(*new) <= 1e-26 * new.length_squared();
                own[node] = *new;
            }
        }
        if settled {
            break;
        }
    }

    let terms = |table: &[[f64; TERMS]; NODES], own: &[DVec3; NODES], scale: f64| {
        std::array::from_fn(|k| combine(std::array::from_fn(|node| table[node][k]), own) * scale)
    };
    let piece = |(&(position, velocity), own)| Piece {
        length_s,
        position,
        velocity,
        position_terms: terms(&tables.twice, own, h * h),
        velocity_terms: terms(&tables.once, own, h),
    };
    states.iter().zip(&accelerations).map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spring_follows_its_closed_form_both_ways() {
        for length in [0.7, -0.7] {
            let piece = &step(&[(DVec3::X, DVec3::Y)], length, |_, x, a| a[0] = -x[0])[0];
            for seconds in [0.1 * length, 0.5 * length, length] {
                let (sin, cos) = libm::sincos(seconds);
                let (position, velocity) = piece.at(seconds);
                assert!(position.distance(DVec3::new(cos, sin, 0.0)) < 1e-14);
                assert!(velocity.distance(DVec3::new(-sin, cos, 0.0)) < 1e-14);
            }
        }
    }
}
