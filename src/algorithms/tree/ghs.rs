use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::protocol::{
    About, Context, Cost, Features, Goal, Graph, Id, Mark, Message, Output, Protocol, shown,
};

/// The minimum spanning tree of Gallager, Humblet and Spira (1983), on a graph with FIFO links.
///
/// Each process begins as a fragment of level 0. A fragment finds its lightest outgoing link, and
/// sends `connect` over it. A fragment of a higher level absorbs it. Two of the same level that
/// chose the same link merge into one of the next level, and that link is its core. When a fragment
/// has no outgoing link, the higher end of its core sends `announce` down the tree, and leads.
/// With m links, that takes at most 2m + 5n log₂ n + n - 1 messages.
///
/// ```
/// use ringleader::{Scenario, election::Ghs};
///
/// let links = [(1, 2, 4.0), (2, 3, 1.0), (1, 3, 3.0), (3, 4, 7.0), (2, 4, 5.0)];
/// let report = Scenario::new(1..=4).weighted_links(links).run(Ghs::new)?;
/// assert_eq!(report.tree(), Some(&[(1, 3), (2, 3), (2, 4)][..]));
/// assert_eq!(report.tree_weight(), Some(9.0));
/// # Ok::<(), ringleader::Error>(())
/// ```
#[derive(Clone, Debug, Hash)]
pub struct Ghs {
    id: Id,
    /// The links that are neither in the tree nor rejected, lightest first.
    basic: BTreeSet<Edge>,
    /// The neighbours whose links are in the tree.
    branches: BTreeSet<Id>,
    level: u32,
    /// The core, which is the fragment's name. A fragment of level 0 has none.
    core: Option<Edge>,
    /// The neighbour towards the core.
    parent: Option<Id>,
    stage: Stage,
    /// The neighbour whose answer to a `test` it awaits.
    testing: Option<Id>,
    reports_awaited: usize,
    /// The lightest outgoing link found so far, and the neighbour on the way to it.
    best: Option<(Edge, Id)>,
    /// The messages that it cannot answer yet, and their senders.
    deferred: Vec<(Id, GhsMessage)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Stage {
    /// It is looking for the lightest outgoing link of its part of the fragment.
    Find,
    /// It has reported that link.
    Found,
    /// It is at the fragment's lightest outgoing link, and has sent `connect` over it.
    Connecting,
}

/// A link. Its ends tell it apart from others of the same weight.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Edge {
    weight: f64,
    /// The lower id first.
    ends: (Id, Id),
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GhsMessage {
    Connect { level: u32 },
    Initiate { level: u32, core: Option<Edge>, find: bool },
    Test { level: u32, core: Option<Edge> },
    Accept,
    Reject,
    Report { best: Option<Edge> },
    ChangeRoot,
    Announce { leader: Id },
}
use GhsMessage::{Accept, Announce, ChangeRoot, Connect, Initiate, Reject, Report, Test};

impl Ghs {
    /// The process with this id.
    pub fn new(id: Id) -> Self {
        Self {
            id,
            basic: BTreeSet::new(),
            branches: BTreeSet::new(),
            level: 0,
            core: None,
            parent: None,
            stage: Stage::Found,
            testing: None,
            reports_awaited: 0,
            best: None,
            deferred: Vec::new(),
        }
    }

    fn must_defer(&self, from: Id, message: GhsMessage) -> bool {
        match message {
            // It will absorb that fragment at a higher level, or else choose the same link.
            Connect { level } => level >= self.level && !self.branches.contains(&from),
            // It may be in the sender's fragment, and not have heard so yet.
            Test { level, .. } => level > self.level,
            // The other half of the fragment has finished first.
            Report { .. } => Some(from) == self.parent && self.stage == Stage::Find,
            _ => false,
        }
    }

