//! The same tree on bonsai-bt, with typed state.
//!
//! Its reactive nodes start their children afresh on each tick, and it has no halt. So an agent's own
//! state keeps its place in a branch, which gives the same counts.

use bonsai_bt::{BT, Behavior, Event, Status, UpdateArgs};

use crate::workload::{AGENTS, BRANCHES, Counts, Crowd, SPEED};

#[derive(Clone)]
enum Leaf {
    Above(usize, f64),
    Act { branch: usize, step: usize, ticks: u32 },
}

#[derive(Default)]
struct Villager {
    senses: [f64; 5],
    branch: Option<usize>,
    step: usize,
    done: u32,
}

pub(crate) struct Bonsai {
    agents: Vec<BT<Leaf, Villager>>,
    counts: Counts,
}

impl Bonsai {
    pub(crate) fn new() -> Self {
        let branches = BRANCHES.iter().enumerate().map(|(branch, plan)| {
            let guards =
                plan.guards.iter().map(|(sense, limit)| Behavior::Action(Leaf::Above(*sense, *limit)));
            let acts = plan
                .acts
                .iter()
                .enumerate()
                .map(|(step, ticks)| Behavior::Action(Leaf::Act { branch, step, ticks: *ticks }));
            Behavior::Sequence(guards.chain([Behavior::Sequence(acts.collect())]).collect()).memory(false)
        });
        let tree = Behavior::Select(branches.collect()).memory(false);
        Self {
            agents: (0..AGENTS).map(|_| BT::new(tree.clone(), Villager::default())).collect(),
            counts: Counts::default(),
        }
    }
}

fn perform(leaf: &Leaf, villager: &mut Villager, counts: &mut Counts) -> Status {
    let (branch, step, ticks) = match *leaf {
        Leaf::Above(sense, limit) => {
            counts.tests += 1;
            return if villager.senses[sense] > limit { Status::Success } else { Status::Failure };
        }
        Leaf::Act { branch, step, ticks } => (branch, step, ticks),
    };
    if villager.branch != Some(branch) {
        counts.halts += u64::from(villager.branch.is_some());
        (villager.branch, villager.step, villager.done) = (Some(branch), 0, 0);
    }
    if step < villager.step {
        return Status::Success;
    }
    (counts.starts, counts.acts) = (counts.starts + u64::from(villager.done == 0), counts.acts + 1);
    villager.done += u32::from(villager.senses[SPEED] > 0.0);
    if villager.done < ticks {
        return Status::Running;
    }
    (villager.step, villager.done) = (step + 1, 0);
    villager.branch = villager.branch.filter(|_| villager.step < BRANCHES[branch].acts.len());
    Status::Success
}

impl Crowd for Bonsai {
    fn sense(&mut self, agent: usize, senses: [f64; 5]) {
        self.agents[agent].blackboard_mut().senses = senses;
    }

    fn tick(&mut self) {
        let event: Event = UpdateArgs { dt: 1.0 / 30.0 }.into();
        for agent in &mut self.agents {
            let result = agent.tick(&event, &mut |call, villager| {
                (perform(call.action, villager, &mut self.counts), call.dt)
            });
            if result.is_none_or(|(status, _)| status != Status::Running) {
                agent.reset_bt();
            }
        }
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}
