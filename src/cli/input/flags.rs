//! The groups of flags that commands share, and how each changes a scenario.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::numbers;
use super::processes::Processes;
use super::values::{self, Answer, LayoutName, OrderName, ShapeName, WinsName};
use crate::cli::files::{Recording, read_network};
use crate::cli::problem::Problem;
use crate::cli::ranks::Ranks;
use crate::front::files::Reader;
use crate::model::judge::reads_weights;
use crate::protocol::Description;
use crate::{Id, Order, Scenario};

#[derive(Args)]
#[command(next_help_heading = "Network", group = ArgGroup::new("source").required(true).multiple(true))]
pub struct Network {
    /// A file of ids in ring order, or - for standard input
    #[arg(group = "source", conflicts_with_all = ["ids", "nodes", "graph"])]
    file: Option<PathBuf>,
    /// The ids in ring order
    #[arg(long, group = "source", conflicts_with = "nodes", value_name = "ID,..", value_delimiter = ',', value_parser = numbers::number)]
    ids: Vec<Id>,
    /// Use the ids 1 to N
    #[arg(long, group = "source", value_name = "N")]
    nodes: Option<usize>,
    /// How --nodes arranges them [default: random]
    #[arg(long, requires = "nodes", conflicts_with_all = ["file", "ids"])]
    order: Option<OrderName>,
    /// Have the seed pick the ids of --nodes from this range, and not 1 to N
    #[arg(long, requires = "nodes", conflicts_with_all = ["file", "ids", "links", "graph"], value_name = "MIN..MAX", value_parser = values::id_range)]
    pub id_range: Option<RangeInclusive<Id>>,
    /// The graph that the ids fill, in the order listed [default: ring]
    #[arg(long, conflicts_with = "links")]
    shape: Option<ShapeName>,
    /// The links of a graph
    #[arg(long, group = "source", value_name = "A-B[:WEIGHT],..", value_delimiter = ',', value_parser = values::link)]
    links: Vec<(Id, Id, Option<f64>)>,
    /// A file with a graph: a list of links, a matrix, rows of neighbours, or a standard format
    /// such as DOT, GML or GraphML
    #[arg(long, group = "source", conflicts_with_all = ["ids", "nodes", "order", "shape", "links"], value_name = "FILE")]
    graph: Option<PathBuf>,
    /// How to read that file [default: decide from the file]
    #[arg(long, requires = "graph", conflicts_with_all = ["file", "ids", "nodes", "links"], value_name = "NAME")]
    layout: Option<LayoutName>,
    /// The number that means "no link" in that file
    #[arg(long, requires = "graph", conflicts_with_all = ["file", "ids", "nodes", "links"], value_name = "NUMBER", allow_negative_numbers = true)]
    no_link: Option<f64>,
    /// A number in that file that is a weight, though it looks like a mark for "no link"
    #[arg(long, requires = "graph", conflicts_with_all = ["file", "ids", "nodes", "links"], value_name = "NUMBER", allow_negative_numbers = true)]
    as_weight: Option<f64>,
    /// The attribute or column that holds that file's weights, or none [default: one with a usual name]
    #[arg(long, requires = "graph", conflicts_with_all = ["file", "ids", "nodes", "links"], value_name = "NAME")]
    weights: Option<String>,
    /// Whether 1,200 in that file is 1.2 [default: decide from the file]
    #[arg(long, requires = "graph", conflicts_with_all = ["file", "ids", "nodes", "links"], value_name = "yes|no", hide_possible_values = true)]
    decimal_comma: Option<Answer>,
    /// Whether that file lists its processes above the links [default: decide from the file]
    #[arg(long, requires = "graph", conflicts_with_all = ["file", "ids", "nodes", "links"], value_name = "yes|no", hide_possible_values = true)]
    id_lines: Option<Answer>,
    /// Whether a file's first number is a count [default: decide from the file]
    #[arg(long, conflicts_with_all = ["nodes", "ids", "links"], value_name = "yes|no", hide_possible_values = true)]
    count_line: Option<Answer>,
    /// Tell an algorithm that needs the diameter this one [default: the true one]
    #[arg(long, value_name = "D")]
    diameter: Option<u64>,
    /// Seeds all that is random: the order, the shape, faults, random choices and a lock's times
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Elections")]
pub struct Election {
    /// Who starts, and when; 1..5 is a range of ids [default: everyone, or in a re-election the lowest live id]
    #[arg(long, value_name = "ID[@ROUND],..", value_delimiter = ',')]
    initiators: Vec<String>,
    /// Which end of the ids wins [default: highest]
    #[arg(long, value_name = "END")]
    wins: Option<WinsName>,
}

#[derive(Args)]
#[command(next_help_heading = "Run")]
pub struct Timeouts {
    /// How long an algorithm with timeouts waits [default: the longest round trip, or a multiple]
    #[arg(long, value_name = "ROUNDS", value_parser = numbers::length)]
    timeout: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Locks")]
pub struct Workload {
    /// Each process's visits to the critical section [default: 1]
    #[arg(long, value_name = "K")]
    entries: Option<u64>,
    /// Rounds spent inside: a number, or MIN..MAX [default: 1]
    #[arg(long, value_name = "ROUNDS", value_parser = values::rounds)]
    hold: Option<RangeInclusive<u64>>,
    /// Rounds between visits, or between the operations of a store's client: a number, or MIN..MAX [default: 0]
    #[arg(long, value_name = "ROUNDS", value_parser = values::rounds)]
    think: Option<RangeInclusive<u64>>,
    /// How many clients hand operations to the processes [default: 3]
    #[arg(long, value_name = "C", help_heading = "Stores")]
    clients: Option<u32>,
    /// The operations that each client makes [default: it works for ten timeouts from the start, and
    /// from each fault; 1 in check and play]
    #[arg(long, value_name = "K", help_heading = "Stores")]
    operations: Option<u64>,
    /// How many keys they use [default: 1]
    #[arg(long, value_name = "M", help_heading = "Stores")]
    keys: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// End the run after this round, and judge it as it stands [default: when it terminates, or
    /// for an algorithm that never does, well after the last fault]
    #[arg(long, value_name = "ROUNDS", value_parser = numbers::length)]
    run_for: Option<u64>,
    /// Stop with the verdict 'limit' rather than go past this round
    #[arg(long, value_name = "N", value_parser = numbers::length)]
    max_rounds: Option<u64>,
    /// Stop with the verdict 'limit' once more were sent [default: a million or more, by
    /// size; none if the run is sure to end]
    #[arg(long, value_name = "N")]
    max_messages: Option<u64>,
    /// Stop with the verdict 'limit' once more are on their way [default: 10000000 and 4 a
    /// process; on Linux, none without faults for an algorithm that never terminates]
    #[arg(long, value_name = "N")]
    max_in_flight: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Record the run, or the failure found, for 'view' and 'replay'
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write a page that plays it
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl Network {
    pub fn scenario(&self, algorithm: &Description) -> Result<Scenario, Problem> {
        let reads_weights = reads_weights(algorithm);
        let links = self.links.iter().map(|&(a, b, _)| (a, b));
        let scenario = match (&self.graph, &self.file, self.nodes) {
            (Some(path), ..) => {
                read_network(path, reads_weights, |file| self.reader().graph(file))?.into()
            }
            (_, Some(path), _) if !path.exists() && values::is_numbers(path) => {
                let advice = "no such file; give a size as --nodes 8, or ids as --ids 3,7,1";
                return Err(Problem::input(advice).in_file(path));
            }
            (_, Some(path), _) => {
                read_network(path, reads_weights, |file| self.reader().ring(file))?.into()
            }
            (.., Some(n)) => {
                let order = self.order.map(Order::from).unwrap_or_default();
                Scenario::new(match self.id_range.clone() {
                    Some(range) => order.ids_from(range, n, self.seed)?,
                    None => order.ids(n, self.seed)?,
                })
            }
            _ if self.ids.is_empty() => Scenario::from_links(links.clone()),
            _ => Scenario::new(self.ids.iter().copied()),
        };
        let weighted =
            Vec::from_iter(self.links.iter().filter_map(|&(a, b, weight)| Some((a, b, weight?))));
        let scenario = match (self.links.len(), weighted.len()) {
            (0, _) => scenario,
            (_, 0) => scenario.links(links),
            (all, some) if all == some => scenario.weighted_links(weighted),
            _ => {
                return Err(Problem::input(
                    "only some of the --links have a weight; give each one, or none",
                ));
            }
        };
        let scenario = scenario.seed(self.seed);
        let scenario = given(scenario, self.shape.map(Into::into), Scenario::shape);
        Ok(given(scenario, self.diameter, Scenario::diameter))
    }

    fn reader(&self) -> Reader {
        let reader = given(Reader::new(), self.layout.map(Into::into), Reader::layout);
        let reader = given(reader, self.no_link, Reader::no_link);
        let reader = given(reader, self.as_weight, Reader::as_weight);
        let reader = given(reader, self.weights.as_deref(), Reader::weights);
        let is_comma = self.decimal_comma.map(|it| it == Answer::Yes);
        let reader = given(reader, is_comma, Reader::decimal_comma);
        let reader = given(reader, self.id_lines.map(|it| it == Answer::Yes), Reader::id_lines);
        given(reader, self.count_line.map(|it| it == Answer::Yes), Reader::count_line)
    }

    /// The file that it is read from, which no output may replace.
    pub fn file(&self) -> Option<&PathBuf> {
        self.graph.as_ref().or(self.file.as_ref())
    }

    pub fn is_shuffled(&self) -> bool {
        self.nodes.is_some() && self.order.is_none_or(|order| order == OrderName::Random)
    }
}

/// Applies `set` for each value given: none or one of an option, or any number of a list.
pub fn given<S, T>(start: S, values: impl IntoIterator<Item = T>, set: impl Fn(S, T) -> S) -> S {
    values.into_iter().fold(start, set)
}

impl Election {
    pub fn apply(&self, scenario: Scenario) -> Result<Scenario, Problem> {
        let initiators = Processes::of(&scenario).each_at("initiators", &self.initiators)?;
        let scenario = given(scenario, initiators, |it, (id, round)| it.initiator(id, round));
        Ok(given(scenario, self.wins.map(Into::into), Scenario::wins))
    }
}

impl Timeouts {
    pub fn apply(&self, scenario: Scenario) -> Scenario {
        given(scenario, self.timeout, Scenario::timeout)
    }
}

impl Workload {
    pub fn apply(&self, scenario: Scenario) -> Scenario {
        self.apply_to_store(self.apply_to_lock(scenario))
    }

