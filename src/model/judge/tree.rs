//! A minimum spanning tree, which the judge works out for itself by Kruskal's algorithm.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::election::Election;
use super::leaders::{self, Leaders};
use super::spec::{Fields, Observation, Referee, Scene, Spec};
use crate::model::report::words::{Rows, count};
use crate::model::report::{Outcome, Process, Report, Ruling, Verdict};
use crate::model::scenario;
use crate::protocol::{Forest, Id, Index, Output, World};

pub(super) static SPEC: Spec = Spec {
    command: "elect",
    fields,
    rows,
    aim: "built the tree",
    needs_weights: true,
    ..Spec::new(|_, world| {
        let election = Election(Leaders::new(world.ids.len()));
        Box::new(Tree { branches: BTreeSet::new(), election })
    })
};

/// A tree with more links than this is not printed.
const MOST_PRINTED: usize = 12;

type Link = (Index, Index);

#[derive(Clone, Hash)]
struct Tree {
    /// Each process, with each neighbour whose link it holds to be in the tree.
    branches: BTreeSet<(Index, Id)>,
    election: Election,
}

impl Tree {
    /// The links that both ends hold to be in the tree.
    fn links(&self, world: &World) -> Vec<Link> {
        let confirmed = |&(one, id): &(Index, Id)| {
            let other =
                world.index(id).filter(|&other| one < other && world.links.joins(one, other))?;
            self.branches.contains(&(other, world.id(one))).then_some((one, other))
        };
        self.branches.iter().filter_map(confirmed).collect()
    }

    /// The weight of the tree if it is a minimum spanning tree. Otherwise what is wrong, and where.
    fn verify(&self, scene: &Scene<'_>) -> Result<f64, Ruling> {
        let world = scene.world;
        for &(index, id) in &self.branches {
            let (own, other) = (world.id(index), world.index(id));
            let flaw =
                match other.filter(|&other| other != index && world.links.joins(index, other)) {
                    None => "but there is no such link",
                    Some(other) if !self.branches.contains(&(other, own)) => {
                        "but the other end does not"
                    }
                    Some(_) => continue,
                };
            let (one, other) = (world.name(index), world.names.of(id));
            let sentence = format!("{one} holds its link to {other} to be in the tree, {flaw}");
            return Err(Ruling::new(Verdict::WrongTree, sentence).about(vec![own, id]));
        }
        let wrong = |sentence, (one, other): Link| {
            Err(scene.blame(Verdict::WrongTree, sentence, &[one, other]))
        };
        let name = |(one, other): Link| format!("{}-{}", world.name(one), world.name(other));
        let (chosen, mut forest) = (self.links(world), Forest::new(world.size()));
        if let Some(&link) = chosen.iter().find(|&&link| !forest.join(link)) {
            return wrong(format!("the link {} closes a cycle", name(link)), link);
        }
        if let Some(apart) = (1..world.size()).find(|&index| forest.join((0, index))) {
            let (one, other) = (world.name(0), world.name(apart));
            return wrong(format!("the tree has no path between {one} and {other}"), (0, apart));
        }
        // Equal weights may allow several minimum trees. If Kruskal's algorithm prefers the chosen
        // links among equals, it takes no other link exactly when they form one of those trees.
        let weight = |(one, other): Link| world.weight(one, other);
        let candidate =
            |link| (weight(link), !self.branches.contains(&(link.0, world.id(link.1))), link);
        let mut all: Vec<(f64, bool, Link)> = world.links.pairs().map(candidate).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut forest = Forest::new(world.size());
        all.retain(|&(.., link)| forest.join(link));
        let total = total_weight(world, &chosen);
        let Some(&(.., link)) = all.iter().find(|&&(_, is_missing, _)| is_missing) else {
            return Ok(total);
        };
        let least = scenario::total(&Vec::from_iter(all.iter().map(|it| it.0)));
        let weights = format!("the tree weighs {total}, but the minimum is {least}");
        wrong(format!("{weights}, which takes the link {}", name(link)), link)
    }
}

/// Lightest first, so that rounding does not depend on the order of the processes.
fn total_weight(world: &World, links: &[Link]) -> f64 {
    let mut weights = Vec::from_iter(links.iter().map(|&(one, other)| world.weight(one, other)));
    weights.sort_unstable_by(f64::total_cmp);
    scenario::total(&weights)
}

impl Referee for Tree {
    fn observe(&mut self, scene: &Scene<'_>, index: Index, seen: Observation) {
        self.election.observe(scene, index, seen);
        match seen {
            Observation::Output(Output::Branch(neighbour)) => {
                _ = self.branches.insert((index, neighbour))
            }
            Observation::Crash => self.branches.retain(|&(holder, _)| holder != index),
            _ => {}
        }
    }

    fn end_moment(&mut self) {
        self.election.end_moment();
    }

    fn has_broken_safety(&self) -> bool {
        self.election.has_broken_safety()
    }

    fn leader(&self, scene: &Scene<'_>) -> Option<Index> {
        self.election.leader(scene)
    }

    fn rule(&self, scene: &Scene<'_>) -> Ruling {
        let mut election = self.election.rule(scene);
        let is_electing = self.election.0.named.iter().any(Option::is_some);
        match self.verify(scene) {
            _ if election.verdict == Verdict::MultipleLeaders => election,
            Err(ruling) => ruling,
            Ok(weight) => {
                let sentence = format!("the tree is a minimum spanning tree, of weight {weight}");
                election.explanation = format!("{sentence}; {}", election.explanation);
                if is_electing { election } else { Ruling::new(Verdict::Ok, sentence) }
            }
        }
    }

    fn outcome(&self, scene: &Scene<'_>, end: u64) -> Outcome {
        let (world, links) = (scene.world, self.links(scene.world));
        let ids = links.iter().map(|&(one, other)| (world.id(one), world.id(other)));
        let mut tree = Vec::from_iter(ids.map(|(a, b)| (a.min(b), a.max(b))));
        tree.sort_unstable();
        Outcome {
            tree: Some((tree, total_weight(world, &links))),
            ..self.election.outcome(scene, end)
        }
    }

    fn describe(&self, index: Index, process: &mut Process) {
        self.election.describe(index, process);
    }
}

fn fields(report: &Report) -> Fields {
    // A whole weight is written without a fraction, as it was given.
    let number = |it: f64| if it == (it as i64) as f64 { json!(it as i64) } else { json!(it) };
    let weight = report.tree_weight().map_or(Value::Null, number);
    let mut fields = leaders::fields(report);
    fields.push(("tree", json!(report.tree())));
    fields.push(("tree_weight", weight));
    fields
}

fn rows(report: &Report) -> Rows {
    let (links, weight) = (report.tree().unwrap_or_default(), report.tree_weight().unwrap_or(0.0));
    let mut tree = format!("{} of weight {weight}", count(links.len() as u64, "link", "links"));
    if (1..=MOST_PRINTED).contains(&links.len()) {
        let name = |&(a, b): &(Id, Id)| format!("{}-{}", report.names.of(a), report.names.of(b));
        tree += &format!(": {}", Vec::from_iter(links.iter().map(name)).join(", "));
    }
    let mut rows = vec![("tree", tree)];
    rows.extend(report.leader().map(|_| leaders::row(report, "")));
    rows
}
