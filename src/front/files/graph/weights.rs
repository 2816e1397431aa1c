//! The one rule for a weight: what stands in its place is a number, says that there is no link, or
//! is an error. An error is kept for later, since it stops only an algorithm that reads weights.

use std::rc::Rc;

use crate::front::files::Reader;
use crate::front::files::text::{number, quoted, readings};

/// What files call a weight, in any letter case. Where a link has several, the first counts.
pub const NAMES: [&str; 7] = ["weight", "cost", "length", "distance", "value", "w", "label"];
/// Numbers under these names only count the links, or say where they are drawn.
const BOOKKEEPING: [&str; 8] = ["", "#", "id", "key", "index", "pos", "lp", "osmid"];
const NO_LINK: [&str; 6] = ["inf", "+inf", "infinity", "∞", "-", "false"];

/// The value of a word in a weight's place, which is infinite if it says that there is no link.
pub fn value(word: &str) -> Option<f64> {
    let is = |known: &str| word.eq_ignore_ascii_case(known);
    let of_word = || NO_LINK.into_iter().any(is).then_some(f64::INFINITY);
    number(word).filter(|it| it.is_finite()).or_else(|| of_word().or(is("true").then_some(1.0)))
}

/// What a file says of a link besides its ends, in attributes or in columns.
#[derive(Clone, Default)]
pub struct Stated {
    /// The likeliest weight: the place of its name among the [`NAMES`], and its text.
    weight: Option<(usize, Rc<str>)>,
    /// The name of some other attribute that holds a number.
    numeric: Option<Rc<str>>,
    line: Option<usize>,
    /// A one-way street is not the same link as the one in the other direction.
    pub is_one_way: bool,
    pub has_others: bool,
}

impl Stated {
    /// Cells without names. One alone is the weight, and several are called by their columns.
    pub fn bare(options: &Reader, line: usize, cells: &[&str]) -> Self {
        let mut stated = Self { line: Some(line), ..Self::default() };
        for (cell, column) in cells.iter().zip(3_usize..) {
            let name = if cells.len() == 1 { "weight" } else { &column.to_string() };
            stated.add(options, name, cell);
        }
        stated
    }

    /// A later value replaces an earlier one of the same name, which may be a default.
    pub fn add(&mut self, options: &Reader, name: &str, text: &str) {
        let (text, is) = (text.trim(), |known: &&str| known.eq_ignore_ascii_case(name));
        let chosen = options.weights.as_deref();
        let rank = chosen.map_or_else(|| NAMES.iter().position(is), |it| is(&it).then_some(0));
        let has_digit = text.contains(|c: char| c.is_ascii_digit());
        self.is_one_way |= is(&"oneway") && value(text) == Some(1.0);
        match rank {
            _ if text.is_empty() => {}
            Some(new) if self.weight.as_ref().is_none_or(|old| new <= old.0) => {
                // A label without a digit is only a caption.
                self.weight = (has_digit || !is(&"label")).then(|| (new, text.into()));
                self.has_others |= self.weight.is_none();
            }
            _ => self.has_others = true,
        }
        let is_number = || number(text.trim_end_matches(char::is_alphabetic).trim()).is_some();
        if rank.is_none() && self.numeric.is_none() && !BOOKKEEPING.iter().any(is) && is_number() {
            self.numeric = Some(name.into());
        }
    }
}

/// What the links so far have shown of the file's weights.
#[derive(Default)]
pub struct Weights {
    /// The place among the [`NAMES`] of the one that the file uses.
    rank: Option<usize>,
    first_without: Option<String>,
    numeric: Option<Rc<str>>,
    /// The first weight such as `1.200`, and the first such as `1,200`, each with its place.
    grouped: [Option<(String, Rc<str>)>; 2],
    /// Whether some weight shows a decimal point, a decimal comma, or that it needs neither.
    shown: [bool; 3],
    /// Where spreadsheets write semicolons, a point parts the thousands.
    pub has_semicolons: bool,
    pub error: Option<String>,
}

impl Weights {
    /// The weight of a link, which is infinite if there is no link. `link` names it for a message.
    pub fn read(&mut self, options: &Reader, stated: &Stated, link: &dyn Fn() -> String) -> f64 {
        let place = || stated.line.map_or_else(link, |line| format!("line {line}"));
        let is_usual = |it: &&(usize, _)| *self.rank.get_or_insert(it.0) == it.0;
        let Some((_, word)) = stated.weight.as_ref().filter(is_usual) else {
            self.first_without.get_or_insert_with(place);
            self.numeric = self.numeric.take().or_else(|| stated.numeric.clone());
            return 1.0;
        };
        let (both, has_comma) = (readings(word), usize::from(word.contains(',')));
        match (both, options.decimal_comma) {
            ([Some(one), Some(other)], None) if one != other => {
                self.grouped[has_comma].get_or_insert_with(|| (place(), word.clone()));
            }
            ([Some(_), None], _) => self.shown[0] = true,
            ([None, Some(_)], _) => self.shown[1] = true,
            _ => self.shown[2] = true,
        }
        let decimal = options.decimal_comma.map_or(has_comma, usize::from);
        let Some(weight) = both[decimal].or_else(|| value(word)) else {
            let cause = || format!("{}: the weight {} is no number", place(), quoted(word));
            self.error.get_or_insert_with(cause);
            return 1.0;
        };
        // A program that meant 12.3 may have written 12.299999999999999.
        let short = (word.len() > 15 && weight.fract() != 0.0).then(|| format!("{weight:.9e}"));
        let short = short.and_then(|it| number(&it)).filter(|it| (it / weight - 1.0).abs() < 1e-14);
        if Some(weight) == options.no_link { f64::INFINITY } else { short.unwrap_or(weight) }
    }

    /// Whether every link has a weight, or else none has. Anything between is an error.
    pub fn are_given(&self, options: &Reader) -> Result<bool, String> {
        let ([point, comma, whole], [pointed, with_comma]) = (self.shown, &self.grouped);
        let is_odd = |word: &str| comma || (whole && (self.has_semicolons || word.ends_with('0')));
        let pointed = pointed.as_ref().filter(|it| !point && is_odd(&it.1));
        if let Some((place, word)) = with_comma.as_ref().filter(|_| point || !comma).or(pointed) {
            let [no, yes] = readings(word).map(Option::unwrap_or_default);
            let advice =
                format!("add `decimal_comma` no for {no}, or `decimal_comma` yes for {yes}");
            return Err(format!("{place}: \"{word}\" can be read in two ways: {advice}"));
        }
        let chosen = options.weights.as_deref();
        let cause = match (self.rank, &self.first_without, &self.error, chosen) {
            (Some(_), _, Some(error), _) => format!("{error}; correct that"),
            (Some(rank), Some(link), ..) => {
                let name = chosen.unwrap_or(NAMES[rank]);
                format!("{link} has no {name} to be weighed by, unlike other links; give it one")
            }
            (None, .., Some("none")) => return Ok(false),
            (None, .., Some(name)) => format!("no link has {}; correct the name", quoted(name)),
            (None, ..) if let Some(name) = self.numeric.as_deref().map(quoted) => {
                format!("the links have numbers under {name}; add `weights` {name} to use them")
            }
            _ => return Ok(self.rank.is_some()),
        };
        Err(format!("{cause}, or add `weights` none for every link to weigh 1"))
    }
}
