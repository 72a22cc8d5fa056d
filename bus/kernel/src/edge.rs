//! Runs an edge service: by the wall clock when live, or one frame for each order when stepped.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded, select};

use crate::life::Life;
use crate::service::Factory;
use crate::{Cadence, Clock, Context, Edge, Mailbox, Outbox, Pacing, Publisher, Service, Snapshot, lock};

/// The least time between live frames, so that two services that wake each other do not spin.
const SHORTEST_FRAME: Duration = Duration::from_millis(4);

/// What outlives any one instance of an edge service.
pub(crate) struct Post {
    publisher: Publisher,
    started: Instant,
    checkpoint: Mutex<Option<Snapshot>>,
    /// The frame that the host is waiting for.
    order: Mutex<Option<Clock>>,
    bell: (Sender<()>, Receiver<()>),
    done: (Sender<()>, Receiver<()>),
}

impl Post {
    pub(crate) fn new(publisher: Publisher, started: Instant) -> Self {
        let (checkpoint, order) = Default::default();
        Self { publisher, started, checkpoint, order, bell: bounded(1), done: bounded(1) }
    }

    pub(crate) fn ring(&self) {
        let _ = self.bell.0.try_send(());
    }

    pub(crate) fn order(&self, clock: Clock) {
        *lock(&self.order) = Some(clock);
        self.ring();
    }

    pub(crate) fn is_done_within(&self, time: Duration) -> bool {
        self.done.1.recv_timeout(time).is_ok()
    }

    /// Waits for the next frame. `None` is a wake-up without one.
    fn next_frame(&self, cadence: Cadence, mailbox: &Mailbox, last: Instant) -> Option<Clock> {
        if self.publisher.router.pacing == Pacing::Stepped {
            if lock(&self.order).is_none() {
                let _ = self.bell.1.recv();
            }
            return *lock(&self.order);
        }
        std::thread::sleep(SHORTEST_FRAME.saturating_sub(last.elapsed()));
        select! {
            recv(mailbox.bell) -> _ => {}
            recv(self.bell.1) -> _ => return None,
            default(cadence.period.saturating_sub(last.elapsed())) => {}
        }
        Some(Clock { now_s: self.started.elapsed().as_secs_f64(), stepped: false, shown: true })
    }
}

pub(crate) fn spawn(service: Service, make: Factory<dyn Edge>, cadence: Cadence, post: Arc<Post>) -> Arc<Life> {
    let router = post.publisher.router.clone();
    let mut mailbox = Mailbox::new(&router, &service.hears, cadence.woken_by.as_slice());
    Life::spawn(&service.name.clone(), move |life| {
        let mut edge = life.begin(|| {
            let mut edge = make(Context { router, life: life.clone() })?;
            // Taken, not read: if the checkpoint is what kills this instance, the next starts clean.
            let checkpoint = lock(&post.checkpoint).take();
            checkpoint.map_or(Ok(()), |checkpoint| edge.resume(&checkpoint))?;
            Ok(edge)
        })?;
        let mut last = Instant::now();
        while !life.is_retired() {
            let Some(clock) = post.next_frame(cadence, &mailbox, last) else {
                life.work(|| ());
                continue;
            };
            last = Instant::now();
            let mut outbox = Outbox::default();
            let checkpoint = life.work(|| {
                let _span = tracing::trace_span!("frame", now_s = clock.now_s).entered();
                edge.frame(clock, &mailbox.drain(), &mut outbox).map(|()| edge.checkpoint())
            })?;
            service.check_sent(&outbox)?;
            if life.is_retired() {
                break;
            }
            *lock(&post.checkpoint) = checkpoint;
            outbox.0.into_iter().for_each(|packet| post.publisher.forward(packet));
            if lock(&post.order).take().is_some() {
                let _ = post.done.0.try_send(());
            }
        }
        Ok(())
    })
}
