//! The one door into the core. It orders what comes from outside, steps the core services together, and brings
//! one that has failed back from the last keyframe.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Receiver;
use serde::{Deserialize, Serialize};

use crate::lockstep::{Line, Order, Report};
use crate::router::{Arrival, Router};
use crate::service::Factory;
use crate::supervisor::Slot;
use crate::{Catalogue, Core, Delivery, Encoded, Inbox, Message, Packet, ServiceError, Snapshot, Topic, digest};

/// Ticks between the keyframes kept for restarts. More make a restart slower, and fewer the flight.
const TICKS_PER_KEYFRAME: usize = 640;

/// A message that entered the core from outside.
#[derive(Clone, Debug)]
pub struct Entry {
    pub sender: Arc<str>,
    pub packet: Packet,
}

/// What happened in one tick.
#[derive(Clone, Debug)]
pub struct Tick {
    pub number: u64,
    pub journal: Vec<Entry>,
    /// All that the core services sent, in their order.
    pub output: Vec<Packet>,
    /// A hash of each core service's output.
    pub hashes: Vec<u32>,
}

/// The whole core between two ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyframe {
    /// The tick that comes next.
    pub tick: u64,
    /// Covers the services' own hashes and the undelivered messages.
    pub state_hash: u64,
    pub services: Vec<(String, Snapshot)>,
    /// What core services sent each other in the last tick.
    pub undelivered: Vec<Encoded>,
    /// The `Latest` values that the core has published, for the edge to start from.
    pub retained: Vec<Encoded>,
}

struct Member {
    slot: Arc<Slot>,
    make: Factory<dyn Core>,
    line: Line,
    /// The state at the last keyframe; `None` is that of a new instance.
    base: Option<Snapshot>,
    /// The steps taken since.
    history: Vec<Order>,
}

impl Member {
    /// Waits for the answer to `order`, which has been sent, through as many restarts as are allowed.
    fn collect(&mut self, order: &Order, router: &Arc<Router>) -> Result<Report, ServiceError> {
        let mut answer = self.line.report();
        loop {
            let cause = match answer {
                Ok(report) => return Ok(report),
                Err(cause) => cause,
            };
            let pause = self.slot.note_failure(&cause).ok_or_else(|| self.error(cause))?;
            std::thread::sleep(pause);
            self.line = Line::open(self.slot.service.clone(), self.make.clone(), router.clone());
            self.slot.succeed(self.line.life.clone());
            let restore = self.base.clone().map(Order::Restore);
            answer = restore.iter().chain(&self.history).chain([order]).try_fold(Report::Done, |_, order| {
                self.line.send(order.clone());
                self.line.report()
            });
        }
    }

    fn error(&self, cause: impl ToString) -> ServiceError {
        ServiceError { service: self.slot.service.name.clone(), cause: cause.to_string() }
    }
}

/// Steps the core. Whoever owns it sets the pace.
pub struct Sequencer {
    members: Vec<Member>,
    router: Arc<Router>,
    catalogue: Catalogue,
    door: Receiver<Arrival>,
    waiting: Vec<Arrival>,
    undelivered: Vec<Packet>,
    tick: u64,
}

impl Sequencer {
    pub(crate) fn new(router: Arc<Router>, catalogue: Catalogue, door: Receiver<Arrival>) -> Self {
        Self { members: Vec::new(), router, catalogue, door, waiting: Vec::new(), undelivered: Vec::new(), tick: 0 }
    }

    pub(crate) fn enrol(&mut self, slot: Arc<Slot>, make: Factory<dyn Core>) {
        let line = Line::open(slot.service.clone(), make.clone(), self.router.clone());
        slot.succeed(line.life.clone());
        self.members.push(Member { slot, make, line, base: None, history: Vec::new() });
    }

