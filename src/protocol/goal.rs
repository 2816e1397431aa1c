//! What a protocol claims to achieve, and the outputs by which that is judged.

use serde::{Deserialize, Serialize};

use super::{Answer, Id};

/// The problem that a protocol claims to solve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Goal {
    /// In the end every live process names the same live leader.
    AnyLeader,
    /// In the end every live process names the highest live id.
    HighestLeader,
    /// No two processes are ever inside together, and every live one that asks gets in.
    MutualExclusion,
    /// In the end every live process names the lowest live id.
    LowestLeader,
    /// No [term](Output::Term) ever has two leaders, and in the end a majority of all processes
    /// follows one live leader in its term. A stale leader of an older term is no failure.
    LeaderByTerm,
    /// No round ends with two live processes that hold themselves leader, and in the end one does.
    /// A leader may [resign](Output::Resign), and nobody need know who leads. This is what a lease
    /// promises.
    ExclusiveLeader,
    /// Leaders may overlap, but the [writes that a store accepts](Output::Accept) never go back to
    /// a lower fencing number. In the end a process leads, and a write has been accepted since it
    /// took over.
    FencedWrites,
    /// No two processes ever [decide](Output::Decide) differently, crashed ones included. The value
    /// was [proposed](Output::Propose), and in the end every live process has decided. One that
    /// recovers from a crash must decide again, to show that it has not forgotten.
    Agreement,
    /// In the end the [branches](Output::Branch) form a spanning tree of the least total weight.
    /// If any process names a leader, all must name the same one.
    MinimumSpanningTree,
    /// The processes are a store, and clients hand them [requests](super::Protocol::request). Each
    /// operation can be given a moment between its call and its return, so that in that order they
    /// behave as one store would. Once the faults are over, a process that can reach a majority answers.
    Linearizable,
    /// The protocol is judged by its [invariants](super::Protocol::invariants) alone. A run of
    /// several processes is inconclusive if no message is delivered in it and no timer runs out.
    Custom,
}

/// What a process tells the outside world. A goal is judged by outputs, and never by states.
///
/// An output does not stop a process, and a later one may revise it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Output {
    /// It now holds this process to be the leader.
    Leader(Id),
    /// It competes in this phase, as counted in [`Report::phases`](crate::Report::phases).
    Phase(u32),
    /// It asks for the critical section.
    Request,
    /// It enters the critical section.
    Enter,
    /// It leaves the critical section.
    Exit,
    /// It is now in this term, and follows nobody until it names that term's leader.
    Term(u64),
    /// It no longer holds itself, or anyone else, to be the leader.
    Resign,
    /// It is a store, and has accepted a write with this fencing number.
    Accept(u64),
    /// It proposes this value.
    Propose(u64),
    /// It decides on this value, for good.
    Decide(u64),
    /// Its link to this neighbour is in the spanning tree. Both ends must say so.
    Branch(Id),
    /// It [responds](super::Context::respond) to the request with this id.
    Respond(u64, Answer),
    /// It [refuses](super::Context::refuse) the request with this id.
    Refuse(u64),
}
