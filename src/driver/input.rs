//! What can happen to one process.

use crate::model::scenario::Scripted;
use crate::protocol::{Packet, Request};

/// What a node is given next. The driver takes a message `M` as the packet itself. Whoever chooses
/// the steps names it in a way of their own, and [finds](Self::find) the packet last. A check
/// names a request `R` by a number too.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "check"), allow(dead_code, reason = "only a check lets a node wait"))]
pub(crate) enum Input<M = Packet, R = Request> {
    /// All that happens to it in round 0, before anything else.
    Boot,
    /// The next line of its script, whenever that is due.
    Script,
    /// What a line of a script could say.
    Scripted(Scripted),
    /// It recovers and starts. If its script has a start in the same round, this is that start.
    Restart {
        is_start_due: bool,
    },
    Receive(M),
    /// A message to it is lost.
    Lose(M),
    /// The network copies a message that it has sent.
    Copy(M),
    /// A client hands it an operation. If it is down or paused, that is no step.
    Request(R),
    /// The running timer at this place in [`Node::timers`](super::Node::timers) runs out.
    Timeout(u32),
    /// Its timers and its script come this many rounds closer. That is no step.
    Wait(u64),
}

impl<M, R> Input<M, R> {
    /// The same input with its message named in another way. `None` if `find` has no name for it.
    pub(crate) fn find<N>(self, find: impl FnOnce(M) -> Option<N>) -> Option<Input<N, R>> {
        self.find_both(find, Some)
    }

    /// The same, for its request as well.
    pub(crate) fn find_both<N, S>(
        self,
        find: impl FnOnce(M) -> Option<N>,
        find_request: impl FnOnce(R) -> Option<S>,
    ) -> Option<Input<N, S>> {
        Some(match self {
            Self::Request(request) => Input::Request(find_request(request)?),
            Self::Receive(message) => Input::Receive(find(message)?),
            Self::Lose(message) => Input::Lose(find(message)?),
            Self::Copy(message) => Input::Copy(find(message)?),
            Self::Boot => Input::Boot,
            Self::Script => Input::Script,
            Self::Scripted(scripted) => Input::Scripted(scripted),
            Self::Restart { is_start_due } => Input::Restart { is_start_due },
            Self::Timeout(place) => Input::Timeout(place),
            Self::Wait(rounds) => Input::Wait(rounds),
        })
    }
}
