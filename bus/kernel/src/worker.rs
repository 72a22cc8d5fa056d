//! Runs a worker: its job queues, which outlive any one instance, and its thread.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::life::Life;
use crate::router::Router;
use crate::service::WRONG_KIND;
use crate::slot::Meter;
use crate::{CallError, Context, Instance, Packet, Priority, Service, lock};

/// Hints beyond this many are dropped, since nobody waits for them.
const MOST_HINTS: usize = 256;

pub(crate) struct Answer {
    pub(crate) reply: Packet,
    /// The worker's name, if it is an outside program.
    pub(crate) outsider: Option<Arc<str>>,
}

pub(crate) type Outcome = Result<Answer, CallError>;

/// A request. One that is dropped unanswered tells its sender so.
pub(crate) struct Job {
    pub(crate) request: Packet,
    pub(crate) cancelled: Arc<AtomicBool>,
    deliver: Option<Box<dyn FnOnce(Outcome) + Send>>,
}

impl Job {
    pub(crate) fn new(request: Packet, deliver: impl FnOnce(Outcome) + Send + 'static) -> Self {
        Self { request, cancelled: Arc::default(), deliver: Some(Box::new(deliver)) }
    }

    pub(crate) fn finish(mut self, outcome: Outcome) {
        if let Some(deliver) = self.deliver.take() {
            deliver(outcome);
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(deliver) = self.deliver.take() {
            deliver(Err(CallError::Absent(self.request.topic().name)));
        }
    }
}

pub(crate) struct Desk {
    /// One queue for each priority, most urgent first.
    lanes: [(flume::Sender<Job>, flume::Receiver<Job>); 3],
    /// Wakes the present instance. Each has its own, so that one that was abandoned cannot take the call.
    bell: Mutex<Sender<()>>,
    /// The job being answered, which a successor takes up again.
    open: Mutex<Option<Job>>,
    closed: AtomicBool,
}

impl Desk {
    pub(crate) fn new() -> Self {
        let lanes = [flume::unbounded(), flume::unbounded(), flume::bounded(MOST_HINTS)];
        Self { lanes, bell: Mutex::new(bounded(1).0), open: Mutex::default(), closed: AtomicBool::new(false) }
    }

    pub(crate) fn add(&self, job: Job, priority: Priority) {
        let _ = self.lanes[priority as usize].0.try_send(job);
        if self.closed.load(SeqCst) { self.close() } else { self.ring() }
    }

    pub(crate) fn waiting(&self) -> usize {
        self.lanes.iter().map(|(_, lane)| lane.len()).sum()
    }

    pub(crate) fn ring(&self) {
        let _ = lock(&self.bell).try_send(());
    }

    /// Drops every job until it is opened again, so that no caller waits for ever.
    pub(crate) fn close(&self) {
        self.closed.store(true, SeqCst);
        lock(&self.open).take();
        self.lanes.iter().for_each(|(_, lane)| drop(lane.drain()));
        self.ring();
    }

    fn reopen(&self) -> Receiver<()> {
        let (ring, bell) = bounded(1);
        *lock(&self.bell) = ring;
        self.closed.store(false, SeqCst);
        bell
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
}

pub(crate) fn spawn(service: Arc<Service>, desk: Arc<Desk>, meter: Arc<Meter>, router: Arc<Router>) -> Arc<Life> {
    let bell = desk.reopen();
    Life::spawn(&service.name.clone(), move |life| {
        let context = Context { router: router.clone(), life: life.clone(), is_core: false };
        let Instance::Worker(mut worker) = life.begin(|| service.make(context))? else { return Err(WRONG_KIND.into()) };
        let outsider = service.outside.as_ref().map(|_| service.name.clone());
        while !life.is_retired() {
            let began = Instant::now();
            let answered = life.work(|| {
                let request = desk.next_request(life)?;
                let _span = tracing::trace_span!("answer", topic = request.topic().name).entered();
                Some(worker.answer(&request).map_err(|error| CallError::Refused(error.to_string())))
            });
            let Some(reply) = answered else {
                let _ = life.is_retired() || bell.recv().is_ok();
                continue;
            };
            meter.count(began, 1, 1);
            let job = lock(&desk.open).take_if(|_| !life.is_retired());
            if let Some(job) = job {
                reply.iter().for_each(|reply| router.overhear(&[job.request.clone(), reply.clone()]));
                job.finish(reply.map(|reply| Answer { reply, outsider: outsider.clone() }));
            }
        }
        Ok(())
    })
}
