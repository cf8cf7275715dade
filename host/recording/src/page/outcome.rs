//! The parts of a debrief that are shown once for each member: the outcome, and how the score adds up.

use maud::{Markup, html};
use storm_protocol::Outcome;

use super::Page;
use crate::Standing;

impl Page<'_> {
    pub(super) fn outcome(&self, standing: &Standing, seat: usize) -> Markup {
        let figures = &self.figures[seat];
        let outcome = figures.outcome;
        let is_cut_short = !outcome.is_complete() && outcome != Outcome::Unknown;
        let next = figures.steps.iter().find(|step| is_cut_short && step.is_due());
        let is_scored = !self.attempt.is_demonstration;
        let undone = figures.undone().to_string();
        html! {
            section id=[(seat == self.seats.start).then_some("verdict")] class={ "verdict " (outcome.name()) } {
                @if is_scored { p.score { (figures.score.map_or_else(|| "?".to_owned(), |score| self.percent(score))) } }
                div {
                    @if let Some(name) = self.name_of(Some(seat)) { p.member { (name) } }
                    h2 { (self.text(&outcome.message_id())) }
                    @if let Some(failure) = &figures.failure { p id=[(seat == self.seats.start).then_some("failure")] { (failure) } }
                    @if figures.has_left && !outcome.is_finished() { p { (self.localizer.text("report-left-team", &[("time", &self.clock(figures.ticks))])) } }
                    @if outcome == Outcome::Unknown { p { (self.last_readable(standing, seat)) } }
                    @if let Some(step) = next { p { (self.localizer.text("report-left-at", &[("step", &step.text)])) } }
                    @if is_scored { p.quiet { (self.localizer.text("score-pass", &[("share", &self.percent(standing.pass))])) } }
                }
                dl {
                    div { dt { (self.text("report-steps")) } dd.steps-done { (figures.steps_done) "/" (figures.steps_total) } }
                    div {
                        dt { (self.text("report-mistakes")) }
                        dd.mistakes { (figures.mistakes.len()) }
                        @if figures.undone() > 0 { dd.quiet { (self.localizer.text("report-undone-count", &[("count", &undone)])) } }
                    }
                    div { dt { (self.text("report-hints")) } dd.hints { (figures.hint_count()) } }
                }
            }
        }
    }

    fn last_readable(&self, standing: &Standing, seat: usize) -> String {
        let score = self.percent(standing.grade_of(seat).score);
        self.localizer
            .text("report-last-readable", &[("time", &self.clock(standing.tick)), ("share", &score)])
    }

    pub(super) fn score(&self, seat: usize) -> Markup {
        let figures = &self.figures[seat];
        let Some(score) = figures.score.filter(|_| !self.attempt.is_demonstration) else { return html! {} };
        html! {
            section {
                h2 { (self.text("report-score")) @if let Some(name) = self.name_of(Some(seat)) { " – " (name) } }
                p.quiet { (self.text("score-rule")) }
                table.tally {
                    thead { tr { td {} @for id in ["report-count", "report-each", "report-total"] { th.number { (self.text(id)) } } } }
                    tbody {
                        tr { td { (self.text("score-steps")) } td {} td {} td.number { (self.percent(figures.share_done)) } }
                        @for tally in &figures.charges {
                            tr.quiet[tally.count == 0] {
                                td { (self.text(&format!("charge-{}", tally.charge))) }
                                td.number { (tally.count) }
                                td.number { "−" (self.percent(tally.cost)) }
                                td.number { @if tally.count > 0 { "−" (self.percent(tally.cost * tally.count as f64)) } }
                            }
                        }
                    }
                    tfoot { tr { td { (self.text("report-score")) } td {} td {} td.number { (self.percent(score)) } } }
                }
            }
        }
    }
}
