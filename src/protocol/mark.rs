//! What a protocol tells the pictures.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Id;

/// A fact for the pictures to show, which a handler sets with [`mark`](super::Context::mark).
/// No verdict depends on a mark, and replay does not compare them.
///
/// Marks add to what the [outputs](super::Output) already say, such as who leads or who is inside.
///
/// A mark on a message is about the one that the process has just got, or else the one that it has
/// [taken up](Self::TakenUp) since. This handler says in its own word what became of a `connect`:
///
/// ```
/// # use ringleader::{Context, Mark, election::Ghs};
/// # fn receive(cx: &mut Context<'_, Ghs>) {
/// cx.mark(Mark::Fate("absorbed".into()));
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mark {
    /// This process competes to be the leader. In an election without terms, a process that starts
    /// for the first time is a candidate even without this mark.
    Candidate,
    /// This process asks whether it could win, before it becomes a candidate.
    PreCandidate,
    /// For as long as this process competes, it does so on behalf of this id.
    StandsFor(Id),
    /// This process only passes messages on from now. Its id may still win, carried by another.
    Relay,
    /// This process has stopped competing, because of the message in hand, if any. The pictures say
    /// so in the words of its goal: a proposer, for example, is preempted.
    Defeated,
    /// An id can no longer win. It may be this process's own, or another that it has compared.
    Beaten {
        /// The id that is out.
        id: Id,
        /// The id that beat it.
        by: Id,
    },
    /// The message goes no further, and so its [origin](super::Message::origin) is out.
    Swallowed,
    /// The message is turned back.
    Bounced,
    /// This process's parent in a tree is now this one. A root names itself.
    Parent(Id),
    /// The message asks for something, which this process refuses.
    Refused,
    /// What became of the message, in the protocol's own word, such as "absorbed".
    Fate(Cow<'static, str>),
    /// The message is put aside, to be taken up in a later step.
    Deferred,
    /// This process now handles a message that it had deferred. The number is its place among those
    /// that still wait, from 0 for the oldest.
    TakenUp(usize),
    /// What this process is or is doing, such as "store", whenever its outputs say nothing else.
    Role(Cow<'static, str>),
}

impl Mark {
    /// What became of the message, if this mark says so.
    pub(crate) fn fate(&self) -> Option<&str> {
        match self {
            Self::Swallowed => Some("swallowed"),
            Self::Bounced => Some("bounced"),
            Self::Refused => Some("refused"),
            Self::Deferred => Some("deferred"),
            Self::Fate(word) => Some(word),
            _ => None,
        }
    }
}
