//! The script lines `story` and `make`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use storm_behavior::Wish;
use storm_pack::{Diagnostic, Origin, Told};
use storm_protocol::{Showing, ThingId};
use storm_sim::Tick;
use storm_story::{Direction, Manager, News, Progress, Step, Story};
use storm_world::{Audience, Content, Decree, ObjectId, Value, World};

use crate::script::quote;
use crate::session::Halt;
use crate::{Edition, Ending, Report, Session, StepTitle, spell_name};

/// What the stories of a run have done. It refers to objects by name, so it survives reloads.
#[derive(Clone, Default)]
pub(crate) struct Chronicle {
    /// The story's progress, keyed by the tick from which it applies.
    progress: BTreeMap<u64, Progress>,
    scenes: Vec<Scene>,
}

#[derive(Clone)]
struct Scene {
    number: usize,
    caption: String,
    agent: String,
    target: Option<String>,
    named: Vec<String>,
    from: u64,
    /// None while the step is running.
    until: Option<u64>,
}

impl Chronicle {
    pub(crate) fn forget_after(&mut self, tick: u64) {
        self.progress.split_off(&(tick + 1));
        self.scenes.retain(|scene| scene.from <= tick);
        self.scenes.iter_mut().for_each(|scene| _ = scene.until.take_if(|until| *until > tick));
    }

    /// The scenes that a camera may be filming at some tick from `first` to `last`. A scene that never
    /// finished is left out.
    pub(crate) fn showings(&self, content: &Content, first: u64, last: u64) -> Vec<Showing> {
        let find = |name: &String| content.find(name).map(|object| ThingId(object.slot() as u32));
        let showing = |scene: &Scene| {
            let until: u64 = scene
                .until
                .filter(|until| first < until + Showing::LINGER && scene.from <= last + Showing::LEAD)?;
            Some(Showing {
                step: scene.number,
                caption: scene.caption.clone(),
                agent: find(&scene.agent)?,
                target: scene.target.as_ref().and_then(find),
                named: scene.named.iter().filter_map(find).collect(),
                from: scene.from,
                until,
            })
        };
        self.scenes.iter().filter_map(showing).collect()
    }

    fn begin(&mut self, step: &Step, caption: String, world: &World) {
        let name = |object: ObjectId| world.name(object);
        let people = step
            .agent
            .into_iter()
            .chain(step.target)
            .filter(|object| step.named.is_empty() && world.is_humanoid(*object));
        self.scenes.extend(step.agent.map(|agent| Scene {
            number: step.number(),
            caption,
            agent: name(agent),
            target: step.target.map(name),
            named: step.named.iter().copied().chain(people).map(name).collect(),
            from: world.tick(),
            until: None,
        }));
    }

    fn end(&mut self, number: usize, tick: u64) {
        if let Some(scene) = self.scenes.iter_mut().rfind(|scene| scene.number == number) {
            scene.until.get_or_insert(tick);
        }
    }
}

fn spell_wish(request: &Wish, version: &Edition, world: &World) -> String {
    let argument = |(name, value): &(String, Value)| match value.as_object() {
        Some(object) => format!(" {name}=`{}`", world.name(object)),
        None => format!(" {name}={}", quote(value.as_text())),
    };
    let (tree, arguments): (&str, String) = (
        &version.scenario.repertoire.trees[request.tree].name.full,
        request.arguments.iter().map(argument).collect(),
    );
    format!("try begin start {}{arguments} priority={}", spell_name(tree), request.priority.unwrap_or(0))
}

