//! What Matrix Market, Pajek and DIMACS share: a count n, and then lines about processes 1 to n.

use std::str::{FromStr, SplitWhitespace};

use crate::front::files::Reader;
use crate::front::files::graph::labels::Place;
use crate::front::files::graph::reading::Reading;
use crate::front::files::text::quoted;

/// A line, whose words are taken one after another.
#[derive(Clone)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    pub words: SplitWhitespace<'a>,
}

/// All but blank lines, and comments that begin with `%` or `#`.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let lines = text.lines().map(str::trim).zip(1..);
    let lines = lines.filter(|(text, _)| !text.is_empty() && !text.starts_with(['%', '#']));
    lines.map(|(text, number)| Line { number, text, words: text.split_whitespace() })
}

impl Line<'_> {
    pub fn fault(&self, cause: &str) -> String {
        format!("line {}: {cause}", self.number)
    }

    pub fn has_more(&self) -> bool {
        self.words.clone().next().is_some()
    }

    fn take<T: FromStr>(&mut self, what: &str) -> Result<T, String> {
        let word = self.words.next();
        let found = || word.map_or("nothing".into(), quoted);
        let fault = || self.fault(&format!("expected {what}, and found {}", found()));
        word.and_then(|word| word.parse().ok()).ok_or_else(fault)
    }

    pub fn count(&mut self) -> Result<usize, String> {
        self.take("a count")
    }

    /// The count of the processes, as a reading that has them all.
    pub fn processes(&mut self, file: &str, options: &Reader) -> Result<Reading, String> {
        let (count, mut reading) = (self.count()?, Reading::new(options));
        // It takes more than two bytes to give a process a link.
        if count > file.len().max(2000) / 2 {
            return Err(self.fault(&format!("the file is too short to link {count} processes")));
        }
        reading.number(1, count);
        Ok(reading)
    }

    pub fn process(&mut self, reading: &Reading) -> Result<Place, String> {
        let (id, size): (u64, _) = (self.take("a process")?, reading.processes());
        if id == 0 || id > size as u64 {
            return Err(self.fault(&format!("{id} is not among the processes 1 to {size}")));
        }
        Ok(id as Place - 1)
    }
}

/// Checks a number that the file may declare.
pub fn require_count(what: &str, declared: Option<usize>, found: usize) -> Result<(), String> {
    let wrong = |count| Err(format!("the count says {count} {what}, and {found} follow"));
    declared.filter(|&count| count != found).map_or(Ok(()), wrong)
}
