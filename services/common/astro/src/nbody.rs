//! One step of all the integrated bodies together.
//!
//! Most pairs are far apart, and their pull hardly changes as the paths are improved. So only the close pairs are
//! worked out in every iteration, and the rest twice.

use glam::DVec3;

use crate::State;
use crate::chebyshev::{Guess, Lanes, MOST_ITERATIONS, NODES, Nodes, Piece, length, wide};
use crate::gravity::{Bulge, point_mass};

const LIGHT_M_S: f64 = 299_792_458.0;
/// When the pulls change by less than the first share, the distant pairs and relativity are worked out. At the second
/// the distant pairs are again. The iteration after the third would change nothing but rounding.
const TOLERANCES: [f64; 3] = [1e-4, 1e-8, 2e-12];
/// A pair is distant if an error of position would grow by less than this share over the step, through its pull.
const DISTANT: f64 = 1e-5;

/// What the bodies feel.
pub(crate) struct Forces {
    pub(crate) gms: Vec<f64>,
    /// A planet, a moon of it, and the planet's bulge.
    pub(crate) bulges: Vec<(usize, usize, Bulge)>,
    pub(crate) relativity: bool,
}

pub(crate) fn step(forces: &Forces, states: &[State], length_s: f64) -> Vec<Piece> {
    wide!(iterate(forces, states, length_s))
}

#[inline(always)]
fn iterate(forces: &Forces, states: &[State], length_s: f64) -> Vec<Piece> {
    let (gms, count) = (&forces.gms, states.len());
    let (mut close, mut distant, mut first_pulls) = (Vec::new(), Vec::new(), vec![DVec3::ZERO; count]);
    for (i, j) in (1..count).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let apart = (states[i].position - states[j].position).xyz;
        let (squared, growth) = (apart.length_squared(), (gms[i] + gms[j]) * length_s * length_s / DISTANT);
        if j > 0 && growth * growth < squared * squared * squared {
            distant.push([i, j]);
            continue;
        }
        close.push([i, j]);
        first_pulls[i] += point_mass(apart) * gms[j];
        first_pulls[j] -= point_mass(apart) * gms[i];
    }
    let mut guesses: Vec<_> =
        states.iter().zip(first_pulls).map(|(state, pull)| Guess::new(*state, length_s, pull)).collect();
    let [mut positions, mut pulls, mut slow, mut relativity] = [(); 4].map(|()| vec![Nodes::default(); count]);
    let (mut stage, mut is_new_stage) = (0, false);
    for _ in 0..MOST_ITERATIONS {
        for (position, guess) in positions.iter_mut().zip(&guesses) {
            *position = guess.positions();
        }
        if is_new_stage {
            if stage == 1 && forces.relativity {
                einstein(gms, &guesses, &positions, &mut relativity);
            }
            slow.copy_from_slice(&relativity);
            newton(gms, &distant, &positions, &mut slow);
        }
        pulls.copy_from_slice(&slow);
        newton(gms, &close, &positions, &mut pulls);
        for &(planet, moon, bulge) in &forces.bulges {
            attract(gms, [moon, planet], &positions, &mut pulls, |offset| bulge.pull(offset));
        }
        is_new_stage = true;
        for (guess, pull) in guesses.iter_mut().zip(&pulls) {
            is_new_stage &= guess.improve(pull, TOLERANCES[stage]);
        }
        stage += usize::from(is_new_stage);
        if stage == TOLERANCES.len() {
            break;
        }
    }
    let mut pieces = Vec::with_capacity(guesses.len());
    for guess in &guesses {
        pieces.push(guess.piece());
    }
    pieces
}

#[inline(always)]
fn newton(gms: &[f64], pairs: &[[usize; 2]], positions: &[Nodes], pulls: &mut [Nodes]) {
    for pair in pairs {
        attract(gms, *pair, positions, pulls, point_mass);
    }
}

/// `law` gives the first body's acceleration from its offset, for a GM of 1.
#[inline(always)]
fn attract(gms: &[f64], [i, j]: [usize; 2], positions: &[Nodes], pulls: &mut [Nodes], law: impl Fn(DVec3) -> DVec3) {
    let (here, there, mut unit) = (&positions[i], &positions[j], Nodes::default());
    for node in 0..NODES {
        unit.set(node, law(here.at(node) - there.at(node)));
    }
    for (body, gm) in [(i, gms[j]), (j, -gms[i])] {
        let sum = &mut pulls[body];
        for node in 0..NODES {
            sum.add(node, unit.at(node) * gm);
        }
    }
}

/// What the Einstein–Infeld–Hoffmann equations add to Newton's: the first post-Newtonian order, with β = γ = 1.
#[inline(always)]
fn einstein(gms: &[f64], guesses: &[Guess], positions: &[Nodes], corrections: &mut [Nodes]) {
    let others = |i: usize| (0..gms.len()).filter(move |j| *j != i);
    let (mut velocities, mut potentials) = (Vec::with_capacity(gms.len()), Vec::<Lanes>::with_capacity(gms.len()));
    for (i, guess) in guesses.iter().enumerate() {
        let mut potential = [0.0; NODES];
        for j in others(i) {
            for (node, sum) in potential.iter_mut().enumerate() {
                *sum += gms[j] / length(positions[i].at(node) - positions[j].at(node));
            }
        }
        velocities.push(guess.velocities());
        potentials.push(potential);
    }
    for (i, correction) in corrections.iter_mut().enumerate() {
        let mut sum = Nodes::default();
        for j in others(i) {
            let (accelerations, gm) = (guesses[j].accelerations(), gms[j] / (LIGHT_M_S * LIGHT_M_S));
            let (x_i, x_j, v_i, v_j) = (&positions[i], &positions[j], &velocities[i], &velocities[j]);
            let (u_i, u_j) = (&potentials[i], &potentials[j]);
            for node in 0..NODES {
                let (v_i, v_j, a_j) = (v_i.at(node), v_j.at(node), accelerations.at(node));
                let towards = x_j.at(node) - x_i.at(node);
                let inverse = 1.0 / length(towards);
                let along = towards.dot(v_j) * inverse;
                let speeds = v_i.dot(v_i) + 2.0 * v_j.dot(v_j) - 4.0 * v_i.dot(v_j) - 1.5 * along * along;
                let factor = speeds - 4.0 * u_i[node] - u_j[node] + 0.5 * towards.dot(a_j);
                let swirl = (v_j - v_i) * towards.dot(4.0 * v_i - 3.0 * v_j);
                sum.add(node, ((towards * factor + swirl) * (inverse * inverse) + 3.5 * a_j) * (gm * inverse));
            }
        }
        *correction = sum;
    }
}
