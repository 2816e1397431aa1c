use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Answer, Complete, Context, Cost, Features, Goal, Id, Message, Operation, Parameter,
    Protocol, Request, shown,
};

/// The register of Attiya, Bar-Noy and Dolev (1995), for many writers as in Lynch and Shvartsman
/// (1997). It needs no leader and no timer, and has no compare-and-swap.
///
/// Everyone keeps a version of each key in stable storage. An operation first sends a `query`, and
/// takes the newest that a majority `report`. Then it has a majority `store` a version: a
/// write its own, under a higher timestamp, and a read the one that it is about to return.
///
/// ```
/// use ringleader::{Scenario, Verdict, store::Abd};
///
/// let report = Scenario::new(1..=5).clients(2).operations(10).run(Abd::new)?;
/// assert_eq!((report.verdict(), report.messages()), (Verdict::Ok, 20 * 4 * (5 - 1)));
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Default, Hash)]
pub struct Abd {
    versions: BTreeMap<u64, Version>,
    /// By request.
    tasks: BTreeMap<u64, Task>,
}

/// The later timestamp wins. It is a count, and the id of the write's request to break a tie.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Version {
    time: (u64, u64),
    value: Option<u64>,
}

/// An operation that this process is carrying out.
#[derive(Clone, Debug, Hash)]
struct Task {
    request: Request,
    is_storing: bool,
    newest: Version,
    /// Who has answered in this phase.
    heard: BTreeSet<Id>,
}

/// Each names the request that it is for.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AbdMessage {
    Query { request: u64, key: u64 },
    Report { request: u64, version: Version },
    Store { request: u64, key: u64, version: Version },
    Ack { request: u64 },
}
use AbdMessage::{Ack, Query, Report, Store};

impl Abd {
    /// A read answers after its first phase. Two reads that overlap one write can then see the new
    /// value, and afterwards the old.
    pub const NO_WRITE_BACK: Parameter =
        Parameter::switch("no-write-back", "Unsafe: a read does not store what it has found");

    /// The process with this id.
    pub fn new(_: Id) -> Self {
        Self::default()
    }

    fn version(&self, key: u64) -> Version {
        self.versions.get(&key).copied().unwrap_or_default()
    }

    fn keep(&mut self, key: u64, version: Version) {
        if version > self.version(key) {
            self.versions.insert(key, version);
        }
    }

    /// Counts one answer, and with a majority goes on to what comes next. The process's own copy
    /// counts as it is by then.
    fn count(&mut self, cx: &mut Context<'_, Self>, mut task: Task, from: Id) {
        let (request, operation) = (task.request.id(), task.request.operation());
        let is_read = matches!(operation, Operation::Read { .. });
        task.heard.insert(from);
        if !task.is_storing {
            task.newest = task.newest.max(self.version(operation.key()));
        }
        if 2 * task.heard.len() <= cx.members().len() {
            self.tasks.insert(request, task);
        } else if task.is_storing || (is_read && cx.is_enabled(Self::NO_WRITE_BACK)) {
            let value = task.newest.value.filter(|_| is_read);
            cx.respond(task.request, value.map_or(Answer::Nothing, Answer::Value));
        } else {
            if let Operation::Write { value, .. } = operation {
                task.newest =
                    Version { time: (task.newest.time.0 + 1, request), value: Some(value) };
            }
            self.keep(operation.key(), task.newest);
            cx.broadcast(Store { request, key: operation.key(), version: task.newest });
            self.count(cx, Task { is_storing: true, heard: BTreeSet::new(), ..task }, cx.id());
        }
    }

    /// The task of this request, if it is still in the phase that a message belongs to.
    fn take_task(&mut self, request: u64, is_storing: bool) -> Option<Task> {
        self.tasks.get(&request).filter(|task| task.is_storing == is_storing)?;
        self.tasks.remove(&request)
    }
}

impl Protocol for Abd {
    const NAME: &'static str = "abd";
    const GOAL: Goal = Goal::Linearizable;
    const FEATURES: Features = Features::NONE
        .no_cas()
        .always_ends()
        .timeout_round_trips(2)
        .parameters(&[Self::NO_WRITE_BACK]);
    type Topology = Complete;
    type Message = AbdMessage;
    type Timer = Infallible;

    fn start(&mut self, _: &mut Context<'_, Self>) {}

    fn request(&mut self, cx: &mut Context<'_, Self>, request: Request) {
        if let Operation::Cas { .. } = request.operation() {
            return cx.refuse(request);
        }
        let key = request.operation().key();
        cx.broadcast(Query { request: request.id(), key });
        let (newest, heard) = Default::default();
        self.count(cx, Task { request, is_storing: false, newest, heard }, cx.id());
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: AbdMessage) {
        match message {
            Query { request, key } => cx.send(from, Report { request, version: self.version(key) }),
            Report { request, version } => {
                if let Some(task) = self.take_task(request, false) {
                    self.count(cx, Task { newest: task.newest.max(version), ..task }, from);
                }
            }
            Store { request, key, version } => {
                self.keep(key, version);
                cx.send(from, Ack { request });
            }
            Ack { request } => {
                if let Some(task) = self.take_task(request, true) {
                    self.count(cx, task, from);
                }
            }
        }
    }

    fn stable(&self) -> Option<Self> {
        Some(Self { versions: self.versions.clone(), ..Self::default() })
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let entries =
            self.versions.iter().map(|(key, version)| format!("key {key} is {version:?}"));
        let has = if self.versions.is_empty() { "nothing".into() } else { shown::list(entries) };
        vec![("has", has)]
    }
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            Some(value) => write!(f, "{value} at time {}.{}", self.time.0, self.time.1),
            None => f.write_str("nothing"),
        }
    }
}

impl Message for AbdMessage {
    fn kind(&self) -> &'static str {
        match self {
            Query { .. } => "query",
            Report { .. } => "report",
            Store { .. } => "store",
            Ack { .. } => "ack",
        }
    }
}

impl Abd {
    pub(crate) const ABOUT: About = About {
        summary: "A store without a leader: each read and write goes to a majority twice",
        assumes: "ABD assumes that a majority is up, that its messages arrive, and that what it has \
             stored survives a crash",
        cost: |case| Cost::new("4(n - 1)", 4.0 * (case.n() - 1.0)),
    };
}
