//! Keeps the predictor's newest path for the active vessel, and plots it.

use std::sync::Arc;

use apsis_kernel::{Clock, Context, Pending, Priority};
use apsis_messages::{Coast, Frame, Line, MarkKind, Path, Predict, Situation, StarSystem, Vector, World};

use crate::camera::{PathStyle, Pin};
use crate::timeline::Moment;

#[derive(Default)]
pub(crate) struct Outlook {
    path: Option<Arc<Path>>,
    asked: Option<Pending<Path>>,
}

impl Outlook {
    /// Takes the last answer, and asks again. Without a predictor there is simply no path.
    pub(crate) fn refresh(&mut self, context: &Context, clock: Clock, system: &Arc<StarSystem>, world: &World) {
        let vessel = &world.vessels[0];
        if matches!(vessel.situation, Situation::Landed | Situation::Splashed | Situation::Destroyed) {
            return *self = Self::default();
        }
        let ask = || {
            context.ask(
                Predict { system: system.clone(), coast: Coast::of(vessel, world.time), from: world.time },
                Priority::Normal,
            )
        };
        if clock.stepped {
            self.path = ask().wait().ok();
        } else if let Some(reply) = self.asked.get_or_insert_with(ask).poll() {
            (self.path, self.asked) = (reply.ok(), Some(ask()));
        }
    }

    /// Adds the line from the vessel onwards, and a pin for each mark still ahead.
    pub(crate) fn plot(
        &self,
        style: PathStyle,
        system: &StarSystem,
        moment: &Moment,
        frame: &mut Frame,
        pins: &mut Vec<Pin>,
    ) {
        let Some((path, body)) = self.path.as_ref().and_then(|path| Some((path, system.index_of(&path.body)?))) else {
            return;
        };
        let centre = frame.bodies[body].offset_m;
        let ahead = path.times.iter().zip(path.points_m.iter()).filter(|(time, _)| **time > moment.time.0);
        let points = ahead.map(|(_, point)| centre + Vector::new((*point).into()));
        let points_m =
            std::iter::once(frame.vessels[0].offset_m).chain(points).map(|point| point.xyz.as_vec3().into()).collect();
        frame.lines.push(Line {
            points_m,
            width_px: style.width * crate::interface::pixels_per_point(frame.viewport),
            colour: style.colour,
        });

        for mark in path.marks.iter().filter(|mark| mark.time > moment.time) {
            let kind = match mark.kind {
                MarkKind::Apoapsis => "apoapsis",
                MarkKind::Periapsis => "periapsis",
                MarkKind::Impact => "impact",
            };
            let pin = Pin::new(kind, path.body.clone(), centre + mark.position_m, frame, system);
            pins.extend(pin.map(|pin| Pin {
                altitude_m: Some(mark.altitude_m),
                in_s: Some(mark.time.since(moment.time)),
                ..pin
            }));
        }
    }
}
