//! Summarises a recording's events: when each step was done, and what went wrong.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use storm_protocol::TICKS_PER_SECOND;
use storm_protocol::event::{Answer, Done, Event, Step, StepChange, Verdict};

use crate::entry::{ASSESS, DEMONSTRATE};
use crate::{Entry, Figures, Header, Member, Outline, OutlineStep, RecordedEvent, Standing, StepState};

/// Events still count as consequences of a mistake for this many ticks after the next action begins.
const CONSEQUENCE_TICKS: u64 = 2 * TICKS_PER_SECOND as u64;
const CONSEQUENCES_AT_MOST: usize = 4;

/// A summary of a recording, built up entry by entry. `Attempt::figures` gives each person's results.
#[derive(Default)]
pub struct Attempt {
    /// By seat. Empty outside a class, and in a recording of release 0.1.
    pub members: Vec<Member>,
    pub outline: Outline,
    /// One for each step of the outline, in the same order.
    pub steps: Vec<StepRun>,
    pub mistakes: Vec<Incident>,
    pub hints: Vec<Incident>,
    /// The events that have a line in the timeline, except those undone by a rewind.
    pub log: Vec<RecordedEvent>,
    pub samples: Vec<(u64, Vec<Option<f64>>)>,
    pub standing: Option<Standing>,
    pub tick: u64,
    pub millis: u64,
    /// The tick and the real time of the outcome.
    pub(crate) end: Option<(u64, u64)>,
    /// The actors who have made a request or answered a question.
    pub(crate) actors: BTreeSet<String>,
    /// By seat, the figures that members had when they left the team.
    pub(crate) left: BTreeMap<usize, Figures>,
    pub(crate) is_demonstration: bool,
    /// A damaged line may have held a later standing.
    pub(crate) is_result_uncertain: bool,
    mode: String,
    phase: Phase,
    /// The number of charges for the hint whose event comes next, and who asked for that hint.
    hint_charges: (usize, Option<String>),
    /// Each change to a step, with the step's position in the outline.
    changes: Vec<(usize, Change)>,
    /// The last tick whose events count as consequences of the latest mistake. None until that is known.
    consequences_until: Option<u64>,
    has_action_ended: bool,
}

/// Only an assessment gets past the first phase.
#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Open,
    /// The figures are final. The log and the plots still show what follows.
    Concluded,
    /// The run was rewound or restarted after it concluded, so later entries are ignored.
    Closed,
}

/// A step's event, and when it happened.
struct Change {
    tick: u64,
    millis: u64,
    step: Step,
}

/// When one step was opened and done.
#[derive(Clone, Default)]
pub struct StepRun {
    /// The step's text in its latest event, with its variables bound.
    pub text: Option<String>,
    pub opened: Option<u64>,
    pub done: Option<u64>,
    pub millis: u64,
    pub is_skipped: bool,
}

/// A mistake or a hint.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Incident {
    /// Its position among the attempt's mistakes, or among its hints.
    pub number: usize,
    /// The member who is responsible. With no seat, the incident counts for everybody.
    pub seat: Option<usize>,
    /// How many times it was charged. Only an exact hint is charged more than once.
    pub count: usize,
    pub tick: u64,
    pub millis: u64,
    /// For a mistake, the kind of charge.
    pub charge: String,
    pub text: String,
    pub step: Option<usize>,
    /// What was being done.
    pub request: Option<String>,
    pub is_blocked: bool,
    /// The run was rewound to before the incident.
    pub is_undone: bool,
    pub consequences: Vec<String>,
}

impl Attempt {
    pub fn new(header: &Header) -> Self {
        Self::in_mode(header.mode.clone())
    }

    fn in_mode(mode: String) -> Self {
        Self { is_demonstration: mode == DEMONSTRATE, mode, ..Self::default() }
    }

    /// Whether the procedure is complete or has failed.
    pub fn is_finished(&self) -> bool {
        self.standing.as_ref().is_some_and(Standing::is_finished)
    }

    pub fn add(&mut self, entry: &Entry) {
        let is_jump = matches!(entry, Entry::Start(_) | Entry::Back { .. } | Entry::Load { .. });
        if self.mode == ASSESS && self.phase != Phase::Closed {
            let is_later = self.end.is_some_and(|(end, _)| entry.tick().is_some_and(|tick| tick > end));
            if is_jump && (self.end.is_some() || self.phase == Phase::Concluded) {
                self.phase = Phase::Closed;
            } else if is_later {
                self.phase = Phase::Concluded;
            }
        }
        match (self.phase, entry) {
            // Somebody has been renamed.
            (_, Entry::Team { members }) if members.len() == self.members.len() => {
                self.members = members.clone()
            }
            (_, Entry::Left { trainee, .. }) => self.record_departure(trainee),
            (Phase::Closed, _) => return,
            (_, Entry::Sample { tick, values }) => self.samples.push((*tick, values.clone())),
            (phase, Entry::Event(recorded)) => {
                let event = recorded.event();
                if phase == Phase::Open {
                    self.update_figures(recorded, &event);
                }
                self.log_event(recorded, &event);
            }
            (Phase::Open, _) => self.apply_entry(entry),
            (Phase::Concluded, _) => {}
        }
        self.tick = self.tick.max(entry.tick().unwrap_or(0));
    }

