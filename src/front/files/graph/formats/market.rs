//! Matrix Market: an adjacency matrix, as a list of its entries or column by column.

use super::lines::{lines, require_count};
use crate::front::files::Reader;
use crate::front::files::graph::entries;
use crate::front::files::graph::reading::Reading;

pub fn begins(text: &str) -> bool {
    let start = text.trim_start_matches('%').get(..12);
    text.starts_with('%') && start.is_some_and(|word| word.eq_ignore_ascii_case("matrixmarket"))
}

pub fn read(text: &str, options: &Reader) -> Result<Reading, String> {
    let banner = text.trim_start().lines().next().unwrap_or("").to_lowercase();
    let [_, "matrix", storage @ ("coordinate" | "array"), field, symmetry] =
        banner.split_whitespace().take(5).collect::<Vec<_>>()[..]
    else {
        return Err("expected a line like %%MatrixMarket matrix coordinate real general".into());
    };
    if field == "complex" {
        return Err("a Matrix Market file of complex numbers is not read".into());
    }
    let mut lines = lines(text);
    let mut top = lines.next().ok_or("the size of the matrix is missing")?;
    let mut reading = top.processes(text, options)?;
    let (size, columns) = (reading.processes(), top.count()?);
    if size != columns {
        return Err(top.fault(&format!("the matrix has {size} rows and {columns} columns")));
    }
    // An array leaves out what its symmetry implies.
    let first_row = |column| match symmetry {
        "general" => 0,
        "skew-symmetric" => column + 1,
        _ => column,
    };
    let mut places =
        (0..size).flat_map(|column| (first_row(column)..size).map(move |row| (row, column)));
    let expected = match storage {
        "array" => (0..size).map(|column| size - first_row(column)).sum(),
        _ => top.count()?,
    };
    let mut found = Vec::new();
    for mut line in lines {
        let place = match storage {
            "array" => places.next().unwrap_or((0, 0)),
            _ => (line.process(&reading)? as usize, line.process(&reading)? as usize),
        };
        let text = if field == "pattern" { Some("1") } else { line.words.next() };
        let miscounted = || line.fault("these are not the numbers that the first line calls for");
        found.push((place, text.filter(|_| !line.has_more()).ok_or_else(miscounted)?, line.number));
    }
    require_count("entries", Some(expected), found.len())?;
    entries::read(&mut reading, found.iter().copied(), storage != "array", symmetry != "general")?;
    if symmetry == "skew-symmetric" {
        reading.weights.error = Some("a skew-symmetric matrix gives each link two weights".into());
    }
    Ok(reading)
}
