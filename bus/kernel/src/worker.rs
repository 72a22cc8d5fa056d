//! Runs a worker: its job queues, which outlive any one instance, and its thread.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use crate::life::Life;
use crate::router::Router;
use crate::service::Factory;
use crate::{Context, Packet, Priority, Worker, lock};

/// Hints beyond this many are dropped, since nobody waits for them.
const MOST_HINTS: usize = 256;

pub(crate) struct Job {
    pub(crate) request: Packet,
    pub(crate) cancelled: Arc<AtomicBool>,
    pub(crate) reply: crossbeam_channel::Sender<Result<Packet, String>>,
}

type Channel<T> = (flume::Sender<T>, flume::Receiver<T>);

pub(crate) struct Desk {
    /// One queue for each priority, most urgent first.
    lanes: [Channel<Job>; 3],
    bell: Channel<()>,
    /// The job being answered, which a successor takes up again.
    open: Mutex<Option<Job>>,
    closed: AtomicBool,
}

impl Desk {
    pub(crate) fn new() -> Self {
        let lanes = [flume::unbounded(), flume::unbounded(), flume::bounded(MOST_HINTS)];
        Self { lanes, bell: flume::bounded(1), open: Mutex::default(), closed: AtomicBool::new(false) }
    }

    pub(crate) fn add(&self, job: Job, priority: Priority) {
        let _ = self.lanes[priority as usize].0.try_send(job);
        if self.closed.load(SeqCst) { self.close() } else { self.ring() }
    }

    pub(crate) fn ring(&self) {
        let _ = self.bell.0.try_send(());
    }

    /// Drops every job, now and from now on, so that no caller waits for ever.
    pub(crate) fn close(&self) {
        self.closed.store(true, SeqCst);
        lock(&self.open).take();
        self.lanes.iter().for_each(|(_, lane)| drop(lane.drain()));
        self.ring();
    }

    fn next_request(&self, life: &Life) -> Option<Packet> {
        let mut open = lock(&self.open);
        if life.is_retired() {
            return None;
        }
        if open.is_none() {
            *open = self.lanes.iter().flat_map(|(_, lane)| lane.try_iter()).find(|job| !job.cancelled.load(SeqCst));
        }
        open.as_ref().map(|job| job.request.clone())
    }

    fn finish(&self, life: &Life, reply: Result<Packet, String>) {
        let mut open = lock(&self.open);
        if let Some(job) = open.take_if(|_| !life.is_retired()) {
            let _ = job.reply.try_send(reply);
        }
    }
}

pub(crate) fn spawn(name: &str, make: Factory<dyn Worker>, desk: Arc<Desk>, router: Arc<Router>) -> Arc<Life> {
    Life::spawn(name, move |life| {
        let mut worker = life.begin(|| make(Context { router, life: life.clone() }))?;
        while !life.is_retired() {
            let reply = life.work(|| {
                let request = desk.next_request(life)?;
                let _span = tracing::trace_span!("answer", topic = request.topic().name).entered();
                Some(worker.answer(&request).map_err(|error| error.to_string()))
            });
            match reply {
                Some(reply) => desk.finish(life, reply),
                None if life.is_retired() => {}
                None => drop(desk.bell.1.recv()),
            }
        }
        Ok(())
    })
}
