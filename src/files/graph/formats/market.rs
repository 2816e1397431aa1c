//! Matrix Market: an adjacency matrix, as a list of its entries or column by column.

use super::lines::{is_link, lines};
use crate::files::graph::labels::Place;
use crate::files::graph::reading::Reading;

pub fn begins(text: &str) -> bool {
    let start = text.trim_start_matches('%').get(..12);
    text.starts_with('%') && start.is_some_and(|word| word.eq_ignore_ascii_case("matrixmarket"))
}

pub fn read(text: &str, no_link: Option<f64>) -> Result<Reading, String> {
    let banner = text.trim_start().lines().next().unwrap_or("").to_lowercase();
    let [_, "matrix", storage @ ("coordinate" | "array"), field, symmetry] =
        banner.split_whitespace().take(5).collect::<Vec<_>>()[..]
    else {
        return Err(
            "expected a first line like %%MatrixMarket matrix coordinate real general".into()
        );
    };
    if field == "complex" {
        return Err("a Matrix Market file of complex numbers is not read".into());
    }
    let mut lines = lines(text);
    let mut top = lines.next().ok_or("the size of the matrix is missing")?;
    let mut reading = top.processes(text)?;
    reading.is_matrix = true;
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
    let mut found = 0;
    for mut line in lines {
        found += 1;
        let (row, column) = match storage {
            "array" => {
                places.next().map_or((0, 0), |(row, column)| (row as Place, column as Place))
            }
            _ => (line.process(&reading)?, line.process(&reading)?),
        };
        let weight = (field != "pattern").then(|| line.weight()).transpose()?;
        if line.has_more() {
            return Err(line.fault("more numbers than the first line calls for"));
        }
        if weight.is_none_or(|weight| is_link(weight, no_link)) {
            reading.link(row, column, symmetry != "general", weight)?;
        } else if storage == "coordinate" && weight == Some(0.0) && row != column {
            reading.note("an entry of 0 is taken to mean no link");
        }
    }
    if found != expected {
        return Err(top.fault(&format!("this calls for {expected} entries, and {found} follow")));
    }
    Ok(reading)
}
