//! Starts the services in order, hands out the host's ends of the bus, and stops everything again.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Sender, bounded};

use crate::edge::Post;
use crate::router::Router;
use crate::service::Kind;
use crate::supervisor::{self, Slot, Station};
use crate::worker::Desk;
use crate::{Catalogue, Clock, Context, Fault, Health, Mailbox, Publisher, Sequencer, Service, Status, Topic};

/// How long a service has to end at shutdown before its thread is abandoned.
const STOP_LIMIT: Duration = Duration::from_secs(5);

/// Who decides when an edge service runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pacing {
    /// Its own cadence, by the wall clock.
    Live,
    /// The host, through [`Kernel::step_edges`].
    Stepped,
}

pub struct Options {
    pub pacing: Pacing,
    /// How long a step may make no progress before it counts as a hang.
    pub hang_limit: Duration,
    /// Topics that the host uses, besides those that services declare.
    pub topics: Vec<Topic>,
}

impl Default for Options {
    fn default() -> Self {
        Self { pacing: Pacing::Stepped, hang_limit: Duration::from_secs(4), topics: Vec::new() }
    }
}

/// A service could not start, or could not go on.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{service}: {cause}")]
pub struct ServiceError {
    pub service: String,
    pub cause: String,
}

/// The running services. Dropping it stops them.
pub struct Kernel {
    /// In the order of starting.
    slots: Vec<Arc<Slot>>,
    router: Arc<Router>,
    supervisor: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Kernel {
    /// Starts workers, then the core, then the edge, each once those before it are ready.
    /// Within a kind the order given holds, and it is also the order of their messages in a tick.
    pub fn start(mut services: Vec<Service>, options: Options) -> Result<(Self, Sequencer), ServiceError> {
        services.sort_by_key(|service| match service.kind {
            Kind::Worker(_) => 0,
            Kind::Core(_) => 1,
            Kind::Edge(..) => 2,
        });
        let declared = services.iter().flat_map(|service| service.hears.iter().chain(&service.says));
        let catalogue: Catalogue = declared.chain(&options.topics).copied().collect();
        let desks: Vec<_> = services.iter().map(|_| Arc::new(Desk::new())).collect();
        let mut desks_by_topic = BTreeMap::new();
        for (service, desk) in
            services.iter().zip(&desks).filter(|(service, _)| matches!(service.kind, Kind::Worker(_)))
        {
            desks_by_topic.extend(service.hears.iter().map(|topic| (topic.name, desk.clone())));
        }
        let (router, door) = Router::new(&catalogue, desks_by_topic, options.pacing);
        let router = Arc::new(router);
        let mut sequencer = Sequencer::new(router.clone(), catalogue, door);
        let mut kernel = Self { slots: Vec::new(), router: router.clone(), supervisor: None };

        let started = Instant::now();
        for (index, (service, desk)) in services.into_iter().zip(desks).enumerate() {
            let station = match service.kind {
                Kind::Core(_) => Station::Core,
                Kind::Worker(_) => Station::Worker(desk),
                Kind::Edge(..) => {
                    let publisher =
                        Publisher { router: router.clone(), rank: index + 1, sender: service.name().into() };
                    Station::Edge(Arc::new(Post::new(publisher, started)))
                }
            };
            let slot = Slot::new(service, station);
            match &slot.service.kind {
                Kind::Core(make) => sequencer.enrol(slot.clone(), make.clone()),
                _ => slot.spawn(&router),
            }
            kernel.slots.push(slot.clone());
            let life = slot.life();
            while !life.is_ready() {
                if let Some(cause) = life.failure() {
                    return Err(ServiceError { service: slot.service.name.clone(), cause: cause.to_owned() });
                }
                thread::sleep(Duration::from_micros(200));
            }
        }

        let (stop, stopped) = bounded(0);
        let slots = kernel.slots.clone();
        let watching = thread::Builder::new()
            .name("supervisor".into())
            .spawn(move || supervisor::run(slots, &router, options.hang_limit, &stopped))
            .map_err(|error| ServiceError { service: "supervisor".into(), cause: error.to_string() })?;
        kernel.supervisor = Some((stop, watching));
        Ok((kernel, sequencer))
    }

    /// The host's way to send.
    pub fn publisher(&self) -> Publisher {
        Publisher { router: self.router.clone(), rank: 0, sender: "host".into() }
    }

    /// The host's way to listen.
    pub fn mailbox(&self, topics: &[Topic]) -> Mailbox {
        Mailbox::new(&self.router, topics, topics)
    }

    /// The host's way to call workers.
    pub fn context(&self) -> Context {
        Context { router: self.router.clone(), life: Arc::default() }
    }

    /// Runs one frame of each edge service in turn, so that each hears what those before it said.
    pub fn step_edges(&self, clock: Clock) {
        for slot in &self.slots {
            if let Station::Edge(post) = &slot.station {
                post.order(clock);
                while slot.status().health != Health::Down && !post.is_done_within(Duration::from_millis(50)) {}
            }
        }
    }

    pub fn statuses(&self) -> Vec<Status> {
        self.slots.iter().map(|slot| slot.status()).collect()
    }

    /// Makes a service's thread really panic or block. Returns false if there is no such service.
    pub fn inject(&self, service: &str, fault: Fault) -> bool {
        let slot = self.slots.iter().find(|slot| slot.service.name == service);
        slot.inspect(|slot| {
            slot.life().inject(fault);
            slot.ring();
        })
        .is_some()
    }
}

impl Drop for Kernel {
    /// Stops in the reverse order of starting, so that nobody calls a worker that has gone.
    fn drop(&mut self) {
        if let Some((stop, watching)) = self.supervisor.take() {
            drop(stop);
            let _ = watching.join();
        }
        for slot in self.slots.iter().rev() {
            let life = slot.life();
            life.retire();
            slot.ring();
            if let Station::Worker(desk) = &slot.station {
                desk.close();
            }
            let asked = Instant::now();
            while !life.has_ended() && !life.is_doomed() && asked.elapsed() < STOP_LIMIT {
                thread::sleep(Duration::from_micros(500));
            }
        }
    }
}
