//! Runs a script of named phases. Nothing lives in the Lua machine between calls, so any machine can go on with it.

use std::sync::Arc;

use apsis_kernel::Context;
use apsis_lua::{Plain, Present, Sandbox, ScriptError, flight_table, read_command};
use apsis_messages::{Command, Event, Outcome, StarSystem, World};
use mlua::{Function, Lua, Table};
use serde::{Deserialize, Serialize};

use crate::planning;

/// A script that asks for more than this in one call has gone wrong.
const MOST_EFFECTS: usize = 256;

/// A script, and how far it has come.
#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    module: String,
    /// `None` is the one that the script names as its first.
    phase: Option<String>,
    state: Plain,
}

impl Run {
    pub(crate) fn new(module: String) -> Self {
        Self { module, phase: None, state: Plain::default() }
    }

    fn blame(&self, error: &mlua::Error) -> ScriptError {
        ScriptError::new(&format!("scripts/{}.lua", self.module.replace('.', "/")), error)
    }
}

/// What a script says about itself.
pub(crate) struct Heading {
    pub(crate) title: Option<String>,
    pub(crate) autopilot: Option<String>,
}

/// What a script is shown.
pub(crate) struct Sight<'a> {
    pub(crate) system: &'a Arc<StarSystem>,
    pub(crate) world: Arc<World>,
    pub(crate) events: Vec<&'a Event>,
}

/// What a script asked for. It happens only if the call ends well.
pub(crate) enum Effect {
    Send(Command),
    Say(String),
    Notice(String),
    End(Outcome, String),
}

pub(crate) struct Machine {
    sandbox: Sandbox,
}

fn record(lua: &Lua, effect: Effect) -> mlua::Result<()> {
    match lua.app_data_mut::<Vec<Effect>>() {
        Some(mut effects) if effects.len() < MOST_EFFECTS => {
            effects.push(effect);
            Ok(())
        }
        Some(_) => Err(mlua::Error::runtime(format!("more than {MOST_EFFECTS} calls to `game` in one update"))),
        None => Err(mlua::Error::runtime("`game` can be used only from a phase")),
    }
}

impl Machine {
    pub(crate) fn new(context: Context) -> mlua::Result<Self> {
        let sandbox = Sandbox::new(context.clone(), |lua, globals| {
            let game = lua.create_table()?;
            game.set(
                "send",
                lua.create_function(|lua, command| record(lua, Effect::Send(read_command(lua, command)?)))?,
            )?;
            game.set("say", lua.create_function(|lua, text| record(lua, Effect::Say(text)))?)?;
            game.set("notice", lua.create_function(|lua, text| record(lua, Effect::Notice(text)))?)?;
            game.set("succeed", lua.create_function(|lua, text| record(lua, Effect::End(Outcome::Success, text)))?)?;
            game.set("fail", lua.create_function(|lua, text| record(lua, Effect::End(Outcome::Failure, text)))?)?;
            planning::install(lua, &game, &context)?;
            globals.set("game", game)
        })?;
        Ok(Self { sandbox })
    }

    pub(crate) fn heading(&self, run: &Run) -> Result<Heading, ScriptError> {
        let read =
            |script: Table| Ok(Heading { title: script.raw_get("title")?, autopilot: script.raw_get("autopilot")? });
        self.sandbox.require(&run.module).and_then(read).map_err(|error| run.blame(&error))
    }

    /// Calls the present phase, which may name the next.
    pub(crate) fn update(&self, run: &mut Run, sight: &Sight) -> Result<Vec<Effect>, ScriptError> {
        let result = self.call_phase(run, sight);
        let effects = self.sandbox.lua().remove_app_data::<Vec<Effect>>();
        self.sandbox.lua().remove_app_data::<Present>();
        result.map(|()| effects.unwrap_or_default()).map_err(|error| run.blame(&error))
    }

    fn call_phase(&self, run: &mut Run, sight: &Sight) -> mlua::Result<()> {
        let lua = self.sandbox.lua();
        let script: Table = self.sandbox.require(&run.module)?;
        let missing = |what: &str| mlua::Error::runtime(format!("the script has no {what}"));
        let name = match &run.phase {
            Some(name) => name.clone(),
            None => script.raw_get::<Option<String>>("first")?.ok_or_else(|| missing("`first`"))?,
        };
        let phases = script.raw_get::<Option<Table>>("phases")?.ok_or_else(|| missing("`phases`"))?;
        let phase = phases.raw_get::<Option<Function>>(&*name)?.ok_or_else(|| missing(&format!("phase `{name}`")))?;

        let flight = flight_table(lua, sight.system, &sight.world, &sight.events)?;
        lua.set_app_data(Present(sight.system.clone(), sight.world.clone()));
        let state = run.state.to_value(lua)?;
        lua.set_app_data(Vec::<Effect>::new());
        let next: Option<String> = self.sandbox.call(&phase, (flight, &state))?;
        (run.state, run.phase) = (Plain::read(&state)?, Some(next.unwrap_or(name)));
        Ok(())
    }
}
