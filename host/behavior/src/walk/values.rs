//! Reads ports and entries, and runs scripts.

use itertools::Itertools;
use storm_world::{EvalError, Value, ValueType, ticks_in};

use super::{NodeError, Scheduler, Walk};
use crate::program::{Condition, Formula, Input, Script, Slot, Statement, Status, Time};

/// About thirty years.
const LONGEST_SECONDS: f64 = 1e9;

impl Walk<'_, '_> {
    #[inline]
    pub(super) fn entry(&self, slot: Slot) -> Option<&Value> {
        match slot.depth == self.program.depth {
            true => self.scheduler.memory.values[self.values + slot.index as usize].as_ref(),
            false => self.scheduler.memory.get(self.scheduler.programs, self.run, slot),
        }
    }

    fn unset_error(&self, slot: Slot) -> NodeError {
        let name = &self.scheduler.memory.locate(self.scheduler.programs, self.run, slot).1.name;
        let is_object = self.scheduler.world.content().find(name).is_some();
        let help = match name.contains(['-', '/']) && !name.starts_with('/') {
            _ if is_object => "; to name the object, leave out the braces",
            true => "; if it is arithmetic, put spaces around the sign",
            false => "",
        };
        format!("`{name}` is not set{help}")
    }

    pub(super) fn read_if_set(&self, input: &Input) -> Result<Option<Value>, NodeError> {
        match input {
            Input::Entry(slot) => Ok(self.entry(*slot).cloned()),
            _ => self.read_any(input).map(Some),
        }
    }

    pub(super) fn read_any(&self, input: &Input) -> Result<Value, NodeError> {
        match input {
            Input::Constant(value) => Ok(value.clone()),
            Input::Agent => Ok(Value::Object(self.agent)),
            Input::Formula(formula) => self.evaluate(formula),
            Input::Entry(slot) => self.entry(*slot).cloned().ok_or_else(|| self.unset_error(*slot)),
        }
    }

    pub(super) fn read(&self, input: &Input, wanted: &ValueType) -> Result<Value, NodeError> {
        let world = self.scheduler.world;
        let value = self.read_any(input)?;
        let mistyped = || format!("expected {wanted}, found `{}`", world.format_value(&value));
        world.convert(&value, wanted).ok_or_else(mistyped)
    }

    pub(super) fn number(&self, input: &Input) -> Result<f64, NodeError> {
        self.read(input, &ValueType::NUMBER).map(|value| value.as_number())
    }

    pub(super) fn ticks(&self, Time(input, unit): &Time) -> Result<u64, NodeError> {
        // A text that has its own unit has already been converted to seconds.
        let has_unit = self.read_any(input)?.as_text().trim_end().ends_with(char::is_alphabetic);
        Ok(ticks_in((self.number(input)? * if has_unit { 1.0 } else { *unit }).min(LONGEST_SECONDS)))
    }

    pub(super) fn status(&self, input: &Input) -> Result<Status, NodeError> {
        let name = self.read(input, &ValueType::TEXT)?;
        Status::from_name(name.as_text()).ok_or_else(|| format!("`{}` is not a status", name.as_text()))
    }

    /// The position of the first case with the same text or number as `value`, or else the number of cases.
    pub(super) fn first_equal(&self, value: &Value, cases: &[Input]) -> Result<usize, NodeError> {
        for (position, case) in cases.iter().enumerate() {
            if self.read_if_set(case)?.is_some_and(|case| self.scheduler.world.is_same_case(value, &case)) {
                return Ok(position);
            }
        }
        Ok(cases.len())
    }

    /// Writing `None` empties the entry.
    pub(super) fn write(&mut self, slot: Slot, value: impl Into<Option<Value>>) -> Result<(), NodeError> {
        let Scheduler { memory, programs, world, .. } = &mut *self.scheduler;
        memory.set((programs, world), self.run, slot, value.into())
    }

    pub(super) fn evaluate(&self, formula: &Formula) -> Result<Value, NodeError> {
        let value = |slot: &Option<Slot>| {
            slot.map_or(Some(Value::Object(self.agent)), |slot| self.entry(slot).cloned())
        };
        let result = self.scheduler.world.evaluate_with(&formula.expression, formula.slots.iter().map(value));
        result.map_err(|error| {
            let unset = if let EvalError::Unset(position) = error { formula.slots[position] } else { None };
            let cause = unset.map_or_else(|| error.to_string(), |slot| self.unset_error(slot));
            format!("`{}` cannot be worked out: {cause}", formula.expression.text())
        })
    }

    pub(super) fn holds(&mut self, condition: &Condition) -> Result<bool, NodeError> {
        self.run_script(&condition.setup)?;
        Ok(self.evaluate(&condition.test)?.is_true())
    }

    pub(super) fn run_script(&mut self, script: &Script) -> Result<(), NodeError> {
        script.iter().try_for_each(|statement| self.execute(statement).map(drop))
    }

    fn execute(&mut self, statement: &Statement) -> Result<Value, NodeError> {
        match statement {
            Statement::Value(formula) => self.evaluate(formula),
            Statement::Set(slot, value) => {
                let value = self.execute(value)?;
                self.write(*slot, value)?;
                self.read_any(&Input::Entry(*slot))
            }
            Statement::Choice(parts) => {
                let [test, then, otherwise] = &**parts;
                let test = self.execute(test)?;
                let holds =
                    self.scheduler.world.convert(&test, &ValueType::FLAG).is_some_and(|flag| flag.is_true());
                self.execute(if holds { then } else { otherwise })
            }
            Statement::Operation(operation, operands) => {
                let values: Vec<_> = operands.iter().map(|operand| self.execute(operand)).try_collect()?;
                let result = self.scheduler.world.evaluate_with(operation, values.into_iter().map(Some));
                result.map_err(|error| format!("`{}` cannot be worked out: {error}", operation.text()))
            }
        }
    }
}
