//! What the processes' own clocks read, where they drift or jump.

use super::timeline::Readings;
use crate::model::scenario::{Clock, Fault, script};
use crate::protocol::World;
use crate::record::trace::Header;

/// Past this many readings in all, a picture shows only the faults of the clocks.
const MOST_READINGS: usize = 1_000_000;

/// Only a run in rounds has a true time to set them against.
pub(super) fn readings(header: &Header, world: &World, moments: &[u64]) -> Vec<Readings> {
    let mut struck =
        Vec::from_iter(header.scenario.faults.iter().filter_map(|fault| match *fault {
            Fault::Drift { id, .. } | Fault::Jump { id, .. } => world.index(id),
            _ => None,
        }));
    struck.sort_unstable();
    struck.dedup();
    let is_shown = header.clock() == Clock::Rounds && struck.len() * moments.len() <= MOST_READINGS;
    let Some(Ok(clocks)) = is_shown.then(|| script::clocks(&header.scenario, world)) else {
        return Vec::new();
    };
    let readings = |index| Readings {
        index: index as usize,
        at_moments: moments.iter().map(|&round| clocks.read(index, round)).collect(),
    };
    struck.into_iter().map(readings).collect()
}
