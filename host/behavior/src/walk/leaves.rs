//! Runs the leaves that the host implements.

use itertools::Itertools;
use storm_world::{Audience, Request, ValueType};

use super::{LeafRequest, NodeError, Scheduler, Step, Walk};
use crate::SmartEventRequest;
use crate::memory::asked;
use crate::program::Status::{self, Running, Success};
use crate::program::{Index, Input, Op};

impl Walk<'_, '_> {
    pub(super) fn enter_leaf(&mut self, index: Index, is_start: bool) -> Result<Step, NodeError> {
        let status = match &self.node(index).op {
            Op::Constant(status) => *status,
            Op::Script(script) => self.run_script(script).map(|()| Success)?,
            Op::Test(test) => Status::from_success(self.holds(test)?),
            Op::Set(slot, input) => match self.read_if_set(input)? {
                Some(value) => self.write(*slot, value).map(|()| Success)?,
                None => Status::Failure,
            },
            Op::Unset(slot) => self.write(*slot, None).map(|()| Success)?,
            Op::Updated { entry, .. } => Status::from_success(self.is_updated(index, *entry)),
            Op::Sleep(time) if self.has_waited(index, time, is_start)? => Success,
            Op::WaitUntil(test, every) if is_start || self.has_waited(index, every, false)? => {
                match self.holds(test)? {
                    true => Success,
                    false if self.has_waited(index, every, true)? => return Ok(self.keep_running(index)),
                    false => Running,
                }
            }
            Op::Mock(statuses) => {
                let turn = *self.register(index) as usize % statuses.len();
                *self.register(index) = ((turn + 1) % statuses.len()) as f64;
                return Ok(self.return_status(index, statuses[turn]));
            }
            Op::StartEvent { tree, priority, arguments } => {
                self.start_event(*tree, priority.as_ref(), arguments)?
            }
            Op::Verb { form, actor, arguments } if is_start => {
                let pairs = arguments.iter().zip(&form.arguments);
                let values: Vec<_> =
                    pairs.map(|(input, field)| self.read(input, &field.value_type)).try_collect()?;
                let actor = self.read(actor, &ValueType::OBJECT)?.as_object();
                self.queue_request(index, form.request(actor, &values)?);
                Running
            }
            Op::Verb { .. } => match self.mark(index).count() {
                asked::WAITING => Running,
                result => Status::from_success(result == asked::SUCCEEDED),
            },
            Op::ForEach { .. } => return self.enter_for_each(index, is_start),
            _ => Running,
        };
        Ok(Step::Leave(index, status))
    }

    pub(super) fn queue_request(&mut self, node: Index, request: Request) {
        self.mark(node).set_count(asked::WAITING);
        let is_cleanup = !self.task().deferred.is_empty() || self.scheduler.is_cleaning_up(self.task);
        self.scheduler.output.requests.push(LeafRequest { run: self.run, node, request, is_cleanup });
    }

    fn start_event(
        &mut self,
        tree: usize,
        priority: Option<&Input>,
        arguments: &[(String, Input)],
    ) -> Result<Status, NodeError> {
        let arguments = arguments.iter().map(|(name, input)| Ok((name.clone(), self.read_any(input)?)));
        let priority = priority.map(|input| self.number(input).map(|number| number as i64)).transpose()?;
        let arguments = arguments.collect::<Result<_, NodeError>>()?;
        let event_request = SmartEventRequest { tree, priority, arguments };
        let Scheduler { tree_set, world, smart_events, output, .. } = &mut *self.scheduler;
        let result = smart_events.request((tree_set, world), &event_request, &mut output.behavior_events);
        if let Err(reason) = &result {
            self.scheduler.set_reason(self.run, &reason.to_english(Audience::Trainee));
        }
        Ok(Status::from_success(result.is_ok()))
    }
}
