//! The spells without a leader of many runs, pooled.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Report;

/// It grows only with the number of different lengths.
#[derive(Default, Serialize, Deserialize)]
pub struct Outages {
    /// How many there were of each length.
    counts: BTreeMap<u64, u64>,
    /// How many were not over when their run ended. They count for as long as they had lasted.
    pub unfinished: u64,
}

impl Outages {
    pub fn of(report: &Report) -> Self {
        let mut counts = BTreeMap::new();
        report.outages().iter().for_each(|&length| *counts.entry(length).or_default() += 1);
        Self { counts, unfinished: report.outcome.ends_in_outage.into() }
    }

    pub fn merge(&mut self, other: &Self) {
        for (&length, count) in &other.counts {
            *self.counts.entry(length).or_default() += count;
        }
        self.unfinished += other.unfinished;
    }

    pub fn count(&self) -> u64 {
        self.counts.values().sum()
    }

    /// By nearest rank: the shortest length that at least this share of them do not exceed.
    pub fn percentile(&self, percent: u64) -> Option<u64> {
        let (rank, mut seen) = ((self.count() * percent).div_ceil(100), 0);
        self.counts.iter().find_map(|(&length, count)| {
            seen += count;
            (seen >= rank).then_some(length)
        })
    }
}