    /// The core services, in the order of [`Tick::hashes`].
    pub fn services(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| member.slot.service.name())
    }

    pub fn next_tick(&self) -> u64 {
        self.tick
    }

    /// Adds a message from the host to the next tick, ahead of all other senders'.
    pub fn submit<M: Message>(&mut self, message: M) {
        self.waiting.push(Arrival { rank: 0, sender: "host".into(), packet: Packet::new(message) });
    }

    /// Waits until something is at the door or the time is up, and says which.
    pub fn await_arrival(&mut self, at_most: Duration) -> bool {
        if self.waiting.is_empty() {
            self.waiting.extend(self.door.recv_timeout(at_most));
        }
        !self.waiting.is_empty()
    }

    /// Runs a tick with whatever has arrived, ordered by sender and then as sent.
    pub fn step(&mut self) -> Result<Tick, ServiceError> {
        self.waiting.extend(self.door.try_iter().take(self.door.len()));
        self.waiting.sort_by_key(|arrival| arrival.rank);
        let admit = |Arrival { sender, packet, .. }| match packet.digest() {
            Ok(_) => Some(Entry { sender, packet }),
            Err(error) => {
                tracing::warn!("refused a `{}` message from {sender}: {error}", packet.topic().name);
                None
            }
        };
        let journal = self.waiting.drain(..).filter_map(admit).collect();
        self.replay(journal)
    }

    /// Runs a tick with exactly this journal.
    pub fn replay(&mut self, journal: Vec<Entry>) -> Result<Tick, ServiceError> {
        let _span = tracing::trace_span!("tick", tick = self.tick).entered();
        let orders = self.members.iter().map(|member| {
            let all = self.undelivered.iter().chain(journal.iter().map(|entry| &entry.packet));
            let packets = all.filter(|packet| member.slot.service.listens_to(packet)).cloned().collect();
            Order::Step(self.tick, Arc::new(Inbox { packets, missed: 0 }))
        });
        let orders: Vec<_> = orders.collect();
        let reports = self.command(&orders)?;

        let mut tick = Tick { number: self.tick, journal, output: Vec::new(), hashes: Vec::new() };
        for ((member, order), report) in self.members.iter_mut().zip(orders).zip(reports) {
            member.history.push(order);
            if let Report::Stepped(outbox, hash) = report {
                tick.output.extend(outbox.0);
                tick.hashes.push(hash as u32);
            }
        }
        tick.journal
            .iter()
            .map(|entry| &entry.packet)
            .chain(&tick.output)
            .for_each(|packet| self.router.publish(packet));
        let heard = |packet: &&Packet| self.members.iter().any(|member| member.slot.service.listens_to(packet));
        self.undelivered = tick.output.iter().filter(heard).cloned().collect();
        self.tick += 1;
        if self.members.iter().any(|member| member.history.len() > TICKS_PER_KEYFRAME) {
            self.snapshots()?;
        }
        Ok(tick)
    }

    /// Restarts any core service that has failed while idle.
    pub fn revive(&mut self) -> Result<(), ServiceError> {
        self.command(&vec![Order::Ping; self.members.len()]).map(drop)
    }

    pub fn keyframe(&mut self) -> Result<Keyframe, ServiceError> {
        let services = self.snapshots()?;
        let states: Vec<_> = services.iter().map(|(name, snapshot)| (name, snapshot.hash)).collect();
        let messages: Vec<_> = self.undelivered.iter().map(|packet| packet.digest().ok()).collect();
        Ok(Keyframe {
            tick: self.tick,
            state_hash: digest(&(states, messages)).expect("integers hold no NaN"),
            undelivered: self.undelivered.iter().map(Packet::encode).collect(),
            retained: self.latest_topics().flat_map(|topic| self.router.retained(topic)).map(|p| p.encode()).collect(),
            services,
        })
    }

    /// Puts the core back as it was at a keyframe.
    pub fn restore(&mut self, keyframe: &Keyframe) -> Result<(), ServiceError> {
        let decode = |all: &[Encoded]| -> Result<Vec<_>, _> {
            let decoded = all.iter().map(|encoded| self.catalogue.decode(encoded)).collect::<Result<_, _>>();
            decoded.map_err(|error| ServiceError { service: "sequencer".into(), cause: error.to_string() })
        };
        let (undelivered, retained) = (decode(&keyframe.undelivered)?, decode(&keyframe.retained)?);
        // New instances take the state, so that a keyframe that one refuses leaves the running core untouched.
        let mut successors = Vec::new();
        for member in &self.members {
            let found = keyframe.services.iter().find(|(name, _)| *name == member.slot.service.name);
            let (_, snapshot) = found.ok_or_else(|| member.error("the keyframe has no state for it"))?;
            let line = Line::open(member.slot.service.clone(), member.make.clone(), self.router.clone());
            line.send(Order::Restore(snapshot.clone()));
            line.report().map_err(|cause| member.error(cause))?;
            successors.push((line, snapshot.clone()));
        }
        for (member, (line, snapshot)) in self.members.iter_mut().zip(successors) {
            member.slot.succeed(line.life.clone());
            (member.line, member.base, member.history) = (line, Some(snapshot), Vec::new());
        }
        self.latest_topics().for_each(|topic| self.router.forget(topic));
        retained.iter().for_each(|packet| self.router.publish(packet));
        (self.undelivered, self.tick) = (undelivered, keyframe.tick);
        Ok(())
    }

    fn latest_topics(&self) -> impl Iterator<Item = Topic> {
        let said = self.members.iter().flat_map(|member| &member.slot.service.says);
        said.filter(|topic| topic.delivery == Delivery::Latest).copied()
    }

    fn snapshots(&mut self) -> Result<Vec<(String, Snapshot)>, ServiceError> {
        let reports = self.command(&vec![Order::Snapshot; self.members.len()])?;
        let mut snapshots = Vec::new();
        for (member, report) in self.members.iter_mut().zip(reports) {
            if let Report::Snapshot(snapshot) = report {
                member.history.clear();
                member.base = Some(snapshot.clone());
                snapshots.push((member.slot.service.name.clone(), snapshot));
            }
        }
        Ok(snapshots)
    }

    /// Gives each member its order, so that they work in parallel, then collects every answer.
    fn command(&mut self, orders: &[Order]) -> Result<Vec<Report>, ServiceError> {
        self.members.iter().zip(orders).for_each(|(member, order)| member.line.send(order.clone()));
        let answers: Vec<_> =
            self.members.iter_mut().zip(orders).map(|(member, order)| member.collect(order, &self.router)).collect();
        answers.into_iter().collect()
    }
}
