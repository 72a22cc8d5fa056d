//! The predictor service: a worker that says where a coast leads. It runs the very integrator that flies the vessel,
//! from the same state, so its line is the path flown. It knows nothing of parts, thrust or air.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

use std::f64::consts::TAU;

use apsis_astro::{Ephemeris, Leg};
use apsis_kernel::{Error, Packet, Service, Worker};
use apsis_messages::{Bulk, Inertial, Mark, MarkKind, Path, Predict, Time, Vector};

const POINTS_PER_LEG: i64 = 24;
const MOST_LEGS: usize = 400;
const LONGEST_S: f64 = 60.0 * 86_400.0;

pub fn service() -> Service {
    Service::worker("predictor", |_| Ok(Predictor { ephemeris: None })).answers::<Predict>()
}

struct Predictor {
    ephemeris: Option<Ephemeris>,
}

impl Worker for Predictor {
    fn answer(&mut self, request: &Packet) -> Result<Packet, Error> {
        let request: &Predict = request.get().ok_or("not a request for a path")?;
        self.ephemeris.take_if(|ephemeris| *ephemeris.system() != request.system);
        let ephemeris = self.ephemeris.get_or_insert_with(|| Ephemeris::new(request.system.clone()));
        let first =
            Leg::new(ephemeris, &request.coast).ok_or_else(|| format!("there is no body `{}`", request.coast.body))?;
        let path = Path {
            body: request.coast.body.clone(),
            times: Bulk::default(),
            points_m: Bulk::default(),
            marks: Vec::new(),
        };
        let mut plot = Plot { origin: first.body, ephemeris, path, turned: 0.0 };
        plot.follow(first, request.from);
        Ok(Packet::new(plot.path))
    }
}

/// A path as it is being drawn.
struct Plot<'a> {
    ephemeris: &'a mut Ephemeris,
    origin: usize,
    path: Path,
    /// The angle that the path has swept round its origin.
    turned: f64,
}

impl Plot<'_> {
    fn follow(&mut self, mut leg: Leg, from: Time) {
        for _ in 0..MOST_LEGS {
            if leg.end > from && (!self.add(&leg, from.max(leg.start)) || leg.end.since(from) > LONGEST_S) {
                return;
            }
            leg = leg.next(self.ephemeris);
        }
    }

    /// Adds a leg from a time in it, and says whether the path goes on.
    fn add(&mut self, leg: &Leg, start: Time) -> bool {
        let impact = leg.descends_below(self.ephemeris.system().bodies[leg.body].radius_m);
        let last = impact.unwrap_or(leg.end).max(start);
        let mut reached = start;
        for step in i64::from(!self.path.times.is_empty())..=POINTS_PER_LEG {
            reached = Time(start.0 + (last.0 - start.0) * step / POINTS_PER_LEG);
            let point = self.position(leg, reached).xyz;
            self.turned += self.path.points_m.last().map_or(0.0, |before| point.angle_between((*before).into()));
            self.path.times.0.push(reached.0);
            self.path.points_m.0.push(point.into());
            if self.turned >= TAU {
                break;
            }
        }
        for (time, is_periapsis) in leg.apsides().filter(|(time, _)| (start..=reached).contains(time)) {
            self.mark(leg, time, if is_periapsis { MarkKind::Periapsis } else { MarkKind::Apoapsis });
        }
        if impact.is_some() && reached == last {
            self.mark(leg, last, MarkKind::Impact);
        }
        impact.is_none() && self.turned < TAU
    }

    fn mark(&mut self, leg: &Leg, time: Time, kind: MarkKind) {
        let altitude_m = leg.at(time).position.length() - self.ephemeris.system().bodies[leg.body].radius_m;
        let position_m = self.position(leg, time);
        self.path.marks.push(Mark { kind, time, position_m, altitude_m });
    }

    fn position(&mut self, leg: &Leg, time: Time) -> Vector<Inertial> {
        leg.at(time).position
            + (self.ephemeris.state(leg.body, time) - self.ephemeris.state(self.origin, time)).position
    }
}
