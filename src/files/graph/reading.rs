//! The graph that one layout makes of a file, and what it ignored or assumed on the way.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::net::Ipv4Addr;

use super::labels::{Label, Labels, Place};
use crate::files::network::Network;
use crate::files::text::{self, has_letter, quoted};
use crate::protocol::{Forest, Id};
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

pub const MAX_LINKS: usize = 10_000_000;
/// What files call a link's weight, in any letter case. Where a link has several, the first counts.
const WEIGHT_NAMES: [&str; 6] = ["weight", "cost", "length", "distance", "value", "w"];
/// How many names the note about them lists.
const MAX_NAMES_SHOWN: usize = 200;

/// A link as first given, and whether it was given the other way too.
struct Link {
    from: Place,
    to: Place,
    is_mutual: bool,
    weight: Option<f64>,
}

/// How likely an attribute or a column of this name is to be the weight: the lower, the likelier.
pub fn weight_rank(name: &str) -> Option<usize> {
    WEIGHT_NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))
}

/// The same for a link either way round.
fn key(a: Place, b: Place) -> (Place, Place) {
    (a.min(b), a.max(b))
}

#[derive(Default)]
pub struct Reading {
    labels: Labels,
    links: IndexMap<(Place, Place), Link, RandomState>,
    /// Weights that differ from a link's first one: the link's index, and the weight's bits.
    further_weights: IndexSet<(usize, u64), RandomState>,
    /// What the file shows for a process, where that is not what it refers to it by.
    captions: HashMap<Place, Box<str>, RandomState>,
    /// Whether the file has listed all its processes, so that a new one is a mistake.
    is_closed: bool,
    /// Only in a matrix can a number stand for no link.
    pub is_matrix: bool,
    first_loop: Option<Place>,
    notes: IndexSet<String, RandomState>,
}

impl Reading {
    /// A graph of `size` processes and no others, with ids from `first` on.
    pub fn numbered(first: usize, size: usize) -> Self {
        let mut reading = Self::default();
        reading.number(first, size);
        reading
    }

    /// The same, for a reading that has no processes yet.
    pub fn number(&mut self, first: usize, size: usize) {
        (first..first + size).for_each(|id| _ = self.process(Label::Id(id as Id)));
        self.close();
    }

    pub fn process(&mut self, label: Label) -> Place {
        self.labels.find_or_add(label)
    }

