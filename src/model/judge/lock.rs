//! Mutual exclusion: never two inside, and every request is served.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde_json::{Map, json};

use super::spec::{Extent, Fields, Interests, Observation, Referee, Rules, Scene, Spec};
use crate::model::report::words::{Rows, count, decimal, thousands};
use crate::model::report::{Durations, Outcome, Process, Report, Ruling, Verdict};
use crate::protocol::{Cost, Index, MOST_LISTED, Output};

pub(super) static SPEC: Spec = Spec {
    command: "mutex",
    fields,
    rows,
    against_textbook,
    aim: "let anyone in",
    has_clients: true,
    routine_outputs: &[Output::Request, Output::Exit],
    // Two who enter in one round overlap, even if one has also left in it.
    counts_brief_moments: true,
    assumptions,
    ..Spec::new(|rules, _| Box::new(Lock { entries_owed: rules.entries, ..Lock::default() }))
};

/// The entries of more processes than this are summed up, not listed.
const MOST_PRINTED: usize = 12;

#[derive(Clone, Default)]
struct Lock {
    entries_owed: u64,
    /// With the round of the request.
    waiting: BTreeMap<Index, u64>,
    /// With the round of the entry.
    inside: BTreeMap<Index, u64>,
    /// Who entered in this very moment, even if it has left again. An exit in round r and an
    /// entry in round r do not overlap, in whichever order they are told.
    entering: Vec<(Index, u64)>,
    /// The round of the latest exit, if someone was waiting then.
    vacated: Option<u64>,
    first_overlap: Option<Overlap>,
    was_contended: bool,
    entries: BTreeMap<Index, u64>,
    waits: Option<Durations>,
    handoffs: Option<Durations>,
}

#[derive(Clone, Copy)]
struct Overlap {
    holder: (Index, u64),
    intruder: (Index, u64),
}

impl Lock {
    fn overlap(&self) -> Option<Overlap> {
        self.first_overlap.or_else(|| {
            let &intruder = self.entering.last()?;
            let inside = self.inside.iter().map(|(&index, &since)| (index, since));
            let holder =
                inside.chain(self.entering.iter().copied()).find(|other| other.0 != intruder.0)?;
            Some(Overlap { holder, intruder })
        })
    }

    fn is_contended(&self) -> bool {
        self.waiting.len() + self.inside.len() > 1
    }

    fn entries_of(&self, index: Index) -> u64 {
        self.entries.get(&index).copied().unwrap_or(0)
    }

    /// Says who is stuck, and after how many entries.
    fn stuck(&self, scene: &Scene<'_>) -> String {
        let mut by_entries = BTreeMap::<u64, Vec<Index>>::new();
        for &index in self.waiting.keys() {
            by_entries.entry(self.entries_of(index)).or_default().push(index);
        }
        let more = if by_entries.len() > MOST_LISTED { "; and so on" } else { "" };
        let describe = |(entries, group): (u64, Vec<Index>)| {
            let verb = if group.len() == 1 { "is" } else { "are" };
            let (group, made) = (scene.world.list(group), count(entries, "entry", "entries"));
            match entries {
                0 => format!("{group} asked and never got in"),
                _ => format!("{group} {verb} stuck waiting after {made}"),
            }
        };
        Vec::from_iter(by_entries.into_iter().take(MOST_LISTED).map(describe)).join("; ") + more
    }
}

impl Referee for Lock {
    fn observe(&mut self, &Scene { round, .. }: &Scene<'_>, index: Index, seen: Observation) {
        match seen {
            Observation::Output(Output::Request) => _ = self.waiting.entry(index).or_insert(round),
            Observation::Output(Output::Enter) => {
                self.entering.push((index, round));
                self.inside.insert(index, round);
                let asked = self.waiting.remove(&index).unwrap_or(round);
                Durations::include(&mut self.waits, round - asked);
                if let Some(vacated) = self.vacated.take() {
                    Durations::include(&mut self.handoffs, round - vacated);
                }
            }
            Observation::Output(Output::Exit) if self.inside.remove(&index).is_some() => {
                *self.entries.entry(index).or_default() += 1;
                self.vacated = (!self.waiting.is_empty()).then_some(round);
            }
            Observation::Crash => _ = (self.waiting.remove(&index), self.inside.remove(&index)),
            _ => {}
        }
        self.was_contended |= self.is_contended();
    }

    fn end_moment(&mut self) {
        self.first_overlap = self.overlap();
        self.entering.clear();
    }

    fn has_broken_safety(&self) -> bool {
        self.overlap().is_some()
    }

