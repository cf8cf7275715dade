//! The debrief: one page that needs no other file, and has no script.

mod chart;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use storm_language::Voice;
use storm_protocol::clock;

use crate::{Attempt, Header, Incident, OutlineStep, Recording, Standing, StepRun};

const STYLE: &str = include_str!("debrief.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

struct Page<'a> {
    recording: &'a Recording,
    attempt: Attempt,
    voice: &'a Voice,
}

/// What was said during the run stays in the language of the run.
pub fn debrief(recording: &Recording, voice: &Voice) -> String {
    Page { recording, attempt: Attempt::of(&recording.entries), voice }.whole().into_string()
}

impl Page<'_> {
    fn say(&self, id: &str) -> String {
        self.voice.text(id, &[])
    }

    fn percent(&self, share: f64) -> String {
        let number: String = self.voice.number(((share * 1e3).round() / 10.0).to_string());
        self.voice.text("percent", &[("number", &number)])
    }

    fn whole(&self) -> Markup {
        let (header, attempt): (&Header, &Attempt) = (&self.recording.header, &self.attempt);
        html! {
            (DOCTYPE)
            html lang=(self.voice.language.tag) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.say("report-title")) " – " (header.title) }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    (self.heading())
                    @if !self.recording.has_ended() && attempt.standing.as_ref().is_none_or(|own| own.procedure == "incomplete") { p.note { (self.say("report-unfinished")) } }
                    @if let Some(standing) = &attempt.standing {
                        (self.verdict(standing))
                        (self.steps())
                        (self.incidents("report-mistakes", &attempt.mistakes))
                        (self.incidents("report-hints", &attempt.hints))
                        (self.plots())
                        (self.score(standing))
                    }
                    (self.log())
                }
            }
        }
    }

    fn heading(&self) -> Markup {
        let header: &Header = &self.recording.header;
        let facts: [(&str, Option<String>); 5] = [
            ("report-trainee", header.trainee.clone()),
            ("report-role", (!header.players.is_empty()).then(|| header.players.join(", "))),
            (
                "report-mode",
                self.attempt.standing.as_ref().map(|_| self.say(&format!("mode-{}", header.mode))),
            ),
            ("report-date", Some(header.started.strftime("%Y-%m-%d %H:%M UTC").to_string())),
            ("report-duration", Some(clock(self.attempt.tick))),
        ];
        html! {
            header {
                p.kicker { (self.say("report-title")) }
                h1 { (header.title) }
                dl { @for (id, value) in facts { @if let Some(value) = value {
                    div { dt { (self.say(id)) } dd id=(id) { (value) } }
                } } }
            }
        }
    }

    fn verdict(&self, standing: &Standing) -> Markup {
        let outcome: &str = match standing.procedure.as_str() {
            "complete" if standing.passed => "passed",
            "complete" => "below",
            other => other,
        };
        let next = self
            .attempt
            .leaves()
            .find(|(_, step, run)| run.done.is_none() && !run.is_skipped && !step.is_optional);
        html! {
            section id="verdict" class={ "verdict " (outcome) } {
                p.score { (self.percent(standing.score)) }
                div {
                    h2 { (self.say(&format!("outcome-{outcome}"))) }
                    @if let Some(failure) = &standing.failure { p id="failure" { (failure) } }
                    @if let Some((step, ..)) = next.filter(|_| standing.procedure != "complete") {
                        p { (self.voice.text("report-left-at", &[("step", self.attempt.text_of(step))])) }
                    }
                    p.quiet { (self.voice.text("score-pass", &[("share", &self.percent(standing.pass))])) }
                }
            }
        }
    }

    fn steps(&self) -> Markup {
        let all = self.attempt.outline.steps.iter().zip(&self.attempt.steps).enumerate();
        html! {
            section {
                h2 { (self.say("report-steps")) }
                table.steps {
                    thead { tr { th {} th { (self.say("report-step")) } th.number { (self.say("report-took")) } th { (chart::axis(self.attempt.tick)) } } }
                    tbody { @for (position, (step, run)) in all { (self.step(position, step, run)) } }
                }
            }
        }
    }

    fn step(&self, position: usize, step: &OutlineStep, run: &StepRun) -> Markup {
        let (state, mark): (&str, &str) = match (run.done, run.opened) {
            _ if run.is_skipped => ("skipped", "–"),
            (Some(_), _) => ("done", "✓"),
            (None, Some(_)) => ("open", "●"),
            (None, None) => ("waiting", "○"),
        };
        let place = |tick: u64| 100.0 * tick.min(self.attempt.tick) as f64 / self.attempt.tick.max(1) as f64;
        let span: Option<(u64, u64)> =
            run.opened.filter(|_| !run.is_skipped).map(|from| (from, run.done.unwrap_or(self.attempt.tick)));
        let picture = step.picture.and_then(|own| self.attempt.outline.pictures.get(own));
        let picture = picture.filter(|(kind, _)| ["image/png", "image/jpeg"].contains(&kind.as_str()));
        let is_first: bool =
            self.attempt.outline.steps[..position].iter().all(|other| other.picture != step.picture);
        let marks = [("mistake", &self.attempt.mistakes), ("hint", &self.attempt.hints)];
        html! {
            tr.(state).group[step.is_group] {
                td.mark title=(self.say(&format!("state-{state}"))) { (mark) }
                td.text style={ "padding-left:" (step.depth) "em" } {
                    (self.attempt.text_of(position))
                    @if let Some(role) = &step.role { " " span.tag { (role) } }
                    @if step.is_optional { " " span.tag { (self.say("optional")) } }
                    @if let Some((kind, bytes)) = picture.filter(|_| is_first).and_then(|(kind, hash)| Some((kind, self.recording.file(hash).ok()?))) {
                        img alt="" src={ "data:" (kind) ";base64," (STANDARD.encode(bytes)) };
                    }
                }
                td.number { @if let Some((from, until)) = span { (clock(until.saturating_sub(from))) } }
                td.lane { div {
                    @if let Some((from, until)) = span {
                        span.bar style=(format!("left:{:.2}%;width:{:.2}%", place(from), place(until) - place(from))) {}
                    }
                    @for (class, incidents) in marks { @for own in incidents.iter().filter(|own| own.step == Some(position) && !own.is_undone) {
                        span.pin.(class) title=(own.text) style=(format!("left:{:.2}%", place(own.tick))) {}
                    } }
                } }
            }
        }
    }

    fn incidents(&self, id: &str, incidents: &[Incident]) -> Markup {
        html! {
            section id=(id) {
                h2 { (self.say(id)) }
                @if incidents.is_empty() { p.quiet { (self.say("report-none")) } }
                @for own in incidents {
                    article.(own.charge).undone[own.is_undone] {
                        time { (clock(own.tick)) }
                        div {
                            p {
                                @if !own.charge.is_empty() { span.kind { (self.say(&format!("charge-{}", own.charge))) } " " }
                                strong { (own.text) }
                                @if own.is_blocked { " " span.tag { (self.say("report-blocked")) } }
                                @if own.is_undone { " " span.tag { (self.say("report-undone")) } }
                            }
                            @if let Some(request) = &own.request { p.quiet { (self.voice.text("report-doing", &[("action", request)])) } }
                            @if let Some(step) = own.step { p.quiet { (self.voice.text("report-during", &[("step", self.attempt.text_of(step))])) } }
                            @if !own.consequences.is_empty() {
                                p.quiet { (self.say("report-followed")) }
                                ul { @for consequence in &own.consequences { li { (consequence) } } }
                            }
                        }
                    }
                }
            }
        }
    }

    fn plots(&self) -> Markup {
        html! {
            @if !self.attempt.outline.plots.is_empty() {
                section {
                    h2 { (self.say("report-plots")) }
                    div.plots { @for (position, plot) in self.attempt.outline.plots.iter().enumerate() {
                        figure {
                            figcaption { (plot.title) @if !plot.unit.is_empty() { " (" (plot.unit) ")" } }
                            (chart::plot(&self.attempt, position, self.voice))
                        }
                    } }
                }
            }
        }
    }

    fn score(&self, standing: &Standing) -> Markup {
        html! {
            section {
                h2 { (self.say("report-score")) }
                p.quiet { (self.say("score-rule")) }
                table.tally {
                    thead { tr { th {} @for id in ["report-count", "report-each", "report-total"] { th.number { (self.say(id)) } } } }
                    tbody {
                        tr { td { (self.say("score-steps")) } td {} td {} td.number { (self.percent(standing.share_done)) } }
                        @for tally in &standing.charges {
                            tr.quiet[tally.count == 0] {
                                td { (self.say(&format!("charge-{}", tally.charge))) }
                                td.number { (tally.count) }
                                td.number { "−" (self.percent(tally.cost)) }
                                td.number { @if tally.count > 0 { "−" (self.percent(tally.cost * tally.count as f64)) } }
                            }
                        }
                    }
                    tfoot { tr { td { (self.say("report-score")) } td {} td {} td.number { (self.percent(standing.score)) } } }
                }
            }
        }
    }

    fn log(&self) -> Markup {
        html! {
            details open[self.attempt.standing.is_none()] {
                summary { (self.say("report-log")) }
                table.log { @for told in &self.attempt.log { @if let Some((tone, text)) = &told.line {
                    tr.(format!("{tone:?}").to_lowercase()) { td.number { (clock(told.tick)) } td { (text.trim()) } }
                } } }
            }
        }
    }
}
