//! Plain files in every layout, varied as people vary them. Each is read rightly, or refused.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::random::{Purpose, Random};
use crate::front::files::{Network, Reader};

/// The weight of each link, by what the file calls its ends.
type Links = BTreeMap<BTreeSet<String>, f64>;

struct Dice(Random);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.within(&(0..=bound as u64 - 1)) as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Body {
    List,
    Table,
    Matrix,
    LabelledMatrix,
    Neighbours,
    Hosts,
    Positions,
}
use Body::*;

struct Graph {
    ids: Vec<String>,
    links: Vec<(usize, usize, f64)>,
    has_weights: bool,
}

impl Graph {
    /// A path, a ring, a star, a complete graph, or a tree with perhaps more links.
    fn new(dice: &mut Dice, ids: Vec<String>, has_weights: bool) -> Self {
        let (size, shape) = (ids.len(), dice.below(7));
        let mut pairs = BTreeSet::new();
        for b in 1..size {
            match shape {
                0 => pairs.extend([(b - 1, b)]),
                1 => pairs.extend([(b - 1, b), (0, size - 1)]),
                2 => pairs.extend([(0, b)]),
                3 => pairs.extend((0..b).map(|a| (a, b))),
                _ => pairs.extend((3..shape).map(|_| (dice.below(b), b))),
            }
        }
        let (most, unit) = dice.pick(&[(5, 1.0), (9, 1.0), (90, 1.0), (90, 0.25)]);
        let mut weight = || if has_weights { (1 + dice.below(most)) as f64 * unit } else { 1.0 };
        let links = pairs.into_iter().map(|(a, b)| (a, b, weight())).collect();
        Self { ids, links, has_weights }
    }

    fn weight(&self, one: usize, other: usize) -> Option<f64> {
        let pair = (one.min(other), one.max(other));
        self.links.iter().find(|link| (link.0, link.1) == pair).map(|link| link.2)
    }

    fn neighbours(&self, place: usize) -> impl Iterator<Item = usize> {
        (0..self.ids.len()).filter(move |&other| self.weight(place, other).is_some())
    }

    fn list(&self, dice: &mut Dice, gap: &str, is_table: bool) -> Vec<String> {
        let (mut links, order) = (self.links.clone(), dice.below(4));
        if order == 0 {
            links = links.iter().flat_map(|&(a, b, w)| [(a, b, w), (b, a, w)]).collect();
        } else if order == 1 {
            dice.0.shuffle(&mut links);
            links.iter_mut().step_by(2).for_each(|it| *it = (it.1, it.0, it.2));
        }
        let style = if is_table { 9 } else { dice.below(10) };
        let row = |&(a, b, weight): &(usize, usize, f64)| {
            let (a, b) = (&self.ids[a], &self.ids[b]);
            let ends = match style {
                0 => format!("{a}->{b}"),
                1 => format!("{a} -- {b}"),
                2 => format!("({a},{b})"),
                _ => format!("{a}{gap}{b}"),
            };
            let gap = if style < 3 { " " } else { gap };
            if self.has_weights { format!("{ends}{gap}{weight}") } else { ends }
        };
        let header = dice.pick(&[["source", "target", "weight"], ["From", "To", "Cost"]]);
        let header = is_table.then(|| header[..2 + usize::from(self.has_weights)].join(gap));
        header.into_iter().chain(links.iter().map(row)).collect()
    }

    fn matrix(&self, dice: &mut Dice, gap: &str, is_labelled: bool) -> Vec<String> {
        let marks: &[_] = if self.has_weights { &["0", "0", "-1", "inf", "9999"] } else { &["0"] };
        let (mark, size) = (dice.pick(marks), self.ids.len());
        let diagonal = dice.pick(&["0", "0", if self.has_weights { mark } else { "1" }]);
        let row = |a: usize| {
            let cell = |b| match self.weight(a, b) {
                Some(weight) => weight.to_string(),
                None => if a == b { diagonal } else { mark }.to_string(),
            };
            let side = is_labelled.then(|| self.ids[a].clone());
            Vec::from_iter(side.into_iter().chain((0..size).map(cell))).join(gap)
        };
        let top = [dice.pick(&["", "id"]), &self.ids.join(gap)].join(gap);
        is_labelled.then_some(top).into_iter().chain((0..size).map(row)).collect()
    }

    /// `first` is the position of the first process.
    fn rows(&self, dice: &mut Dice, gap: &str, body: Body, first: usize) -> Vec<String> {
        let after_owner = dice.pick(&[": ", " : ", gap, gap]);
        let word = |it: usize| match body {
            Positions => (first + it).to_string(),
            _ => self.ids[it].clone(),
        };
        let row = |place| {
            let row = Vec::from_iter(self.neighbours(place).map(word)).join(gap);
            if body == Neighbours { [word(place), row].join(after_owner) } else { row }
        };
        (0..self.ids.len()).map(row).collect()
    }
}

