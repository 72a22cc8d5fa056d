//! The physics service: the core service that owns time and every vessel. It hears commands and says how the world
//! stands. It knows nothing of missions, keys or the camera.
//!
//! `flight` holds the state, and `tick` moves it on. A vessel is on rails (`coasting`, with `turning` and `engines`),
//! active (`forces`, then `flying` or `contact`), or at rest on the ground. `orders` and `guidance` are what it does
//! by itself, and `meeting` what it does to others.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod aerodynamics;
mod coasting;
mod contact;
mod engines;
mod flight;
mod flying;
mod forces;
mod guidance;
mod launch;
mod meeting;
mod orders;
mod pacing;
mod steering;
mod summary;
mod surroundings;
mod tick;
mod turning;
mod vessel;

use apsis_kernel::{Context, Core, Error, Inbox, Outbox, Service, Snapshot};
use apsis_messages::{
    Command, Event, Forces, Notice, Pace, Piloting, Probe, Setup, Stages, StarSystem, Structure, World,
};

use crate::flight::{Flight, Sender};
use crate::pacing::Pacing;
use crate::surroundings::Surroundings;

pub fn service() -> Service {
    Service::core("physics", |context| Ok(Physics { context, flight: None, pacing: Pacing::default() }))
        .hears::<Setup>()
        .hears::<Command>()
        .hears::<Piloting>()
        .hears::<Probe>()
        .says::<Forces>()
        .says::<StarSystem>()
        .says::<Structure>()
        .says::<Stages>()
        .says::<Event>()
        .says::<Notice>()
        .says::<World>()
        .says::<Pace>()
}

struct Physics {
    context: Context,
    /// `None` until the setup has come.
    flight: Option<(Flight, Surroundings)>,
    pacing: Pacing,
}

impl Core for Physics {
    fn step(&mut self, _: u64, inbox: &Inbox, outbox: &mut Outbox) -> Result<(), Error> {
        for packet in &inbox.packets {
            if let Some(setup) = packet.get::<Setup>() {
                let mut surroundings = Surroundings::new(setup.system.clone(), self.context.clone());
                self.flight = Some((Flight::new(setup, &mut surroundings)?, surroundings));
                outbox.forward(setup.system.clone().into());
            }
            let Some((flight, _)) = &mut self.flight else { continue };
            let piloted = packet.get::<Piloting>().filter(|_| flight.autopilot).map(|piloting| &piloting.command);
            if let Some(command) = piloted.or(packet.get()) {
                self.pacing.obey(command);
                if let Err(text) = flight.obey(command, piloted.map_or(Sender::Other, |_| Sender::Autopilot)) {
                    outbox.send(Notice { text });
                }
            }
        }
        if let Some((flight, surroundings)) = &mut self.flight {
            let pace = flight.advance(&mut self.pacing, surroundings)?;
            // A mission has its first word before any time passes.
            flight.awaits_logic |= inbox.all::<Setup>().next().is_some();
            if inbox.all::<Probe>().next().is_some() {
                flight.probe(surroundings, outbox);
            }
            flight.report(pace, surroundings, outbox);
        }
        Ok(())
    }

    fn snapshot(&self) -> Result<Snapshot, Error> {
        let flight = self.flight.as_ref().map(|(flight, _)| flight);
        Snapshot::new(&(flight, &self.pacing), &flight)
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let (flight, pacing): (Option<Flight>, _) = snapshot.read()?;
        if flight.as_ref().is_some_and(|flight| !flight.is_sound()) {
            return Err("the saved flight is inconsistent".into());
        }
        self.pacing = pacing;
        self.flight = flight.map(|mut flight| {
            flight.vessels.iter_mut().for_each(|vessel| vessel.refit());
            let surroundings = Surroundings::new(flight.system.clone(), self.context.clone());
            (flight, surroundings)
        });
        Ok(())
    }
}