    pub fn caption(&mut self, place: Place, caption: &str) {
        if caption.trim().is_empty() {
            self.captions.remove(&place);
        } else {
            self.captions.insert(place, caption.into());
        }
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    /// A process named by a cell. A name among ids is more likely a slip than a process.
    pub fn cell(&mut self, cell: &str, line: usize) -> Result<Place, String> {
        let is_name = || {
            (has_letter(cell) || cell.parse::<Ipv4Addr>().is_ok())
                && !cell.starts_with('#')
                && !cell.contains(['(', ')', '<', '>', ':', '\n'])
        };
        let label = match text::id(cell) {
            Some(id) => Label::Id(id.map_err(|cause| format!("line {line}: {cause}"))?),
            None if is_name() => Label::Name(cell.into()),
            None => return Err(format!("line {line}: {} is no id and no name", quoted(cell))),
        };
        match (self.labels.all().first(), &label) {
            (Some(first @ Label::Id(_)), Label::Name(_))
            | (Some(first @ Label::Name(_)), Label::Id(_)) => Err(format!(
                "line {line}: {label} follows {first}; call all processes by ids, or all by names"
            )),
            _ if self.is_closed => self
                .find(&label)
                .ok_or_else(|| format!("line {line}: {label} is not among the processes above")),
            _ => Ok(self.process(label)),
        }
    }

    /// Like `cell`, where the file lists each process once.
    pub fn new_cell(&mut self, cell: &str, line: usize) -> Result<Place, String> {
        let known = self.processes();
        let place = self.cell(cell, line)?;
        if self.processes() == known {
            return Err(format!("line {line}: {} is listed twice", self.label(place)));
        }
        Ok(place)
    }

    pub fn link(
        &mut self,
        from: Place,
        to: Place,
        is_mutual: bool,
        weight: Option<f64>,
    ) -> Result<(), String> {
        if from == to {
            self.first_loop.get_or_insert(from);
        } else {
            let weight = weight.filter(|weight| weight.is_finite());
            let entry = self.links.entry(key(from, to));
            let index = entry.index();
            let link = entry.or_insert(Link { from, to, is_mutual, weight });
            link.is_mutual |= is_mutual || link.from != from;
            if let Some(weight) = weight.filter(|&new| *link.weight.get_or_insert(new) != new) {
                self.further_weights.insert((index, weight.to_bits()));
            }
        }
        if self.links() > MAX_LINKS {
            return Err(format!("more links than the limit of {MAX_LINKS}"));
        }
        Ok(())
    }

    pub fn note(&mut self, note: &str) {
        if !self.notes.contains(note) {
            self.notes.insert(note.into());
        }
    }

    pub fn skip(&mut self, line: usize) {
        self.note(&format!("line {line} is not used"));
    }

    pub fn find(&self, label: &Label) -> Option<Place> {
        self.labels.find(label)
    }

    /// The process that a cell names, if there is one.
    pub fn find_cell(&self, cell: &str) -> Option<Place> {
        self.find(&text::whole_number(cell).map_or_else(|| Label::Name(cell.into()), Label::Id))
    }

    pub fn label(&self, place: Place) -> &Label {
        &self.labels.all()[place as usize]
    }

    pub fn processes(&self) -> usize {
        self.labels.all().len()
    }

    pub fn links(&self) -> usize {
        self.links.len()
    }

    pub fn has_loop(&self) -> bool {
        self.first_loop.is_some()
    }

    pub fn has_clashing_weights(&self) -> bool {
        !self.further_weights.is_empty()
    }

    /// A gap, a link from a process to itself, or a link with two weights suggests a wrong reading.
    pub fn is_sound(&self) -> bool {
        !self.has_loop() && !self.has_clashing_weights() && self.gap().is_none()
    }

    /// The links that were given in one direction only.
    pub fn one_way_links(&self) -> impl Iterator<Item = (&Label, &Label)> {
        let links = self.links.values().filter(|link| !link.is_mutual);
        links.map(|link| (self.label(link.from), self.label(link.to)))
    }

    /// A process that the first one cannot reach.
    pub fn gap(&self) -> Option<Place> {
        let mut parts = Forest::new(self.processes() as Place);
        self.links.keys().for_each(|&link| _ = parts.join(link));
        (1..self.processes() as Place).find(|&place| parts.join((0, place)))
    }

    pub fn is_same_graph(&self, other: &Self) -> bool {
        let theirs = |place| other.find(self.label(place));
        let has = |a, b| other.links.contains_key(&key(a, b));
        let is_shared = |&(a, b): &_| theirs(a).zip(theirs(b)).is_some_and(|(a, b)| has(a, b));
        (self.processes(), self.links()) == (other.processes(), other.links())
            && self.links.keys().all(is_shared)
    }

    pub fn finish(self) -> Result<Network, String> {
        if self.labels.all().is_empty() {
            return Err("the graph has no processes".into());
        }
        self.require_connected()?;
        let mut notes: Vec<_> = self.notes.iter().cloned().collect();
        if let Some((from, to)) = self.one_way_links().next() {
            notes.push(format!("one-way links, such as from {from} to {to}, are taken both ways"));
        }
        if let Some(place) = self.first_loop {
            let label = self.label(place);
            notes.push(format!("links from a process to itself, such as at {label}, are ignored"));
        }
        let ids = self.labels.all().iter().map(Label::id).collect::<Option<Vec<_>>>();
        let ids = ids.unwrap_or_else(|| {
            self.tell_of_names(&mut notes);
            (1..=self.processes() as Id).collect()
        });
        let ends = |link: &Link| (ids[link.from as usize], ids[link.to as usize]);
        let links: Vec<_> = self.links.values().map(ends).collect();
        let weights = self.weights(&links, &mut notes);
        Ok(Network { names: self.names(&ids), ids, links: Some(links), weights, notes })
    }

    fn require_connected(&self) -> Result<(), String> {
        let Some(far) = self.gap() else { return Ok(()) };
        let is_alone = |&place: &Place| !self.links.keys().any(|&(a, b)| a == place || b == place);
        let cause = match [far, 0].into_iter().find(is_alone) {
            Some(place) => format!("{} has no link, so ", self.label(place)),
            None => String::new(),
        };
        let (near, far) = (self.label(0), self.label(far));
        Err(format!("{cause}no path leads from {near} to {far}; the graph must be connected"))
    }

    /// `ends` has the ids of each link's ends.
    fn weights(&self, ends: &[(Id, Id)], notes: &mut Vec<String>) -> Vec<(Id, Id, f64)> {
        if self.links.values().all(|link| link.weight.is_none()) {
            return Vec::new();
        }
        notes.push(Network::NOTE_ON_WEIGHTS.into());
        if let Some(link) = self.links.values().find(|link| link.weight.is_none()) {
            let (from, to) = (self.label(link.from), self.label(link.to));
            notes.push(format!("links with no weight, such as from {from} to {to}, weigh 1"));
        }
        let first = self.links.values().map(|link| link.weight.unwrap_or(1.0)).enumerate();
        let further = self.further_weights.iter().map(|&(link, bits)| (link, f64::from_bits(bits)));
        first.chain(further).map(|(link, weight)| (ends[link].0, ends[link].1, weight)).collect()
    }

    /// A name is one line of text, and says more than the id does.
    fn names(&self, ids: &[Id]) -> BTreeMap<Id, String> {
        let name = |((label, &id), place): ((&Label, &Id), Place)| {
            let name = match (self.captions.get(&place), label) {
                (Some(name), _) | (None, Label::Name(name)) => name.to_string(),
                (None, Label::Id(own)) if *own != id => own.to_string(),
                (None, Label::Id(_)) => return None,
            };
            let words = name.split(|c: char| c.is_whitespace() || c.is_control());
            let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            (!name.is_empty() && name != id.to_string()).then_some((id, name))
        };
        self.labels.all().iter().zip(ids).zip(0..).filter_map(name).collect()
    }

    fn tell_of_names(&self, notes: &mut Vec<String>) {
        let shown = self.labels.all().iter().zip(1..).take(MAX_NAMES_SHOWN);
        let table: Vec<_> = shown.map(|(label, id)| format!("{label} = {id}")).collect();
        let more = if self.processes() > MAX_NAMES_SHOWN { ", and so on" } else { "" };
        notes.push(format!("names become ids in order of mention: {}{more}", table.join(", ")));

        let mut seen = HashMap::new();
        let twins = self.labels.all().iter().find_map(|label| {
            let Label::Name(name) = label else { return None };
            Some((seen.insert(name.to_lowercase(), label)?, label))
        });
        notes.extend(twins.map(|(a, b)| format!("{a} and {b} are two processes")));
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
