//! What the stories of a run have done, for cameras and for resuming a story after a reload.

use std::collections::BTreeMap;

use storm_protocol::{StoryScene, ThingId};
use storm_story::{Progress, Step};
use storm_world::{Content, ObjectId, World};

/// What the stories of a run have done. It refers to objects by name, so it survives reloads.
#[derive(Clone, Default)]
pub(crate) struct StoryLog {
    /// The story's progress, keyed by the tick from which it applies.
    pub(crate) progress: BTreeMap<u64, Progress>,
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

    pub(crate) fn begin(&mut self, step: &Step, caption: String, world: &World) {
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

    pub(crate) fn end(&mut self, number: usize, tick: u64) {
        if let Some(scene) = self.scenes.iter_mut().rfind(|scene| scene.number == number) {
            scene.until.get_or_insert(tick);
        }
    }
}
