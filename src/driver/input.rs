//! What can happen to one process.

use crate::model::scenario::Scripted;
use crate::protocol::Packet;

/// What a node is given next. The driver takes a message `M` as the packet itself. Whoever chooses
/// the steps names it in a way of their own, and [finds](Self::find) the packet last.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "check"), allow(dead_code, reason = "only a check lets a node wait"))]
pub(crate) enum Input<M = Packet> {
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
    /// The running timer at this place in [`Node::timers`](super::Node::timers) runs out.
    Timeout(u32),
    /// Its timers and its script come this many rounds closer. That is no step.
    Wait(u64),
}

impl<M> Input<M> {
    /// The same input with its message named in another way. `None` if `find` has no name for it.
    pub(crate) fn find<N>(self, find: impl FnOnce(M) -> Option<N>) -> Option<Input<N>> {
        Some(match self {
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
