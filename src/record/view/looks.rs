//! How each thing looks. The SVG draws from this, and the page is sent it with the timeline.
//!
//! To add a status, a dot, a bar or a fault, give its enum a variant and its `look` a line. Both
//! diagrams, the map and both legends then have it. Things differ in shape as well as in colour.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, PI};

use serde::Serialize;

pub(super) const INK: &str = "#1c232b";
pub(super) const MUTED: &str = "#56606c";
pub(super) const RED: &str = "#c0392b";
pub(super) const GREY: &str = "#9aa3ad";
const SLATE: &str = "#39424e";
const PALE: &str = "#d9dee4";
const GOLD: &str = "#f2c230";
const BROWN: &str = "#8a5f00";
const PURPLE: &str = "#5b2c9f";
const WHITE: &str = "white";

/// For the values that are decided, in the order in which that first happens.
pub(super) const DECISIONS: [&str; 4] = ["#14774f", "#b4471b", "#0060a0", "#a03c78"];
/// The same for the roles that a protocol names.
pub(super) const ROLES: [&str; 4] = ["#9cc3e0", "#e8c07d", "#a5cf9f", "#d3aed6"];
/// A shape with this many corners is a star.
const STAR: u8 = 16;

/// What belongs to no one status, dot or fault.
#[derive(Serialize)]
pub(super) struct Palette {
    ink: &'static str,
    slate: &'static str,
    muted: &'static str,
    grey: &'static str,
    pale: &'static str,
    red: &'static str,
    star: u8,
    pub(super) grid: &'static str,
    pub(super) pause: &'static str,
    /// For the sides of a partition.
    pub(super) sides: [&'static str; 4],
    /// For the messages. The first five are from Okabe and Ito's palette for colour-blind readers.
    #[serde(skip)]
    pub(super) kinds: [&'static str; 10],
    pub(super) border: Stroke,
    pub(super) dropped: &'static [f64],
    pub(super) copy: &'static [f64],
}

pub(super) const PALETTE: Palette = Palette {
    ink: INK,
    slate: SLATE,
    muted: MUTED,
    grey: GREY,
    pale: PALE,
    red: RED,
    star: STAR,
    grid: "#e6e9ed",
    pause: "#7b8794",
    sides: ["#56b4e9", "#e69f00", "#009e73", "#cc79a7"],
    kinds: [
        "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6b5b95", "#8c6d31", "#d55e00",
        "#7f9c00", "#0b5563",
    ],
    border: line(RED, 1.5, &[5.0, 4.0]),
    dropped: &[5.0, 3.0],
    copy: &[1.5, 2.5],
};

#[derive(Clone, Copy, Serialize)]
pub(super) struct Stroke {
    pub(super) colour: &'static str,
    pub(super) width: f64,
    pub(super) dashes: &'static [f64],
}

const fn line(colour: &'static str, width: f64, dashes: &'static [f64]) -> Stroke {
    Stroke { colour, width, dashes }
}

/// A regular polygon, or a circle if it has no corners.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Shape {
    pub(super) corners: u8,
    /// Towards the first corner, in radians.
    pub(super) angle: f64,
    pub(super) fill: &'static str,
    pub(super) edge: Stroke,
}

const fn shape(corners: u8, fill: &'static str, edge: &'static str) -> Shape {
    Shape { corners, angle: 0.0, fill, edge: line(edge, 1.0, &[]) }
}

impl Shape {
    /// With a side on top, so that four corners make a square and not a diamond.
    const fn level(self) -> Self {
        Self { angle: PI / self.corners as f64, ..self }
    }

    const fn dashed(self) -> Self {
        Self { edge: Stroke { dashes: &[3.0, 2.0], ..self.edge }, ..self }
    }
}

/// The legends list them in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
    Idle,
    /// It has sent something, and no output or mark says more.
    Active,
    /// Its protocol has its own word for it.
    Role,
    PreCandidate,
    Candidate,
    /// It only passes messages on, and another process may carry its id.
    Relay,
    Proposer,
    Defeated,
    Follower,
    Leader,
    Waiting,
    Inside,
    Decided,
    Crashed,
}

