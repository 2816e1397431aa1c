//! DIMACS: `p edge N M`, and then a line such as `e 1 2` for each link.

use super::declared::TWO_GRAPHS;
use super::lines::{Line, lines, require_count};
use crate::front::files::Reader;
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::Stated;
use crate::front::files::text::has_letter;

fn statements(text: &str) -> impl Iterator<Item = Line<'_>> {
    lines(text).filter(|line| !line.text.starts_with('c'))
}

pub fn begins(text: &str) -> bool {
    let is_count = |word: &str| word.parse::<u64>().is_ok();
    statements(text).next().is_some_and(|line| {
        matches!(line.words.take(5).collect::<Vec<_>>()[..],
            ["p", kind, n, m] if has_letter(kind) && is_count(n) && is_count(m))
    })
}

pub fn read(text: &str, options: &Reader) -> Result<Reading, String> {
    let mut lines = statements(text);
    let mut top = lines.next().ok_or("the line that begins with p is missing")?;
    if top.words.nth(1).is_some_and(|kind| kind.ends_with("cnf") || kind.starts_with("sat")) {
        return Err(top.fault("this DIMACS file holds a formula, and no graph"));
    }
    let (mut reading, expected) = (top.processes(text, options)?, top.count()?);
    let mut found = 0;
    for mut line in lines {
        // The PACE challenges leave the letter out.
        let kind =
            if line.text.starts_with(char::is_alphabetic) { line.words.next() } else { Some("e") };
        match kind {
            Some("e" | "a") => {
                let ends = (line.process(&reading)?, line.process(&reading)?);
                let stated = Stated::bare(options, line.number, &Vec::from_iter(line.words));
                reading.link(ends, kind == Some("e"), &stated)?;
                found += 1;
            }
            Some("n" | "v" | "d" | "x") => reading.note("lines that describe no link are ignored"),
            Some("p") => return Err(line.fault(TWO_GRAPHS)),
            _ => return Err(line.fault("not valid DIMACS: a link is written as \"e 1 2\"")),
        }
    }
    // A file that lists each link from both its ends may count it once.
    let found =
        if (found, expected) == (2 * reading.links(), found / 2) { expected } else { found };
    require_count("links", Some(expected), found).map(|()| reading)
}
