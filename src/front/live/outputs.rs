//! The outputs of a live ring, as they happen.

use crossbeam_channel::{Receiver, unbounded};

use crate::driver::Monitor;
use crate::protocol::{Id, Output};

/// One output of a live ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProcessOutput {
    /// The round in which it was made.
    pub round: u64,
    /// The process that made it.
    pub process: Id,
    /// What it said.
    pub output: Output,
}

/// The [outputs](crate::Live::outputs) of a live ring. Those of one round come when it is over, in ring
/// order. Clones share one queue, so each output is read once.
///
/// As an iterator it waits for the next output, and ends with the ring. So iterate on a thread of its
/// own. On the thread that drives the ring, take what is [`ready`](Self::ready).
#[derive(Clone, Debug)]
pub struct Outputs(Receiver<ProcessOutput>);

impl Outputs {
    pub(super) fn of(monitor: &mut Monitor<'_>) -> Self {
        let (sender, receiver) = unbounded();
        monitor.listener = Some(Box::new(move |round, process, output| {
            _ = sender.send(ProcessOutput { round, process, output });
        }));
        Self(receiver)
    }

    /// Those that have been made and not yet read. It does not wait.
    pub fn ready(&self) -> impl Iterator<Item = ProcessOutput> {
        self.0.try_iter()
    }
}

impl Iterator for Outputs {
    type Item = ProcessOutput;

    fn next(&mut self) -> Option<ProcessOutput> {
        self.0.recv().ok()
    }
}
