//! Assigns charges to members, and records the standing.

use storm_procedure::{Charge, Progress};
use storm_recording::{Entry, Grade, Member, StepCount, StepState, Tally};
use storm_sim::SimState;
use storm_training::{Mode, Score};
use storm_world::ObjectId;

use crate::{Checklist, Session, Standing};

impl Session<'_> {
    /// Records each seat's member, as an id, a name and an actor. From then on each member is graded
    /// separately.
    pub(crate) fn enrol<'a>(&mut self, people: impl Iterator<Item = (&'a str, &'a str, ObjectId)>) {
        let member = |(id, name, actor): (&str, &str, ObjectId)| Member {
            id: id.to_owned(),
            name: name.to_owned(),
            role: self.localized_role(actor),
            actor: self.world().name(actor),
        };
        let members: Vec<Member> = people.map(member).collect();
        self.split_ledger(&members);
        if let Some(recorder) = &mut self.recorder
            && recorder.members != members
        {
            recorder.members = members.clone();
            recorder.add(&Entry::Team { members });
            self.record_standing();
        }
    }

    /// What the team does from now on does not count for the member with this id.
    pub(crate) fn record_leaving(&mut self, id: &str) {
        let tick = self.world().tick();
        if let Some(recorder) = self.recorder.as_mut().filter(|recorder| !recorder.has_left(id)) {
            recorder.add(&Entry::Left { tick, trainee: id.to_owned() });
        }
    }

    pub(crate) fn charge(
        &mut self,
        tick: u64,
        charge: Charge,
        step: Option<String>,
        actor: Option<ObjectId>,
        causes: Vec<String>,
    ) {
        let actor = actor.map(|actor| self.world().name(actor));
        self.history.ledger.charge_for(tick, charge, step.clone(), actor.clone(), causes.clone());
        if let Some(recorder) = &mut self.recorder {
            recorder.add(&Entry::Charge { tick, charge: charge.name().to_owned(), step, actor, causes });
        }
        self.record_standing();
    }

    pub(super) fn split_ledger(&mut self, members: &[Member]) {
        self.history.ledger.split(members.iter().map(|member| member.actor.clone()).collect());
    }

    /// The actor's role in the run's language, or the actor's name if it has no role.
    pub(super) fn localized_role(&self, actor: ObjectId) -> String {
        let mut roles = self.version().scenario.procedure.iter().flat_map(|procedure| &procedure.roles);
        match roles.find(|role| role.actor == actor) {
            Some(role) => self.version().localizer.word(&role.name),
            None => self.world().name(actor),
        }
    }

    /// Freezes the score of an assessment that has its outcome, so that later actions cannot change it.
    pub(crate) fn seal_assessment(&mut self) {
        let state = self.simulation.state();
        if let Some(progress) = &state.progress
            && self.options.mode == Mode::Assess
            && progress.status().is_finished()
        {
            self.history.ledger.seal(progress, state.tick());
        }
    }

    fn seat_of(&self, actor: ObjectId) -> Option<usize> {
        self.history.ledger.seat_of(&self.world().name(actor))
    }

    pub fn standing_of(&self, seat: usize) -> Option<Standing> {
        Standing::of(self.state(), &self.history.ledger).map(|standing| standing.for_member(seat))
    }

    /// In a shared session, this is the standing of the member who sent the current line.
    pub(crate) fn sender_standing(&self) -> Option<Standing> {
        match self.shared.as_ref().and_then(|shared| self.seat_of(shared.actor)) {
            Some(seat) => self.standing_of(seat),
            None => Standing::of(self.state(), &self.history.ledger),
        }
    }

    /// The checklist, with the score of the member who plays the actor.
    pub(crate) fn checklist_of(&self, state: &SimState, actor: Option<ObjectId>) -> Option<Checklist> {
        let mut list = Checklist::of(state, &self.history.ledger)?;
        if let Some(seat) = actor.and_then(|actor| self.seat_of(actor)) {
            list.standing = list.standing.for_member(seat);
        }
        Some(list)
    }

    pub(super) fn standing_entry(&self) -> Option<storm_recording::Standing> {
        let standing = Standing::of(self.state(), &self.history.ledger)?;
        let world = self.world();
        let progress = self.history.ledger.graded(self.state().progress.as_ref()?, world.tick());
        let Grade { score, passed, charges, .. } = grade(&standing.score);
        Some(storm_recording::Standing {
            tick: world.tick(),
            procedure: standing.status,
            score,
            passed,
            charges,
            share_done: standing.score.share_done,
            pass: standing.score.pass,
            failure: standing.failure.map(|failure| self.version().localizer.localize(&failure)),
            steps: Some(step_count(progress)),
            members: standing.members.iter().map(grade).collect(),
        })
    }
}

fn grade(score: &Score) -> Grade {
    let tally = |(charge, count, cost): &(Charge, usize, f64)| Tally {
        charge: charge.name().to_owned(),
        count: *count,
        cost: *cost,
    };
    Grade {
        score: score.value,
        passed: score.has_passed,
        interrupted: score.is_interrupted,
        charges: score.charges.iter().map(tally).collect(),
    }
}

/// An optional step counts once it has been begun. For a choice that is still open, the shortest branch
/// counts.
fn step_count(progress: &Progress) -> StepCount {
    let procedure = progress.procedure();
    let state = |step: usize| match progress.step_progress(step).stage {
        storm_procedure::StepState::Waiting => StepState::Waiting,
        storm_procedure::StepState::Done if !progress.step_progress(step).is_undone => StepState::Done,
        storm_procedure::StepState::Open | storm_procedure::StepState::Done => StepState::Open,
        storm_procedure::StepState::Skipped => StepState::Skipped,
    };
    let done = procedure.leaves().filter(|step| state(*step) == StepState::Done).count();
    let all = 0..procedure.steps.len();
    let required = all
        .clone()
        .filter(|step| *step == 0 || (procedure.steps[*step].is_optional && progress.has_begun(*step)));
    let left: usize = required.map(|step| progress.tally(step)).map(|(done, all)| all - done).sum();
    let outlined = all.filter(|step| procedure.steps[*step].say.is_some());
    StepCount {
        done,
        total: done + if progress.is_finished() { 0 } else { left.max(1) },
        states: outlined.map(|step| char::from(state(step).initial())).collect(),
    }
}
