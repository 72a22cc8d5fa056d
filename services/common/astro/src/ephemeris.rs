//! Where the bodies are: integrated as n bodies on a fixed grid, outward from the system's epoch.
//! This is a pure function of system and time. What is kept here is only cache.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use apsis_messages::{Inertial, StarSystem, Time, Vector};
use glam::DVec3;

use crate::chebyshev::{self, Piece};
use crate::gravity::{oblateness, point_mass};
use crate::spin::Orientation;

/// How far from its epoch a system may be flown.
pub const RANGE_YEARS: f64 = 200.0;
/// Pieces between the states that are kept for good. A piece that was dropped is made again from the last of them.
const PIECES_PER_CHECKPOINT: u64 = 64;
const PIECES_KEPT: usize = 256;
/// A piece spans this many radians of the fastest orbit.
const PIECE_ANGLE: f64 = 0.4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct State {
    pub position: Vector<Inertial>,
    pub velocity: Vector<Inertial>,
}

impl std::ops::Sub for State {
    type Output = Self;
    fn sub(self, origin: Self) -> Self {
        Self { position: self.position - origin.position, velocity: self.velocity - origin.velocity }
    }
}

impl From<(DVec3, DVec3)> for State {
    fn from((position, velocity): (DVec3, DVec3)) -> Self {
        Self { position: Vector::new(position), velocity: Vector::new(velocity) }
    }
}

/// Whether a piece lies after the epoch, and how many lie between.
type Place = (bool, u64);

pub struct Ephemeris {
    system: Arc<StarSystem>,
    piece_us: i64,
    /// For each body, its parent and the radius of its sphere of influence.
    spheres: Vec<Option<(usize, f64)>>,
    checkpoints: BTreeMap<Place, Vec<(DVec3, DVec3)>>,
    pieces: BTreeMap<Place, Vec<Piece>>,
    oldest_first: VecDeque<Place>,
}

impl Ephemeris {
    pub fn new(system: Arc<StarSystem>) -> Self {
        let mut piece_s: f64 = 8.0 * 86_400.0;
        let mut spheres = Vec::new();
        for body in &system.bodies {
            let parent = body.parent.as_deref().and_then(|name| system.index_of(name));
            spheres.push(parent.map(|index| {
                let parent = &system.bodies[index];
                let distance = (body.position_m - parent.position_m).length();
                piece_s = piece_s.min(PIECE_ANGLE * (distance * distance * distance / parent.gm_m3_s2).sqrt());
                (index, distance * libm::pow(body.gm_m3_s2 / parent.gm_m3_s2, 0.4))
            }));
        }
        let start: Vec<_> = system.bodies.iter().map(|body| (body.position_m.xyz, body.velocity_m_s.xyz)).collect();
        let checkpoints = BTreeMap::from([((false, 0), start.clone()), ((true, 0), start)]);
        let piece_us = (piece_s as i64).max(1) * 1_000_000;
        Self { system, piece_us, spheres, checkpoints, pieces: BTreeMap::new(), oldest_first: VecDeque::new() }
    }

    pub fn system(&self) -> &Arc<StarSystem> {
        &self.system
    }

    /// A body's state from the system's barycentre.
    pub fn state(&mut self, body: usize, time: Time) -> State {
        let (pieces, seconds) = self.pieces_at(time, 0.0);
        pieces[body].at(seconds).into()
    }

    /// Each body's position from the centre of `origin`, `later_s` after `time`.
    pub(crate) fn positions_from(&mut self, origin: usize, time: Time, later_s: f64) -> impl Iterator<Item = DVec3> {
        let (pieces, seconds) = self.pieces_at(time, later_s);
        let centre = pieces[origin].at(seconds).0;
        let from_centre = move |(index, piece): (usize, &Piece)| {
            if index == origin { DVec3::ZERO } else { piece.at(seconds).0 - centre }
        };
        pieces.iter().enumerate().map(from_centre)
    }

    /// The body with the smallest sphere of influence round a point, and the point's state from that body.
    pub fn nearest_body(&mut self, body: usize, time: Time, state: State) -> (usize, State) {
        let centres: Vec<_> = self.positions_from(body, time, 0.0).collect();
        let radius = |index: usize| self.spheres[index].map_or(f64::MAX, |(_, radius)| radius);
        let holding = (0..centres.len()).filter(|&index| centres[index].distance(state.position.xyz) < radius(index));
        match holding.min_by(|a, b| radius(*a).total_cmp(&radius(*b))) {
            Some(nearest) if nearest != body => (nearest, state - (self.state(nearest, time) - self.state(body, time))),
            _ => (body, state),
        }
    }

    /// The pieces that cover a time, and the seconds from their start to it.
    fn pieces_at(&mut self, time: Time, later_s: f64) -> (&[Piece], f64) {
        let offset = time.plus(later_s).0 - self.system.epoch.0;
        let place = (offset >= 0, (offset / self.piece_us).unsigned_abs());
        if !self.pieces.contains_key(&place) {
            self.integrate_to(place);
        }
        (&self.pieces[&place], time.since(self.start_of(place)) + later_s)
    }

    fn start_of(&self, (forwards, count): Place) -> Time {
        Time(self.system.epoch.0 + if forwards { 1 } else { -1 } * count as i64 * self.piece_us)
    }

    fn integrate_to(&mut self, (forwards, wanted): Place) {
        let length_s = if forwards { 1.0 } else { -1.0 } * self.piece_us as f64 / 1e6;
        let ends = |pieces: &[Piece]| pieces.iter().map(|piece| piece.at(length_s)).collect::<Vec<_>>();
        let before = wanted.checked_sub(1).and_then(|count| self.pieces.get(&(forwards, count)));
        let (first, mut states) = before.map(|pieces| (wanted, ends(pieces))).unwrap_or_else(|| {
            let (place, states) = self.checkpoints.range(..=(forwards, wanted)).next_back().expect("the epoch is one");
            (place.1, states.clone())
        });
        for count in first..=wanted {
            let place = (forwards, count);
            if count % PIECES_PER_CHECKPOINT == 0 {
                self.checkpoints.insert(place, states.clone());
            }
            let pieces = self.step(&states, self.start_of(place), length_s);
            states = ends(&pieces);
            if self.pieces.insert(place, pieces).is_none() {
                self.oldest_first.push_back(place);
            }
            if self.oldest_first.len() > PIECES_KEPT {
                self.oldest_first.pop_front().and_then(|oldest| self.pieces.remove(&oldest));
            }
        }
    }

    fn step(&self, states: &[(DVec3, DVec3)], start: Time, length_s: f64) -> Vec<Piece> {
        let bodies = &self.system.bodies;
        let poles: Vec<_> = bodies.iter().map(|body| Orientation::of(body, start).pole.xyz).collect();
        chebyshev::step(states, length_s, |_, positions, accelerations| {
            accelerations.fill(DVec3::ZERO);
            for (i, j) in (0..bodies.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let apart = positions[i] - positions[j];
                let pull = point_mass(apart)
                    + oblateness(&bodies[j], poles[j], apart)
                    + oblateness(&bodies[i], poles[i], apart);
                accelerations[i] += pull * bodies[j].gm_m3_s2;
                accelerations[j] -= pull * bodies[i].gm_m3_s2;
            }
        })
    }
}
