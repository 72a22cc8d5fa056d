//! Watches every service for failures and hangs, and restarts workers and edge services.
//! A core service is only declared dead here: the sequencer, which has its history, restarts it.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use crate::edge::{self, Post};
use crate::life::{Activity, Life};
use crate::router::Router;
use crate::service::Kind;
use crate::worker::{self, Desk};
use crate::{Service, lock};

const ROUND: Duration = Duration::from_millis(25);
/// How many times longer than an ordinary step slow work may take.
const PATIENCE: u32 = 30;
/// The pause before each restart in a run of failures. One failure more, and the service is given up.
const BACK_OFF: [Duration; 4] =
    [Duration::ZERO, Duration::ZERO, Duration::from_millis(200), Duration::from_millis(800)];
/// A service that lives this long ends its run of failures.
const RECOVERED_AFTER: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    Running,
    /// Being started, or restarted.
    Starting,
    /// It kept failing, and is no longer restarted.
    Down,
}

/// How a service is doing.
#[derive(Clone, Debug)]
pub struct Status {
    pub service: String,
    pub health: Health,
    pub restarts: u32,
    /// Why it last failed.
    pub cause: Option<String>,
}

/// What a service's instances share, by its kind.
pub(crate) enum Station {
    Core,
    Worker(Arc<Desk>),
    Edge(Arc<Post>),
}

#[derive(Default)]
struct Record {
    life: Arc<Life>,
    restarts: u32,
    failures_in_a_row: usize,
    last_failure: Option<(Instant, String)>,
    down: bool,
}

/// A service's place in the kernel, which its instances fill in turn.
pub(crate) struct Slot {
    pub(crate) service: Service,
    pub(crate) station: Station,
    record: Mutex<Record>,
}

impl Slot {
    pub(crate) fn new(service: Service, station: Station) -> Arc<Self> {
        Arc::new(Self { service, station, record: Mutex::default() })
    }

    pub(crate) fn life(&self) -> Arc<Life> {
        lock(&self.record).life.clone()
    }

    pub(crate) fn succeed(&self, life: Arc<Life>) {
        std::mem::replace(&mut lock(&self.record).life, life).retire();
    }

    /// Starts an instance of a worker or an edge service.
    pub(crate) fn spawn(&self, router: &Arc<Router>) {
        match (&self.service.kind, &self.station) {
            (Kind::Worker(make), Station::Worker(desk)) => {
                self.succeed(worker::spawn(&self.service.name, make.clone(), desk.clone(), router.clone()));
            }
            (Kind::Edge(make, cadence), Station::Edge(post)) => {
                self.succeed(edge::spawn(self.service.clone(), make.clone(), *cadence, post.clone()));
            }
            _ => {}
        }
    }

    /// Wakes an idle worker or edge service.
    pub(crate) fn ring(&self) {
        match &self.station {
            Station::Core => {}
            Station::Worker(desk) => desk.ring(),
            Station::Edge(post) => post.ring(),
        }
    }

    /// Counts a failure, and returns the pause before the restart, or `None` if the service is given up.
    pub(crate) fn note_failure(&self, cause: &str) -> Option<Duration> {
        let mut record = lock(&self.record);
        if record.last_failure.as_ref().is_some_and(|(when, _)| when.elapsed() > RECOVERED_AFTER) {
            record.failures_in_a_row = 0;
        }
        let pause = BACK_OFF.get(record.failures_in_a_row).copied();
        record.failures_in_a_row += 1;
        record.last_failure = Some((Instant::now(), cause.to_owned()));
        record.down = pause.is_none();
        if pause.is_some() {
            record.restarts += 1;
            tracing::warn!("restarting {}: {cause}", self.service.name);
        } else if let Station::Worker(desk) = &self.station {
            desk.close();
        }
        pause
    }

    pub(crate) fn status(&self) -> Status {
        let record = lock(&self.record);
        let running = record.life.is_ready() && !record.life.is_doomed();
        Status {
            service: self.service.name.clone(),
            health: match (record.down, running) {
                (true, _) => Health::Down,
                (false, true) => Health::Running,
                (false, false) => Health::Starting,
            },
            restarts: record.restarts,
            cause: record.last_failure.as_ref().map(|(_, cause)| cause.clone()),
        }
    }
}

/// The supervisor's notes on one slot.
struct Watch {
    slot: Arc<Slot>,
    seen: Activity,
    /// Time without progress. It is counted in rounds, so a process that was suspended has lost none.
    stuck: Duration,
    restart_at: Option<Instant>,
}

impl Watch {
    fn round(&mut self, router: &Arc<Router>, hang_limit: Duration) {
        let life = self.slot.life();
        let Some(cause) = life.failure() else {
            let activity = life.activity();
            self.stuck = if activity == self.seen { self.stuck + ROUND } else { Duration::ZERO };
            self.seen = activity;
            let limit = match activity {
                Activity::Idle => Duration::MAX,
                Activity::Busy(_) => hang_limit,
                Activity::Slow(_) => hang_limit * PATIENCE,
            };
            if self.stuck >= limit {
                life.fail(format!("it hung for {:.1} s", self.stuck.as_secs_f64()));
                self.seen = Activity::Idle;
            }
            return;
        };
        if matches!(self.slot.station, Station::Core) || self.slot.status().health == Health::Down {
            return;
        }
        if self.restart_at.is_none() {
            self.restart_at = self.slot.note_failure(cause).map(|pause| Instant::now() + pause);
        }
        if self.restart_at.take_if(|when| *when <= Instant::now()).is_some() {
            self.slot.spawn(router);
        }
    }
}

/// Supervises until `stop` is closed.
pub(crate) fn run(slots: Vec<Arc<Slot>>, router: &Arc<Router>, hang_limit: Duration, stop: &Receiver<()>) {
    let watch = |slot| Watch { slot, seen: Activity::Idle, stuck: Duration::ZERO, restart_at: None };
    let mut watches: Vec<_> = slots.into_iter().map(watch).collect();
    while stop.recv_timeout(ROUND) == Err(RecvTimeoutError::Timeout) {
        watches.iter_mut().for_each(|watch| watch.round(router, hang_limit));
    }
}
