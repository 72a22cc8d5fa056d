//! Carries messages outside the lockstep: to the mailboxes of the edge, to workers, and to the sequencer's door.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};

use crate::worker::{Desk, Job};
use crate::{Catalogue, Delivery, Message, Pacing, Packet, Priority, Topic, lock};

/// Messages that a mailbox queues before it drops the oldest.
const MAILBOX_DEPTH: usize = 4096;
/// Messages that wait for the next tick before their senders do.
const DOOR_DEPTH: usize = 4096;

/// The messages for one step or frame.
#[derive(Clone, Default)]
pub struct Inbox {
    pub packets: Vec<Packet>,
    /// How many queued messages were dropped since the last frame, because this reader fell behind.
    pub missed: u64,
}

impl Inbox {
    /// Each `M`, oldest first.
    pub fn all<M: Message>(&self) -> impl Iterator<Item = &M> {
        self.packets.iter().filter_map(Packet::get)
    }

    /// Each `M` to keep, oldest first.
    pub fn shared<M: Message>(&self) -> impl Iterator<Item = Arc<M>> {
        self.packets.iter().filter_map(Packet::share)
    }

    /// The newest `M`.
    pub fn last<M: Message>(&self) -> Option<Arc<M>> {
        self.packets.iter().rev().find_map(Packet::share)
    }
}

/// A message on its way into the core.
pub(crate) struct Arrival {
    /// The sender's place in the order that a tick's arrivals are sorted into.
    pub(crate) rank: usize,
    pub(crate) sender: Arc<str>,
    pub(crate) packet: Packet,
}

#[derive(Default)]
struct Route {
    /// For a `Latest` topic: by key, the value and the number of the write that left it.
    retained: BTreeMap<u64, (u64, Packet)>,
    writes: u64,
    queues: Vec<Weak<Queue>>,
    bells: Vec<Weak<Queue>>,
}

struct Queue {
    sender: Sender<Packet>,
    receiver: Receiver<Packet>,
    missed: AtomicU64,
    bell: Sender<()>,
}

impl Queue {
    fn push(&self, mut packet: Packet) {
        while let Err(TrySendError::Full(back)) = self.sender.try_send(packet) {
            packet = back;
            if self.receiver.try_recv().is_ok() {
                self.missed.fetch_add(1, Relaxed);
            }
        }
    }
}

pub(crate) struct Router {
    routes: BTreeMap<&'static str, Mutex<Route>>,
    desks: BTreeMap<&'static str, Arc<Desk>>,
    door: Sender<Arrival>,
    pub(crate) pacing: Pacing,
}

impl Router {
    pub(crate) fn new(
        catalogue: &Catalogue,
        desks: BTreeMap<&'static str, Arc<Desk>>,
        pacing: Pacing,
    ) -> (Self, Receiver<Arrival>) {
        let (door, arrivals) = bounded(DOOR_DEPTH);
        let routes = catalogue.topics().map(|topic| (topic.name, Mutex::default())).collect();
        (Self { routes, desks, door, pacing }, arrivals)
    }

    /// Hands a message to every mailbox that hears it. Never waits for a reader.
    pub(crate) fn publish(&self, packet: &Packet) {
        let topic = packet.topic();
        let Some(route) = self.routes.get(topic.name) else { return };
        let mut route = lock(route);
        if topic.delivery == Delivery::Latest {
            route.writes += 1;
            let value = (route.writes, packet.clone());
            route.retained.insert(packet.key(), value);
        }
        for queue in route.queues.iter().filter_map(Weak::upgrade) {
            queue.push(packet.clone());
        }
        for queue in route.bells.iter().filter_map(Weak::upgrade) {
            let _ = queue.bell.try_send(());
        }
    }

    /// Drops what a `Latest` topic retains.
    pub(crate) fn forget(&self, topic: Topic) {
        if let Some(route) = self.routes.get(topic.name) {
            lock(route).retained.clear();
        }
    }

    pub(crate) fn retained(&self, topic: Topic) -> Vec<Packet> {
        let values = |route| lock::<Route>(route).retained.values().map(|(_, packet)| packet.clone()).collect();
        self.routes.get(topic.name).map(values).unwrap_or_default()
    }

    /// Queues a request. With no worker for it the job is dropped, which its sender sees.
    pub(crate) fn request(&self, job: Job, priority: Priority) {
        if let Some(desk) = self.desks.get(job.request.topic().name) {
            desk.add(job, priority);
        }
    }
}

/// Sends from outside the core.
#[derive(Clone)]
pub struct Publisher {
    pub(crate) router: Arc<Router>,
    pub(crate) rank: usize,
    pub(crate) sender: Arc<str>,
}

impl Publisher {
    pub fn send<M: Message>(&self, message: M) {
        self.forward(Packet::new(message));
    }

    /// A `Reliable` message goes to the sequencer, and this waits if its door is full.
    pub fn forward(&self, packet: Packet) {
        if packet.topic().delivery == Delivery::Reliable {
            let _ = self.router.door.send(Arrival { rank: self.rank, sender: self.sender.clone(), packet });
        } else {
            self.router.publish(&packet);
        }
    }
}

/// Receives topics outside the core. It starts with whatever its `Latest` topics retain.
pub struct Mailbox {
    router: Arc<Router>,
    queue: Arc<Queue>,
    pub(crate) bell: Receiver<()>,
    /// Each `Latest` topic, with the number of the last write seen.
    latest: Vec<(&'static str, u64)>,
}

impl Mailbox {
    pub(crate) fn new(router: &Arc<Router>, topics: &[Topic], woken_by: &[Topic]) -> Self {
        let (sender, receiver) = bounded(MAILBOX_DEPTH);
        let (ring, bell) = bounded(1);
        let queue = Arc::new(Queue { sender, receiver, missed: AtomicU64::new(0), bell: ring });
        let join = |list: &mut Vec<Weak<Queue>>| {
            list.retain(|other| other.strong_count() > 0);
            list.push(Arc::downgrade(&queue));
        };
        let mut latest = Vec::new();
        for topic in topics {
            match router.routes.get(topic.name) {
                Some(_) if topic.delivery == Delivery::Latest => latest.push((topic.name, 0)),
                Some(route) => join(&mut lock(route).queues),
                None => {}
            }
        }
        for route in woken_by.iter().filter_map(|topic| router.routes.get(topic.name)) {
            join(&mut lock(route).bells);
        }
        Self { router: router.clone(), queue, bell, latest }
    }

    /// Takes all that has come: the new `Latest` values, then the queue in order.
    pub fn drain(&mut self) -> Inbox {
        let mut packets = Vec::new();
        for (name, seen) in &mut self.latest {
            let route = lock(&self.router.routes[name]);
            packets.extend(route.retained.values().filter(|(write, _)| write > seen).map(|(_, packet)| packet.clone()));
            *seen = route.writes;
        }
        packets.extend(self.queue.receiver.try_iter().take(MAILBOX_DEPTH));
        Inbox { packets, missed: self.queue.missed.swap(0, Relaxed) }
    }

    /// Waits until a message comes or the time is up, then drains.
    pub fn wait(&mut self, at_most: std::time::Duration) -> Inbox {
        let _ = self.bell.recv_timeout(at_most);
        self.drain()
    }
}
