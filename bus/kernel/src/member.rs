//! One service in the lockstep, as the sequencer sees it, with what it takes to bring it back.

use std::sync::Arc;

use crate::lockstep::{Line, Order, Report};
use crate::router::Router;
use crate::slot::Slot;
use crate::{ServiceError, Snapshot};

pub(crate) struct Member {
    pub(crate) slot: Arc<Slot>,
    pub(crate) line: Line,
    /// A guest's place in the order of senders. Its output enters the core through the journal.
    pub(crate) guest_rank: Option<usize>,
    /// Whether an outside program has stood in for it since the flight began. From then on its output is kept.
    pub(crate) was_outside: bool,
    /// It is not stepped: a guest that was given up, or in a replay one whose output was recorded.
    pub(crate) is_absent: bool,
    /// The state at the last keyframe; `None` is that of a new instance.
    pub(crate) base: Option<Snapshot>,
    /// The steps taken since.
    pub(crate) history: Vec<Order>,
}

impl Member {
    pub(crate) fn new(slot: Arc<Slot>, rank: usize, router: &Arc<Router>) -> Self {
        let line = open(&slot, router);
        slot.succeed(line.life.clone());
        let was_outside = line.service.outside.is_some();
        let guest_rank = (was_outside && line.service.fallback.is_none()).then_some(rank);
        Self { slot, line, guest_rank, was_outside, is_absent: false, base: None, history: Vec::new() }
    }

    /// Waits for the answer to `order`, which has been sent, through as many restarts as are allowed.
    pub(crate) fn collect(&mut self, order: &Order, router: &Arc<Router>) -> Result<Report, ServiceError> {
        let mut answer = self.line.report();
        while let Err(cause) = answer {
            let pause = if self.slot.is_down() { None } else { self.slot.note_failure(&cause) };
            match pause {
                Some(pause) => std::thread::sleep(pause),
                None if self.guest_rank.is_some() => {
                    self.is_absent = true;
                    return Ok(Report::Done);
                }
                None => return Err(self.error(cause)),
            }
            self.take_line(open(&self.slot, router));
            let caught_up = self.line.ask(Order::Restore(self.base.clone(), self.history.clone()));
            answer = caught_up.and_then(|_| self.line.ask(order.clone()));
        }
        answer.map_err(|cause| self.error(cause))
    }

    /// A new instance in a state, which is not yet this member's.
    pub(crate) fn prepare(&self, snapshot: Option<Snapshot>, router: &Arc<Router>) -> Result<Line, ServiceError> {
        let line = open(&self.slot, router);
        line.ask(Order::Restore(snapshot, Vec::new())).map_err(|cause| self.error(cause))?;
        Ok(line)
    }

    pub(crate) fn take_line(&mut self, line: Line) {
        self.slot.succeed(line.life.clone());
        self.was_outside |= line.service.outside.is_some();
        self.line = line;
    }

    pub(crate) fn error(&self, cause: impl ToString) -> ServiceError {
        ServiceError { service: self.slot.name.to_string(), cause: cause.to_string() }
    }
}

fn open(slot: &Slot, router: &Arc<Router>) -> Line {
    Line::open(slot.service(), slot.meter.clone(), router.clone())
}
