//! The entries of a matrix, in any format. Where every pair has one, some number means no link.

use super::labels::Place;
use super::reading::Reading;
use super::weights::{Stated, value};
use crate::front::files::text::quoted;

/// What means no link in a full matrix. In a sparse one, only the first does.
pub const MARKS: [f64; 3] = [f64::INFINITY, 0.0, -1.0];

/// Each entry has its row and column, its text and its line. A symmetric matrix gives a pair once.
pub fn read<'a>(
    reading: &mut Reading,
    entries: impl Iterator<Item = ((usize, usize), &'a str, usize)> + Clone,
    is_sparse: bool,
    is_symmetric: bool,
) -> Result<(), String> {
    let (mut diagonal, mut numbers) = (Vec::new(), Vec::new());
    for ((row, column), text, line) in entries.clone() {
        let unknown = || format!("line {line}: {} is no number", quoted(text));
        match value(text) {
            own if row == column => diagonal.push(own),
            number => numbers.push(number.ok_or_else(unknown)?),
        }
    }
    diagonal.dedup();
    numbers.sort_unstable_by(f64::total_cmp);
    let filler = if let ([only], false) = (&diagonal[..], is_sparse) { *only } else { None };
    let marks = marks(reading, &numbers, filler, is_sparse);
    let has_weights = numbers.iter().any(|number| *number != 1.0 && !marks.contains(number));
    reading.has_no_parallels = true;
    for ((row, column), text, line) in entries {
        if row != column && value(text).is_some_and(|number| !marks.contains(&number)) {
            let stated = Stated::bare(&reading.options, line, &[text][..usize::from(has_weights)]);
            reading.link((row as Place, column as Place), is_symmetric, &stated)?;
        }
    }
    Ok(())
}

/// The numbers that mean no link. `numbers` are sorted, and `filler` fills the diagonal.
fn marks(reading: &mut Reading, numbers: &[f64], filler: Option<f64>, is_sparse: bool) -> Vec<f64> {
    let (no_link, as_weight) = (reading.options.no_link, reading.options.as_weight);
    let usual = MARKS.into_iter().take(if is_sparse { 1 } else { MARKS.len() });
    let mut marks = Vec::from_iter(usual.filter(|&it| Some(it) != as_weight).chain(no_link));
    let used = Vec::from_iter(marks.iter().copied().filter(|it| numbers.contains(it)));
    let weights = Vec::from_iter(numbers.iter().copied().filter(|it| !marks.contains(it)));
    let ends = weights.first().zip(weights.last()).filter(|_| no_link.or(as_weight).is_none());
    let Some((&least, &most)) = ends else { return marks };
    let filler = filler.filter(|it| *it != 1.0 && least < most && weights.contains(it));
    let is_only_negative = least < 0.0 && weights.iter().all(|&it| it == least || it > 0.0);
    let doubtful = match (&used[..], filler) {
        _ if is_sparse && weights.contains(&0.0) => Some(0.0),
        _ if is_sparse => (is_only_negative && least == -1.0 && most > 0.0).then_some(least),
        ([], Some(number)) => {
            reading.note(&format!("{number} fills the diagonal, so it is taken to mean no link"));
            marks.push(number);
            None
        }
        // A file needs only one mark, and has no use for a negative one among negative weights.
        (&[_, .., last], _) => Some(last),
        ([-1.0], _) if least < 0.0 => Some(-1.0),
        ([], _) if is_only_negative => Some(least),
        _ => (filler == Some(most) || towers(most, &weights, !used.is_empty())).then_some(most),
    };
    if let Some(it) = doubtful {
        let advice = format!("add `as_weight` {it}, or `no_link` {it}");
        reading.doubt = Some(format!("{it} could be a weight, or mean no link: {advice}"));
    }
    marks
}

/// Whether the largest of these sorted weights looks like a stand-in for infinity.
fn towers(most: f64, weights: &[f64], has_a_mark: bool) -> bool {
    let (others, largest) = weights.split_at(weights.partition_point(|&it| it < most));
    let is_round = most >= 99.0 && [most, most + 1.0].iter().any(|it| it.log10().fract() == 0.0);
    let ratio = match (has_a_mark, is_round) {
        (true, true) if most >= 999.0 => 10.0,
        (true, _) => return false,
        (false, true) => 1.1,
        (false, false) if largest.len() > 2 => 2.0,
        (false, false) => 10.0,
    };
    most >= 20.0 && others.last().is_some_and(|next| most >= ratio * next)
}
