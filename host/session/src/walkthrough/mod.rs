//! Replays a run, to find what was done for each step of its procedure. Films and manuals are made from that.

mod detours;
mod hazards;
mod operations;
pub(crate) mod outline;

use std::ops::Range;

use storm_language::{Localizer, capitalised};
use storm_procedure::{Milestone, Progress, Question, StepState, Task};
use storm_protocol::{DoneStep, Operation, OutlineStep, TICKS_PER_SECOND, Walkthrough};
use storm_sim::SimState;
use storm_world::{Audience, Datum, Event, Phrase, Unit, Value, World};

use crate::Presenter;
use crate::history::History;
use hazards::Hazards;
use operations::{Deed, DeedLog};

/// If a step is done this many ticks after its last request, the wait is part of the step.
const SHORTEST_WAIT: u64 = TICKS_PER_SECOND as u64;

/// A step that has been done, before it is given its share of the requests.
struct Completion {
    step: DoneStep,
    /// The positions of its own deeds. Those since the previous step's are detours.
    deeds: Range<usize>,
    subjects: Vec<Operation>,
}

struct Observer<'a> {
    presenter: &'a Presenter,
    outline: Vec<OutlineStep>,
    deeds: DeedLog,
    hazards: Hazards,
    /// What the world has reported since the latest request began.
    notices: Vec<Phrase>,
    completions: Vec<Completion>,
    /// The planner makes no detours, though a script may have made mistakes before it took over.
    is_planned: bool,
}

/// None if the scenario has no procedure.
pub(crate) fn record(
    history: &History,
    presenter: &Presenter,
    last: u64,
    is_planned: bool,
) -> Option<Walkthrough> {
    let mut past = history.simulation_at(0);
    let mut observer = Observer::start(presenter, past.state(), is_planned)?;
    while past.world().tick() < last {
        let before = past.world().clone();
        let Some(tick) = history.replay_tick(&mut past, storm_behavior::Trace::None) else { continue };
        let SimState { world, progress: Some(progress), .. } = past.state() else { break };
        for request in history.input_at(world.tick()).into_iter().flat_map(|input| &input.requests) {
            let is_mistake = history.ledger.has_mistake_at(world.tick(), &world.name(request.actor));
            observer.deeds.expect(request, is_mistake);
        }
        observer.observe_events(&tick.events, [&before, world], progress);
        tick.milestones.iter().for_each(|milestone| observer.observe(milestone, progress, world));
    }
    Some(observer.finish(last))
}

impl<'a> Observer<'a> {
    fn start(
        presenter: &'a Presenter,
        SimState { world, progress, .. }: &SimState,
        is_planned: bool,
    ) -> Option<Self> {
        let progress = progress.as_ref()?;
        let localizer = &presenter.localizer;
        let positions = 0..progress.procedure().steps.len();
        let mut observer = Self {
            presenter,
            outline: positions.map(|step| outline::describe(step, progress, world, localizer)).collect(),
            deeds: DeedLog::default(),
            hazards: Hazards::new(progress, world, localizer),
            notices: Vec::new(),
            completions: Vec::new(),
            is_planned,
        };
        progress.leaves_in(StepState::Done).for_each(|step| observer.complete(step, progress, world));
        Some(observer)
    }

    fn observe_events(&mut self, events: &[Event], worlds: [&World; 2], progress: &Progress) {
        for event in events {
            match event {
                Event::Began { is_requested: true, .. } => self.notices.clear(),
                Event::Notice(notice) => self.notices.push(notice.clone()),
                Event::Performed(_) => self.hazards.measure(progress, worlds[1]),
                _ => {}
            }
            self.deeds.observe(event, worlds, self.presenter);
        }
    }

    fn observe(&mut self, milestone: &Milestone, progress: &Progress, world: &World) {
        match *milestone {
            Milestone::Opened(step) | Milestone::Skipped(step) => {
                self.outline[step] = outline::describe(step, progress, world, &self.presenter.localizer);
            }
            Milestone::Done(step) | Milestone::Restored(step) if self.outline[step].children.is_empty() => {
                self.complete(step, progress, world);
            }
            Milestone::Breach(_) => self.deeds.blame_latest(),
            _ => {}
        }
    }

    fn complete(&mut self, position: usize, progress: &Progress, world: &World) {
        let localizer = &self.presenter.localizer;
        let mut notices = std::mem::take(&mut self.notices);
        let result = match &progress.procedure().steps[position].task {
            Task::Ask(question) => answer(question, progress, world, localizer),
            Task::Do { .. } => notices.pop().map(|notice| reading(notice, localizer)),
            _ => None,
        };
        self.hazards.measure(progress, world);
        let step = DoneStep {
            position: Some(position),
            text: self.outline[position].text.clone().unwrap_or_default(),
            tick: world.tick(),
            operations: Vec::new(),
            result,
            rules: self.hazards.take_met(position, progress.procedure()),
        };
        let subjects = outline::subjects(position, progress, world);
        let (deeds, used) = (self.deeds.deeds(), self.completions.last().map_or(0, |last| last.deeds.end));
        let detours = match self.is_planned {
            true => deeds[used..].iter().rposition(|deed| deed.is_mistake).map_or(0, |last| last + 1),
            false => detours::count(&deeds[used..], position, progress, world),
        };
        self.completions.push(Completion { step, deeds: used + detours..deeds.len(), subjects });
    }

