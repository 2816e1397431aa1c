//! The times at which several processes lead, or are in the critical section, at once.

use std::collections::BTreeMap;

use super::looks::Status;
use super::timeline::{Overlap, Period, Span};

/// As in a report's `overlap_rounds`, a stale leader of an older term counts.
pub(super) fn find(lives: &[Vec<Span>]) -> Vec<Overlap> {
    let mut overlaps: Vec<Overlap> = Vec::new();
    for (status, text) in [(Status::Leader, "leaders overlap"), (Status::Inside, "visits overlap")]
    {
        // By how much the number of processes with this status changes, at each time.
        let mut changes: BTreeMap<u64, i64> = BTreeMap::new();
        for life in lives {
            let mut had_it = false;
            for span in life {
                let has_it = span.status == status;
                *changes.entry(span.from).or_default() += i64::from(has_it) - i64::from(had_it);
                had_it = has_it;
            }
        }
        let mut count = 0;
        for (time, change) in changes {
            match (count > 1, count + change > 1, overlaps.last_mut()) {
                (false, true, _) => {
                    overlaps.push(Overlap { period: Period { from: time, until: None }, text })
                }
                (true, false, Some(last)) => last.period.until = Some(time),
                _ => {}
            }
            count += change;
        }
    }
    overlaps
}
