//! The faults of links and of clocks. No event tells them, so they come from the trace's header.

use super::looks::Harm;
use super::time::Time;
use super::timeline::{LinkFault, Partition, Period, ProcessFault};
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
                Some(())
            }
            Fault::Cut { from, to, one_way, rounds } => {
                let link = if one_way { Link::OneWay(from, to) } else { Link::Between(from, to) };
                self.add_on_links(world, period(rounds)?, link, Harm::Cut, "cut")
            }
            Fault::LinkDelay { link, ref delay, rounds } => {
                let what = match (delay.start(), delay.end()) {
                    (least, most) if least == most => format!("delay {least} on"),
                    (least, most) => format!("delay {least}..{most} on"),
                };
                self.add_on_links(world, period(rounds)?, link, Harm::Delay, &what)
            }
            Fault::LinkLoss { link, probability, rounds } => self.add_on_links(
                world,
                period(rounds)?,
                link,
                Harm::Loss,
                &format!("loss {probability} on"),
            ),
            Fault::Drift { id, rate, rounds } => self.add_on_process(
                world,
                period(rounds)?,
                id,
                Harm::Clock,
                format!("clock ×{rate}"),
            ),
            Fault::Jump { id, by, round } => {
                let rounds = Span { from: round, until: round.checked_add(1) };
                self.add_on_process(
                    world,
                    period(rounds)?,
                    id,
                    Harm::Clock,
                    format!("clock jumps {by:+}"),
                )
            }
            Fault::Crash(_) | Fault::Recover(_) | Fault::Pause { .. } => None,
        }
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
        self.add_on_process(world, period, id, harm, format!("{what} {links}"))
    }

    fn add_on_process(
        &mut self,
        world: &World,
        period: Period,
        id: Id,
        harm: Harm,
        text: String,
    ) -> Option<()> {
        self.processes.push(ProcessFault { period, index: index_of(world, id)?, text, harm });
        Some(())
    }

    pub(super) fn periods(&self) -> impl Iterator<Item = Period> {
        (self.partitions.iter().map(|it| it.period))
            .chain(self.links.iter().map(|it| it.period))
            .chain(self.processes.iter().map(|it| it.period))
    }
}

fn index_of(world: &World, id: Id) -> Option<usize> {
    world.index(id).map(|index| index as usize)
}
