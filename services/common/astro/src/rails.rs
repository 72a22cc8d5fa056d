//! Coasting. A path is a chain of legs, each decided by its starting state alone, so that neither warp nor who
//! computes it can change it.

use apsis_messages::{Coast, Time, Vector};

use crate::chebyshev::{self, Piece};
use crate::{Ephemeris, Field, Orientation, State};

/// A leg lasts this share of the time in which the nearest pull changes. It keeps the error near rounding.
const SHARE_OF_TIME_SCALE: f64 = 0.3;
const LONGEST_LEG_S: f64 = 86_400.0;
/// A leg is searched for a crossing in this many stretches.
const STRETCHES: i64 = 8;

/// One step of a coast.
#[derive(Clone, Debug)]
pub struct Leg {
    pub body: usize,
    pub start: Time,
    pub end: Time,
    piece: Piece,
}

impl Leg {
    /// The leg that starts at a state, if its body is in the system.
    pub fn new(ephemeris: &mut Ephemeris, coast: &Coast) -> Option<Self> {
        let body = ephemeris.system().index_of(&coast.body)?;
        Some(Self::from_state(
            ephemeris,
            body,
            coast.time,
            State { position: coast.position_m, velocity: coast.velocity_m_s },
        ))
    }

    pub fn from_state(ephemeris: &mut Ephemeris, body: usize, start: Time, state: State) -> Self {
        let system = ephemeris.system().clone();
        let centre = ephemeris.state(body, start);
        let mut length_s = LONGEST_LEG_S;
        for (index, other) in system.bodies.iter().enumerate() {
            let relative = state - (ephemeris.state(index, start) - centre);
            let distance = relative.position.length().max(other.radius_m / 2.0);
            let speed = relative.velocity.length().max((other.gm_m3_s2 / distance).sqrt());
            length_s = length_s.min(SHARE_OF_TIME_SCALE * distance / speed);
        }
        let end = start.plus(length_s.max(1e-3));
        let length_s = end.since(start);

        let pole = Orientation::of(&system.bodies[body], start).pole;
        let fields = chebyshev::node_times(length_s).map(|later_s| Field::new(ephemeris, body, pole, start, later_s));
        let mut pieces = chebyshev::step(&[(state.position.xyz, state.velocity.xyz)], length_s, |node, at, found| {
            found[0] = fields[node].at(&system, Vector::new(at[0])).xyz;
        });
        Self { body, start, end, piece: pieces.remove(0) }
    }

    /// The leg after this one, about whichever body is then the nearest.
    pub fn next(&self, ephemeris: &mut Ephemeris) -> Self {
        let (body, state) = ephemeris.nearest_body(self.body, self.end, self.at(self.end));
        Self::from_state(ephemeris, body, self.end, state)
    }

    /// The state that makes this leg again.
    pub fn coast(&self, ephemeris: &Ephemeris) -> Coast {
        let State { position, velocity } = self.at(self.start);
        let body = ephemeris.system().bodies[self.body].name.clone();
        Coast { body, time: self.start, position_m: position, velocity_m_s: velocity }
    }

    /// The state from the body's centre, at a time within the leg.
    pub fn at(&self, time: Time) -> State {
        self.piece.at(time.since(self.start)).into()
    }

    /// The first time in the leg at which the distance from the body's centre is below `radius_m`.
    pub fn descends_below(&self, radius_m: f64) -> Option<Time> {
        let below = |state: State| state.position.length() < radius_m;
        if below(self.at(self.start)) {
            return Some(self.start);
        }
        self.stretches().find_map(|(from, to)| {
            // A dip that starts and ends above the radius is at its lowest at periapsis.
            let lowest =
                self.apsis_between(from, to).filter(|(_, is_periapsis)| *is_periapsis).map_or(to, |(time, _)| time);
            below(self.at(lowest)).then(|| self.bisect(from, lowest, below))
        })
    }

    /// The times at which the distance from the body's centre turns, each with whether it is a periapsis.
    pub fn apsides(&self) -> impl Iterator<Item = (Time, bool)> {
        self.stretches().filter_map(|(from, to)| self.apsis_between(from, to))
    }

    fn apsis_between(&self, from: Time, to: Time) -> Option<(Time, bool)> {
        let climbs = |state: State| state.position.dot(state.velocity) > 0.0;
        let at_end = climbs(self.at(to));
        (climbs(self.at(from)) != at_end).then(|| (self.bisect(from, to, |state| climbs(state) == at_end), at_end))
    }

    fn stretches(&self) -> impl Iterator<Item = (Time, Time)> {
        let at = |index| Time(self.start.0 + (self.end.0 - self.start.0) * index / STRETCHES);
        (0..STRETCHES).map(move |index| (at(index), at(index + 1)))
    }

    /// The first microsecond at which `holds`, which is false at `from` and true at `to`.
    fn bisect(&self, mut from: Time, mut to: Time, holds: impl Fn(State) -> bool) -> Time {
        while to.0 - from.0 > 1 {
            let middle = Time(from.0.midpoint(to.0));
            *if holds(self.at(middle)) { &mut to } else { &mut from } = middle;
        }
        to
    }
}
