//! Runs an edge service: by the wall clock when live, or one frame for each order when stepped.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded, select};

use crate::life::Life;
use crate::router::Router;
use crate::service::WRONG_KIND;
use crate::slot::Meter;
use crate::{Cadence, Clock, Context, Instance, Mailbox, Outbox, Pacing, Publisher, Service, Snapshot, lock};

/// The least time between live frames, so that two services that wake each other do not spin.
const SHORTEST_FRAME: Duration = Duration::from_millis(4);

/// What outlives any one instance of an edge service.
pub(crate) struct Post {
    /// Its place in the order of senders.
    rank: usize,
    started: Instant,
    checkpoint: Mutex<Option<Snapshot>>,
    /// The frame that the host is waiting for.
    order: Mutex<Option<Clock>>,
    /// Wakes the present instance.
    bell: Mutex<Sender<()>>,
    done: (Sender<()>, Receiver<()>),
}

impl Post {
    pub(crate) fn new(rank: usize, started: Instant) -> Self {
        let (checkpoint, order) = Default::default();
        Self { rank, started, checkpoint, order, bell: Mutex::new(bounded(1).0), done: bounded(1) }
    }

    pub(crate) fn ring(&self) {
        let _ = lock(&self.bell).try_send(());
    }

    pub(crate) fn order(&self, clock: Clock) {
        *lock(&self.order) = Some(clock);
        self.ring();
    }

    pub(crate) fn is_done_within(&self, time: Duration) -> bool {
        self.done.1.recv_timeout(time).is_ok()
    }

    /// Waits for the next frame. `None` is a wake-up without one.
    fn next_frame(&self, pacing: Pacing, cadence: Cadence, bells: [&Receiver<()>; 2], last: Instant) -> Option<Clock> {
        if pacing == Pacing::Stepped {
            if lock(&self.order).is_none() {
                let _ = bells[0].recv();
            }
            return *lock(&self.order);
        }
        std::thread::sleep(SHORTEST_FRAME.saturating_sub(last.elapsed()));
        select! {
            recv(bells[0]) -> _ => return None,
            recv(bells[1]) -> _ => {}
            default(cadence.period.saturating_sub(last.elapsed())) => {}
        }
        Some(Clock { now_s: self.started.elapsed().as_secs_f64(), stepped: false, shown: true })
    }
}

pub(crate) fn spawn(
    service: Arc<Service>,
    cadence: Cadence,
    post: Arc<Post>,
    meter: Arc<Meter>,
    router: Arc<Router>,
) -> Arc<Life> {
    let mut mailbox = Mailbox::new(&router, &service.hears, cadence.woken_by.as_slice());
    let (ring, bell) = bounded(1);
    *lock(&post.bell) = ring;
    Life::spawn(&service.name.clone(), move |life| {
        let publisher = Publisher::new(router.clone(), post.rank, service.name.clone());
        let mut edge = life.begin(|| {
            let context = Context { router: router.clone(), life: life.clone(), is_core: false };
            let Instance::Edge(mut edge) = service.make(context)? else { return Err(WRONG_KIND.into()) };
            // Taken, not read: if the checkpoint is what kills this instance, the next starts clean.
            let checkpoint = lock(&post.checkpoint).take();
            checkpoint.map_or(Ok(()), |checkpoint| edge.resume(&checkpoint))?;
            Ok(edge)
        })?;
        let mut last = Instant::now();
        while !life.is_retired() {
            let Some(clock) = post.next_frame(router.pacing, cadence, [&bell, &mailbox.bell], last) else {
                life.work(|| ());
                continue;
            };
            let mut outbox = Outbox::default();
            last = Instant::now();
            let (heard, checkpoint) = life.work(|| {
                let _span = tracing::trace_span!("frame", now_s = clock.now_s).entered();
                let inbox = mailbox.drain();
                edge.frame(clock, &inbox, &mut outbox).map(|()| (inbox.packets.len(), edge.checkpoint()))
            })?;
            service.check_sent(&outbox)?;
            meter.count(last, heard, outbox.0.len());
            // Held while it sends, so that a successor cannot be given the same order meanwhile.
            let mut order = lock(&post.order);
            if life.is_retired() {
                break;
            }
            *lock(&post.checkpoint) = checkpoint;
            if order.is_none() {
                drop(order);
                outbox.0.into_iter().for_each(|packet| publisher.forward(packet));
            } else {
                outbox.0.into_iter().for_each(|packet| publisher.offer(packet));
                *order = None;
                let _ = post.done.0.try_send(());
            }
        }
        Ok(())
    })
}
