//! The spells without a leader, after the first election.

#[derive(Clone, Default)]
pub(super) struct Outages {
    has_had_leader: bool,
    /// The first round of the spell that is going on.
    since: Option<u64>,
    lengths: Vec<u64>,
}

impl Outages {
    /// Takes note of how a round has ended.
    pub(super) fn note(&mut self, round: u64, has_leader: bool) {
        if has_leader {
            self.has_had_leader = true;
            self.lengths.extend(self.since.take().map(|since| round - since));
        } else if self.has_had_leader {
            self.since.get_or_insert(round);
        }
    }

    pub(super) fn is_under_way(&self) -> bool {
        self.since.is_some()
    }

    /// Their lengths in rounds. One that is still going on counts up to and including the round `end`.
    pub(super) fn until(mut self, end: u64) -> Vec<u64> {
        self.lengths.extend(self.since.map(|since| end.saturating_add(1).saturating_sub(since)));
        self.lengths
    }
}