impl Session<'_> {
    pub fn showings(&self) -> Vec<Showing> {
        self.history.chronicle.showings(self.world().content(), 0, self.world().tick())
    }

    pub(crate) fn make(&mut self, effect: &Decree) -> Result<(), Halt> {
        let tick: Tick = self.direct(Some(Direction::Make(effect.clone())))?;
        let refusal = tick.decrees.into_iter().find_map(Result::err);
        refusal.map_or(Ok(()), |reason| {
            Err(format!("this cannot be: {}", reason.words(Audience::Author)).into())
        })
    }

    fn direct(&mut self, direction: Option<Direction>) -> Result<Tick, Halt> {
        let line: Option<String> = direction.as_ref().map(|direction| match direction {
            Direction::Start(request) => spell_wish(request, self.edition(), self.world()),
            Direction::Make(effect) => format!("make {}", effect.text()),
        });
        let tick: Tick = self.tick(&Direction::input(direction), &[])?;
        line.into_iter().for_each(|line| self.history.note(self.world().tick(), line));
        Ok(tick)
    }

    /// With `is_resumed`, a reload has interrupted the story, and it continues from where it was.
    pub(crate) fn perform_story(&mut self, bound: &Told, is_resumed: bool) -> Result<(), Halt> {
        let version: Arc<Edition> = self.edition().clone();
        let story: Story = bound
            .bind(&version.scenario)
            .map_err(|diagnostics| diagnostics.iter().map(Diagnostic::headline).collect::<Vec<String>>().join("\n"))?;
        let progress: Option<Progress> =
            self.history.chronicle.progress.values().next_back().filter(|_| is_resumed).cloned();
        let mut manager: Manager<'_> = Manager::new(&story, version.scenario.troupe(), progress);
        self.story_events = Some(BTreeSet::new());
        let ending: Result<Ending, Halt> = self.follow(&mut manager, &story, bound);
        self.story_events = None;
        let ending: Ending = ending?;
        self.report(Report::StoryEnded(ending.clone()));
        let place: String =
            ending.failed_step.map(|step| format!("{}:{}: ", step.file, step.line)).unwrap_or_default();
        ending.failure.map_or(Ok(()), |failure| Err((place + &failure.message).into()))
    }

    fn follow(&mut self, manager: &mut Manager<'_>, story: &Story, bound: &Told) -> Result<Ending, Halt> {
        let title = |number: usize, label: &str, origin: Origin| StepTitle {
            number,
            label: label.to_owned(),
            file: origin.file.name.clone(),
            line: origin.line(),
        };
        let title_of = |step: &Step| title(step.number(), step.label(), bound.origin(step.span()));
        loop {
            if let Some((performed, failure)) = manager.outcome(self.world()) {
                let failed_step = failure
                    .as_ref()
                    .and_then(|failure| failure.step.as_ref())
                    .map(|(number, label, span)| title(*number, label, bound.origin(span.clone())));
                failed_step
                    .iter()
                    .for_each(|step| self.history.chronicle.end(step.number, self.simulation.world().tick()));
                return Ok(Ending { performed, failure, failed_step });
            }
            let direction: Option<Direction> = manager.direct(&self.simulation);
            let tick: Tick = self.direct(direction)?;
            manager.observe(self.world(), &tick);
            let now: u64 = self.world().tick();
            for event in manager.news() {
                let report: Report = match event {
                    News::Started(step, caption) => {
                        let step: &Step = &story.steps[step];
                        self.history.chronicle.begin(step, caption.clone(), self.simulation.world());
                        Report::StepStarted {
                            step: title_of(step),
                            caption,
                            agent: step.agent.map(|agent| self.world().name(agent)),
                        }
                    }
                    News::Improvised(step, reason) => {
                        let (number, label): (usize, &str) =
                            (story.steps[step].number(), story.steps[step].label());
                        tracing::warn!("step {number}, {label}, is not shown in full: {reason}");
                        continue;
                    }
                    News::Finished(step) => {
                        self.history.chronicle.end(story.steps[step].number(), now);
                        Report::StepFinished(title_of(&story.steps[step]))
                    }
                };
                self.report(report);
            }
            let kept: &mut BTreeMap<u64, Progress> = &mut self.history.chronicle.progress;
            if kept.values().next_back().is_none_or(|last| !last.is_level_with(manager.progress())) {
                kept.insert(now, manager.progress().clone());
            }
        }
    }
}
