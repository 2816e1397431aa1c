//! The span round each step, which gives a handler's own log events their process and round.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Sender, bounded, unbounded};
use tracing::{Dispatch, Level, Span, dispatcher};

use crate::protocol::Id;

const TARGET: &str = "ringleader::step";

pub(super) fn are_wanted() -> bool {
    tracing::span_enabled!(target: TARGET, Level::DEBUG)
}

/// Makes spans and closes them: by default on the thread that asks.
///
/// tracing-subscriber panics once more than 4,096 threads have done either, though any number may
/// enter a span. So the threads of a run leave both to one more thread.
#[derive(Clone, Default)]
pub(crate) struct SpanMaker(Option<Arc<OwnThread>>);

struct OwnThread {
    requests: Sender<Request>,
    thread: Option<JoinHandle<()>>,
}

enum Request {
    Open { process: Id, round: u64, answer: Sender<Span> },
    Close(Span),
    End,
}

fn make(process: Id, round: u64) -> Span {
    tracing::debug_span!(target: TARGET, "step", process, round)
}

impl SpanMaker {
    /// Its spans lie within the one that the caller is in. It takes a thread only if they are wanted.
    pub(crate) fn on_own_thread() -> Self {
        if !are_wanted() {
            return Self::default();
        }
        let (subscriber, parent) = (dispatcher::get_default(Dispatch::clone), Span::current());
        let (requests, inbox) = unbounded();
        let serve = move || {
            let _subscriber = dispatcher::set_default(&subscriber);
            let _parent = parent.entered();
            for request in inbox {
                match request {
                    Request::Open { process, round, answer } => {
                        _ = answer.send(make(process, round))
                    }
                    Request::Close(span) => drop(span),
                    Request::End => return,
                }
            }
        };
        // If the system refuses it, the requests fail, and the steps go without spans.
        let thread = thread::Builder::new().name("spans".into()).spawn(serve).ok();
        Self(Some(Arc::new(OwnThread { requests, thread })))
    }

    /// The span of a step, which this thread is then in.
    pub(super) fn enter(&self, process: Id, round: u64) -> Span {
        let span = match &self.0 {
            None => make(process, round),
            Some(own) => {
                let (answer, span) = bounded(1);
                _ = own.requests.send(Request::Open { process, round, answer });
                span.recv().unwrap_or_else(|_| Span::none())
            }
        };
        span.with_subscriber(|(id, subscriber)| subscriber.enter(id));
        span
    }

    pub(super) fn leave(&self, span: Span) {
        span.with_subscriber(|(id, subscriber)| subscriber.exit(id));
        if let Some(own) = &self.0 {
            _ = own.requests.send(Request::Close(span));
        }
    }
}

impl Drop for OwnThread {
    fn drop(&mut self) {
        _ = self.requests.send(Request::End);
        // If the subscriber has panicked there, that has been printed.
        _ = self.thread.take().map(JoinHandle::join);
    }
}
