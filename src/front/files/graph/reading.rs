//! The graph that one layout makes of a file, and what it ignored or assumed on the way.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::net::Ipv4Addr;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::labels::{Label, Place};
use super::weights::{Stated, Weights};
use crate::front::files::text::{self, STRAY, has_letter, quoted};
use crate::front::files::{Network, Reader};
use crate::protocol::{Forest, Id};

pub const MAX_LINKS: usize = 10_000_000;
/// Two fractions that differ by less than this part of one differ only by rounding.
const ROUNDING: f64 = 1e-4;
/// How many names the note about them lists.
const MAX_NAMES_SHOWN: usize = 200;

#[derive(Default)]
struct Link {
    /// As first given.
    ends: (Place, Place),
    /// How often it was given that way round, and the other.
    times: [u8; 2],
    is_mutual: bool,
    is_one_way: bool,
    lightest: f64,
    heaviest: f64,
}

impl Link {
    fn has_two_weights(&self) -> bool {
        let (least, most) = (self.lightest, self.heaviest);
        most - least > ROUNDING * most.abs() || (least < most && least.fract() == most.fract())
    }
}

/// The same for a link either way round.
fn key((a, b): (Place, Place)) -> (Place, Place) {
    (a.min(b), a.max(b))
}

#[derive(Default)]
pub struct Reading {
    pub options: Reader,
    labels: IndexSet<Label, RandomState>,
    links: IndexMap<(Place, Place), Link, RandomState>,
    pub weights: Weights,
    /// What the file shows for a process, where that is not what it refers to it by.
    pub captions: HashMap<Place, Box<str>, RandomState>,
    /// Whether the file has listed all its processes, so that a new one is a mistake.
    pub is_closed: bool,
    /// Whether a pair can have only one link, as in a matrix or a strict DOT graph.
    pub has_no_parallels: bool,
    /// Whether the format's own ids only count the nodes, so that labels may hold the real ones.
    pub prefers_labels: bool,
    /// Whether the file surely has this layout, so that a failure is a slip in the file.
    pub is_evident: bool,
    pub ignores_attributes: bool,
    /// A guess that would change the graph, and how the user can settle it.
    pub doubt: Option<String>,
    pub first_loop: Option<Place>,
    notes: IndexSet<String, RandomState>,
}

impl Reading {
    pub fn new(options: &Reader) -> Self {
        Self { options: options.clone(), ..Self::default() }
    }

    /// Makes it a graph of `size` processes and no others, with ids from `first` on.
    pub fn number(&mut self, first: usize, size: usize) {
        self.labels.extend((first..first + size).map(|id| Label::Id(id as Id)));
        self.is_closed = true;
    }

    pub fn process(&mut self, label: Label) -> Place {
        self.labels.insert_full(label).0 as Place
    }

    /// A process named by a cell. A name among ids is more likely a slip than a process.
    pub fn cell(&mut self, cell: &str, line: usize) -> Result<Place, String> {
        let is_name = || has_letter(cell) || cell.parse::<Ipv4Addr>().is_ok();
        let is_cut = || cell.matches('(').count() != cell.matches(')').count();
        let has_syntax = || cell.starts_with('#') || cell.contains(['<', '>', ':', '\n']);
        let label = match text::id(cell) {
            Some(id) => Label::Id(id.map_err(|cause| format!("line {line}: {cause}"))?),
            None if is_name() && !is_cut() && !has_syntax() => Label::Name(cell.into()),
            None => return Err(format!("line {line}: {} is no id and no name", quoted(cell))),
        };
        let stranger = || format!("line {line}: {label} is not among the processes above");
        match self.labels.first() {
            Some(first) if first.id().is_some() != label.id().is_some() => Err(format!(
                "line {line}: {label} follows {first}; call all processes by ids, or all by names"
            )),
            _ if self.is_closed => self.find(&label).ok_or_else(stranger),
            _ => Ok(self.process(label)),
        }
    }

    /// Like `cell`, where the file lists each process once.
    pub fn new_cell(&mut self, cell: &str, line: usize) -> Result<(), String> {
        let (known, place) = (self.processes(), self.cell(cell, line)?);
        let twice = || format!("line {line}: {} is listed twice", self.label(place));
        if self.processes() == known { Err(twice()) } else { Ok(()) }
    }

