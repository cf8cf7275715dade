//! Replays a run, to find what was done for each step of its procedure. Films and manuals are made from that.

mod hazards;
mod operations;
mod outline;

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
    /// How many requests had begun by then.
    begun: usize,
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
}

/// None if the scenario has no procedure.
pub(crate) fn record(history: &History, presenter: &Presenter, last: u64) -> Option<Walkthrough> {
    let mut past = history.simulation_at(0);
    let mut observer = Observer::start(presenter, past.state())?;
    while past.world().tick() < last {
        let before = past.world().clone();
        let Some(tick) = history.replay_tick(&mut past, storm_behavior::Trace::None) else { continue };
        let SimState { world, progress: Some(progress), .. } = past.state() else { break };
        observer.observe_events(&tick.events, [&before, world], progress);
        tick.milestones.iter().for_each(|milestone| observer.observe(milestone, progress, world));
    }
    Some(observer.finish(last))
}

impl<'a> Observer<'a> {
    fn start(presenter: &'a Presenter, SimState { world, progress, .. }: &SimState) -> Option<Self> {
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
        self.completions.push(Completion { step, begun: self.deeds.count(), subjects });
    }

    fn finish(self, last: u64) -> Walkthrough {
        let (deeds, tools) = self.deeds.finish(last, &self.presenter.stage);
        let mut steps: Vec<DoneStep> = Vec::new();
        let mut used = 0;
        for Completion { mut step, begun, subjects } in self.completions {
            step.operations = operations::essential(&deeds[used..begun], step.tick, &subjects);
            used = begun;
            add_looks(&mut step, subjects, &steps);
            steps.push(step);
        }
        let unfinished = deeds[used..].iter().filter(|deed| !deed.is_errand);
        steps.extend(unfinished.map(|Deed { operation, description, .. }| DoneStep {
            text: self.presenter.localizer.sentence(description),
            tick: operation.until,
            operations: vec![operation.clone()],
            ..DoneStep::default()
        }));
        let rules = self.hazards.finish(&mut steps, self.presenter.scenario.procedure.as_deref());
        Walkthrough { outline: self.outline, steps, rules, tools }
    }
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
