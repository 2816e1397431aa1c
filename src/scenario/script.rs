//! What a scenario schedules for each process.

use std::collections::BTreeMap;

use super::{At, Settings};
use crate::error::Error;
use crate::protocol::{Seat, World};

/// Within a round they happen in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Happening {
    Crash,
    Recover,
    Start,
}

/// By process, in the order of rounds. A start that everyone makes in round 0 is not listed.
pub(crate) type Script = BTreeMap<Seat, Vec<(u64, Happening)>>;

pub(super) fn write(settings: &Settings, world: &World, initiated: bool) -> Result<Script, Error> {
    let starts_down = |id| settings.crashes.contains(&At { id, round: 0 });
    let mut starts = settings.initiators.clone();
    if initiated && starts.is_empty() {
        let lowest_live = settings.ids.iter().copied().filter(|&id| !starts_down(id)).min();
        starts.extend(lowest_live.map(|id| At { id, round: 0 }));
    }
    starts.extend(&settings.recoveries);

    let mut script = Script::new();
    for (list, happening) in [
        (&settings.crashes, Happening::Crash),
        (&settings.recoveries, Happening::Recover),
        (&starts, Happening::Start),
    ] {
        for &At { id, round } in list {
            let seat = world.seat(id).ok_or(Error::UnknownId { id })?;
            script.entry(seat).or_default().push((round, happening));
        }
    }
    for (&seat, lines) in &mut script {
        lines.sort_unstable();
        lines.dedup();
        check_life(lines).map_err(|why| Error::invalid(format!("{} {why}", world.id(seat))))?;
    }
    Ok(script)
}

fn check_life(lines: &[(u64, Happening)]) -> Result<(), String> {
    let mut crashed_in = None;
    for &(round, happening) in lines {
        match (happening, crashed_in) {
            (Happening::Crash, None) => crashed_in = Some(round),
            (Happening::Crash, Some(_)) => {
                return Err(format!("cannot crash in round {round}: it is already down"));
            }
            (Happening::Recover, Some(crash)) if crash < round => crashed_in = None,
            (Happening::Recover, _) => {
                return Err(format!("cannot recover in round {round}: it has not crashed before"));
            }
            (Happening::Start, _) => {}
        }
    }
    Ok(())
}
