//! The script lines `story` and `make`.

use std::collections::BTreeSet;

use storm_pack::{BoundStory, Diagnostic, Origin};
use storm_protocol::event::StoryStep;
use storm_sim::Tick;
use storm_story::{Manager, Step, Story, StoryCommand, StoryEvent};
use storm_world::ImposedEffect;

use super::{Halt, Interpreter, require_effects_applied};
use crate::{Report, StoryEnding};
use storm_script::Command;

impl Interpreter<'_> {
    pub(super) fn impose_effect(&mut self, effect: &ImposedEffect) -> Result<(), Halt> {
        require_effects_applied(self.tick_with_direction(Some(StoryCommand::Make(effect.clone())))?)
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
        command.into_iter().for_each(|command| self.run.record_command(command));
        Ok(tick)
    }

    /// With `is_resumed`, a reload has interrupted the story, and it continues from where it was.
    pub(super) fn perform_story(&mut self, bound: &BoundStory, is_resumed: bool) -> Result<(), Halt> {
        let version = self.version().clone();
        let story = bound.bind(&version.scenario).map_err(|diagnostics| {
            diagnostics.iter().map(Diagnostic::headline).collect::<Vec<String>>().join("\n")
        })?;
        let progress =
            self.run.history.story_log.progress.values().next_back().filter(|_| is_resumed).cloned();
        let mut manager = Manager::new(&story, version.scenario.story_context(), progress);
        self.story_events = Some(BTreeSet::new());
        let ending = self.run_story(&mut manager, &story, bound);
        self.story_events = None;
        let ending = ending?;
        self.run.report(Report::StoryEnded(ending.clone()));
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
        let title = |number: usize, label: &str, origin: Origin| StoryStep {
            step: number,
            label: label.to_owned(),
            file: origin.file.name.clone(),
            line: origin.line(),
        };
        let title_of = |step: &Step| title(step.number(), step.label(), bound.origin(step.span()));
        loop {
            let now = self.world().tick();
            if let Some((performed, failure)) = manager.result(self.world()) {
                let failed_step = failure
                    .as_ref()
                    .and_then(|failure| failure.step.as_ref())
                    .map(|(number, label, span)| title(*number, label, bound.origin(span.clone())));
                failed_step.iter().for_each(|failed| self.run.history.story_log.end(failed.step, now));
                return Ok(StoryEnding { performed, failure, failed_step });
            }
            let direction = manager.next_command(&self.run.simulation);
            let tick = self.tick_with_direction(direction)?;
            manager.observe(self.world(), &tick);
            let now = self.world().tick();
            for event in manager.take_events() {
                let report = match event {
                    StoryEvent::Started(step, caption) => {
                        let step = &story.steps[step];
                        self.run.history.story_log.begin(step, caption.clone(), self.run.simulation.world());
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
                        self.run.history.story_log.end(story.steps[step].number(), now);
                        Report::StepFinished(title_of(&story.steps[step]))
                    }
                };
                self.run.report(report);
            }
            let kept = &mut self.run.history.story_log.progress;
            if kept.values().next_back().is_none_or(|last| !last.is_at_same_point(manager.progress())) {
                kept.insert(now, manager.progress().clone());
            }
        }
    }
}
