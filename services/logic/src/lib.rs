//! The logic service: the core service that runs the Lua that affects the world, which is the mission and the
//! autopilot. It acts only through the commands that a player has. It knows nothing of the interface.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod planning;
mod script;

use std::sync::Arc;

use apsis_kernel::{Core, Error, Inbox, Outbox, Service, Snapshot};
use apsis_lua::ScriptError;
use apsis_messages::{Command, Event, Mission, Notice, Outcome, Piloting, STEP_US, Setup, StarSystem, Time, World};
use serde::{Deserialize, Serialize};

use crate::script::{Effect, Machine, Run, Sight};

/// Scripts run this often, and at once after an event.
const UPDATE_EVERY_US: i64 = 4 * STEP_US;
/// The autopilot of a flight whose mission names none.
const DEFAULT_AUTOPILOT: &str = "ascent";

pub fn service() -> Service {
    Service::core("logic", |context| {
        Ok(Logic { machine: Machine::new(context).map_err(|error| error.to_string())?, state: State::default() })
    })
    .hears::<Setup>()
    .hears::<World>()
    .hears::<Event>()
    .says::<Command>()
    .says::<Piloting>()
    .says::<Mission>()
    .says::<Notice>()
}

struct Logic {
    machine: Machine,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    system: Option<Arc<StarSystem>>,
    status: Mission,
    /// Until it has ended.
    mission: Option<Run>,
    autopilot_name: String,
    /// While it has the controls.
    autopilot: Option<Run>,
    /// The autopilot has given the controls back, and physics has yet to say so.
    released: bool,
    last_update: Option<Time>,
}

impl Logic {
    fn begin(&mut self, setup: &Setup) {
        self.state =
            State { system: Some(setup.system.clone()), autopilot_name: DEFAULT_AUTOPILOT.into(), ..State::default() };
        let Some(name) = &setup.mission else { return };
        let run = Run::new(format!("missions.{name}"));
        match self.machine.heading(&run) {
            Ok(heading) => {
                self.state.status.title = heading.title.unwrap_or_else(|| name.to_string());
                self.state.autopilot_name = heading.autopilot.unwrap_or_else(|| DEFAULT_AUTOPILOT.into());
                self.state.mission = Some(run);
            }
            Err(error) => {
                self.state.status.title = name.to_string();
                self.end_mission(Outcome::Failure, report(&error));
            }
        }
    }

    fn end_mission(&mut self, outcome: Outcome, text: String) {
        (self.state.mission, self.state.status.outcome, self.state.status.text) = (None, outcome, text);
    }

    fn update(&mut self, world: Arc<World>, events: Vec<&Event>, outbox: &mut Outbox) {
        let state = &mut self.state;
        if !world.autopilot {
            (state.autopilot, state.released) = (None, false);
            state.status.autopilot.clear();
        } else if state.autopilot.is_none() && !state.released {
            state.autopilot = Some(Run::new(format!("autopilots.{}", state.autopilot_name)));
        }
        let is_due =
            state.last_update.is_none_or(|last| world.time.0 - last.0 >= UPDATE_EVERY_US) || !events.is_empty();
        let Some(system) =
            state.system.clone().filter(|_| is_due && (state.mission.is_some() || state.autopilot.is_some()))
        else {
            return;
        };
        state.last_update = Some(world.time);
        let sight = Sight { system: &system, world, events };
        self.fly(&sight, outbox);
        self.judge(&sight, outbox);
    }

    fn fly(&mut self, sight: &Sight, outbox: &mut Outbox) {
        let Some(run) = &mut self.state.autopilot else { return };
        let effects =
            self.machine.update(run, sight).unwrap_or_else(|error| vec![Effect::End(Outcome::Failure, report(&error))]);
        for effect in effects {
            match effect {
                Effect::Send(command) => outbox.send(Piloting { command }),
                Effect::Say(text) => self.state.status.autopilot = text,
                Effect::Notice(text) => outbox.send(Notice { text }),
                Effect::End(_, text) => {
                    outbox.send(Notice { text });
                    outbox.send(Piloting { command: Command::Autopilot { on: false } });
                    (self.state.autopilot, self.state.released) = (None, true);
                }
            }
        }
    }

    fn judge(&mut self, sight: &Sight, outbox: &mut Outbox) {
        let Some(run) = &mut self.state.mission else { return };
        let effects =
            self.machine.update(run, sight).unwrap_or_else(|error| vec![Effect::End(Outcome::Failure, report(&error))]);
        for effect in effects {
            match effect {
                Effect::Send(command) => outbox.send(command),
                Effect::Say(text) => self.state.status.text = text,
                Effect::Notice(text) => outbox.send(Notice { text }),
                Effect::End(outcome, text) => return self.end_mission(outcome, text),
            }
        }
    }
}

/// Logs a script's failure with its place, and returns what the flight's state may keep of it. A mod's file has
/// another path on each machine, so the place stays out of that.
fn report(error: &ScriptError) -> String {
    tracing::error!("{error}");
    "A script failed. The log says where.".into()
}

impl Core for Logic {
    fn step(&mut self, _: u64, inbox: &Inbox, outbox: &mut Outbox) -> Result<(), Error> {
        let before = self.state.status.clone();
        let setup = inbox.all::<Setup>().last();
        if let Some(setup) = setup {
            self.begin(setup);
        } else if let Some(world) = inbox.last::<World>() {
            self.update(world, inbox.all().collect(), outbox);
        }
        if setup.is_some() || self.state.status != before {
            outbox.send(self.state.status.clone());
        }
        Ok(())
    }

    fn snapshot(&self) -> Result<Snapshot, Error> {
        // When the scripts last ran depends on the warp, which is no part of the hash.
        let State { system, status, mission, autopilot_name, autopilot, released, last_update: _ } = &self.state;
        Snapshot::new(&self.state, &(system, status, mission, autopilot_name, autopilot, released))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.state = snapshot.read()?;
        Ok(())
    }
}
