//! A service's place in the kernel, which its instances fill in turn, and the rule for when it is given up.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::edge::{self, Post};
use crate::life::Life;
use crate::router::Router;
use crate::worker::{self, Desk};
use crate::{Role, Service, lock};

/// The pause before each restart in a run of failures. One failure more, and the service falls back or is given up.
const BACK_OFF: [Duration; 4] =
    [Duration::ZERO, Duration::ZERO, Duration::from_millis(200), Duration::from_millis(800)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Running,
    /// Being started, or restarted.
    Starting,
    /// It kept failing, and is no longer restarted.
    Down,
}

/// How a service is doing. The counts only grow.
#[derive(Clone, Debug)]
pub struct Status {
    pub service: String,
    pub role: &'static str,
    /// What runs in its place, unless that is the host's own.
    pub outside: Option<String>,
    pub health: Health,
    pub restarts: u32,
    /// How often a replacement has been dropped for the service that it replaced.
    pub fallbacks: u32,
    /// Why it last failed.
    pub cause: Option<String>,
    pub steps: u64,
    pub busy: Duration,
    pub heard: u64,
    pub said: u64,
    /// A worker's waiting requests, or the size of another's last inbox.
    pub queued: u64,
}

#[derive(Default)]
pub(crate) struct Meter {
    steps: AtomicU64,
    busy_ns: AtomicU64,
    heard: AtomicU64,
    said: AtomicU64,
    queued: AtomicU64,
}

impl Meter {
    pub(crate) fn count(&self, began: Instant, heard: usize, said: usize) {
        self.steps.fetch_add(1, Relaxed);
        self.busy_ns.fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
        self.heard.fetch_add(heard as u64, Relaxed);
        self.said.fetch_add(said as u64, Relaxed);
        self.queued.store(heard as u64, Relaxed);
    }
}

/// What a service's instances share, by its kind.
pub(crate) enum Station {
    Core,
    Worker(Arc<Desk>),
    Edge(Arc<Post>),
}

struct Record {
    service: Arc<Service>,
    life: Arc<Life>,
    restarts: u32,
    fallbacks: u32,
    failures_in_a_row: usize,
    last_failure: Option<(Instant, String)>,
    /// The present instance was ended on purpose.
    dismissed: bool,
    down: bool,
}

pub(crate) struct Slot {
    pub(crate) name: Arc<str>,
    pub(crate) station: Station,
    pub(crate) meter: Arc<Meter>,
    recovered_after: Duration,
    record: Mutex<Record>,
}

impl Slot {
    pub(crate) fn new(service: Service, station: Station, recovered_after: Duration) -> Arc<Self> {
        let name = service.name.clone();
        let (life, restarts, fallbacks, failures_in_a_row, last_failure, dismissed, down) = Default::default();
        let record = Record {
            service: Arc::new(service),
            life,
            restarts,
            fallbacks,
            failures_in_a_row,
            last_failure,
            dismissed,
            down,
        };
        Arc::new(Self { name, station, meter: Arc::default(), recovered_after, record: Mutex::new(record) })
    }

    /// What the next instance is made from.
    pub(crate) fn service(&self) -> Arc<Service> {
        lock(&self.record).service.clone()
    }

    pub(crate) fn life(&self) -> Arc<Life> {
        lock(&self.record).life.clone()
    }

    pub(crate) fn is_down(&self) -> bool {
        lock(&self.record).down
    }

    pub(crate) fn succeed(&self, life: Arc<Life>) {
        let mut record = lock(&self.record);
        record.down = false;
        let predecessor = std::mem::replace(&mut record.life, life);
        drop(record);
        predecessor.retire();
    }

    /// Starts an instance of a worker or an edge service.
    pub(crate) fn spawn(&self, router: &Arc<Router>) {
        let (service, meter) = (self.service(), self.meter.clone());
        match (service.role, &self.station) {
            (Role::Worker, Station::Worker(desk)) => {
                self.succeed(worker::spawn(service, desk.clone(), meter, router.clone()))
            }
            (Role::Edge(cadence), Station::Edge(post)) => {
                self.succeed(edge::spawn(service, cadence, post.clone(), meter, router.clone()))
            }
            _ => {}
        }
    }

    /// Ends the present instance on purpose. The next is made from `successor`, if there is one.
    pub(crate) fn dismiss(&self, successor: Option<Service>) {
        let mut record = lock(&self.record);
        record.service = successor.map_or_else(|| record.service.clone(), Arc::new);
        (record.dismissed, record.down, record.failures_in_a_row) = (true, false, 0);
        let life = record.life.clone();
        drop(record);
        life.fail("it was asked to".into());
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
        if std::mem::take(&mut record.dismissed) {
            record.restarts += 1;
            return Some(Duration::ZERO);
        }
        if record.last_failure.as_ref().is_some_and(|(when, _)| when.elapsed() >= self.recovered_after) {
            record.failures_in_a_row = 0;
        }
        let mut pause = BACK_OFF.get(record.failures_in_a_row).copied();
        record.failures_in_a_row += 1;
        record.last_failure = Some((Instant::now(), cause.to_owned()));
        match (pause, record.service.fallback.clone()) {
            (Some(_), _) => tracing::warn!("restarting {}: {cause}", self.name),
            (None, Some(built_in)) => {
                tracing::warn!(
                    "the replacement for {} keeps failing, so the built-in service takes over: {cause}",
                    self.name
                );
                (record.service, record.failures_in_a_row, pause) = (built_in, 0, Some(Duration::ZERO));
                record.fallbacks += 1;
            }
            (None, None) => {
                tracing::warn!("giving up on {}: {cause}", self.name);
                if let Station::Worker(desk) = &self.station {
                    desk.close();
                }
            }
        }
        (record.restarts, record.down) = (record.restarts + u32::from(pause.is_some()), pause.is_none());
        pause
    }

    pub(crate) fn status(&self) -> Status {
        let (record, meter) = (lock(&self.record), &self.meter);
        Status {
            service: self.name.to_string(),
            role: record.service.role.name(),
            outside: record.service.outside.clone(),
            health: match (record.down, record.life.is_ready() && !record.life.is_doomed()) {
                (true, _) => Health::Down,
                (false, true) => Health::Running,
                (false, false) => Health::Starting,
            },
            restarts: record.restarts,
            fallbacks: record.fallbacks,
            cause: record.last_failure.as_ref().map(|(_, cause)| cause.clone()),
            steps: meter.steps.load(Relaxed),
            busy: Duration::from_nanos(meter.busy_ns.load(Relaxed)),
            heard: meter.heard.load(Relaxed),
            said: meter.said.load(Relaxed),
            queued: match &self.station {
                Station::Worker(desk) => desk.waiting() as u64,
                _ => meter.queued.load(Relaxed),
            },
        }
    }
}