    pub fn apply_to_store(&self, scenario: Scenario) -> Scenario {
        let scenario = given(scenario, self.clients, Scenario::clients);
        let scenario = given(scenario, self.operations, Scenario::operations);
        given(scenario, self.keys, Scenario::keys)
    }

    pub fn apply_to_lock(&self, scenario: Scenario) -> Scenario {
        let scenario = given(scenario, self.entries, Scenario::entries);
        let scenario = given(scenario, self.hold.clone(), Scenario::hold);
        given(scenario, self.think.clone(), Scenario::think)
    }
}

impl Limits {
    pub fn apply(&self, scenario: Scenario) -> Scenario {
        let scenario = given(scenario, self.max_rounds, Scenario::max_rounds);
        let scenario = given(scenario, self.run_for, Scenario::run_for);
        let scenario = given(scenario, self.max_in_flight, Scenario::max_in_flight);
        given(scenario, self.max_messages, Scenario::max_messages)
    }
}

impl Output {
    /// Opens the files that are asked for. Only the first rank writes any.
    pub fn open(&self, network: &Network, ranks: &Ranks) -> Result<Option<Recording>, Problem> {
        if !ranks.is_first() {
            return Ok(None);
        }
        Recording::prepare(self.trace.as_ref(), self.html.as_ref(), network.file())
    }
}