    fn handle(&mut self, cx: &mut Context<'_, Self>, from: Id, message: GhsMessage) {
        let (link, is_finding) = (Edge::to(cx, from), self.stage == Stage::Find);
        match message {
            Connect { level } if level < self.level => {
                cx.mark(Mark::Fate("absorbed".into()));
                self.add_branch(cx, from);
                cx.send(from, Initiate { level: self.level, core: self.core, find: is_finding });
                self.reports_awaited += usize::from(is_finding);
            }
            Connect { .. } => {
                cx.mark(Mark::Fate("merged".into()));
                cx.send(from, Initiate { level: self.level + 1, core: Some(link), find: true });
            }
            Initiate { level, core, find } => {
                (self.level, self.core, self.parent, self.best) = (level, core, Some(from), None);
                self.enter(cx, if find { Stage::Find } else { Stage::Found });
                let children = self.pass_down(cx, from, message);
                if find {
                    self.reports_awaited = children;
                    self.test(cx);
                }
            }
            Test { core, .. } if core != self.core => cx.send(from, Accept),
            Test { .. } if self.testing != Some(from) => {
                cx.mark(Mark::Fate("rejected".into()));
                self.basic.remove(&link);
                cx.send(from, Reject);
            }
            // Two tests that cross on a link within a fragment serve as each other's rejection.
            Test { .. } | Reject => {
                self.basic.remove(&link);
                self.test(cx);
            }
            Accept => {
                self.testing = None;
                self.report(cx, Some((link, from)));
            }
            Report { best } if Some(from) != self.parent => {
                self.reports_awaited = self.reports_awaited.saturating_sub(1);
                self.report(cx, best.map(|best| (best, from)));
            }
            // The two ends of the core compare what their halves have found.
            Report { best: theirs } => match self.best {
                Some((ours, _)) if theirs.is_none_or(|theirs| ours < theirs) => {
                    self.change_root(cx)
                }
                None if theirs.is_none() && self.id > from => self.follow(cx, self.id, self.id),
                _ => {}
            },
            ChangeRoot => self.change_root(cx),
            Announce { leader } => self.follow(cx, from, leader),
        }
    }

    fn enter(&mut self, cx: &mut Context<'_, Self>, stage: Stage) {
        self.stage = stage;
        cx.mark(Mark::Role(match stage {
            Stage::Find => "searching".into(),
            Stage::Found => "done searching".into(),
            Stage::Connecting => "connecting".into(),
        }));
    }

    /// Asks whether its lightest basic link leaves the fragment.
    fn test(&mut self, cx: &mut Context<'_, Self>) {
        self.testing = self.basic.first().map(|link| link.other_end(self.id));
        match self.testing {
            Some(neighbour) => cx.send(neighbour, Test { level: self.level, core: self.core }),
            None => self.report(cx, None),
        }
    }

    /// Takes note of an outgoing link, and reports the lightest once all answers are in.
    fn report(&mut self, cx: &mut Context<'_, Self>, found: Option<(Edge, Id)>) {
        self.best = self.best.into_iter().chain(found).min();
        if let (0, None, Some(parent)) = (self.reports_awaited, self.testing, self.parent) {
            self.enter(cx, Stage::Found);
            cx.send(parent, Report { best: self.best.map(|(link, _)| link) });
        }
    }

    fn change_root(&mut self, cx: &mut Context<'_, Self>) {
        match self.best {
            Some((_, way)) if self.branches.contains(&way) => cx.send(way, ChangeRoot),
            Some((_, way)) => self.connect(cx, way),
            None => cx.note("ignored"),
        }
    }

    fn connect(&mut self, cx: &mut Context<'_, Self>, neighbour: Id) {
        self.enter(cx, Stage::Connecting);
        self.add_branch(cx, neighbour);
        cx.send(neighbour, Connect { level: self.level });
    }

    fn add_branch(&mut self, cx: &mut Context<'_, Self>, neighbour: Id) {
        self.basic.remove(&Edge::to(cx, neighbour));
        if self.branches.insert(neighbour) {
            cx.output(Output::Branch(neighbour));
        }
    }

