//! Runs a core service: the thread that takes the sequencer's orders, and the line to it.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use crate::life::Life;
use crate::router::Router;
use crate::service::Factory;
use crate::{Context, Core, Error, Inbox, Outbox, Pacing, Service, Snapshot, digest};

/// How often a thread yields before it sleeps, when ticks follow each other at once: a step takes less time than
/// waking does. A live game sleeps at once, because there a yield hands the renderer a whole time slice.
const YIELDS: usize = 200;
/// How soon a waiting thread notices that an instance has failed or been retired.
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(crate) enum Order {
    Step(u64, Arc<Inbox>),
    Snapshot,
    Restore(Snapshot),
    /// Does nothing, so that an idle service meets a fault that was injected.
    Ping,
}

pub(crate) enum Report {
    Stepped(Outbox, u64),
    Snapshot(Snapshot),
    Done,
}

/// The sequencer's line to one instance.
pub(crate) struct Line {
    pub(crate) life: Arc<Life>,
    orders: Sender<Order>,
    reports: Receiver<Report>,
    yields: usize,
}

impl Line {
    pub(crate) fn open(service: Service, make: Factory<dyn Core>, router: Arc<Router>) -> Self {
        let yields = if router.pacing == Pacing::Stepped { YIELDS } else { 0 };
        let (orders, taken) = bounded(1);
        let (report, reports) = bounded(1);
        let life = Life::spawn(&service.name.clone(), move |life| {
            let mut core = life.begin(|| make(Context { router, life: life.clone() }))?;
            while let Some(order) = receive(&taken, yields, || life.is_retired()) {
                let _ = report.send(life.work(|| obey(&service, &mut *core, order))?);
            }
            Ok(())
        });
        Self { life, orders, reports, yields }
    }

    pub(crate) fn send(&self, order: Order) {
        let _ = self.orders.send(order);
    }

    /// The answer to the last order, or why there will be none.
    pub(crate) fn report(&self) -> Result<Report, String> {
        receive(&self.reports, self.yields, || self.life.is_retired()).ok_or_else(|| {
            // The channel closes while the thread unwinds, a moment before the failure is written down.
            while self.life.failure().is_none() && !self.life.has_ended() {
                std::thread::yield_now();
            }
            self.life.failure().unwrap_or("it was stopped").to_owned()
        })
    }
}

fn receive<T>(channel: &Receiver<T>, yields: usize, give_up: impl Fn() -> bool) -> Option<T> {
    for _ in 0..yields {
        match channel.try_recv() {
            Ok(value) => return Some(value),
            Err(_) => std::thread::yield_now(),
        }
    }
    loop {
        match channel.recv_timeout(POLL) {
            Ok(value) => return Some(value),
            Err(RecvTimeoutError::Timeout) if !give_up() => {}
            Err(_) => return None,
        }
    }
}

fn obey(service: &Service, core: &mut dyn Core, order: Order) -> Result<Report, Error> {
    Ok(match order {
        Order::Step(tick, inbox) => {
            let _span = tracing::trace_span!("step", tick).entered();
            let mut outbox = Outbox::default();
            core.step(tick, &inbox, &mut outbox)?;
            service.check_sent(&outbox)?;
            let mut hash = 0;
            for packet in &outbox.0 {
                let own = packet.digest().map_err(|error| format!("in `{}`, {error}", packet.topic().name))?;
                hash = digest(&(hash, own))?;
            }
            Report::Stepped(outbox, hash)
        }
        Order::Snapshot => Report::Snapshot(core.snapshot()?),
        Order::Restore(snapshot) => core.restore(&snapshot).map(|()| Report::Done)?,
        Order::Ping => Report::Done,
    })
}
