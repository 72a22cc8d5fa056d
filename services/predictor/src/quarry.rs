//! A target, at any time.

use std::collections::VecDeque;

use apsis_astro::{Ephemeris, Leg, State};
use apsis_kernel::Error;
use apsis_messages::{Goal, Time};

use crate::{first_leg, index_of};

pub(crate) enum Quarry {
    Body(usize),
    /// Its legs so far. There is always one.
    Vessel(VecDeque<Leg>),
}

fn leg_at<'a>(legs: &'a mut VecDeque<Leg>, ephemeris: &mut Ephemeris, time: Time) -> &'a Leg {
    while let Some(last) = legs.back().filter(|last| last.end <= time) {
        legs.push_back(last.next(ephemeris));
    }
    &legs[legs.partition_point(|leg| leg.end <= time)]
}

impl Quarry {
    pub(crate) fn new(ephemeris: &mut Ephemeris, goal: Option<&Goal>) -> Result<Option<Self>, Error> {
        Ok(match goal {
            Some(Goal::Body { name }) => Some(Self::Body(index_of(ephemeris, name)?)),
            Some(Goal::Vessel { coast }) => Some(Self::Vessel([first_leg(ephemeris, coast)?].into())),
            None => None,
        })
    }

    /// The goal that goes on from the earliest time that has not been forgotten.
    pub(crate) fn goal(&self, ephemeris: &Ephemeris) -> Goal {
        match self {
            Self::Body(body) => Goal::Body { name: ephemeris.system().bodies[*body].name.clone() },
            Self::Vessel(legs) => Goal::Vessel { coast: legs[0].coast(ephemeris) },
        }
    }

    pub(crate) fn body(&self) -> Option<usize> {
        if let Self::Body(body) = self { Some(*body) } else { None }
    }

    /// The body that it goes round. The star has none.
    pub(crate) fn centre(&mut self, ephemeris: &mut Ephemeris, time: Time) -> Option<usize> {
        match self {
            Self::Body(body) => ephemeris.parent(*body),
            Self::Vessel(legs) => Some(leg_at(legs, ephemeris, time).body),
        }
    }

    pub(crate) fn state_from(&mut self, ephemeris: &mut Ephemeris, origin: usize, time: Time) -> State {
        match self {
            Self::Body(body) => ephemeris.state_from(origin, *body, time),
            Self::Vessel(legs) => {
                let leg = leg_at(legs, ephemeris, time);
                ephemeris.state_from(origin, leg.body, time) + leg.at(time)
            }
        }
    }

    /// A vessel's state from it, at a time in one of that vessel's legs.
    pub(crate) fn sees(&mut self, ephemeris: &mut Ephemeris, leg: &Leg, time: Time) -> State {
        leg.at(time) - self.state_from(ephemeris, leg.body, time)
    }

    /// The times in a leg at which the distance between them is least.
    pub(crate) fn approaches(&mut self, ephemeris: &mut Ephemeris, leg: &Leg) -> Vec<Time> {
        let turns = leg.changes(|time| self.sees(ephemeris, leg, time).recedes());
        turns.into_iter().filter_map(|(time, recedes)| recedes.then_some(time)).collect()
    }

    pub(crate) fn forget_before(&mut self, ephemeris: &mut Ephemeris, time: Time) {
        if let Self::Vessel(legs) = self {
            leg_at(legs, ephemeris, time);
            legs.retain(|leg| leg.end > time);
        }
    }
}
