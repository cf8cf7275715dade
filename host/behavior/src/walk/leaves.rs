//! Runs the leaves that the host implements.

use storm_world::{Audience, ObjectId, Request, Value, ValueType};

use super::{Ask, Step, Trouble, Walk};
use crate::Wish;
use crate::memory::asked;
use crate::program::Status::{self, Running, Success};
use crate::program::{Index, Input, Op};

impl Walk<'_, '_> {
    pub(super) fn enter_leaf(&mut self, index: Index, is_start: bool) -> Result<Step, Trouble> {
        let status: Status = match &self.node(index).op {
            Op::Constant(status) => *status,
            Op::Script(script) => self.perform(script).map(|()| Success)?,
            Op::Test(test) => Status::of(self.holds(test)?),
            Op::Set(slot, input) => match self.read_if_set(input)? {
                Some(value) => self.write(*slot, value).map(|()| Success)?,
                None => Status::Failure,
            },
            Op::Unset(slot) => self
                .phase
                .memory
                .set((self.phase.programs, self.phase.world), self.run, *slot, None)
                .map(|()| Success)?,
            Op::Updated { entry, .. } => Status::of(self.is_updated(index, *entry)),
            Op::Sleep(time) if self.has_waited(index, time, is_start)? => Success,
            Op::WaitUntil(test, every) if is_start || self.has_waited(index, every, false)? => {
                match self.holds(test)? {
                    true => Success,
                    false if self.has_waited(index, every, true)? => return Ok(self.busy(index)),
                    false => Running,
                }
            }
            Op::Mock(statuses) => {
                let turn: usize = *self.word(index) as usize % statuses.len();
                *self.word(index) = ((turn + 1) % statuses.len()) as f64;
                return Ok(self.give(index, statuses[turn]));
            }
            Op::StartEvent { tree, priority, arguments } => {
                self.start_event(*tree, priority.as_ref(), arguments)?
            }
            Op::Verb { form, actor, arguments } if is_start => {
                let values = arguments
                    .iter()
                    .zip(&form.arguments)
                    .map(|(input, field)| self.read(input, &field.value_type));
                let values: Vec<Value> = values.collect::<Result<_, _>>()?;
                let actor: Option<ObjectId> = self.read(actor, &ValueType::OBJECT)?.as_object();
                self.ask(index, form.request(actor, &values)?);
                Running
            }
            Op::Verb { .. } => match self.mark(index).count() {
                asked::WAITING => Running,
                result => Status::of(result == asked::SUCCEEDED),
            },
            Op::ForEach { .. } => return self.enter_for_each(index, is_start),
            _ => Running,
        };
        Ok(Step::Leave(index, status))
    }

    pub(super) fn ask(&mut self, node: Index, request: Request) {
        self.mark(node).set_count(asked::WAITING);
        let is_cleanup: bool = !self.task().later.is_empty() || self.phase.is_cleaning_up(self.task);
        self.phase.output.asks.push(Ask { run: self.run, node, request, is_cleanup });
    }

    fn start_event(
        &mut self,
        tree: usize,
        priority: Option<&Input>,
        arguments: &[(String, Input)],
    ) -> Result<Status, Trouble> {
        let arguments = arguments.iter().map(|(name, input)| Ok((name.clone(), self.read_any(input)?)));
        let event_request: Wish = Wish {
            tree,
            priority: priority
                .map(|priority| self.number(priority))
                .transpose()?
                .map(|priority| priority as i64),
            arguments: arguments.collect::<Result<_, Trouble>>()?,
        };
        let result = self.phase.plays.propose(
            (self.phase.repertoire, self.phase.world),
            &event_request,
            &mut self.phase.output.happenings,
        );
        if let Err(reason) = &result {
            self.phase.note_reason(self.run, &reason.words(Audience::Trainee));
        }
        Ok(Status::of(result.is_ok()))
    }
}
