//! The times at which several processes lead, or are in the critical section, at once.

use super::looks::Status;
use super::timeline::{Overlap, Period, Span};

/// As in a report's `overlap_rounds`, a stale leader of an older term counts.
pub(super) fn find(lives: &[Vec<Span>]) -> Vec<Overlap> {
    let mut overlaps: Vec<Overlap> = Vec::new();
    for (status, text) in [(Status::Leader, "leaders overlap"), (Status::Inside, "visits overlap")]
    {
        // By how much the number of processes with this status changes, and when.
        let mut changes: Vec<(u64, i64)> = Vec::new();
        for life in lives {
            let mut had_it = false;
            for span in life {
                let has_it = span.status == status;
                if has_it != had_it {
                    changes.push((span.from, if has_it { 1 } else { -1 }));
                }
                had_it = has_it;
            }
        }
        changes.sort_unstable();
        let mut count = 0;
        for moment in changes.chunk_by(|a, b| a.0 == b.0) {
            let (time, change) = (moment[0].0, moment.iter().map(|it| it.1).sum::<i64>());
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
