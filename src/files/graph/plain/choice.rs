//! Which layout a file has, and what to say if it has none or several.
//!
//! 1. A layout reads the first cut of which it can account for every line.
//! 2. If a second layout gives a different graph that is sound, the file is refused, unless the
//!    first is beyond doubt.
//! 3. If no layout reads the file, the one that got furthest names the mistake.
//! 4. A matrix or rows of hosts with a slip in them are not read as a list of links instead.

use std::collections::HashSet;

use super::parts::{Parts, cuts};
use super::rows::Row;
use super::{list, matrix, neighbours};
use crate::files::graph::reading::Reading;
use crate::files::layout::Layout::{self, *};

/// After so many links the layout is plain, and advice is not worth reading the file again.
const LINKS_OF_A_SURE_LIST: usize = 10_000;

pub struct Choice<'a> {
    pub text: &'a str,
    /// There is one at least.
    pub rows: &'a [Row<'a>],
    pub no_link: Option<f64>,
    /// Whether a closing word followed the rows.
    pub is_closed: bool,
}

/// Why a layout cannot read a cut, and how far it got.
struct Miss {
    layout: Layout,
    cause: String,
    /// Whether the file surely has this layout, and so has a mistake.
    is_slip: bool,
    /// How many links it had from both their ends.
    mutual: usize,
    processes: usize,
    has_a_row_each: bool,
}

