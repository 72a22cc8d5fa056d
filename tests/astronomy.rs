//! The stock solar system, against published figures.

use std::sync::Arc;

use apsis_astro::{Ephemeris, Orientation, ambient, latitude_longitude_deg, osculating_orbit};
use apsis_kernel::{Kernel, Options};
use apsis_messages::{MarkKind, Predict, Setup, StarSystem, Time, Vector, World};
use glam::DVec3;

use crate::game::{Game, LOW_ORBIT, table, vector};

type Row = std::collections::BTreeMap<String, String>;

fn sol() -> Arc<StarSystem> {
    let game = Game::new();
    game.fly("orbit --for 0 --record a.mcap");
    serde_json::from_value::<Setup>(game.messages("a.mcap", "journal")[0]["message"]["data"].clone()).unwrap().system
}

fn cell(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

fn columns(row: &Row, names: [&str; 3]) -> DVec3 {
    names.map(|name| cell(row, name)).into()
}

#[test]
fn the_air_is_the_us_standard_atmosphere() {
    let system = sol();
    for row in table("us1976.csv") {
        let air = ambient(system.body("earth").unwrap(), cell(&row, "altitude_m"));
        for (ours, column) in [
            (air.pressure_pa, "pressure_pa"),
            (air.density_kg_m3, "density_kg_m3"),
            (air.sound_speed_m_s, "speed_of_sound_m_s"),
        ] {
            assert!((ours / cell(&row, column) - 1.0).abs() < 1e-3, "{row:?}: {column} is {ours}");
        }
    }
}

#[test]
fn elements_agree_with_spice() {
    for row in table("elements.csv") {
        let (position, velocity) =
            (columns(&row, ["x_m", "y_m", "z_m"]), columns(&row, ["vx_m_s", "vy_m_s", "vz_m_s"]));
        let orbit = osculating_orbit(cell(&row, "mu_m3_s2"), Vector::new(position), Vector::new(velocity), Vector::Z);
        assert!((orbit.periapsis_m / cell(&row, "periapsis_m") - 1.0).abs() < 1e-9, "{row:?}");
        assert!((orbit.eccentricity - cell(&row, "e")).abs() < 1e-9, "{row:?}");
        assert!((orbit.inclination_deg.to_radians() - cell(&row, "i_rad")).abs() < 1e-9, "{row:?}");
        assert!(cell(&row, "e") == 1.0 || orbit.apoapsis_m.is_none() == (cell(&row, "e") > 1.0), "{row:?}");
    }
}

/// The planets are not in the system yet, and what they would pull is the error.
#[test]
fn the_sun_and_the_moon_follow_de440_for_a_month() {
    let (rows, mut ephemeris) = (table("de440.csv"), Ephemeris::new(sol()));
    let time = Time::from_julian_date(cell(&rows[0], "jd_tdb"));
    let [sun, earth, moon] =
        [0, 1, 2].map(|body| ephemeris.state(body, time).position.xyz - columns(&rows[body], ["x_m", "y_m", "z_m"]));
    assert!(
        (moon - earth).length() < 1.5e3 && (sun - earth).length() < 400e3,
        "{} {}",
        (moon - earth).length(),
        (sun - earth).length()
    );
}

#[test]
fn the_bodies_are_where_they_are_whatever_was_asked_before() {
    let (system, year) = (sol(), 365.25 * 86_400.0);
    let mut travelled = Ephemeris::new(system.clone());
    for years in [9.0, -3.0, 0.5, 8.99, -0.001, 4.0] {
        let time = Time(0).plus(years * year);
        assert_eq!(travelled.state(2, time), Ephemeris::new(system.clone()).state(2, time));
    }
}

/// At the March equinox of 2000, 07:35 UTC, the Sun stood over the equator, 7.4 minutes behind the mean Sun.
#[test]
fn the_earth_turns_in_step_with_the_sun() {
    let (system, time) = (sol(), Time::from_julian_date(2_451_623.5 + (7.0 * 60.0 + 35.0) / 1440.0));
    let mut ephemeris = Ephemeris::new(system.clone());
    let sun = (ephemeris.state(0, time) - ephemeris.state(1, time)).position;
    let (latitude, longitude) =
        latitude_longitude_deg(Orientation::of(&system.bodies[1], time).rotation.inverse() * sun);
    assert!(latitude.abs() < 0.01 && (longitude - (720.0 - 455.0 + 7.4) / 4.0).abs() < 0.4, "{latitude} {longitude}");
}

#[test]
fn the_predicted_path_is_the_one_that_is_flown() {
    let game = Game::new();
    game.scenario("probe", "earth", LOW_ORBIT).fly("start.toml --for 100 --warp 100 --record a.mcap");
    let world: World = serde_json::from_value(game.messages("a.mcap", "track").pop().unwrap()).unwrap();
    let (kernel, _sequencer) = Kernel::start(vec![apsis_predictor::service()], Options::default()).unwrap();
    let path = kernel
        .context()
        .call(Predict { system: sol(), coast: world.vessels[0].coast.clone().unwrap(), from: world.time })
        .unwrap();

    let (time, point) = (Time(*path.times.last().unwrap()), *path.points_m.last().unwrap());
    assert!((time.since(world.time) / world.vessels[0].orbit.period_s.unwrap() - 1.0).abs() < 0.01);
    let flown = game.fly(&format!("start.toml --for {} --warp 1000", time.seconds()));
    assert_eq!(vector(&flown["vessels"][0]["position_m"]), point.into());
    assert!(
        [MarkKind::Apoapsis, MarkKind::Periapsis].iter().all(|kind| path.marks.iter().any(|mark| mark.kind == *kind))
    );
}
