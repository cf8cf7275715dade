//! Compiles scripts, and conditions, which are scripts whose last value is tested.

use storm_world::{Code, Expression, Problem, Scope, Syntax, ValueType};

use super::ports::{AGENT, require_compatible};
use super::{Compiler, Site};
use crate::program::{Condition, Script, Statement};
use crate::xml::Attribute;

impl Compiler<'_> {
    pub(super) fn script(&mut self, site: &Site, port: &Attribute) -> Option<Script> {
        let script = Syntax::parse_all(&port.value).and_then(|all| self.statements(site, &all, &port.value));
        self.ok_or_report_in(site, port, script)
    }

    /// Compiles a condition. Its last statement cannot assign, so that `=` typed for `==` is caught.
    pub(super) fn condition(&mut self, site: &Site, port: &Attribute) -> Option<Condition> {
        let condition = Syntax::parse_all(&port.value).and_then(|all| {
            let (test, setup) = all.split_last().ok_or_else(|| Problem::new("expected a condition"))?;
            Ok(Condition {
                setup: self.statements(site, setup, &port.value)?,
                test: self.formula(site, test, &port.value, Some(&ValueType::FLAG))?,
            })
        });
        self.ok_or_report_in(site, port, condition)
    }

    fn statements(&mut self, site: &Site, all: &[Syntax], source: &str) -> Result<Script, Problem> {
        let script: Result<Script, Problem> =
            all.iter().map(|syntax| self.statement(site, syntax, source, None)).collect();
        script.map_err(|problem| match problem.code.as_deref() == Some(&Code::Assignment) {
            true => Problem::new("a tree sets only its own entries")
                .or_help("change the world with a verb")
                .at(problem.span),
            false => problem,
        })
    }

    fn statement(
        &mut self,
        site: &Site,
        syntax: &Syntax,
        source: &str,
        wanted: Option<&ValueType>,
    ) -> Result<Statement, Problem> {
        if let Some((name, value)) = syntax.as_assignment() {
            if name == AGENT {
                return Err(Problem::new("`self` cannot be set").at(syntax.span.clone()));
            }
            let slot = self.slot(site, name);
            self.note_write(site, slot);
            let declared = self.entry(site, slot).value_type.clone();
            if let Some((declared, wanted)) = declared.as_ref().zip(wanted) {
                let fit = require_compatible(declared, wanted, name);
                fit.map_err(|problem| problem.at(syntax.span.clone()))?;
            }
            let value = self.statement(site, &value, source, declared.as_ref())?;
            return Ok(Statement::Set(slot, Box::new(value)));
        }
        if let Some([test, then, otherwise]) = syntax.as_choice().filter(|_| syntax.assigns()) {
            let test_type = (!test.assigns()).then_some(ValueType::FLAG);
            return Ok(Statement::Choice(Box::new([
                self.statement(site, test, source, test_type.as_ref())?,
                self.statement(site, then, source, wanted)?,
                self.statement(site, otherwise, source, wanted)?,
            ])));
        }
        let Some((operands, operation)) = syntax.split_operands().filter(|_| syntax.assigns()) else {
            return self.formula(site, syntax, source, wanted).map(Statement::Value);
        };
        let operands = operands.into_iter().map(|operand| self.statement(site, operand, source, None));
        let operands = operands.collect::<Result<_, _>>()?;
        let scope =
            Syntax::OPERANDS.into_iter().fold(Scope::of_scenario(self.library.content), Scope::with_dynamic);
        Ok(Statement::Operation(Expression::of_tree(&operation, source, &scope, wanted)?, operands))
    }
}
