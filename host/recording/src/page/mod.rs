//! The debrief: one page that needs no other file, and has no script.

mod chart;
mod outcome;

use std::collections::BTreeMap;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use storm_language::Localizer;
use storm_protocol::clock;
use storm_protocol::event::{Answer, Done, Event};

use crate::{Attempt, Figures, Incident, OutlineStep, Recording, StepRun, StepState};

const STYLE: &str = include_str!("debrief.css");
/// The content security policy that the page needs.
pub const DEBRIEF_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

struct Page<'a> {
    recording: &'a Recording,
    attempt: Attempt,
    /// By seat. There is at least one.
    figures: Vec<Figures>,
    /// The seats whose results are shown.
    seats: Range<usize>,
    localizer: &'a Localizer,
}

/// Renders the debrief as HTML. Text that was recorded during the run stays in the language of the run.
pub fn debrief(recording: &Recording, localizer: &Localizer) -> String {
    Page::new(recording, localizer).document().into_string()
}

/// The debrief for one member to read. It has none of a partner's scores, mistakes, hints or messages.
pub fn personal_debrief(recording: &Recording, localizer: &Localizer, seat: usize) -> String {
    let mut page = Page::new(recording, localizer);
    if seat < page.figures.len() && page.figures.len() > 1 {
        page.seats = seat..seat + 1;
        page.attempt.mistakes = page.figures[seat].mistakes.clone();
        page.attempt.hints = page.figures[seat].hints.clone();
        // The recording does not say who was given an answer or a message.
        page.attempt.log.retain(|recorded| {
            !matches!(recorded.event(), Event::Outcome(_) | Event::Mistake(_) | Event::Done(_))
        });
    }
    page.document().into_string()
}

impl<'a> Page<'a> {
    fn new(recording: &'a Recording, localizer: &'a Localizer) -> Self {
        let attempt = recording.attempt();
        let seats = 0..attempt.seats();
        let figures = seats.clone().map(|seat| attempt.figures(seat)).collect();
        Self { recording, attempt, figures, seats, localizer }
    }

    fn text(&self, id: &str) -> String {
        self.localizer.text(id, &[])
    }

    fn percent(&self, share: f64) -> String {
        self.localizer.percent(share)
    }

    fn clock(&self, tick: u64) -> String {
        self.localizer.number(clock(tick))
    }

    /// The duration in ticks, for the member who stayed the longest.
    fn duration(&self) -> u64 {
        self.figures.iter().map(|figures| figures.ticks).max().unwrap_or(0)
    }

    /// A member's name and role, or the team's label if there is no seat. None if there is only one member.
    fn name_of(&self, seat: Option<usize>) -> Option<String> {
        (self.figures.len() > 1).then(|| match seat.map(|seat| (seat, self.attempt.members.get(seat))) {
            Some((_, Some(member))) => format!("{} ({})", member.name, member.role),
            Some((seat, None)) => self.recording.header.players.get(seat).cloned().unwrap_or_default(),
            None => self.text("report-team"),
        })
    }

    fn notes(&self) -> Markup {
        let recording = self.recording;
        let count = recording.damaged.len().to_string();
        html! {
            @if !recording.damaged.is_empty() {
                p.note id="report-damaged" role="alert" {
                    (self.localizer.text("report-damaged", &[("count", &count), ("lines", &recording.damaged_lines())]))
                }
            } @else if !recording.has_ended() && !self.attempt.is_finished() {
                p.note { (self.text("report-unfinished")) }
            }
        }
    }

