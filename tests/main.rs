//! The game, tested from outside: through its command line, a real window and a real sound server.

mod astronomy;
mod bad_input;
mod flight;
mod game;
mod layers;
mod picture;
mod recordings;
mod window;
