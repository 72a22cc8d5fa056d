//! What a service may ask of the kernel: calls to workers, and patience.

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crossbeam_channel::{Receiver, TryRecvError, bounded};

use crate::life::Life;
use crate::router::Router;
use crate::worker::Job;
use crate::{Message, Packet, Request};

/// The order in which a worker takes requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Someone's step waits for the reply.
    Blocking,
    Normal,
    /// Work that may be wanted later.
    Prefetch,
}

/// Why a request got no reply.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CallError {
    #[error("no service answers `{0}`")]
    Absent(&'static str),
    #[error("{0}")]
    Refused(String),
}

/// A service instance's handle on the kernel.
#[derive(Clone)]
pub struct Context {
    pub(crate) router: Arc<Router>,
    pub(crate) life: Arc<Life>,
}

impl Context {
    /// Asks a worker, and waits for its reply however long that takes.
    pub fn call<R: Request>(&self, request: R) -> Result<Arc<R::Reply>, CallError> {
        self.ask(request, Priority::Blocking).wait()
    }

    /// Asks a worker without waiting. Not for core services: when the reply comes depends on the machine.
    pub fn ask<R: Request>(&self, request: R, priority: Priority) -> Pending<R::Reply> {
        let (reply, receiver) = bounded(1);
        let cancelled = Arc::new(AtomicBool::new(false));
        self.router.request(Job { request: Packet::new(request), cancelled: cancelled.clone(), reply }, priority);
        Pending { receiver, cancelled, topic: R::TOPIC, life: self.life.clone(), reply: PhantomData }
    }

    /// Tells a worker what will probably be asked soon, so that it can fill its cache.
    pub fn hint<R: Request>(&self, request: R) {
        let job = Job { request: Packet::new(request), cancelled: Arc::default(), reply: bounded(1).0 };
        self.router.request(job, Priority::Prefetch);
    }

    /// Runs work that may rightly take many seconds, such as compiling a shader, under a longer hang limit.
    pub fn slowly<T>(&self, work: impl FnOnce() -> T) -> T {
        self.life.slowly(work)
    }
}

/// A reply on its way. Dropping it cancels the request.
pub struct Pending<M> {
    receiver: Receiver<Result<Packet, String>>,
    cancelled: Arc<AtomicBool>,
    topic: &'static str,
    life: Arc<Life>,
    reply: PhantomData<M>,
}

impl<M: Message> Pending<M> {
    /// The reply, once: `None` until it has come.
    pub fn poll(&self) -> Option<Result<Arc<M>, CallError>> {
        match self.receiver.try_recv() {
            Err(TryRecvError::Empty) => None,
            received => Some(self.open(received.ok())),
        }
    }

    pub fn wait(&self) -> Result<Arc<M>, CallError> {
        self.open(self.life.waiting(|| self.receiver.recv()).ok())
    }

    fn open(&self, received: Option<Result<Packet, String>>) -> Result<Arc<M>, CallError> {
        let packet = received.ok_or(CallError::Absent(self.topic))?.map_err(CallError::Refused)?;
        packet.share().ok_or_else(|| CallError::Refused(format!("`{}` was answered with {packet:?}", self.topic)))
    }
}

impl<M> Drop for Pending<M> {
    fn drop(&mut self) {
        self.cancelled.store(true, Relaxed);
    }
}