    fn follow(&self, cx: &mut Context<'_, Self>, from: Id, leader: Id) {
        cx.output(Output::Leader(leader));
        self.pass_down(cx, from, Announce { leader });
    }

    /// Sends a message over every branch but the one that it came by, and says over how many.
    fn pass_down(&self, cx: &mut Context<'_, Self>, from: Id, message: GhsMessage) -> usize {
        let children = self.branches.iter().filter(|&&neighbour| neighbour != from);
        children.clone().for_each(|&child| cx.send(child, message));
        children.count()
    }
}

impl Protocol for Ghs {
    const NAME: &'static str = "ghs";
    const GOAL: Goal = Goal::MinimumSpanningTree;
    const FEATURES: Features = Features::NONE.knows_weights().wakeable().always_ends();
    type Topology = Graph;
    type Message = GhsMessage;
    type Timer = Infallible;

    fn start(&mut self, cx: &mut Context<'_, Self>) {
        self.basic.extend(cx.neighbours().iter().map(|&neighbour| Edge::to(cx, neighbour)));
        match self.basic.first() {
            Some(lightest) => self.connect(cx, lightest.other_end(self.id)),
            None => cx.output(Output::Leader(self.id)),
        }
    }

    fn receive(&mut self, cx: &mut Context<'_, Self>, from: Id, message: GhsMessage) {
        if self.must_defer(from, message) {
            cx.mark(Mark::Deferred);
            return self.deferred.push((from, message));
        }
        let mut seen = (self.level, self.stage);
        self.handle(cx, from, message);
        // Only a new level or stage can end the wait of a deferred message.
        while seen != (self.level, self.stage) {
            seen = (self.level, self.stage);
            for (from, message) in std::mem::take(&mut self.deferred) {
                if self.must_defer(from, message) {
                    self.deferred.push((from, message));
                } else {
                    cx.mark(Mark::TakenUp(self.deferred.len()));
                    self.handle(cx, from, message);
                }
            }
        }
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        let link = |link: Option<Edge>| link.map_or("none".into(), |link| format!("{link:?}"));
        vec![
            ("level", self.level.to_string()),
            ("core", link(self.core)),
            ("stage", format!("{:?}", self.stage).to_lowercase()),
            ("branches to", shown::list(&self.branches)),
            ("lightest way out", link(self.best.map(|(best, _)| best))),
        ]
    }
}

impl Edge {
    fn to(cx: &Context<'_, Ghs>, neighbour: Id) -> Self {
        Self {
            weight: cx.weight(neighbour),
            ends: (cx.id().min(neighbour), cx.id().max(neighbour)),
        }
    }

    fn other_end(&self, own: Id) -> Id {
        if self.ends.0 == own { self.ends.1 } else { self.ends.0 }
    }
}

impl Ord for Edge {
    fn cmp(&self, other: &Self) -> Ordering {
        self.weight.total_cmp(&other.weight).then(self.ends.cmp(&other.ends))
    }
}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Edge {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Edge {}

impl Hash for Edge {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.weight.to_bits(), self.ends).hash(state);
    }
}

/// As `--links` writes it.
impl fmt::Debug for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}:{}", self.ends.0, self.ends.1, self.weight)
    }
}

impl Message for GhsMessage {
    fn kind(&self) -> &'static str {
        match self {
            Connect { .. } => "connect",
            Initiate { .. } => "initiate",
            Test { .. } => "test",
            Accept => "accept",
            Reject => "reject",
            Report { .. } => "report",
            ChangeRoot => "change-root",
            Announce { .. } => "announce",
        }
    }
}

impl Ghs {
    pub(crate) const ABOUT: About = About {
        summary: "On a weighted graph: fragments merge into the minimum spanning tree",
        assumes: "GHS assumes no failures: each message arrives exactly once, and in order",
        cost: |case| {
            let (n, m) = (case.n(), case.links());
            Cost::new("<= 2m + 5n log2 n + n - 1", 2.0 * m + 5.0 * n * n.log2() + n - 1.0)
        },
    };
}