    pub fn link(
        &mut self,
        ends: (Place, Place),
        is_mutual: bool,
        stated: &Stated,
    ) -> Result<(), String> {
        self.ignores_attributes |= stated.has_others;
        if ends.0 == ends.1 {
            self.first_loop.get_or_insert(ends.0);
            return Ok(());
        }
        let label = |place| &self.labels[place as usize];
        let name = || format!("the link from {} to {}", label(ends.0), label(ends.1));
        let weight = self.weights.read(&self.options, stated, &name);
        if weight.is_finite() {
            let new = Link { ends, lightest: weight, heaviest: weight, ..Link::default() };
            let link = self.links.entry(key(ends)).or_insert(new);
            let times = &mut link.times[usize::from(link.ends != ends)];
            *times = times.saturating_add(1);
            (link.lightest, link.heaviest) = (link.lightest.min(weight), link.heaviest.max(weight));
            link.is_mutual |= is_mutual;
            link.is_one_way |= stated.is_one_way;
        }
        let too_many = || format!("more links than the limit of {MAX_LINKS}");
        if self.links() > MAX_LINKS { Err(too_many()) } else { Ok(()) }
    }

    pub fn note(&mut self, note: &str) {
        self.notes.insert(note.into());
    }

    pub fn skip(&mut self, line: usize) {
        self.note(&format!("line {line} is not used"));
    }

    pub fn find(&self, label: &Label) -> Option<Place> {
        Some(self.labels.get_index_of(label)? as Place)
    }

    /// The process that a cell names, if there is one.
    pub fn find_cell(&self, cell: &str) -> Option<Place> {
        self.find(&text::whole_number(cell).map_or_else(|| Label::Name(cell.into()), Label::Id))
    }

    pub fn label(&self, place: Place) -> &Label {
        &self.labels[place as usize]
    }

    pub fn processes(&self) -> usize {
        self.labels.len()
    }

    pub fn links(&self) -> usize {
        self.links.len()
    }

    /// From 0 to 2. A loop or a link with two weights suggests a wrong reading, and a gap more so.
    pub fn soundness(&self) -> u8 {
        let is_odd = self.first_loop.is_some() || self.links.values().any(Link::has_two_weights);
        if self.gap().is_some() { 0 } else { 2 - u8::from(is_odd) }
    }

    /// The links that were given in one direction only.
    pub fn one_way_links(&self) -> impl Iterator<Item = (&Label, &Label)> {
        let links = self.links.values().filter(|link| !link.is_mutual && link.times[1] == 0);
        links.map(|link| (self.label(link.ends.0), self.label(link.ends.1)))
    }

    /// A process that the first one cannot reach.
    fn gap(&self) -> Option<Place> {
        let mut parts = Forest::new(self.processes() as Place);
        self.links.keys().for_each(|&link| _ = parts.join(link));
        (1..self.processes() as Place).find(|&place| parts.join((0, place)))
    }

    pub fn is_same_graph(&self, other: &Self) -> bool {
        let theirs = |place| other.find(self.label(place));
        let weight = |(a, b)| Some(other.links.get(&key((theirs(a)?, theirs(b)?)))?.lightest);
        (self.processes(), self.links()) == (other.processes(), other.links())
            && self.links.values().all(|link| weight(link.ends) == Some(link.lightest))
    }

    pub fn finish(mut self) -> Result<Network, String> {
        self.doubt.take().or_else(|| self.why_not_connected()).map_or(Ok(()), Err)?;
        let mut notes = Vec::from_iter(self.notes.drain(..));
        if self.ignores_attributes {
            notes.push("attributes and columns are ignored, except for names and weights".into());
        }
        if let Some((from, to)) = self.one_way_links().next() {
            notes.push(format!("one-way links, such as from {from} to {to}, are taken both ways"));
        }
        if let Some(label) = self.first_loop.map(|place| self.label(place)) {
            notes.push(format!("links from a process to itself, such as at {label}, are ignored"));
        }
        let ids = self.ids_in_captions().or_else(|| self.labels.iter().map(Label::id).collect());
        let ids = ids.unwrap_or_else(|| self.ids_for_names(&mut notes));
        let ends = |link: &Link| (ids[link.ends.0 as usize], ids[link.ends.1 as usize]);
        let links = Some(self.links.values().map(ends).collect());
        let weighted = |link| (ends(link).0, ends(link).1, link.lightest);
        let all = |are_given| self.links.values().filter(|_| are_given).map(weighted).collect();
        let (weights, names) = (self.has_weights(&mut notes).map(all), self.names(&ids));
        match names.values().find(|name| name.contains(STRAY)) {
            Some(name) => Err(format!("the name {} cannot be read", quoted(name))),
            None => Ok(Network { names, ids, links, weights, notes }),
        }
    }