    fn record_departure(&mut self, id: &str) {
        if let Some(seat) = self.members.iter().position(|member| member.id == id) {
            let figures = Figures { has_left: true, ..self.figures(seat) };
            self.left.insert(seat, figures);
        }
    }

    pub fn has_left(&self, id: &str) -> bool {
        self.left.keys().any(|seat| self.members.get(*seat).is_some_and(|member| member.id == id))
    }

    fn apply_entry(&mut self, entry: &Entry) {
        match entry {
            Entry::Start(_) => *self = Self::in_mode(std::mem::take(&mut self.mode)),
            Entry::Team { members } => self.members = members.clone(),
            Entry::Outline(outline) => self.replace_outline(outline),
            Entry::Back { tick } | Entry::Load { tick, .. } => self.rewind(*tick),
            Entry::Input(input) => {
                let requesters = input.requests.iter().map(|request| &request.actor);
                self.actors.extend(requesters.chain(input.answers.iter().map(|(actor, _)| actor)).cloned());
            }
            Entry::Charge { charge, actor, .. } if charge == "hint" => {
                self.hint_charges = (self.hint_charges.0 + 1, actor.clone());
            }
            Entry::Standing(standing) => {
                self.end = standing.is_finished().then(|| self.end.unwrap_or((standing.tick, self.millis)));
                self.standing = Some(standing.clone());
                self.is_result_uncertain = false;
            }
            Entry::Demonstration { .. } => self.is_demonstration = true,
            Entry::Damaged => self.is_result_uncertain = true,
            _ => {}
        }
    }

    /// Steps keep their history by their ids.
    fn replace_outline(&mut self, outline: &Outline) {
        let earlier = std::mem::replace(&mut self.outline, outline.clone());
        let position = |old: usize| outline.steps.iter().position(|step| step.id == earlier.steps[old].id);
        self.changes.retain_mut(|(step, _)| position(*step).map(|new| *step = new).is_some());
        let mut lists = vec![&mut self.mistakes, &mut self.hints];
        for Figures { steps, mistakes, hints, .. } in self.left.values_mut() {
            steps.retain_mut(|step| position(step.position).map(|new| step.position = new).is_some());
            lists.extend([mistakes, hints]);
        }
        for incident in lists.into_iter().flatten() {
            incident.step = incident.step.and_then(position);
        }
        self.rebuild_steps();
    }

    fn rewind(&mut self, tick: u64) {
        self.changes.retain(|(_, change)| change.tick <= tick);
        self.log.retain(|recorded| recorded.tick <= tick);
        self.samples.retain(|(sampled_at, _)| *sampled_at <= tick);
        self.mistakes.iter_mut().for_each(|mistake| mistake.is_undone |= mistake.tick > tick);
        (self.tick, self.consequences_until) = (tick, Some(0));
        self.end.take_if(|(end, _)| *end > tick);
        self.rebuild_steps();
    }

    fn rebuild_steps(&mut self) {
        self.steps = vec![StepRun::default(); self.outline.steps.len()];
        self.changes.iter().for_each(|(step, change)| self.steps[*step].apply(change));
    }

    fn position_of(&self, id: Option<&str>) -> Option<usize> {
        self.outline.steps.iter().position(|step| Some(step.id.as_str()) == id)
    }

    /// A charge on a group, such as for its time limit, is counted with the step that was being worked on.
    fn step_to_charge(&self, id: Option<&str>) -> Option<usize> {
        let named = self.position_of(id);
        named.filter(|step| !self.outline.steps[*step].is_group).or_else(|| {
            let from = || self.leaves().map(|(position, ..)| position).filter(|step| Some(*step) > named);
            from().find(|step| self.state_of(*step) == StepState::Open).or_else(|| from().next_back())
        })
    }

    fn incident(&self, recorded: &RecordedEvent, step: Option<&str>, actor: Option<&str>) -> Incident {
        Incident {
            seat: self.members.iter().position(|member| Some(member.actor.as_str()) == actor),
            count: 1,
            tick: recorded.tick,
            millis: recorded.millis,
            step: self.step_to_charge(step),
            ..Incident::default()
        }
    }

