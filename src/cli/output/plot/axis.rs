//! The scale and the ticks of one axis.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

use crate::model::report::words::thousands;

/// No two labels are closer than this share of the axis.
const LEAST_GAP: f64 = 0.075;

#[derive(Clone)]
pub struct Axis {
    pub is_log: bool,
    ends: Range<f64>,
    ticks: Vec<f64>,
}

impl Axis {
    /// For the values of a list, in ascending order. It is logarithmic if on average each is at
    /// least twice the last. The ticks are the values themselves, unless those are crowded.
    pub fn along(values: &[f64]) -> Self {
        let (least, most) = (values[0], values[values.len() - 1]);
        let doublings = (most / least).log2();
        let is_log = least > 0.0 && values.len() > 1 && doublings >= (values.len() - 1) as f64;
        let plain = Self { is_log, ends: least..most, ticks: values.to_vec() };
        let is_roomy = |two: &[f64]| plain.share(two[1]) - plain.share(two[0]) >= LEAST_GAP;
        match (values.windows(2).all(is_roomy), is_log) {
            (true, _) => plain,
            (false, true) => Self::logarithmic(least, most),
            (false, false) => Self::linear(least, most),
        }
    }

    /// For what was measured. A linear one begins at 0, so that heights can be compared.
    pub fn up_to(least: f64, most: f64, prefers_log: bool) -> Self {
        match prefers_log && least > 0.0 && most >= 2.0 * least {
            true => Self::logarithmic(least, most),
            false => Self::linear(0.0, if most > 0.0 { most } else { 1.0 }),
        }
    }

    /// In steps of 1, 2 or 5 times a power of ten.
    fn linear(least: f64, most: f64) -> Self {
        let rough = (most - least) / 8.0;
        let power = 10f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough).unwrap_or(10.0) * power;
        // A value that lies on a tick must not get a further one for a rounding error.
        let (first, last) = ((least / step + 1e-9).floor(), (most / step - 1e-9).ceil());
        let ticks = (0..=(last - first) as u32).map(|it| (first + f64::from(it)) * step).collect();
        Self { is_log: false, ends: first * step..last * step, ticks }
    }

    /// At 1, 2 and 5 times each power of ten, or at fewer places where the span is wide.
    fn logarithmic(least: f64, most: f64) -> Self {
        let (low, high) = (least.log10().floor() as i32, most.log10().ceil() as i32);
        let factors: &[f64] = match (most / least).log10() {
            ..3.0 => &[1.0, 2.0, 5.0],
            ..5.0 => &[1.0, 3.0],
            _ => &[1.0],
        };
        let mut all = Vec::new();
        for power in low..=high {
            all.extend(factors.iter().map(|it| it * 10f64.powi(power)));
        }
        let first = all.iter().rposition(|&tick| tick <= least).unwrap_or(0);
        let last = all.iter().position(|&tick| tick >= most).unwrap_or(all.len() - 1);
        Self { is_log: true, ends: all[first]..all[last], ticks: all[first..=last].to_vec() }
    }

    /// Where a value lies, from 0 at one end to 1 at the other.
    fn share(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.is_log { value.ln() } else { value };
        let (start, end) = (scaled(self.ends.start), scaled(self.ends.end));
        if start == end { 0.5 } else { (scaled(value) - start) / (end - start) }
    }

    pub fn clamp(&self, value: f64) -> f64 {
        value.clamp(self.ends.start, self.ends.end)
    }

    pub fn title(&self, meaning: &str) -> String {
        format!("{meaning}{}", if self.is_log { " (log scale)" } else { "" })
    }
}

pub fn label(&value: &f64) -> String {
    match value >= 1000.0 && value.fract() == 0.0 {
        true => thousands(value as u64),
        false => format!("{value:.9}").trim_end_matches('0').trim_end_matches('.').into(),
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    /// A margin keeps the markers at either end clear of the frame.
    fn map(&self, &value: &f64, (start, end): (i32, i32)) -> i32 {
        let margin = 12 * (end - start).signum();
        start + margin + (self.share(value) * f64::from(end - start - 2 * margin)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.ends.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::{Axis, label};

    fn labels(axis: &Axis) -> String {
        axis.title(&Vec::from_iter(axis.ticks.iter().map(label)).join(" "))
    }

    #[test]
    fn a_list_is_labelled_with_its_own_values_where_they_have_room() {
        for (values, expected) in [
            (&[7.0][..], "7"),
            (&[3.0, 4.0, 5.0, 6.0], "3 4 5 6"),
            (&[-40.0, 0.0, 25.0], "-40 0 25"),
            (&[0.0, 0.01, 0.1, 0.3], "0 0.05 0.1 0.15 0.2 0.25 0.3"),
            (&[10.0, 30.0, 100.0, 1000.0], "10 30 100 1,000 (log scale)"),
            (&[10.0, 11.0, 150.0], "10 20 50 100 200 (log scale)"),
        ] {
            assert_eq!(labels(&Axis::along(values)), expected);
        }
    }

    #[test]
    fn a_figure_begins_at_zero_unless_its_scale_is_logarithmic() {
        for ((least, most, prefers_log), expected) in [
            ((72.0, 97.0, false), "0 20 40 60 80 100"),
            ((72.0, 97.0, true), "0 20 40 60 80 100"),
            ((0.0, 0.0, true), "0 0.2 0.4 0.6 0.8 1"),
            ((0.0, 30.0, true), "0 5 10 15 20 25 30"),
            ((39.0, 1500.0, true), "20 50 100 200 500 1,000 2,000 (log scale)"),
        ] {
            assert_eq!(labels(&Axis::up_to(least, most, prefers_log)), expected);
        }
    }
}
