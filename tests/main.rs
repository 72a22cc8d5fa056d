//! The game, tested from outside: through its command line, a real window and a real sound server.

mod astronomy;
mod bad_input;
mod chaos;
mod flight;
mod game;
mod layers;
mod picture;
mod recordings;
mod replacing;
mod replaying;
mod restarting;
mod window;
mod window_services;