    /// Updates the mistakes, hints, steps and outcome from an event.
    fn update_figures(&mut self, recorded: &RecordedEvent, event: &Event) {
        match event {
            Event::Mistake(mistake) => {
                self.consequences_until = mistake.blocked.then_some(0);
                self.has_action_ended = false;
                self.mistakes.push(Incident {
                    number: self.mistakes.len(),
                    charge: mistake.charge.clone(),
                    text: mistake.reason.reason.clone(),
                    request: mistake.doing.clone(),
                    is_blocked: mistake.blocked,
                    ..self.incident(recorded, mistake.step.as_deref(), mistake.actor.as_deref())
                });
            }
            Event::Done(Done { result: Some(Answer::Hint { text, verdict }), .. }) => {
                let Verdict::Next { step, .. } = verdict else { return };
                let (count, actor) = std::mem::take(&mut self.hint_charges);
                let hint = self.incident(recorded, step.as_deref(), actor.as_deref());
                let number = self.hints.len();
                self.hints.push(Incident { number, count: count.max(1), text: text.clone(), ..hint });
            }
            // A recording of release 0.1 has only this line to mark a demonstration.
            Event::Done(Done { ok: true, text, .. }) if text == "demo" => self.is_demonstration = true,
            Event::Step(step) => {
                if let Some(position) = self.position_of(Some(&step.step)) {
                    let change = Change { tick: recorded.tick, millis: recorded.millis, step: step.clone() };
                    self.steps[position].apply(&change);
                    self.changes.push((position, change));
                }
            }
            Event::Outcome(_) => {
                if let Some((_, millis)) = self.end.as_mut().filter(|(end, _)| *end == recorded.tick) {
                    *millis = recorded.millis;
                }
                if self.mode == ASSESS {
                    self.phase = Phase::Concluded;
                }
            }
            _ => {}
        }
    }

    /// Logs an event, and notes it as a consequence of the latest mistake if it could be a consequence.
    fn log_event(&mut self, recorded: &RecordedEvent, event: &Event) {
        match event {
            Event::Ended { relation, .. } if relation.requested => self.has_action_ended = true,
            Event::Began(relation) if relation.requested && self.has_action_ended => {
                _ = self.consequences_until.get_or_insert(recorded.tick.saturating_add(CONSEQUENCE_TICKS))
            }
            _ => {}
        }
        let is_undoing = matches!(event, Event::Step(Step { state: StepChange::Undone, .. }));
        let follows =
            is_undoing || matches!(event, Event::Notice(_) | Event::PluginFailure(_) | Event::Breach(_));
        if let (Some(mistake), Some((_, line))) = (self.mistakes.last_mut(), &recorded.line)
            && follows
            && self.consequences_until.is_none_or(|last| recorded.tick <= last)
            && mistake.consequences.len() < CONSEQUENCES_AT_MOST
        {
            mistake.consequences.push(line.trim().to_owned());
        }
        self.log.extend(recorded.line.is_some().then(|| recorded.clone()));
        self.millis = recorded.millis;
    }

    /// The steps that are not groups.
    pub fn leaves(&self) -> impl DoubleEndedIterator<Item = (usize, &OutlineStep, &StepRun)> {
        let all = self.outline.steps.iter().zip(&self.steps).enumerate();
        all.filter(|(_, (step, _))| !step.is_group).map(|(position, (step, run))| (position, step, run))
    }

    pub(crate) fn state_of(&self, step: usize) -> StepState {
        let count = self.standing.as_ref().and_then(|standing| standing.steps.as_ref());
        let recorded = count.filter(|count| count.states.len() == self.steps.len());
        let from_events = match self.steps[step] {
            StepRun { done: Some(_), .. } => StepState::Done,
            StepRun { is_skipped: true, .. } => StepState::Skipped,
            StepRun { opened: Some(_), .. } => StepState::Open,
            _ => StepState::Waiting,
        };
        recorded.and_then(|count| StepState::of_initial(count.states.as_bytes()[step])).unwrap_or(from_events)
    }

    pub fn text_of(&self, step: usize) -> &str {
        self.steps[step].text.as_deref().unwrap_or(&self.outline.steps[step].text)
    }
}

impl StepRun {
    fn apply(&mut self, Change { tick, millis, step }: &Change) {
        match step.state {
            StepChange::Open => (self.opened, self.done) = (self.opened.or(Some(*tick)), None),
            StepChange::Done | StepChange::Restored => (self.done, self.millis) = (Some(*tick), *millis),
            StepChange::Undone => self.done = None,
            StepChange::Skipped => self.is_skipped = true,
            StepChange::Counted | StepChange::Unknown => {}
        }
        self.text = step.text.clone().or(self.text.take());
    }
}
