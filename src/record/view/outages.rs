//! The faults of links and of clocks. No event tells them, so they come from the trace's header.

use super::looks::Harm;
use super::time::Time;
use super::timeline::{LinkFault, Partition, Period, ProcessFault, index_of};
use crate::model::scenario::{Fault, Link, Span};
use crate::protocol::{Id, World};

#[derive(Default)]
pub(super) struct Outages {
    pub(super) partitions: Vec<Partition>,
    pub(super) links: Vec<LinkFault>,
    pub(super) processes: Vec<ProcessFault>,
}

impl Outages {
    /// Those that begin before the run's end.
    pub(super) fn of(faults: &[Fault], world: &World, time: &Time) -> Self {
        let mut outages = Self::default();
        faults.iter().for_each(|fault| _ = outages.add(fault, world, time));
        outages
    }

    /// `None` if the fault is not drawn.
    fn add(&mut self, fault: &Fault, world: &World, time: &Time) -> Option<()> {
        let period = |rounds: Span| time.period(rounds.from, rounds.until);
        match *fault {
            Fault::Partition(ref it) => {
                let indices =
                    |ids: &Vec<Id>| ids.iter().filter_map(|&id| index_of(world, id)).collect();
                self.partitions.push(Partition {
                    period: period(it.rounds())?,
                    text: format!("partition {}", it.groups_text()),
                    groups: it.groups.iter().map(indices).collect(),
                });
            }
            Fault::Cut { from, to, one_way, rounds } => {
                let link = if one_way { Link::OneWay(from, to) } else { Link::Between(from, to) };
                self.add_on_links(world, period(rounds)?, link, Harm::Cut, "cut")?;
            }
            Fault::LinkDelay { link, ref delay, rounds } => {
                let what = match (delay.start(), delay.end()) {
                    (least, most) if least == most => format!("delay {least} on"),
                    (least, most) => format!("delay {least}..{most} on"),
                };
                self.add_on_links(world, period(rounds)?, link, Harm::Delay, &what)?;
            }
            Fault::LinkLoss { link, probability, rounds } => {
                let what = format!("loss {probability} on");
                self.add_on_links(world, period(rounds)?, link, Harm::Loss, &what)?;
            }
            Fault::Drift { id, rate, rounds } => {
                self.add_on_clock(period(rounds)?, index_of(world, id)?, format!("clock ×{rate}"));
            }
            Fault::Jump { id, by, round } => {
                let period = time.period(round, round.checked_add(1))?;
                self.add_on_clock(period, index_of(world, id)?, format!("clock jumps {by:+}"));
            }
            Fault::Crash(_) | Fault::Recover(_) | Fault::Pause { .. } => return None,
        }
        Some(())
    }

    /// `what` goes before the links, to make a label.
    fn add_on_links(
        &mut self,
        world: &World,
        period: Period,
        link: Link,
        harm: Harm,
        what: &str,
    ) -> Option<()> {
        let (id, links) = match link {
            Link::Between(from, to) | Link::OneWay(from, to) => {
                let is_one_way = matches!(link, Link::OneWay(..));
                let text = format!("{what} {from}{}{to}", if is_one_way { "→" } else { "–" });
                let link = (index_of(world, from)?, index_of(world, to)?);
                self.links.push(LinkFault { period, text, link, is_one_way, harm });
                return Some(());
            }
            Link::AllOf(id) => (id, "its links"),
            Link::AllFrom(id) => (id, "what it sends"),
            Link::AllTo(id) => (id, "what it gets"),
        };
        let text = format!("{what} {links}");
        self.processes.push(ProcessFault { period, index: index_of(world, id)?, text, harm });
        Some(())
    }

    fn add_on_clock(&mut self, period: Period, index: usize, text: String) {
        self.processes.push(ProcessFault { period, index, text, harm: Harm::Clock });
    }

    pub(super) fn periods(&self) -> Vec<Period> {
        let mut periods = Vec::from_iter(self.partitions.iter().map(|it| it.period));
        periods.extend(self.links.iter().map(|it| it.period));
        periods.extend(self.processes.iter().map(|it| it.period));
        periods
    }
}