    fn why_not_connected(&self) -> Option<String> {
        let Some(near) = self.labels.first() else { return Some("there are no processes".into()) };
        let is_alone = |&place: &Place| !self.links.keys().any(|&(a, b)| a == place || b == place);
        let far = self.gap()?;
        let alone = [far, 0].into_iter().find(is_alone).map(|place| self.label(place));
        let cause = alone.map_or(String::new(), |label| format!("{label} has no link, so "));
        let far = self.label(far);
        Some(format!("{cause}no path leads from {near} to {far}; the graph must be connected"))
    }

    fn has_weights(&self, notes: &mut Vec<String>) -> Result<bool, String> {
        let are_given = self.weights.are_given(&self.options);
        notes.extend((are_given != Ok(false)).then(|| Network::NOTE_ON_WEIGHTS.into()));
        let two = |&Link { ends: (a, b), lightest, heaviest, .. }: &Link| {
            let (a, b) = (self.label(a), self.label(b));
            format!("the link between {a} and {b} has two weights, {lightest} and {heaviest}")
        };
        // Two directions are one link, and must agree. Any other repeat is a parallel link.
        let lists_both_ends = self.links.values().all(|link| link.times[1] > 0);
        let is_returned =
            |link: &Link| link.times == [1, 1] && (lists_both_ends || !link.is_mutual);
        let is_one_link = |it: &&Link| self.has_no_parallels || (is_returned(it) && !it.is_one_way);
        let mut repeated =
            self.links.values().filter(|it| are_given.is_ok() && it.has_two_weights());
        if let Some(link) = repeated.clone().find(is_one_link) {
            return Err(two(link) + "; give it one");
        }
        notes.extend(repeated.next().map(|it| two(it) + "; of parallel links the lightest counts"));
        are_given
    }

    /// NetworkX numbers the nodes from 0 or 1 as it writes them, and keeps their ids as labels.
    fn ids_in_captions(&self) -> Option<Vec<Id>> {
        let first = self.label(0).id().filter(|&first| self.prefers_labels && first <= 1)?;
        let is_counted = self.labels.iter().zip(first..).all(|(it, id)| *it == Label::Id(id));
        let id = |place| Label::of_string(self.captions.get(&place)?).id();
        let ids: IndexSet<Id> = (0..self.processes() as Place).map(id).collect::<Option<_>>()?;
        (is_counted && ids.len() == self.processes()).then(|| ids.into_iter().collect())
    }

    fn ids_for_names(&self, notes: &mut Vec<String>) -> Vec<Id> {
        let shown = self.labels.iter().zip(1..).take(MAX_NAMES_SHOWN);
        let table: Vec<_> = shown.map(|(label, id)| format!("{label} = {id}")).collect();
        let more = if self.processes() > MAX_NAMES_SHOWN { ", and so on" } else { "" };
        notes.push(format!("names become ids in order of mention: {}{more}", table.join(", ")));

        let mut seen = HashMap::new();
        let twins = self.labels.iter().find_map(|label| {
            let Label::Name(name) = label else { return None };
            Some((seen.insert(name.to_lowercase(), label)?, label))
        });
        notes.extend(twins.map(|(a, b)| format!("{a} and {b} are two processes")));
        (1..=self.processes() as Id).collect()
    }

    /// A name is one line of text, and says more than the id does.
    fn names(&self, ids: &[Id]) -> BTreeMap<Id, String> {
        let name = |((label, &id), place): ((&Label, &Id), Place)| {
            let name = match (self.captions.get(&place).filter(|it| !it.trim().is_empty()), label) {
                (Some(name), _) | (None, Label::Name(name)) => name.to_string(),
                (None, Label::Id(own)) => (*own != id).then(|| own.to_string())?,
            };
            let words = name.split(|c: char| c.is_whitespace() || c.is_control());
            let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            (!name.is_empty() && name != id.to_string()).then_some((id, name))
        };
        self.labels.iter().zip(ids).zip(0..).filter_map(name).collect()
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (processes, links) = (self.processes(), self.links());
        let plural = |count, ending| if count == 1 { "" } else { ending };
        let (es, s) = (plural(processes, "es"), plural(links, "s"));
        write!(f, "{processes} process{es} with {links} link{s}")
    }
}
