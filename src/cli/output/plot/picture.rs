//! Drawing a plot as SVG.

use std::error::Error;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::axis::{self, Axis};

/// From Okabe and Ito's palette for colour-blind readers.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const GREY: RGBColor = RGBColor(85, 85, 85);

/// The length of a dash and of a gap, for each series of one algorithm.
const DASHES: [(i32, i32); 7] = [(10_000, 0), (7, 4), (14, 3), (4, 9), (22, 7), (1, 7), (11, 11)];
const DOTS: (i32, i32) = (2, 4);

const WIDTH: u32 = 820;
const CHART_HEIGHT: u32 = 450;
/// Where text begins, and the height of a line of it.
const LEFT: i32 = 30;
const LINE: i32 = 23;
/// About as many as fit across the picture.
const CHARACTERS_A_LINE: usize = 104;

pub struct Picture {
    pub title: String,
    pub subtitle: String,
    /// What the axes measure.
    pub x: String,
    pub y: String,
    pub series: Vec<Series>,
    pub notes: Vec<String>,
}

pub struct Series {
    pub label: String,
    pub algorithm: &'static str,
    pub formula: String,
    /// From left to right.
    pub points: Vec<Point>,
}

impl Series {
    pub fn add(&mut self, point: Point) {
        let place = self.points.partition_point(|it| it.x.total_cmp(&point.x).is_le());
        self.points.insert(place, point);
    }

    fn has_bound(&self) -> bool {
        self.points.iter().any(|it| it.bound.is_some())
    }
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub mean: f64,
    /// Half the width of the mean's confidence interval.
    pub margin: Option<f64>,
    /// The least and the most, if they are exact.
    pub extremes: Option<(f64, f64)>,
    /// The textbook's.
    pub bound: Option<f64>,
    pub has_failed: bool,
}

/// How a line is told from the others. The markers differ too, for print.
#[derive(Clone, Copy)]
struct Look {
    colour: RGBColor,
    dashes: (i32, i32),
    /// Of its marker, if it has one.
    corners: Option<i32>,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a> = DrawingArea<SVGBackend<'a>, Cartesian2d<Axis, Axis>>;
type Drawn = Result<(), Box<dyn Error>>;

impl Picture {
    pub fn svg(&self) -> Result<String, Box<dyn Error>> {
        let (subtitle, legend) = (wrapped(&self.subtitle), self.legend());
        // The legend stands below the chart, where it can hide nothing.
        let longest = legend.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        let columns = (CHARACTERS_A_LINE / (longest + 10)).clamp(1, 4);
        let legend_lines = legend.len().div_ceil(columns);
        let above = 48 + LINE as u32 * subtitle.len() as u32;
        let below = 16 + LINE as u32 * (legend_lines + self.notes.len()) as u32;

        let mut svg = String::new();
        let size = (WIDTH, above + CHART_HEIGHT + below);
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        let (head, rest) = area.split_vertically(above);
        let (middle, foot) = rest.split_vertically(CHART_HEIGHT);
        head.draw(&Text::new(&*self.title, (LEFT, 18), ("sans-serif", 26)))?;
        small_print(&head, 48, &subtitle)?;
        self.draw_chart(&middle)?;
        for (place, (label, look)) in legend.iter().enumerate() {
            let x = LEFT + (place / legend_lines * (WIDTH as usize - 40) / columns) as i32;
            let y = 12 + LINE * (place % legend_lines) as i32;
            let ((dash, gap), pen) = (look.dashes, look.colour.stroke_width(2));
            foot.draw(&DashedPathElement::new([(x, y), (x + 44, y)], dash, gap, pen))?;
            foot.draw(&(EmptyElement::at((x + 22, y)) + look.marker(5.5, look.colour)))?;
            foot.draw(&Text::new(&**label, (x + 54, y - 6), ("sans-serif", 17)))?;
        }
        small_print(&foot, 12 + LINE * legend_lines as i32, &self.notes)?;
        area.present()?;
        drop((area, head, rest, middle, foot));
        Ok(svg)
    }

    /// Each algorithm has its colour and each of its series its dashes. A lone algorithm gives each
    /// series a colour instead.
    fn look(&self, place: usize) -> Look {
        let groups =
            Vec::from_iter(self.series[..=place].chunk_by(|a, b| a.algorithm == b.algorithm));
        let is_alone = self.series.iter().all(|it| it.algorithm == self.series[0].algorithm);
        let (colour, dashes) = match is_alone {
            true => (place, place / COLOURS.len()),
            false => (groups.len() - 1, groups[groups.len() - 1].len() - 1),
        };
        Look {
            colour: COLOURS[colour % COLOURS.len()],
            dashes: DASHES[dashes % DASHES.len()],
            corners: Some([12, 3, 4, 5][colour % 4]),
        }
    }

    fn legend(&self) -> Vec<(String, Look)> {
        let mut legend = Vec::new();
        for (place, series) in self.series.iter().enumerate() {
            let Series { label, algorithm, formula, .. } = series;
            let look = self.look(place);
            legend.push((label.clone(), look));
            if series.has_bound() {
                let bound = formula.trim_start_matches(['<', '=', ' ']);
                let look = Look { dashes: DOTS, corners: None, ..look };
                let is_peer = |it: &&Series| it.algorithm == *algorithm && it.has_bound();
                let has_several = self.series.iter().filter(is_peer).count() > 1;
                let owner = if has_several { label } else { *algorithm };
                legend.push((format!("bound for {owner}: {bound}"), look));
            }
        }
        legend
    }