    fn rule(&self, scene: &Scene<'_>) -> Ruling {
        let world = scene.world;
        if let Some(Overlap { holder: (holder, since), intruder: (intruder, round) }) =
            self.overlap()
        {
            let (one, other) = (world.name(holder), world.name(intruder));
            let sentence = format!(
                "{one} and {other} were both inside in {}: {other} entered while {one} was there from {}",
                scene.time(round),
                scene.time(since)
            );
            return scene.blame(Verdict::Overlap, sentence, &[holder, intruder]).at(round);
        }
        if !self.waiting.is_empty() {
            let stuck = Vec::from_iter(self.waiting.keys().copied());
            return scene.blame(Verdict::Starved, self.stuck(scene), &stuck);
        }
        // A lone process may be a coordinator, and a crashed one may have been the only client.
        if self.waits.is_none() && world.ids.len() > 1 && scene.roster.down.is_empty() {
            let sentence = "nobody ever asked: a lock must start its client";
            return Ruling::new(Verdict::Starved, sentence);
        }
        let owes = |index| self.entries_of(index) < self.entries_owed;
        let has_entered =
            |index| self.entries.contains_key(&index) || self.inside.contains_key(&index);
        let idle = scene.live_where(&|index| owes(index) && !has_entered(index));
        let unfinished = scene.live_where(&|index| owes(index) && has_entered(index));
        let starved = |group: &[Index], how: &str| {
            scene.blame(Verdict::Starved, format!("{} {how}", world.list(group.to_vec())), group)
        };
        if idle.len() > scene.rules.servers as usize {
            let advice = "start every process's client, or declare the lock's servers";
            starved(&idle, &format!("never asked to enter: {advice}"))
        } else if !unfinished.is_empty() {
            let owed = self.entries_owed;
            let how = format!("did not complete all entries, of which {owed} were asked for");
            starved(&unfinished, &how)
        } else if self.waits.is_none() {
            Ruling::new(Verdict::Inconclusive, "nobody entered, and nobody is waiting")
        } else {
            let mut sentence = "never two inside, and every request was served".to_owned();
            if !idle.is_empty() {
                sentence += &format!("; {} only served, and never asked", world.list(idle));
            }
            Ruling::new(Verdict::Ok, sentence)
        }
    }

    fn reached(&self, extent: Extent) -> Interests {
        let contended =
            if extent == Extent::Run { self.was_contended } else { self.is_contended() };
        vec![("a client entered", self.waits.is_some()), ("two clients contended", contended)]
    }

    fn outcome(&self, _: &Scene<'_>, _: u64) -> Outcome {
        Outcome { waits: self.waits, handoffs: self.handoffs, ..Outcome::default() }
    }

    fn describe(&self, index: Index, process: &mut Process) {
        process.entries = self.entries_of(index);
    }
}

impl Hash for Lock {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for group in [&self.waiting, &self.inside, &self.entries] {
            group.len().hash(state);
            group.keys().for_each(|index| index.hash(state));
        }
        self.entries.values().for_each(|&made| made.min(self.entries_owed).hash(state));
        (self.has_broken_safety(), self.waits.is_none()).hash(state);
    }
}

fn fields(report: &Report) -> Fields {
    let times = |it: Option<Durations>| {
        json!(it.map(|it| json!({"mean": it.mean(), "longest": it.longest()})))
    };
    let mut by_process = Map::new();
    for process in report.processes() {
        by_process.insert(process.id().to_string(), process.entries().into());
    }
    vec![
        ("entries", json!(report.entries())),
        ("messages_per_entry", json!(report.messages_per_entry())),
        ("wait", times(report.waits())),
        ("handoff", times(report.handoffs())),
        ("entries_by_process", by_process.into()),
    ]
}

fn rows(report: &Report) -> Rows {
    let mut each = Vec::from_iter(report.processes().iter().map(|it| (it.id(), it.entries())));
    each.sort_unstable();
    let entries = || each.iter().map(|&(_, entries)| entries);
    let shares = match (entries().min().unwrap_or(0), entries().max().unwrap_or(0)) {
        (least, most) if least == most => format!("{least} for each process"),
        (least, most) if each.len() > MOST_PRINTED => format!("{least} to {most} for each process"),
        _ => {
            let share = |&(id, entries)| format!("{entries} by {}", report.names.of(id));
            Vec::from_iter(each.iter().map(share)).join(", ")
        }
    };
    let unit = report.clock().unit();
    let times = |label, what: &str, times: Option<Durations>| {
        let (mean, longest) = (decimal(times?.mean()), times?.longest());
        let in_time = report.pace.mean_time(times?.mean()).zip(report.pace.time(longest));
        let text = match in_time {
            Some((mean, longest)) => format!("mean {mean}, longest {longest} ({what})"),
            None => format!("mean {mean}, longest {longest} ({unit}s {what})"),
        };
        Some((label, text))
    };
    let mut rows = vec![("entries", format!("{}: {shares}", thousands(report.entries())))];
    rows.extend(times("wait", "from a request to its entry", report.waits()));
    rows.extend(times("handoff", "from one holder to the next", report.handoffs()));
    rows
}

/// A lock's formula is for one entry.
fn against_textbook(report: &Report, Cost { formula, .. }: Cost) -> String {
    let took = report.messages_per_entry().map(|each| format!("; this run took {}", decimal(each)));
    format!("{formula}{}", took.unwrap_or_default())
}

fn assumptions(rules: &Rules) -> Vec<String> {
    let entries = count(rules.entries, "entry", "entries");
    vec![match rules.servers {
        0 => format!("each process makes {entries}"),
        most => {
            format!("each process makes {entries}, but up to {most} may only serve and never ask")
        }
    }]
}