#[derive(Serialize)]
pub(super) struct StatusLook {
    /// Unless the goal or the protocol has a word of its own.
    #[serde(skip)]
    pub(super) name: &'static str,
    /// In the diagram.
    pub(super) row: Stroke,
    /// On the map, and the colour of the id on it.
    node: Shape,
    ink: &'static str,
    /// From 0 to 2. One of higher rank is drawn larger in a crowd, and on top.
    pub(super) rank: u8,
}

impl Status {
    #[rustfmt::skip]
    pub(super) fn look(self) -> StatusLook {
        let (name, row, node, ink, rank) = match self {
            Self::Idle => ("idle", line(GREY, 1.0, &[]), shape(0, WHITE, GREY), INK, 0),
            Self::Active => ("active", line(MUTED, 1.4, &[]), shape(0, WHITE, INK), INK, 0),
            Self::Role => ("role", line(ROLES[0], 4.0, &[]), shape(4, ROLES[0], SLATE).level(), INK, 0),
            Self::PreCandidate => ("pre-candidate", line(SLATE, 3.5, &[3.0, 2.0]), shape(6, PALE, INK).dashed(), INK, 1),
            Self::Candidate => ("candidate", line(SLATE, 3.5, &[]), shape(6, SLATE, INK), WHITE, 1),
            Self::Relay => ("relay", line(SLATE, 1.8, &[7.0, 3.0]), shape(6, WHITE, SLATE), INK, 0),
            Self::Proposer => ("proposer", line(SLATE, 3.5, &[]), shape(6, SLATE, INK), WHITE, 1),
            Self::Defeated => ("defeated", line(GREY, 1.5, &[2.0, 4.0]), shape(0, "#eef0f3", GREY).dashed(), MUTED, 0),
            Self::Follower => ("follower", line(SLATE, 1.8, &[]), shape(0, "#fdf3cf", INK), INK, 0),
            Self::Leader => ("leader", line(GOLD, 10.0, &[]), shape(STAR, GOLD, INK), INK, 2),
            Self::Waiting => ("waiting", line("#8e6bbf", 3.5, &[5.0, 3.0]), shape(4, "#efe8f9", PURPLE).level().dashed(), INK, 0),
            Self::Inside => ("inside", line(PURPLE, 12.0, &[]), shape(4, PURPLE, INK).level(), WHITE, 2),
            Self::Decided => ("decided", line(DECISIONS[0], 7.0, &[]), shape(8, DECISIONS[0], INK), WHITE, 1),
            Self::Crashed => ("crashed", line(RED, 7.0, &[1.5, 4.0]), shape(0, "#fbe9e7", RED), INK, 1),
        };
        StatusLook { name, row, node, ink, rank }
    }
}

/// Something that happens at one moment, and gets a small symbol on its process's row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum DotKind {
    Timeout,
    /// A timer falls due while its process is paused.
    Overdue,
    /// Addresses of pages name it so.
    #[serde(rename = "draw")]
    RandomChoice,
    /// A write that a store has accepted.
    Write,
    Refusal,
    Record,
}

#[derive(Serialize)]
pub(super) struct DotLook {
    /// In the legends.
    pub(super) name: &'static str,
    pub(super) shape: Shape,
    /// Whether it is left out where it repeats closely, as a heartbeat's timeout does.
    #[serde(skip)]
    pub(super) is_routine: bool,
    /// If the map tells of it, what goes before its label there.
    news: Option<&'static str>,
}

impl DotKind {
    #[rustfmt::skip]
    pub(super) fn look(self) -> DotLook {
        let (name, shape, is_routine, news) = match self {
            Self::Timeout => ("timeouts", shape(0, WHITE, INK), true, None),
            Self::Overdue => ("overdue timers", shape(3, WHITE, RED), false, None),
            Self::RandomChoice => ("random choices", shape(4, WHITE, INK), true, Some("draws ")),
            Self::Write => ("accepted writes", shape(4, WHITE, INK).level(), true, None),
            Self::Record => ("records", Shape { angle: -FRAC_PI_2, ..shape(3, WHITE, INK) }, true, None),
            Self::Refusal => ("refused", shape(4, RED, RED).level(), false, Some("")),
        };
        DotLook { name, shape, is_routine, news }
    }
}

