//! The game's data as scripts see it.

use apsis_messages::{Body, Command, Name};
use mlua::serde::SerializeOptions;
use mlua::{Lua, LuaSerdeExt, Value};
use serde::Serialize;

/// What a script is told about a body.
#[derive(Serialize)]
pub struct BodyFacts {
    name: Name,
    title: Name,
    gm_m3_s2: f64,
    radius_m: f64,
    /// 0 without air.
    air_top_m: f64,
}

impl From<&Body> for BodyFacts {
    fn from(body: &Body) -> Self {
        let air_top_m = body.air.as_ref().map_or(0.0, |air| air.top_m);
        Self {
            name: body.name.clone(),
            title: body.title.clone(),
            gm_m3_s2: body.gm_m3_s2,
            radius_m: body.radius_m,
            air_top_m,
        }
    }
}

/// Converts to plain tables, with `nil` for what is absent.
pub fn to_lua<T: Serialize + ?Sized>(lua: &Lua, value: &T) -> mlua::Result<Value> {
    let options = SerializeOptions::new().serialize_none_to_null(false).serialize_unit_to_null(false);
    lua.to_value_with(value, options.set_array_metatable(false))
}

/// Reads a command that a script sends.
pub fn read_command(lua: &Lua, value: Value) -> mlua::Result<Command> {
    let command: Command = lua.from_value(value)?;
    apsis_kernel::digest(&command).map_err(mlua::Error::runtime)?;
    match command {
        Command::StopAt { .. } => Err(mlua::Error::runtime("only the host may say when time stops")),
        command => Ok(command),
    }
}