    fn finish(self, last: u64) -> Walkthrough {
        let (deeds, tools) = self.deeds.finish(last, &self.presenter.stage);
        let mut steps: Vec<DoneStep> = Vec::new();
        let localizer = &self.presenter.localizer;
        let mut used = 0;
        for Completion { mut step, deeds: own, subjects } in self.completions {
            steps.extend(deeds[used..own.start].iter().filter_map(|deed| aside(deed, localizer)));
            used = own.end;
            step.operations = operations::essential(&deeds[own], step.tick, &subjects);
            add_looks(&mut step, subjects, &steps);
            steps.push(step);
        }
        steps.extend(deeds[used..].iter().filter_map(|deed| aside(deed, localizer)));
        let rules = self.hazards.finish(&mut steps, self.presenter.scenario.procedure.as_deref());
        Walkthrough { outline: self.outline, steps, rules, tools }
    }
}

/// Work that is no part of a step, under the timeline's words.
fn aside(deed: &Deed, localizer: &Localizer) -> Option<DoneStep> {
    let Deed { operation, description, is_errand, is_mistake, .. } = deed;
    let text = localizer.sentence(description);
    (*is_mistake || !is_errand).then(|| DoneStep {
        text: if *is_mistake { localizer.text("film-mistake", &[("action", &text)]) } else { text },
        tick: operation.until,
        operations: vec![operation.clone()],
        ..DoneStep::default()
    })
}

/// Gives a step something to show while it waits for its goal, or if it has taken no work at all.
fn add_looks(step: &mut DoneStep, subjects: Vec<Operation>, earlier: &[DoneStep]) {
    let look =
        |operation: &Operation, from| Operation { from, ..outline::look(operation.work.part, step.tick) };
    match step.operations.last() {
        Some(last) if last.until + SHORTEST_WAIT <= step.tick => {
            // What the goal reads and nobody has touched is what shows the change, as a gauge does.
            let is_touched = |subject: &&Operation| {
                step.operations.iter().any(|operation| operation.work.part == subject.work.part)
            };
            let watched = subjects.iter().find(|subject| !is_touched(subject)).unwrap_or(last);
            let wait = look(watched, last.until);
            step.operations.push(wait);
        }
        Some(_) => {}
        None if subjects.is_empty() => {
            // A question that names nothing is about the latest reading.
            let is_reading = |step: &&DoneStep| step.result.is_some();
            let source = earlier.iter().rfind(is_reading).or(earlier.last());
            let latest = source.and_then(|source| source.operations.last());
            step.operations = Vec::from_iter(latest.map(|operation| look(operation, step.tick)));
        }
        None => step.operations = subjects,
    }
}

fn answer(question: &Question, progress: &Progress, world: &World, localizer: &Localizer) -> Option<String> {
    let value = progress.value(&question.answer, world, Audience::Author).ok()?;
    let unit = &question.answer.expression.value_type().unit;
    let chosen = question.choices.iter().find(|(name, _)| value == Value::text(name));
    let text = match (chosen, &value) {
        (Some((_, choice)), _) => localizer.localize(&progress.fill(choice, world)),
        (_, Value::Flag(flag)) => outline::yes_or_no(*flag, localizer),
        (_, Value::Number(si)) => {
            localizer.datum(&Datum::Quantity(rounded(*si, localizer.unit(unit)), unit.clone()))
        }
        _ => capitalised(&localizer.datum(&world.datum(&value, unit))),
    };
    Some(localizer.text("film-answer", &[("answer", &text)]))
}

/// Rounds a computed quantity in the unit in which it is shown, to four digits and at most two decimals. A
/// small number keeps two digits.
fn rounded(si: f64, unit: &Unit) -> f64 {
    let shown = unit.value_in_unit(si);
    if !shown.is_normal() {
        return si;
    }
    let exponent = libm::log10(shown.abs()).floor();
    let scale = libm::exp10((3.0 - exponent).clamp(0.0, (1.0 - exponent).max(2.0)));
    si + ((shown * scale).round() / scale - shown) / (unit.value_in_unit(1.0) - unit.value_in_unit(0.0))
}

/// An instrument's notice. Its value has been rounded already, unless it is shown in another unit.
fn reading(mut notice: Phrase, localizer: &Localizer) -> String {
    for argument in &mut notice.arguments {
        if let Datum::Quantity(si, unit) = &mut argument.datum
            && localizer.unit(unit) != unit
        {
            *si = rounded(*si, localizer.unit(unit));
        }
    }
    localizer.sentence(&notice)
}