    fn document(&self) -> Markup {
        let header = &self.recording.header;
        let attempt = &self.attempt;
        html! {
            (DOCTYPE)
            html lang=(self.localizer.language.tag) dir=[self.localizer.language.is_right_to_left().then_some("rtl")] {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(DEBRIEF_POLICY);
                    title { (self.text("report-title")) " – " (header.title) }
                    style { (PreEscaped(STYLE)) }
                }
                body { main {
                    (self.heading())
                    (self.notes())
                    @if let Some(standing) = &attempt.standing {
                        @for seat in self.seats.clone() { (self.outcome(standing, seat)) }
                        (self.steps())
                        (self.incidents("report-mistakes", |figures| &figures.mistakes))
                        (self.incidents("report-hints", |figures| &figures.hints))
                        (self.plots())
                        @for seat in self.seats.clone() { (self.score(seat)) }
                    }
                    (self.log())
                } }
            }
        }
    }

    fn heading(&self) -> Markup {
        let header = &self.recording.header;
        let names: Vec<_> = self.attempt.members.iter().map(|member| member.name.as_str()).collect();
        let played = &self.attempt.outline.played;
        let roles = if played.is_empty() { &header.players } else { played };
        let has_header = self.recording.has_header();
        let has_mode = has_header && self.attempt.standing.is_some();
        let trainee = if names.is_empty() { header.trainee.clone() } else { Some(names.join(", ")) };
        let facts = [
            ("report-trainee", trainee),
            ("report-role", (!roles.is_empty()).then(|| roles.join(", "))),
            ("report-mode", has_mode.then(|| self.text(&format!("mode-{}", header.mode)))),
            ("report-date", has_header.then(|| header.started.strftime("%Y-%m-%d %H:%M UTC").to_string())),
            ("report-duration", Some(self.clock(self.duration()))),
        ];
        html! {
            header {
                p.kicker { (self.text("report-title")) }
                h1 { (header.title) }
                dl { @for (id, value) in facts { @if let Some(value) = value {
                    div { dt { (self.text(id)) } dd id=(id) { (value) } }
                } } }
            }
        }
    }

    fn steps(&self) -> Markup {
        let all = self.attempt.outline.steps.iter().zip(&self.attempt.steps).enumerate();
        html! {
            section {
                h2 { (self.text("report-steps")) }
                table.steps {
                    thead { tr { td {} th { (self.text("report-step")) } th.number { (self.text("report-took")) } th { (chart::axis(self.duration())) } } }
                    tbody { @for (position, (step, run)) in all { (self.step(position, step, run)) } }
                }
            }
        }
    }

    fn step(&self, position: usize, step: &OutlineStep, run: &StepRun) -> Markup {
        let state = self.attempt.state_of(position);
        let mark = match state {
            StepState::Skipped => "–",
            StepState::Done => "✓",
            StepState::Open => "●",
            StepState::Waiting => "○",
        };
        let end = self.duration();
        let place = |tick: u64| 100.0 * tick.min(end) as f64 / end.max(1) as f64;
        let until = match state {
            StepState::Done => run.done,
            StepState::Open => Some(end),
            StepState::Waiting | StepState::Skipped => None,
        };
        let span = run.opened.or(run.done).zip(until);
        let state = state.name();
        let picture = step.picture.and_then(|index| self.attempt.outline.pictures.get(index));
        let picture = picture.filter(|(kind, _)| ["image/png", "image/jpeg"].contains(&kind.as_str()));
        let is_first =
            self.attempt.outline.steps[..position].iter().all(|other| other.picture != step.picture);
        let marks = [("mistake", &self.attempt.mistakes), ("hint", &self.attempt.hints)];
        html! {
            tr.(state).group[step.is_group] {
                td.mark title=(self.text(&format!("state-{state}"))) { (mark) }
                td.text style={ "padding-inline-start:" (step.depth) "em" } {
                    (self.attempt.text_of(position))
                    @if let Some(role) = &step.role { " " span.tag { (role) } }
                    @if step.is_optional { " " span.tag { (self.text("optional")) } }
                    @if let Some((kind, bytes)) = picture.filter(|_| is_first).and_then(|(kind, hash)| Some((kind, self.recording.file(hash).ok()?))) {
                        img alt="" src={ "data:" (kind) ";base64," (STANDARD.encode(bytes)) };
                    }
                }
                td.number { @if let Some((from, until)) = span { (self.clock(until.saturating_sub(from))) } }
                td.lane { div {
                    @if let Some((from, until)) = span {
                        span.bar style=(format!("inset-inline-start:{:.2}%;width:{:.2}%", place(from), (place(until) - place(from)).max(0.0))) {}
                    }
                    @for (class, incidents) in marks { @for incident in incidents.iter().filter(|incident| incident.step == Some(position) && !incident.is_undone) {
                        span.pin.(class) title=(incident.text) style=(format!("inset-inline-start:{:.2}%", place(incident.tick))) {}
                    } }
                } }
            }
        }
    }

    fn incidents(&self, id: &str, list: fn(&Figures) -> &Vec<Incident>) -> Markup {
        // An incident that counts for the whole team is in every member's list, so duplicates are merged.
        let incidents: BTreeMap<usize, &Incident> = self.figures[self.seats.clone()]
            .iter()
            .flat_map(list)
            .map(|incident| (incident.number, incident))
            .collect();
        html! {
            section id=(id) {
                h2 { (self.text(id)) }
                @if incidents.is_empty() { p.quiet { (self.text("report-none")) } }
                @for incident in incidents.values() {
                    article.(incident.charge).undone[incident.is_undone] {
                        time { (self.clock(incident.tick)) }
                        div {
                            @if let Some(name) = self.name_of(incident.seat) { p.member { (name) } }
                            p {
                                @if !incident.charge.is_empty() { span.kind { (self.text(&format!("charge-{}", incident.charge))) } " " }
                                strong { (incident.text) }
                                @if incident.count > 1 { " " span.tag { (self.localizer.text("report-counts-as", &[("count", &incident.count.to_string())])) } }
                                @if incident.is_blocked { " " span.tag { (self.text("report-blocked")) } }
                                @if incident.is_undone { " " span.tag { (self.text("report-undone")) } }
                            }
                            @if let Some(request) = &incident.request { p.quiet { (self.localizer.text("report-doing", &[("action", request)])) } }
                            @if let Some(step) = incident.step { p.quiet { (self.localizer.text("report-during", &[("step", self.attempt.text_of(step))])) } }
                            @if !incident.consequences.is_empty() {
                                p.quiet { (self.text("report-followed")) }
                                ul { @for consequence in &incident.consequences { li { (consequence) } } }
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
                    h2 { (self.text("report-plots")) }
                    div.plots { @for (position, plot) in self.attempt.outline.plots.iter().enumerate() {
                        figure {
                            figcaption { (plot.title) @if !plot.unit.is_empty() { " (" (plot.unit) ")" } }
                            (chart::plot(&self.attempt, position, self.localizer))
                        }
                    } }
                }
            }
        }
    }

    /// Failed lines and the answers to queries are recorded in English, so a page in another language gives
    /// only the command.
    fn log_line(&self, event: Event, recorded_text: &str) -> String {
        let is_english = self.localizer.language.tag.split('-').next() == Some("en");
        match event {
            Event::Done(Done { ok: false, text, .. }) if !is_english => {
                self.localizer.text("report-line-failed", &[("command", &text)])
            }
            Event::Done(Done { result: Some(Answer::Hint { .. }), .. }) => recorded_text.trim().to_owned(),
            Event::Done(Done { message: None, text, .. }) if !is_english => format!("> {text}"),
            _ => recorded_text.trim().to_owned(),
        }
    }

    fn log(&self) -> Markup {
        html! {
            details open[self.attempt.standing.is_none()] {
                summary { (self.text("report-log")) }
                table.log lang=(self.recording.header.language) { @for recorded in &self.attempt.log { @if let Some((tone, text)) = &recorded.line {
                    tr.(format!("{tone:?}").to_lowercase()) { td.number { (self.clock(recorded.tick)) } td { (self.log_line(recorded.event(), text)) } }
                } } }
            }
        }
    }
}
