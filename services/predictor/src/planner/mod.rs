//! Devises a burn. Each aim makes a guess from conics (`nearby`, `transfer`), and `trial` then flies the guess as a
//! burn of finite length under every body's pull, and mends it until it does what was asked (`approach`).
//! An error is for the player to read.

mod approach;
mod nearby;
mod porkchop;
mod transfer;
mod trial;

use apsis_astro::Ephemeris;
use apsis_kernel::Error;
use apsis_messages::{Advice, Aim, Devise, MOST_BURNS};

use self::porkchop::Route;
use self::trial::Trials;
use crate::quarry::Quarry;

pub(crate) fn advise(ephemeris: &mut Ephemeris, request: &Devise) -> Result<Advice, Error> {
    let mut burns = request.coast.programme.as_ref().map(|programme| programme.burns.clone()).unwrap_or_default();
    if burns.len() >= MOST_BURNS {
        return Err(format!("A plan has at most {MOST_BURNS} burns").into());
    }
    let quarry = Quarry::new(ephemeris, request.goal.as_ref())?.ok_or("Choose a target first");
    let trials = &mut Trials::after_plan(ephemeris, request)?;
    let quarry = quarry.and_then(|mut quarry| {
        quarry.forget_before(trials.ephemeris, trials.leg.start);
        if quarry.is_falling(trials.ephemeris) { Err("The target is going to hit the ground") } else { Ok(quarry) }
    });
    burns.push(match request.aim {
        Aim::Circularise { at } => nearby::circularise(trials, at, quarry.ok().and_then(|quarry| quarry.body()))?,
        Aim::MatchPlanes => nearby::match_planes(trials, &mut quarry?)?,
        Aim::MatchSpeed => nearby::match_speed(trials, &mut quarry?)?,
        Aim::Correct { altitude_m } => approach::correct(trials, &mut quarry?, altitude_m)?,
        Aim::Intercept { altitude_m } => transfer::cheapest(trials, &mut quarry?, altitude_m)?,
        Aim::Transfer { column, row, altitude_m } => {
            transfer::chosen(trials, &mut quarry?, [column, row].map(|index| index as usize), altitude_m)?
        }
        Aim::Porkchop { altitude_m } => {
            let porkchop = Route::new(trials, &mut quarry?, altitude_m)?.porkchop(trials);
            return Ok(Advice { burns, porkchop: Some(porkchop) });
        }
    });
    Ok(Advice { burns, porkchop: None })
}
