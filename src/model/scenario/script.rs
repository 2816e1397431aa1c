//! What a scenario schedules for each process.

use std::collections::{BTreeMap, BTreeSet};

use super::{At, Fault, Settings};
use crate::base::error::{Error, require};
use crate::protocol::{Clocks, Id, Index, World};

/// Within a round they happen in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scripted {
    Crash,
    Recover,
    Resume,
    Pause,
    Start,
}

/// By process, in the order of rounds. A start that everyone makes in round 0 is not listed.
pub(crate) type Script = BTreeMap<Index, Vec<(u64, Scripted)>>;

/// Who starts in round 0 if the scenario names no initiator.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Starters {
    Everyone,
    /// Even if it names some, all the others start in round 0.
    EveryoneAlways,
    LowestStanding,
}

pub(crate) fn write(
    settings: &Settings,
    world: &World,
    starters: Starters,
) -> Result<Script, Error> {
    let mut script = Script::new();
    let mut add = |id: Id, round: u64, scripted: Scripted| {
        let index = world.require_index(id)?;
        script.entry(index).or_default().push((round, scripted));
        Ok::<(), Error>(())
    };
    if starters == Starters::EveryoneAlways {
        let mut others = world.ids.iter().filter(|&&id| !world.is_initiator(id));
        others.try_for_each(|&id| add(id, 0, Scripted::Start))?;
    }
    let starters = settings.initiators.is_empty().then_some(starters);
    let mut down_at_first = BTreeSet::new();
    for fault in &settings.faults {
        match *fault {
            Fault::Crash(At { id, round }) => {
                down_at_first.extend((round == 0).then_some(id));
                add(id, round, Scripted::Crash)?;
            }
            Fault::Recover(At { id, round }) => {
                add(id, round, Scripted::Recover)?;
                add(id, round, Scripted::Start)?;
            }
            Fault::Pause { id, rounds } => {
                require(!rounds.range().is_empty(), "a pause must end after it begins")?;
                add(id, rounds.from, Scripted::Pause)?;
                if let Some(round) = rounds.until {
                    add(id, round, Scripted::Resume)?;
                }
                if rounds.from == 0 && starters.is_some_and(|it| it != Starters::LowestStanding) {
                    add(id, 0, Scripted::Start)?;
                }
            }
            _ => {}
        }
    }
    settings.initiators.iter().try_for_each(|at| add(at.id, at.round, Scripted::Start))?;
    if starters == Some(Starters::LowestStanding) {
        let live = world.ids.iter().copied().filter(|id| !down_at_first.contains(id));
        if let Some(id) = live.min_by_key(|&id| world.standing(id)) {
            add(id, 0, Scripted::Start)?;
        }
    }
    for (&index, lines) in &mut script {
        lines.sort_unstable();
        lines.dedup();
        *lines =
            follow(lines).map_err(|why| Error::invalid(format!("{} {why}", world.id(index))))?;
    }
    Ok(script)
}

/// The drifts and jumps of the processes' clocks.
pub(crate) fn clocks(settings: &Settings, world: &World) -> Result<Clocks, Error> {
    let mut clocks = Clocks::default();
    let index = |id| world.require_index(id);
    for fault in &settings.faults {
        match *fault {
            Fault::Drift { id, rate, rounds } => {
                require((0.001..=1000.0).contains(&rate), "a clock's rate is from 0.001 to 1000")?;
                require(!rounds.range().is_empty(), "a drift must end after it begins")?;
                if !clocks.drift(index(id)?, rate, rounds.range()) {
                    let why = format!("the clock of {id} is given two rates for one round");
                    return Err(Error::invalid(why));
                }
            }
            Fault::Jump { id, by, round } => clocks.jump(index(id)?, by, round),
            _ => {}
        }
    }
    Ok(clocks)
}

/// Checks that one process's lines make a life, and moves the starts that fall in a pause to its end.
fn follow(lines: &[(u64, Scripted)]) -> Result<Vec<(u64, Scripted)>, String> {
    let (mut crashed_in, mut is_paused, mut owes_start) = (None, false, false);
    let mut life = Vec::new();
    for &(round, scripted) in lines {
        let refuse = |verb: &str, why: &str| Err(format!("cannot {verb} in round {round}: {why}"));
        match (scripted, crashed_in) {
            // A crash ends a pause.
            (Scripted::Crash, None) => {
                (crashed_in, is_paused, owes_start) = (Some(round), false, false)
            }
            (Scripted::Crash, Some(_)) => return refuse("crash", "it is already down"),
            (Scripted::Recover, Some(crash)) if crash < round => crashed_in = None,
            (Scripted::Recover, _) => return refuse("recover", "it has not crashed before"),
            (Scripted::Pause, Some(_)) => return refuse("pause", "it is down"),
            (Scripted::Pause, None) if is_paused => return refuse("pause", "it is already paused"),
            (Scripted::Pause, None) => {
                // One that follows another at once prolongs it.
                owes_start |= life.pop_if(|line| *line == (round, Scripted::Start)).is_some();
                is_paused = true;
            }
            (Scripted::Resume, _) if is_paused => is_paused = false,
            (Scripted::Resume, _) => continue,
            (Scripted::Start, _) => owes_start = true,
        }
        life.extend((scripted != Scripted::Start).then_some((round, scripted)));
        if !is_paused && std::mem::take(&mut owes_start) {
            life.push((round, Scripted::Start));
        }
    }
    life.dedup();
    Ok(life)
}