    fn axes(&self) -> (Axis, Axis) {
        let (mut values, mut least, mut most) = (Vec::new(), f64::MAX, 0.0_f64);
        for point in self.series.iter().flat_map(|series| &series.points) {
            let bar_top = point.mean + point.margin.unwrap_or(0.0);
            let (bottom, top) = point.extremes.unwrap_or((point.mean, bar_top));
            least = least.min(bottom);
            most = most.max(top).max(point.bound.unwrap_or(0.0));
            values.push(point.x);
        }
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let x = Axis::along(&values);
        let y = Axis::up_to(least, most, x.is_log);
        (x, y)
    }

    fn draw_chart(&self, area: &Area<'_>) -> Drawn {
        let (x, y) = self.axes();
        let mut chart = ChartBuilder::on(area)
            .margin(8)
            .margin_right(36)
            .x_label_area_size(48)
            .y_label_area_size(100)
            .build_cartesian_2d(x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .x_desc(x.title(&self.x))
            .y_desc(y.title(&self.y))
            .x_label_formatter(&axis::label)
            .y_label_formatter(&axis::label)
            .label_style(("sans-serif", 17))
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.12))
            .draw()?;
        let mut all = self.series.iter().enumerate();
        all.try_for_each(|(place, it)| self.look(place).draw(chart.plotting_area(), &it.points, &y))
    }
}

impl Look {
    fn draw(self, chart: &Chart<'_>, points: &[Point], y: &Axis) -> Drawn {
        let path = |height: fn(&Point) -> Option<f64>| {
            Vec::from_iter(points.iter().filter_map(|it| Some((it.x, height(it)?))))
        };
        let (least, most) = (path(|it| Some(it.extremes?.0)), path(|it| Some(it.extremes?.1)));
        let band = Vec::from_iter(least.into_iter().chain(most.into_iter().rev()));
        if let Some(&start) = band.first() {
            // The outline is pale, so that a bound on it shows.
            let outline = [&band[..], &[start]].concat();
            chart.draw(&Polygon::new(band, self.colour.mix(0.2)))?;
            chart.draw(&PathElement::new(outline, self.colour.mix(0.4)))?;
        }
        let pen = self.colour.stroke_width(2);
        let draw_line =
            |line, (dash, gap)| chart.draw(&DashedPathElement::new(line, dash, gap, pen));
        draw_line(path(|it| it.bound), DOTS)?;
        draw_line(path(|it| Some(it.mean)), self.dashes)?;
        // One point makes no band and no line, so short strokes stand for them.
        if let &[Point { x, extremes, bound, .. }] = points {
            let draw_stroke = |height: f64, (dash, gap): (i32, i32)| {
                let stroke = DashedPathElement::new([(-20, 0), (20, 0)], dash, gap, pen);
                chart.draw(&(EmptyElement::at((x, height)) + stroke))
            };
            if let Some((least, most)) = extremes {
                draw_stroke(least, DASHES[0])?;
                draw_stroke(most, DASHES[0])?;
            }
            if let Some(bound) = bound {
                draw_stroke(bound, DOTS)?;
            }
        }
        for &Point { x, mean, margin, has_failed, .. } in points {
            if let Some(margin) = margin {
                let bar = [(x, y.clamp(mean - margin)), (x, mean + margin)];
                chart.draw(&PathElement::new(bar, self.colour))?;
            }
            let marker = |radius, colour| EmptyElement::at((x, mean)) + self.marker(radius, colour);
            chart.draw(&marker(if has_failed { 7.5 } else { 5.5 }, self.colour))?;
            if has_failed {
                chart.draw(&marker(4.0, WHITE))?;
            }
        }
        Ok(())
    }

    fn marker(self, radius: f64, colour: RGBColor) -> Polygon<(i32, i32)> {
        let corners = self.corners.unwrap_or(0);
        let corner = |k: i32| {
            let (sin, cos) = (f64::from(k) * std::f64::consts::TAU / f64::from(corners)).sin_cos();
            ((radius * sin).round() as i32, (-radius * cos).round() as i32)
        };
        Polygon::new(Vec::from_iter((0..corners).map(corner)), colour.filled())
    }
}

fn small_print(area: &Area<'_>, top: i32, lines: &[String]) -> Drawn {
    let style = ("sans-serif", 16).into_font().color(&GREY);
    for (line, y) in lines.iter().zip((top..).step_by(LINE as usize)) {
        area.draw_text(line, &style, (LEFT, y))?;
    }
    Ok(())
}

/// A list, broken into lines after its commas.
fn wrapped(list: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for part in list.split_inclusive(", ") {
        match lines.last_mut().filter(|line| line.len() + part.len() <= CHARACTERS_A_LINE) {
            Some(line) => *line += part,
            None => lines.push(part.into()),
        }
    }
    lines
}
