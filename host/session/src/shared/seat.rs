//! One member's state in a shared session.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use storm_language::{Language, Localizer};
use storm_pack::{Diagnostic, Scenario, SourceFile};
use storm_protocol::event::StepChange;
use storm_recording::Receipt;
use storm_world::{Audience, ObjectId, Problem};

use crate::interpreter::Waiting;
use crate::view::View;
use crate::{Answer, ContentVersion, Hint, LessonEvent, Line, Presenter, Report, Script, json};

const LOG_ENTRIES_AT_MOST: usize = 2000;

#[derive(Clone, Debug)]
pub struct Member {
    pub id: String,
    pub name: String,
    pub role: String,
}

/// A message for a member who runs a script.
pub enum MemberMessage {
    /// An event in two forms: as `--json` prints it, and as a line of the timeline.
    Event(Value, String),
    /// The command with this number has finished.
    Done { number: u64, ok: bool },
}

pub(super) struct Seat {
    pub(super) actor: ObjectId,
    pub(super) localizer: Localizer,
    /// The receipt for the member's latest command.
    pub(super) receipt: Receipt,
    /// The receipt as it was last written to the recording.
    pub(super) recorded: Receipt,
    pub(super) pending: Option<(Line, Waiting)>,
    pub(super) messages: Vec<MemberMessage>,
    /// The member's latest hint found no plan.
    pub(super) is_blocked: bool,
    pub(super) has_withdrawn: bool,
    pub(super) view: View,
    /// The member has a viewer open, and does not run a script.
    pub(super) has_window: bool,
    pub(super) presenter: OnceCell<Rc<Presenter>>,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    line: usize,
    text: String,
    #[serde(flatten)]
    waiting: Waiting,
}

impl Seat {
    pub(super) fn new(member: &Member, version: &ContentVersion) -> Result<Self, Vec<Diagnostic>> {
        let receipt = Receipt { trainee: member.id.clone(), ..Receipt::default() };
        Ok(Self {
            actor: ContentVersion::find_player(&version.scenario, &member.role)
                .map_err(|problem: Problem| vec![problem.into()])?,
            localizer: version.localizer.clone(),
            recorded: receipt.clone(),
            receipt,
            pending: None,
            messages: Vec::new(),
            is_blocked: false,
            has_withdrawn: false,
            view: View::new(),
            has_window: false,
            presenter: OnceCell::new(),
        })
    }

    pub(super) fn localizer(language: &str, scenario: &Scenario) -> Result<Localizer, Vec<Diagnostic>> {
        let language =
            Language::new(language, &scenario.catalogues).map_err(|problem| vec![problem.into()])?;
        Ok(Localizer { audience: Audience::Trainee, language: language.into() })
    }

    pub(super) fn presenter(&self, version: &ContentVersion) -> &Rc<Presenter> {
        self.presenter.get_or_init(|| {
            Rc::new(Presenter::new(
                &version.scenario,
                &version.initial.world,
                &[self.actor],
                self.localizer.clone(),
            ))
        })
    }

    /// The receipt, if it has changed since it was last recorded.
    pub(super) fn changed_receipt(&mut self) -> Option<Receipt> {
        self.receipt.pending = self.pending.as_ref().and_then(|(line, waiting)| {
            let text = line.origin.text().to_owned();
            serde_json::to_value(Pending { line: line.number, text, waiting: waiting.clone() }).ok()
        });
        (self.receipt != self.recorded).then(|| {
            self.recorded = self.receipt.clone();
            self.receipt.clone()
        })
    }

    pub(super) fn restore(&mut self, receipt: &Receipt, scenario: &Scenario) {
        (self.receipt, self.recorded) = (receipt.clone(), receipt.clone());
        self.pending = receipt.pending.clone().and_then(|pending| {
            let Pending { line, text, waiting } = serde_json::from_value(pending).ok()?;
            Some((
                Script::compile(&SourceFile::new("the line", &text, line), scenario).ok()?.lines.pop()?,
                waiting,
            ))
        });
    }

    /// Delivers reports to the member. The answer to a line goes only to its sender, and an outcome carries
    /// the member's own score.
    pub(super) fn receive_reports(&mut self, reports: &[(u64, Report)], seat: usize, is_sender: bool) {
        let is_answer = |report: &Report| {
            matches!(report, Report::Done { .. } | Report::Refused { .. } | Report::Heading(_))
        };
        let for_member = |(tick, report): &(u64, Report)| match report {
            Report::Lesson(LessonEvent::Outcome(team)) => {
                (*tick, Report::Lesson(LessonEvent::Outcome(team.for_member(seat))))
            }
            other => (*tick, other.clone()),
        };
        let reports: Vec<_> =
            reports.iter().filter(|(_, report)| is_sender || !is_answer(report)).map(for_member).collect();
        self.view.log.add_reports(reports.iter(), &self.localizer, !self.has_window);
        self.view.log.limit(LOG_ENTRIES_AT_MOST);
        for (tick, report) in &reports {
            match report {
                Report::Refused { is_expected: false, .. } => self.receipt.has_failed = true,
                Report::Done { outcome: Ok(Answer::Hint(hint)), .. } => {
                    self.is_blocked = matches!(**hint, Hint::Blocked(_));
                }
                Report::Lesson(LessonEvent::Step { state: StepChange::Done, .. }) => self.is_blocked = false,
                _ => {}
            }
            if !self.has_window {
                self.messages.push(MemberMessage::Event(
                    json::event(*tick, report, &self.localizer),
                    report.timeline_text(*tick, &self.localizer),
                ));
            }
        }
    }
}
