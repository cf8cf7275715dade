//! Plots, as SVG.

use maud::{Markup, html};
use storm_language::Localizer;
use storm_protocol::{TICKS_PER_SECOND, clock};

use crate::Attempt;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 170.0;
/// Left, right, top and bottom.
const MARGINS: [f64; 4] = [48.0, 16.0, 8.0, 22.0];

/// About five round numbers that cover a range, to label an axis with.
fn axis_values(least: f64, most: f64) -> Vec<f64> {
    let sizes = (-12..15)
        .flat_map(|power: i32| [1, 2, 5].map(|digit| format!("{digit}e{power}").parse().unwrap_or(1.0)));
    let step = sizes.into_iter().find(|size: &f64| (most - least) / size <= 5.0).unwrap_or(most - least);
    ((least / step).floor() as i64..=(most / step).ceil() as i64).map(|count| count as f64 * step).collect()
}

fn time_labels(last: u64) -> impl Iterator<Item = (f64, String)> {
    let seconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
    let steps = seconds.map(|seconds| seconds * u64::from(TICKS_PER_SECOND));
    let step = steps.into_iter().find(|step| last / step < 5).unwrap_or(last / 4);
    let label = |tick: u64| clock(tick).split('.').next().unwrap_or_default().to_owned();
    (0..=last / step).map(move |count| ((count * step) as f64 / last.max(1) as f64, label(count * step)))
}

pub(super) fn axis(last: u64) -> Markup {
    html! { div.axis { @for (share, label) in time_labels(last) { span style=(format!("inset-inline-start:{:.2}%", 100.0 * share)) { (label) } } } }
}

pub(super) fn plot(attempt: &Attempt, position: usize, localizer: &Localizer) -> Markup {
    let samples =
        attempt.samples.iter().filter_map(|(tick, values)| Some((*tick, (*values.get(position)?)?)));
    let mut points: Vec<(u64, f64)> = samples.collect();
    points.extend(points.last().map(|(_, value)| (attempt.tick, *value)));
    let (least, most): (f64, f64) =
        points.iter().fold((0.0, 0.0), |range, point| (point.1.min(range.0), point.1.max(range.1)));
    let levels = axis_values(least, if most - least < 1e-9 { least + 1.0 } else { most });
    let low = levels.first().copied().unwrap_or(0.0);
    let high = levels.last().copied().unwrap_or(1.0);
    let [left, right, top, bottom] = MARGINS;
    let across = |share: f64| format!("{:.1}", left + share * (WIDTH - left - right));
    let x = |tick: u64| across(tick.min(attempt.tick) as f64 / attempt.tick.max(1) as f64);
    let y = |value: f64| {
        format!("{:.1}", HEIGHT - bottom - (value - low) / (high - low) * (HEIGHT - top - bottom))
    };
    let line: Vec<String> =
        points.iter().map(|(tick, value)| format!("{},{}", x(*tick), y(*value))).collect();
    html! {
        svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(attempt.outline.plots[position].title) {
            @for level in &levels {
                line.grid x1=(left) x2=(WIDTH - right) y1=(y(*level)) y2=(y(*level)) {}
                text x=(left - 6.0) y=(y(*level)) dy="4" text-anchor="end" { (localizer.number((*level as f32).to_string())) }
            }
            @for (share, label) in time_labels(attempt.tick) { text x=(across(share)) y=(HEIGHT - 5.0) text-anchor="middle" { (label) } }
            @for mistake in attempt.mistakes.iter().filter(|mistake| !mistake.is_undone) {
                line.mistake x1=(x(mistake.tick)) x2=(x(mistake.tick)) y1=(top) y2=(HEIGHT - bottom) { title { (mistake.text) } }
            }
            polyline points=(line.join(" ")) {}
        }
    }
}
