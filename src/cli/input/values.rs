//! The small grammars of flag values.

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use clap::ValueEnum;

use super::numbers::{length, number};
use crate::front::files::Layout;
use crate::{Chaos, Engine, Id, Order, Shape, Wins};

/// An enum for clap beside one of the library's, whose public traits must not include clap's.
macro_rules! names {
    ($name:ident for $library:ident { $($variant:ident),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
        pub enum $name {
            $($variant),*
        }

        impl From<$name> for $library {
            fn from(name: $name) -> Self {
                match name {
                    $($name::$variant => Self::$variant),*
                }
            }
        }
    };
}

names!(OrderName for Order { Random, Ascending, Descending, BitReversal });
names!(ShapeName for Shape { Ring, Line, Star, Tree, Grid, Hypercube, Complete, Random });
names!(LayoutName for Layout { Edges, CountedEdges, Matrix, Neighbours, Hosts, Positions, Dot, Gml });
names!(WinsName for Wins { Highest, Lowest });
names!(ChaosName for Chaos { Crash, Pause, Cut, Partition, Drift, Jump, Slow, Loss, Duplicate, Reorder });
names!(EngineName for Engine { Lockstep, Free, Sim, Mpi });

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Answer {
    Yes,
    No,
}

/// How a value is spelled on the command line.
pub fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

/// `MIN..MAX`, both included.
pub fn id_range(text: &str) -> Result<RangeInclusive<Id>, String> {
    let (least, most) = text.split_once("..").ok_or("write MIN..MAX, as in 1..1000000")?;
    Ok(number(least)?..=number(most)?)
}

/// `N` or `MIN..MAX`, both included.
pub fn rounds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let range = || Ok(length(least)?..=length(most)?);
    range().map_err(|cause: String| format!("{cause}; write rounds as 3, or as a range 1..3"))
}

pub fn probability(text: &str) -> Result<f64, String> {
    text.trim().parse().map_err(|_| format!("'{text}' is not a probability, such as 0.1"))
}

/// Whether what was taken for a file's name looks like a size or a list of ids.
pub fn is_numbers(name: &Path) -> bool {
    name.to_string_lossy().split(',').all(|word| number(word).is_ok())
}

/// `A-B[:WEIGHT]`
pub fn link(text: &str) -> Result<(Id, Id, Option<f64>), String> {
    let (ends, weight) = text.split_once(':').map_or((text, None), |(ends, it)| (ends, Some(it)));
    let (a, b) =
        ends.split_once('-').ok_or_else(|| format!("'{text}' is not a link, such as 1-2"))?;
    let weigh = |it: &str| {
        it.trim().parse().map_err(|_| format!("'{it}' is not a weight, such as 4 or 0.5"))
    };
    Ok((number(a)?, number(b)?, weight.map(weigh).transpose()?))
}

pub fn milliseconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|ms: f64| Duration::try_from_secs_f64(ms / 1e3).ok());
    duration.ok_or_else(|| format!("'{text}' is not a number of milliseconds, such as 1 or 0.1"))
}