fn ids(dice: &mut Dice, size: usize) -> Vec<String> {
    let kind = dice.below(8);
    let mut numbers = Vec::from_iter(match kind {
        0 => 0..size,
        1 => 1..2 * size + 1,
        2 => 1..200,
        _ => 1..size + 1,
    });
    if (1..=3).contains(&kind) {
        dice.0.shuffle(&mut numbers);
    }
    let id = |&number: &usize| match kind {
        4 => char::from(b'A' + number as u8 - 1).to_string(),
        5 => format!("lab{number}"),
        _ => number.to_string(),
    };
    numbers[..size].iter().map(id).collect()
}

fn file(seed: u64) -> (String, Links) {
    let dice = &mut Dice(Random::new(seed, Purpose::Order, [0; 3]));
    let body =
        dice.pick(&[List, List, Table, Matrix, LabelledMatrix, Neighbours, Hosts, Positions]);
    let size = dice.pick(&[2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7, 9, 12, 20]);
    let lists_ids =
        body == Hosts || (!matches!(body, Table | LabelledMatrix) && dice.below(2) == 0);
    let first = if body == Positions { dice.below(2) } else { 1 };
    let ids = match body {
        Matrix | Positions if !lists_ids => {
            (first..first + size).map(|it| it.to_string()).collect()
        }
        _ => ids(dice, size),
    };
    let has_weights = !matches!(body, Neighbours | Hosts | Positions) && dice.below(2) == 0;
    let graph = Graph::new(dice, ids, has_weights);
    let gap = dice.pick(&[" ", " ", " ", "  ", "\t", ",", ", ", ";"]);

    let mut lines = vec![dice.pick(&["", "", "", "# a network", "The network of our lab"]).into()];
    let links = graph.links.len();
    lines.push(match dice.below(8) {
        _ if body == Table => String::new(),
        0 | 1 => size.to_string(),
        2 => format!("{size}{gap}{links}"),
        3 => format!("{size}\n{links}"),
        4 => [&size.to_string(), "100", "0.5", "7"][..3 + dice.below(2)].join(gap),
        5 if body == List && !lists_ids => links.to_string(),
        _ => String::new(),
    });
    let host = |(id, port)| [id, "host.example", &format!("{port}")].join(gap);
    // With nothing above it, a line of ids that looks like the links below it is one of them.
    let is_link = body == List && size == 2 + usize::from(has_weights) && lines[1].is_empty();
    match dice.below(3) {
        _ if !lists_ids => {}
        0 if !is_link => lines.push(graph.ids.join(gap)),
        1 => lines.extend(graph.ids.clone()),
        _ => lines.extend(graph.ids.iter().map(String::as_str).zip(5000..).map(host)),
    }
    lines.extend(match body {
        List | Table => graph.list(dice, gap, body == Table),
        Matrix | LabelledMatrix => graph.matrix(dice, gap, body == LabelledMatrix),
        _ => graph.rows(dice, gap, body, first),
    });
    let starter = if lists_ids { &graph.ids[dice.below(size)] } else { "" };
    lines.push(dice.pick(&["", "", "", "", "", "END", "-1", starter]).into());

    let ends = |a: usize, b: usize| BTreeSet::from([a, b].map(|it| graph.ids[it].clone()));
    let links = graph.links.iter().map(|&(a, b, weight)| (ends(a, b), weight)).collect();
    (lines.join(dice.pick(&["\n", "\n", "\r\n"])), links)
}

fn links(network: &Network) -> Links {
    let name = |id| network.names().get(&id).cloned().unwrap_or(format!("{id}"));
    let plain = network.links().iter().map(|&(a, b)| (a, b, 1.0));
    let all = plain.chain(network.weighted_links().iter().copied());
    all.map(|(a, b, weight)| (BTreeSet::from([a, b].map(name)), weight)).collect()
}

/// Refusing every file would misread none, so nine in ten must be read.
fn none_is_misread(files: u64) {
    let (mut refused, mut misread) = (0, Vec::new());
    for (text, expected) in (0..files).map(file) {
        match Reader::new().graph(text.as_bytes()) {
            Ok(network) if links(&network) == expected => {}
            Ok(network) => misread.push(format!("{text:?}: {:?}", network.links())),
            Err(_) => refused += 1,
        }
    }
    println!("of {files} files, {refused} were refused and {} misread", misread.len());
    assert!(misread.is_empty(), "{}", misread.join("\n"));
    assert!(refused < files / 10);
}

#[test]
fn no_generated_file_is_misread() {
    none_is_misread(2_000);
}

#[test]
#[ignore = "slow"]
fn none_of_many_generated_files_is_misread() {
    none_is_misread(200_000);
}
