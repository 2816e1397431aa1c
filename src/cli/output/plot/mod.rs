//! `compare --plot`: what a plot of one figure against one list shows.

mod axis;
mod picture;

use super::comparison::{Figure, Row};
use crate::cli::problem::Problem;
use crate::model::report::words::count;
use picture::{Picture, Point, Series};

pub struct Plot {
    /// The flag whose values go along the horizontal axis.
    pub x: String,
    y: Figure,
}

impl Plot {
    /// Needs no run to have been made, so that a wrong `x` is refused at once.
    pub fn new(rows: &[Row], x: Option<&str>, y: Figure) -> Result<Self, Problem> {
        let has_sizes = rows.iter().any(|row| row.nodes != rows[0].nodes);
        let mut numbers = Vec::new();
        for row in rows {
            numbers.extend(row.settings().into_iter().filter(|it| it.number().is_some()));
        }
        let x = match x.map(|flag| flag.trim_start_matches('-')) {
            Some(flag) if numbers.iter().any(|it| it.flag == flag) => flag,
            Some(flag) => {
                let mut flags = Vec::from_iter(numbers.iter().map(|it| it.flag));
                flags.sort_unstable();
                flags.dedup();
                return Err(Problem::input(format!(
                    "this command gives no numbers to --{flag}; --plot-x can be: {}",
                    flags.join(", ")
                )));
            }
            None => {
                numbers.iter().find(|it| it.is_listed && !has_sizes).map_or("nodes", |it| it.flag)
            }
        };
        Ok(Self { x: x.into(), y })
    }

    /// As SVG.
    pub fn draw(&self, rows: &[Row]) -> Result<String, Problem> {
        let points = Vec::from_iter(rows.iter().filter_map(|row| Some((row, self.point(row)?))));
        let Some(x) = points.first().and_then(|(row, _)| row.setting(&self.x)) else {
            let cause = match rows.iter().any(|row| row.mean(self.y).is_some()) {
                true => "every row has a run that was stopped early".into(),
                false => format!("no run counts {}; choose another --plot-y", self.y.meaning()),
            };
            return Err(Problem::input(format!("nothing to plot: {cause}")));
        };
        // What all the series share is said once, above the plot.
        let mut shared = self.description(points[0].0);
        for (row, _) in &points {
            let own = self.description(row);
            shared.retain(|part| own.contains(part));
        }
        let mut series: Vec<Series> = Vec::new();
        for &(row, point) in &points {
            let mut label = row.algorithm.to_owned();
            for part in self.description(row).iter().filter(|part| !shared.contains(part)) {
                label += &format!(", {part}");
            }
            match series.iter_mut().find(|it| it.label == label) {
                Some(series) => series.add(point),
                None => series.push(Series {
                    label,
                    algorithm: row.algorithm,
                    formula: row.formula().into(),
                    points: vec![point],
                }),
            }
        }
        drop_repeated_bounds(&mut series);
        // A row of all orders has as many runs as arrangements.
        if points.iter().all(|(row, _)| row.all_orders.is_none()) {
            shared.push(count(points[0].0.runs.count as u64, "run", "runs") + " a point");
        }

        let y = self.y.meaning();
        let is_mean = self.y != Figure::Failures && points.iter().all(|it| it.1.extremes.is_none());
        let picture = Picture {
            title: y[..1].to_uppercase() + &y[1..],
            subtitle: shared.join(", "),
            x: x.meaning,
            y: format!("{}{y}", if is_mean { "mean " } else { "" }),
            notes: notes(&Vec::from_iter(points.iter().map(|it| it.1)), rows.len(), self),
            series,
        };
        picture.svg().map_err(Problem::machine)
    }

    fn point(&self, row: &Row) -> Option<Point> {
        // The counts of a run that was stopped early are too low, though it has failed all right.
        if row.runs.is_cut_short && self.y != Figure::Failures {
            return None;
        }
        let has_extremes = row.is_exact() && self.y != Figure::Failures;
        let bounded = if row.is_lock { Figure::MessagesPerEntry } else { Figure::Messages };
        let has_bound = self.y == bounded && row.formula().starts_with("<=");
        Some(Point {
            x: row.setting(&self.x)?.number()?,
            mean: row.mean(self.y)?,
            // Student's interval does not suit a share that may be near 0 or 1.
            margin: row.margin(self.y).filter(|&it| it > 0.0 && self.y != Figure::Failures),
            extremes: row.extremes(self.y).filter(|_| has_extremes),
            bound: row.textbook().filter(|_| has_bound),
            has_failed: row.failures() > 0 && self.y != Figure::Failures,
        })
    }

    /// All that makes a row's case, but for its algorithm and its place along the axis.
    fn description(&self, row: &Row) -> Vec<String> {
        let x = row.setting(&self.x);
        let mut parts = Vec::new();
        for setting in row.settings() {
            let flag = setting.flag;
            if Some(&setting) == x.as_ref() {
                // What is left of a fault still says whom it strikes, and when.
                if !setting.pattern.is_empty() {
                    parts.push(format!("--{flag} {}", setting.pattern));
                }
            } else if flag == "nodes" {
                parts.push(count(row.nodes as u64, "process", "processes"));
            } else {
                parts.push(format!("--{flag} {}", setting.text).trim_end().into());
            }
        }
        if !row.shape.is_empty() {
            parts.push(row.shape.clone());
        }
        parts.push(match row.all_orders {
            Some(_) => "all orders of the ids".into(),
            None => format!("{} order", row.order),
        });
        parts
    }
}

/// An algorithm's bound is drawn once, if it is the same for several of its series.
fn drop_repeated_bounds(series: &mut [Series]) {
    let mut drawn = Vec::new();
    for Series { algorithm, points, .. } in series {
        let bound = (*algorithm, Vec::from_iter(points.iter().map(|it| (it.x, it.bound))));
        if drawn.contains(&bound) {
            points.iter_mut().for_each(|it| it.bound = None);
        }
        drawn.push(bound);
    }
}

/// What the marks on these points mean, and whether any row has no point.
fn notes(points: &[Point], rows: usize, plot: &Plot) -> Vec<String> {
    let any = |has: fn(&Point) -> bool| points.iter().any(has);
    let left_out = format!(
        "Left out: {}, with a run that was stopped early, or without this figure or --{}.",
        count((rows - points.len()) as u64, "row", "rows"),
        plot.x
    );
    let notes = [
        (
            any(|it| it.extremes.is_some()),
            "A band runs from the least to the most over all orders, and its line is the exact mean.",
        ),
        (any(|it| it.margin.is_some()), "A bar is the 95% confidence interval of a mean."),
        (
            any(|it| it.bound.is_some()),
            "A bound is the textbook's, and holds only under the algorithm's assumptions.",
        ),
        (any(|it| it.has_failed), "A hollow marker includes runs that failed."),
        (points.len() < rows, &left_out),
    ];
    notes.into_iter().filter(|it| it.0).map(|it| it.1.into()).collect()
}
