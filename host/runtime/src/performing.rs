//! The script lines `story` and `make`.

use std::collections::{BTreeMap, BTreeSet};

use storm_pack::{BoundStory, Diagnostic, Origin};
use storm_protocol::{StoryScene, ThingId};
use storm_sim::Tick;
use storm_story::{Manager, Progress, Step, Story, StoryCommand, StoryEvent};
use storm_world::{Audience, Content, ImposedEffect, ObjectId, World};

use crate::script::Command;
use crate::session::Halt;
use crate::{Report, Session, StepTitle, StoryEnding};

/// What the stories of a run have done. It refers to objects by name, so it survives reloads.
#[derive(Clone, Default)]
pub(crate) struct StoryLog {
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

impl StoryLog {
    pub(crate) fn forget_after(&mut self, tick: u64) {
        self.progress.split_off(&(tick + 1));
        self.scenes.retain(|scene| scene.from <= tick);
        self.scenes.iter_mut().for_each(|scene| _ = scene.until.take_if(|until| *until > tick));
    }

    /// The scenes that a camera may be filming at some tick from `first` to `last`. A scene that never
    /// finished is left out.
    pub(crate) fn scenes_between(&self, content: &Content, first: u64, last: u64) -> Vec<StoryScene> {
        let find = |name: &String| content.find(name).map(|object| ThingId(object.slot() as u32));
        let showing = |scene: &Scene| {
            let until = scene.until.filter(|until| {
                first < until + StoryScene::LINGER && scene.from <= last + StoryScene::LEAD
            })?;
            Some(StoryScene {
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

impl Session<'_> {
    pub fn story_scenes(&self) -> Vec<StoryScene> {
        self.history.story_log.scenes_between(self.world().content(), 0, self.world().tick())
    }

    pub(crate) fn impose_effect(&mut self, effect: &ImposedEffect) -> Result<(), Halt> {
        let tick = self.tick_with_direction(Some(StoryCommand::Make(effect.clone())))?;
        let refusal = tick.effect_results.into_iter().find_map(Result::err);
        refusal.map_or(Ok(()), |reason| {
            Err(format!("this cannot be: {}", reason.to_english(Audience::Author)).into())
        })
    }

    fn tick_with_direction(&mut self, direction: Option<StoryCommand>) -> Result<Tick, Halt> {
        let command = direction.as_ref().map(|direction| match direction {
            StoryCommand::Start(request) => {
                let tree = &self.version().scenario.tree_set.trees[request.tree].name.full;
                Command::of_story_event(request, tree, self.world())
            }
            StoryCommand::Make(effect) => Command::make(effect),
        });
        let tick = self.tick(&StoryCommand::input(direction), &[])?;
        command.into_iter().for_each(|command| self.record_command(command));
        Ok(tick)
    }

    /// With `is_resumed`, a reload has interrupted the story, and it continues from where it was.
    pub(crate) fn perform_story(&mut self, bound: &BoundStory, is_resumed: bool) -> Result<(), Halt> {
        let version = self.version().clone();
        let story = bound.bind(&version.scenario).map_err(|diagnostics| {
            diagnostics.iter().map(Diagnostic::headline).collect::<Vec<String>>().join("\n")
        })?;
        let progress = self.history.story_log.progress.values().next_back().filter(|_| is_resumed).cloned();
        let mut manager = Manager::new(&story, version.scenario.story_context(), progress);
        self.story_events = Some(BTreeSet::new());
        let ending = self.run_story(&mut manager, &story, bound);
        self.story_events = None;
        let ending = ending?;
        self.report(Report::StoryEnded(ending.clone()));
        let place =
            ending.failed_step.map(|step| format!("{}:{}: ", step.file, step.line)).unwrap_or_default();
        ending.failure.map_or(Ok(()), |failure| Err((place + &failure.message).into()))
    }

    fn run_story(
        &mut self,
        manager: &mut Manager<'_>,
        story: &Story,
        bound: &BoundStory,
    ) -> Result<StoryEnding, Halt> {
        let title = |number: usize, label: &str, origin: Origin| StepTitle {
            number,
            label: label.to_owned(),
            file: origin.file.name.clone(),
            line: origin.line(),
        };
        let title_of = |step: &Step| title(step.number(), step.label(), bound.origin(step.span()));
        loop {
            if let Some((performed, failure)) = manager.result(self.world()) {
                let failed_step = failure
                    .as_ref()
                    .and_then(|failure| failure.step.as_ref())
                    .map(|(number, label, span)| title(*number, label, bound.origin(span.clone())));
                failed_step
                    .iter()
                    .for_each(|step| self.history.story_log.end(step.number, self.simulation.world().tick()));
                return Ok(StoryEnding { performed, failure, failed_step });
            }
            let direction = manager.next_command(&self.simulation);
            let tick = self.tick_with_direction(direction)?;
            manager.observe(self.world(), &tick);
            let now = self.world().tick();
            for event in manager.take_events() {
                let report = match event {
                    StoryEvent::Started(step, caption) => {
                        let step = &story.steps[step];
                        self.history.story_log.begin(step, caption.clone(), self.simulation.world());
                        Report::StepStarted {
                            step: title_of(step),
                            caption,
                            agent: step.agent.map(|agent| self.world().name(agent)),
                        }
                    }
                    StoryEvent::Improvised(step, reason) => {
                        let number = story.steps[step].number();
                        let label = story.steps[step].label();
                        tracing::warn!("step {number}, {label}, is not shown in full: {reason}");
                        continue;
                    }
                    StoryEvent::Finished(step) => {
                        self.history.story_log.end(story.steps[step].number(), now);
                        Report::StepFinished(title_of(&story.steps[step]))
                    }
                };
                self.report(report);
            }
            let kept = &mut self.history.story_log.progress;
            if kept.values().next_back().is_none_or(|last| !last.is_at_same_point(manager.progress())) {
                kept.insert(now, manager.progress().clone());
            }
        }
    }
}
