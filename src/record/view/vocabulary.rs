//! Each goal's own words for what its processes do.

use crate::protocol::Goal;

#[derive(Clone, Copy)]
pub(super) struct Vocabulary {
    /// For a process that has sent something, and of which nothing more is known. A lock has no such
    /// word, since a client that neither waits nor is inside is idle whatever it sends.
    pub(super) active: Option<&'static str>,
    /// What happens to a process that has to stop competing.
    pub(super) loses: &'static str,
    /// What it is then called. Without a word for that, it goes on as it did before it competed.
    pub(super) loser: Option<&'static str>,
}

impl Vocabulary {
    pub(super) fn of(goal: Goal) -> Self {
        let (active, loses, loser) = match goal {
            Goal::AnyLeader | Goal::HighestLeader | Goal::LowestLeader | Goal::LeaderByTerm => {
                (Some("taking part"), "is defeated", Some("defeated"))
            }
            Goal::ExclusiveLeader | Goal::FencedWrites => {
                (Some("standby"), "fails to get the lease", None)
            }
            Goal::Agreement => (Some("undecided"), "is preempted", Some("preempted")),
            Goal::MutualExclusion => (None, "gives up", None),
            _ => (Some("active"), "gives up", None),
        };
        Self { active, loses, loser }
    }
}