/// What a receiver did with a message. The legend counts these, each by its word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum FlightMark {
    Swallowed,
    /// Any other word.
    Named,
}

#[derive(Serialize)]
pub(super) struct MarkLook {
    /// Of its word on the map.
    colour: &'static str,
    /// In place of the arrowhead.
    pub(super) head: Option<Shape>,
}

impl FlightMark {
    pub(super) fn look(self) -> MarkLook {
        match self {
            Self::Swallowed => MarkLook { colour: RED, head: Some(shape(0, INK, INK)) },
            Self::Named => MarkLook { colour: BROWN, head: None },
        }
    }
}

/// What came of an operation of a store's client.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum BarKind {
    Read,
    Write,
    Swap,
    Refused,
    Unknown,
    /// One that shows a failure looks like this, whatever came of it.
    Blamed,
}

#[derive(Serialize)]
pub(super) struct BarLook {
    /// In the legends.
    pub(super) name: &'static str,
    pub(super) fill: &'static str,
    pub(super) edge: Stroke,
}

impl BarKind {
    pub(super) fn look(self) -> BarLook {
        let (name, fill, edge) = match self {
            Self::Read => ("reads", "#c6e6d3", line(GREY, 1.0, &[])),
            Self::Write => ("writes", "#b5d8ee", line(GREY, 1.0, &[])),
            Self::Swap => ("swaps", "#ddd0f0", line(GREY, 1.0, &[])),
            Self::Refused => ("refused calls", PALE, line(INK, 1.0, &[])),
            Self::Unknown => ("no answer", WHITE, line(MUTED, 1.0, &[3.0, 2.0])),
            Self::Blamed => ("show the failure", "#f6cfca", line(RED, 2.5, &[])),
        };
        BarLook { name, fill, edge }
    }
}

/// A fault of a link or of a clock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Harm {
    Cut,
    Delay,
    Loss,
    Clock,
}

impl Harm {
    pub(super) fn look(self) -> Stroke {
        match self {
            Self::Cut => PALETTE.border,
            Self::Delay => line(BROWN, 1.5, &[9.0, 3.0]),
            Self::Loss => line(RED, 1.5, &[2.0, 3.0]),
            Self::Clock => line(PURPLE, 1.5, &[6.0, 2.0]),
        }
    }
}

/// The looks of all that occurs in one run.
#[derive(Serialize)]
pub(super) struct Looks {
    palette: &'static Palette,
    statuses: BTreeMap<Status, StatusLook>,
    pub(super) dots: BTreeMap<DotKind, DotLook>,
    marks: BTreeMap<FlightMark, MarkLook>,
    harms: BTreeMap<Harm, Stroke>,
    bars: BTreeMap<BarKind, BarLook>,
}

impl Looks {
    pub(super) fn of(
        statuses: impl Iterator<Item = Status>,
        dots: impl Iterator<Item = DotKind>,
        marks: impl Iterator<Item = FlightMark>,
        harms: impl Iterator<Item = Harm>,
        bars: impl Iterator<Item = BarKind>,
    ) -> Self {
        Self {
            palette: &PALETTE,
            statuses: table(statuses, Status::look),
            dots: table(dots, DotKind::look),
            marks: table(marks, FlightMark::look),
            harms: table(harms, Harm::look),
            bars: table(bars, BarKind::look),
        }
    }
}

fn table<K: Copy + Ord, V>(keys: impl Iterator<Item = K>, look: fn(K) -> V) -> BTreeMap<K, V> {
    let mut table = BTreeMap::new();
    keys.for_each(|key| _ = table.entry(key).or_insert_with(|| look(key)));
    table
}
