//! Long stretches in which nothing happens, which a diagram draws short.

use serde::Serialize;

const SHORTEST: u64 = 100;

/// It takes the times `from..until`, and on the diagram's axis the places `start..end`.
#[derive(Serialize)]
pub(super) struct Lull {
    pub(super) from: u64,
    pub(super) until: u64,
    start: u64,
    end: u64,
}

/// Between moments, which are sorted. A gap is a lull if it would dwarf all that happens.
pub(super) fn find(moments: &[u64]) -> Vec<Lull> {
    let busy = moments.len() as u64;
    let gaps = || {
        let gaps = moments.windows(2).map(|pair| (pair[0] + 1, pair[1] - 1));
        gaps.filter(|(from, until)| until.saturating_sub(*from) > SHORTEST.max(3 * busy))
    };
    let (length, mut saved) = ((busy / 4 / gaps().count().max(1) as u64).max(2), 0);
    let lull = |(from, until)| {
        let start = from - saved;
        saved += until - from - length;
        Lull { from, until, start, end: start + length }
    };
    gaps().map(lull).collect()
}

/// Where a time lies on the axis. Without lulls, that is the time itself.
pub(super) fn place(lulls: &[Lull], time: f64) -> f64 {
    let begun = lulls.partition_point(|lull| lull.from as f64 <= time);
    let Some(&Lull { from, until, start, end }) = lulls[..begun].last() else { return time };
    match time - until as f64 {
        since if since >= 0.0 => end as f64 + since,
        left => end as f64 + left * (end - start) as f64 / (until - from) as f64,
    }
}
