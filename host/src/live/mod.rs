//! A run in a window. The main thread has the window and its input, the conductor paces the ticks by the wall clock,
//! and the speaker feeds the sound device.

mod conductor;
mod keys;
mod speaker;
mod window;

pub(crate) use self::keys::key_names;
pub(crate) use self::window::fly;