impl Choice<'_> {
    /// A layout that the user has chosen is lenient, if it can read the file in no other way.
    pub fn read_as(&self, layout: Layout) -> Result<Reading, String> {
        let (cuts, mut misses) = (&cuts(self.rows), Vec::new());
        let strict = self.attempt(cuts, layout, false, &mut Vec::new());
        strict.or_else(|| self.attempt(cuts, layout, true, &mut misses)).ok_or_else(|| {
            furthest(misses).map_or("the file does not begin with a count".into(), |it| it.cause)
        })
    }

    pub fn read(&self) -> Result<Reading, String> {
        if neighbours::has_colons(self.rows) {
            return self.read_as(Neighbours);
        }

        let cuts = &cuts(self.rows);
        let (mut readings, mut misses) = (Vec::new(), Vec::<Miss>::new());
        for layout in [Matrix, Hosts, Neighbours, Positions, CountedEdges, Edges] {
            if layout == CountedEdges && readings.is_empty() && misses.iter().any(|it| it.is_slip) {
                break;
            }
            let Some(reading) = self.attempt(cuts, layout, false, &mut misses) else { continue };
            if readings.is_empty() && self.is_beyond_doubt(layout, &reading) {
                return Ok(reading);
            }
            readings.push((layout, reading));
        }
        // `1 0` above `0 1` is a matrix too, but of no links.
        readings.sort_by_key(|(_, reading)| reading.links() == 0);
        let mut readings = readings.into_iter();
        let Some((layout, first)) = readings.next() else { return Err(self.explain(misses)) };
        match readings.find(|(_, other)| other.is_sound() && !other.is_same_graph(&first)) {
            None => Ok(first),
            Some((other_layout, other)) => Err(format!(
                "this can be read in two ways: add {} for {first}, or {} for {other}",
                layout.option(),
                other_layout.option()
            )),
        }
    }

    /// It is no accident if each link is given twice in just the right places.
    fn is_beyond_doubt(&self, layout: Layout, reading: &Reading) -> bool {
        match (layout, reading.processes()) {
            // `0 1` above `1 0` is too small to show that, unless something closes it.
            (Matrix, 2) => self.is_closed || self.rows[self.rows.len() - 1].width == 1,
            (Matrix, _) => !reading.has_clashing_weights(),
            _ => layout == Hosts,
        }
    }

    fn attempt(
        &self,
        cuts: &[Parts<'_>],
        layout: Layout,
        is_chosen: bool,
        misses: &mut Vec<Miss>,
    ) -> Option<Reading> {
        let (by_id, is_counted) = (layout == Hosts, layout == CountedEdges);
        for parts in cuts {
            let mut reading = Reading::default();
            let outcome = match layout {
                Matrix => matrix::read(parts, &mut reading, self.no_link, is_chosen),
                Neighbours => neighbours::read_named(parts, &mut reading, is_chosen),
                Hosts | Positions => {
                    neighbours::read_in_order(parts, &mut reading, by_id, is_chosen)
                }
                _ if parts.counts.is_empty() == is_counted => continue,
                _ => list::read(parts, &mut reading, is_chosen),
            };
            let Err(cause) = outcome else { return Some(reading) };
            let (processes, one_way) = (reading.processes(), reading.one_way_links().count());
            // Other layouts, when read as neighbours, link processes to themselves.
            let is_garbled = reading.has_loop() && !is_list(layout);
            let mutual = if is_garbled { 0 } else { reading.links() - one_way };
            let is_slip = reading.is_matrix || (by_id && mutual > one_way.max(1));
            let has_a_row_each = processes == parts.links.len();
            misses.push(Miss { layout, cause, is_slip, mutual, processes, has_a_row_each });
        }
        None
    }

    /// Where nothing speaks for another layout, the file is taken for a list.
    fn explain(&self, mut misses: Vec<Miss>) -> String {
        misses.retain(|miss| miss.is_slip || miss.mutual > 0 || is_list(miss.layout));
        misses.sort_by_key(|miss| (miss.layout != Edges, miss.layout != CountedEdges));
        let Some(Miss { layout, cause, mutual, .. }) = furthest(misses) else {
            return "no layout fits".into();
        };
        let read_as = match layout {
            Edges => "a list of links",
            CountedEdges => "counts and then a list of links",
            Matrix => "a matrix",
            _ => "rows of neighbours",
        };
        let mut refusal = format!("{cause} (read as {read_as})");
        if is_list(layout) && mutual < LINKS_OF_A_SURE_LIST {
            refusal += &self.advice(layout);
        }
        if matches!(self.rows, [row] if row.width > 1) {
            refusal += "; give each link a line of its own";
        }
        refusal
    }

    /// Offers only layouts that give a sound graph, take no counts or settings for processes, and
    /// take no row of processes for one link.
    fn advice(&self, likeliest: Layout) -> String {
        let (top, below) = (self.rows[0], &self.rows[1..]);
        let words_below: HashSet<_> = below.iter().flat_map(neighbours::words).collect();
        let is_top_widest = below.len() > 1 && below.iter().all(|row| row.width < top.width);
        let offer = |layout, condition: &str| {
            // The whole file is read again, just as it will be if the advice is taken.
            let reading = super::read(self.text, Some(layout), self.no_link).ok()?;
            let is_stray = |cell| reading.find_cell(cell).is_some() && !words_below.contains(cell);
            let is_counted = top.cell(0) == reading.processes().to_string();
            let lists_processes = |row: &Row<'_>| {
                row.width > 3 && row.cells().all(|cell| reading.find_cell(cell).is_some())
            };
            let is_offered = reading.is_sound()
                && !(is_list(layout) && self.rows.iter().any(lists_processes))
                && !top.cells().skip(1).any(is_stray)
                && (layout != Edges || !is_top_widest)
                && (likeliest != CountedEdges || layout == CountedEdges || is_counted);
            is_offered.then(|| format!("; if {condition}, add {} for {reading}", layout.option()))
        };
        let as_list = offer(CountedEdges, "each line below the count begins with one link")
            .or_else(|| offer(Edges, "each line begins with one link"));
        let as_rows = offer(Neighbours, "each line is a process and all its neighbours");
        as_list.into_iter().chain(as_rows).collect()
    }
}

fn is_list(layout: Layout) -> bool {
    matches!(layout, Edges | CountedEdges)
}

/// Of those that got equally far, the first.
fn furthest(misses: Vec<Miss>) -> Option<Miss> {
    misses
        .into_iter()
        .rev()
        .max_by_key(|miss| (miss.is_slip, miss.mutual, miss.processes, miss.has_a_row_each))
}
