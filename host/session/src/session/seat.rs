//! One participant's place in a session: their language, their viewer, and their latest command.

use std::cell::OnceCell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use storm_language::Localizer;
use storm_pack::SourceFile;
use storm_protocol::event::{Event, StepChange, TimedEvent};
use storm_protocol::{Command, Stage, Tone, clock};
use storm_recording::Receipt;
use storm_script::{Line, Script};
use storm_sim::Simulation;
use storm_world::{ObjectId, Problem};

use crate::interpreter::Waiting;
use crate::presenter::thing_id;
use crate::view::{UserLine, View};
use crate::{Answer, ContentVersion, Hint, LessonEvent, Presenter, Report, json};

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
    /// The actor of a team's member. A lone user may command whomever the options allow.
    pub(super) actor: Option<ObjectId>,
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
    /// The content version of the viewer's stage. The ids in the viewer's commands refer to it.
    pub(super) version: Arc<ContentVersion>,
    presenter: OnceCell<Arc<Presenter>>,
    pub(super) stage_changes: u32,
    pub(super) is_stage_unsent: bool,
}

#[derive(Serialize, Deserialize)]
struct Pending {
    line: usize,
    text: String,
    #[serde(flatten)]
    waiting: Waiting,
}

impl Seat {
    pub(super) fn new(version: &Arc<ContentVersion>) -> Self {
        Self {
            actor: None,
            localizer: version.localizer.clone(),
            receipt: Receipt::default(),
            recorded: Receipt::default(),
            pending: None,
            messages: Vec::new(),
            is_blocked: false,
            has_withdrawn: false,
            view: View::default(),
            has_window: false,
            version: version.clone(),
            presenter: OnceCell::new(),
            stage_changes: 0,
            is_stage_unsent: false,
        }
    }

    pub(super) fn of_member(id: &str, actor: ObjectId, version: &Arc<ContentVersion>) -> Self {
        let receipt = Receipt { trainee: id.to_owned(), ..Receipt::default() };
        Self { actor: Some(actor), recorded: receipt.clone(), receipt, ..Self::new(version) }
    }

    pub(super) fn set_language(&mut self, tag: &str) -> Result<(), Problem> {
        self.localizer = self.version.trainee_localizer(tag)?;
        self.presenter.take();
        Ok(())
    }

    pub(super) fn presenter(&self) -> &Arc<Presenter> {
        self.presenter.get_or_init(|| match self.actor {
            Some(actor) => self.version.presenter_for(&[actor], &self.localizer),
            None => self.version.presenter().clone(),
        })
    }

    pub(super) fn open_window(&mut self) {
        self.has_window = true;
        self.pending = None;
        self.messages.clear();
        let actor = self.actor.and_then(|actor| thing_id(&self.version.initial.world, actor));
        self.view.reset(actor.or(self.presenter().stage.actors.first().copied()));
    }

    /// If the viewer has another version's stage, maps its selections to this version's and returns the old stage.
    pub(super) fn switch_stage(&mut self, version: Arc<ContentVersion>) -> Option<Arc<Stage>> {
        if Arc::ptr_eq(&self.version, &version) {
            return None;
        }
        self.version = version;
        let earlier = self.presenter.take()?.stage.clone();
        self.view.follow_stage(&earlier, &self.presenter().stage.clone());
        self.is_stage_unsent = true;
        self.stage_changes += 1;
        Some(earlier)
    }

    /// Passes a command to the view, and returns the lines to run for it.
    pub(super) fn handle(&mut self, command: Command, shown: &mut Simulation) -> Vec<UserLine> {
        let lines = self.view.handle(command, shown, &self.presenter().clone());
        // A member cannot choose another actor.
        if let Some(actor) = self.actor {
            self.view.focus.actor = thing_id(shown.world(), actor);
        }
        lines
    }

    pub(super) fn notify(&mut self, tick: u64, event: Event, text: String) {
        if !self.has_window {
            let json = json::to_value(TimedEvent { event, tick, time: None, actor: None });
            self.messages.push(MemberMessage::Event(json, format!("{:>7}  {text}", clock(tick))));
        }
        self.view.log.add(tick, Tone::Notice, text);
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

    pub(super) fn restore(&mut self, receipt: &Receipt) {
        (self.receipt, self.recorded) = (receipt.clone(), receipt.clone());
        self.pending = receipt.pending.clone().and_then(|pending| {
            let Pending { line, text, waiting } = serde_json::from_value(pending).ok()?;
            let script = Script::compile(&SourceFile::new("the line", &text, line), &self.version.scenario);
            Some((script.ok()?.lines.pop()?, waiting))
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
        let is_scripted = !(is_sender && self.has_window);
        if reports.is_empty() {
            return;
        }
        let on_screen = self.version.for_screen(&self.localizer);
        if self.actor.is_none() {
            return self.view.log.add_reports(reports, &on_screen, is_scripted);
        }
        let reports: Vec<_> =
            reports.iter().filter(|(_, report)| is_sender || !is_answer(report)).map(for_member).collect();
        self.view.log.add_reports(&reports, &on_screen, is_scripted);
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
