//! Compiles the value of an attribute: a constant, an entry or an expression.

use itertools::Itertools;
use storm_world::{
    Content, Dimension, Expression, Problem, Scalar, Scope, Syntax, Value, ValueType, constant, flag_in,
    list_items,
};

use super::{CompileMode, Compiler, Site};
use crate::TreeDiagnostic;
use crate::program::{Formula, Hooks, Input, Slot, Status, Time};
use crate::xml::{Attribute, Element};

pub(super) const AGENT: &str = "self";
const HOOKS: [&str; 8] =
    ["_failureIf", "_successIf", "_skipIf", "_while", "_onSuccess", "_onFailure", "_onHalted", "_post"];

/// The text between the braces of `{…}`. `{=}` stands for the port's name.
pub(super) fn braced(port: &Attribute) -> Option<&str> {
    let text = port.value.trim();
    let inner = text.strip_prefix('$').unwrap_or(text).strip_prefix('{')?.strip_suffix('}')?.trim();
    Some(if inner == "=" { &port.name } else { inner }).filter(|inner| !inner.is_empty())
}

/// Whether a text can name an entry. Hyphens and slashes are allowed because other programs' trees use them.
pub(super) fn is_key(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '@' | '/'))
        && text.chars().skip(1).all(|next| next.is_alphanumeric() || matches!(next, '_' | '-' | '/' | ':'))
        && ![AGENT, "true", "false", "none"].contains(&text)
}

/// Parses a constant in a port, a default or an argument.
pub(super) fn literal(content: &Content, text: &str, wanted: &ValueType) -> Result<Value, Problem> {
    let item_type = wanted.clone().listed(false);
    let mismatch = || Problem::new(format!("expected {wanted}, found `{text}`"));
    let value = match wanted.scalar {
        _ if wanted.is_list => {
            let item = |item: &str| literal(content, item, &item_type).map_err(|problem| problem.at(0..0));
            Value::list(list_items(text).map(item).collect::<Result<Vec<Value>, _>>()?)
        }
        Scalar::Text => Value::text(text),
        Scalar::Flag => Value::Flag(flag_in(text).ok_or_else(mismatch)?),
        Scalar::Object if ["", "none"].contains(&text.trim()) => Value::Object(None),
        Scalar::Object => Value::object(Scope::of_scenario(content).find_object(text.trim())?),
        _ if is_key(text.trim()) => return Err(mismatch()),
        Scalar::Vector => {
            let syntax = Syntax::parse(&format!("[{}]", list_items(text).join(", ")));
            syntax.and_then(|syntax| constant(&syntax, Some(wanted))).map_err(|problem| problem.at(0..0))?.0
        }
        Scalar::Number | Scalar::Integer if text.trim().is_empty() => return Err(mismatch()),
        Scalar::Number | Scalar::Integer => constant(&Syntax::parse(text)?, Some(wanted))?.0,
    };
    if wanted.admits(&value) { Ok(value) } else { Err(mismatch()) }
}

/// Fails unless `found` can be used as `wanted`. An object can stand for its position.
pub(super) fn require_compatible(found: &ValueType, wanted: &ValueType, what: &str) -> Result<(), Problem> {
    match found.agrees_with(wanted) || (found.is(Scalar::Object) && wanted.agrees_with(&ValueType::POSITION))
    {
        true => Ok(()),
        false => Err(Problem::new(format!("expected {wanted}, but `{what}` is {found}"))),
    }
}

impl Compiler<'_> {
    /// Compiles a port that is read. If no type is wanted, a constant is taken as text.
    pub(super) fn input(
        &mut self,
        site: &Site,
        port: &Attribute,
        wanted: Option<&ValueType>,
    ) -> Option<Input> {
        let input = match braced(port) {
            Some(inner) => {
                self.reference(site, inner, wanted).map_err(|problem| match port.value.find(inner) {
                    Some(start) if !problem.span.is_empty() => problem.shifted(start),
                    _ => problem,
                })
            }
            None => self.constant(site, port, wanted),
        };
        let input = input.map_err(|problem| problem.within(format_args!("`{}`", port.name)));
        self.ok_or_report_in(site, port, input)
    }

    fn constant(
        &mut self,
        site: &Site,
        port: &Attribute,
        wanted: Option<&ValueType>,
    ) -> Result<Input, Problem> {
        let text = &port.value;
        if let Some(number) = self.library.given.enum_for(text, wanted) {
            return Ok(Input::Constant(number));
        }
        let wanted = wanted.cloned().unwrap_or(ValueType::TEXT);
        let is_place =
            wanted.agrees_with(&ValueType::POSITION) && text.trim().starts_with(char::is_alphabetic);
        let wanted = &if is_place { ValueType::OBJECT } else { wanted };
        let is_name = |name: &str| !name.starts_with(|first: char| first.is_ascii_digit());
        match literal(self.library.content, text, wanted) {
            Err(_) if wanted.is(Scalar::Object) && text.trim() == AGENT => Ok(Input::Agent),
            Err(problem) if self.has_entry(site, text.trim()) => {
                Err(problem.help(format!("for the entry, write `{{{}}}`", text.trim())))
            }
            // A pack's tree may name an object that only some of its scenarios have.
            Err(problem) if wanted.scalar == Scalar::Object && list_items(text).all(is_name) => {
                self.missing_object
                    .get_or_insert(TreeDiagnostic { file: site.file, problem: port.locate(problem) });
                Ok(Input::Constant(wanted.zero()))
            }
            value => value.map(Input::Constant),
        }
    }

    /// Whether a text names an entry. `n-1` and `a/b` are arithmetic if their operands are entries and the
    /// whole text is not.
    pub(super) fn names_entry(&self, site: &Site, text: &str) -> bool {
        let is_arithmetic = |syntax: Syntax| {
            let mut names = Vec::new();
            syntax.gather_names(&|_| false, &mut names);
            !names.is_empty() && names.iter().all(|name| self.has_entry(site, name))
        };
        is_key(text) && (self.has_entry(site, text) || !Syntax::parse(text).is_ok_and(is_arithmetic))
    }

    fn reference(&mut self, site: &Site, inner: &str, wanted: Option<&ValueType>) -> Result<Input, Problem> {
        let (input, found) = match inner {
            AGENT => (Input::Agent, Some(ValueType::OBJECT)),
            _ if self.names_entry(site, inner) => {
                let slot = self.slot(site, inner);
                self.note_port_read(site, slot);
                (Input::Entry(slot), self.entry(site, slot).value_type.clone())
            }
            _ => {
                let formula =
                    |this: &mut Self, wanted| this.formula(site, &Syntax::parse(inner)?, inner, wanted);
                let is_place = wanted.is_some_and(|wanted| wanted.agrees_with(&ValueType::POSITION));
                match formula(self, wanted) {
                    Ok(formula) => return Ok(Input::Formula(Box::new(formula))),
                    Err(problem) if is_place => {
                        let object = formula(self, Some(&ValueType::OBJECT)).map_err(|_| problem)?;
                        (Input::Formula(Box::new(object)), None)
                    }
                    Err(_) if self.mode == CompileMode::ForeignFile && !inner.contains(' ') => {
                        (Input::Entry(self.slot(site, inner)), None)
                    }
                    Err(problem) => return Err(problem),
                }
            }
        };
        found.zip(wanted).map_or(Ok(()), |(found, wanted)| require_compatible(&found, wanted, inner))?;
        Ok(input)
    }

    /// The entry that a port names, with or without braces. An untyped entry takes the type `written`.
    pub(super) fn output(
        &mut self,
        site: &Site,
        port: &Attribute,
        written: Option<&ValueType>,
    ) -> Option<Slot> {
        let key = braced(port).unwrap_or(port.value.trim());
        let slot = self.slot(site, key);
        self.note_write(site, slot);
        let fit = match (self.entry(site, slot).value_type.clone(), written) {
            _ if key == AGENT => Err(Problem::new("`self` cannot be set")),
            (Some(declared), Some(written)) => require_compatible(&declared, written, key)
                .and(require_compatible(written, &declared, &port.name)),
            (declared, _) => {
                self.entry(site, slot).value_type = declared.or(written.cloned());
                Ok(())
            }
        };
        self.ok_or_report_in(site, port, fit.map(|()| slot))
    }

    /// Compiles a duration, which is in milliseconds unless it has a unit.
    pub(super) fn time(&mut self, site: &Site, port: &Attribute) -> Option<Time> {
        let type_of = |syntax: Syntax| constant(&syntax, None).ok().map(|(_, value_type)| value_type);
        let given_type = match braced(port) {
            None => Syntax::parse(&port.value).ok().and_then(type_of),
            Some(inner) => match self.reference(site, inner, None) {
                Ok(Input::Entry(slot)) => self.entry(site, slot).value_type.clone(),
                Ok(Input::Formula(formula)) => Some(formula.expression.value_type().clone()),
                _ => None,
            },
        };
        let has_unit = given_type.is_some_and(|given| given.unit.dimension != Dimension::NONE);
        let (wanted, unit) =
            if has_unit { (ValueType::quantity(Dimension::TIME), 1.0) } else { (ValueType::NUMBER, 1e-3) };
        match self.input(site, port, Some(&wanted))? {
            Input::Constant(value) if value.as_number() < 0.0 => {
                self.reject(site, port, "a time cannot be negative")
            }
            input => Some(Time(input, unit)),
        }
    }

    pub(super) fn status(&mut self, site: &Site, port: &Attribute) -> Option<Input> {
        match self.input(site, port, None)? {
            Input::Constant(name) if Status::from_name(name.as_text()).is_none() => {
                let known = ["SUCCESS", "FAILURE", "RUNNING", "SKIPPED"];
                self.fail(site, port.locate(Problem::unknown("status", name.as_text(), known)))
            }
            input => Some(input),
        }
    }

    /// Compiles an expression. A name means an entry, unless it is an object's name and no such entry exists
    /// yet.
    pub(super) fn formula(
        &mut self,
        site: &Site,
        syntax: &Syntax,
        source: &str,
        wanted: Option<&ValueType>,
    ) -> Result<Formula, Problem> {
        let content = self.library.content;
        let pack = self.pack(site);
        let is_class = |name: &str| {
            !self.has_entry(site, name)
                && (content.types.iter().any(|type_name| type_name.short == name || type_name.full == name)
                    || content.catalog.find_interface(pack, name).is_ok())
        };
        let mut names = Vec::new();
        syntax.gather_names(&is_class, &mut names);
        let mut scope = Scope::of_pack_in(content, pack);
        let mut slots = Vec::new();
        for name in names {
            if name == AGENT {
                scope = scope.with(name, ValueType::OBJECT);
                slots.push(None);
            } else if self.has_entry(site, name) || content.find(name).is_none() {
                let slot = self.slot(site, name);
                slots.push(Some(slot));
                scope = match self.entry(site, slot).value_type.clone() {
                    Some(value_type) => scope.with(name, value_type),
                    None => scope.with_dynamic(name),
                };
            }
        }
        self.note_reads(site, syntax);
        Ok(Formula { expression: Expression::of_tree(syntax, source, &scope, wanted)?, slots })
    }

    pub(super) fn hooks(&mut self, element: &Element, site: &Site) -> Option<Box<Hooks>> {
        // Editors add attributes of their own, so only a near miss of a hook's name is an error.
        let is_unknown = |name: &str| name.starts_with('_') && !HOOKS.contains(&name);
        for unknown in element.attributes.iter().filter(|attribute| is_unknown(&attribute.name)) {
            let problem = Problem::unknown("attribute", &unknown.name, HOOKS);
            if problem.is_misspelling() {
                self.report(site, problem.at(unknown.name_span.clone()));
            }
        }
        let given = HOOKS.map(|name| element.attribute(name).filter(|hook| !hook.value.trim().is_empty()));
        given.iter().flatten().next()?;
        let results = given.into_iter().zip([Status::Failure, Status::Success, Status::Skipped]);
        let shortcuts: Vec<_> =
            results.filter_map(|(hook, result)| Some((self.condition(site, hook?)?, result))).collect();
        let lasts_while = given[3].and_then(|hook| self.condition(site, hook));
        let [on_success, on_failure, on_halted, post] = [4, 5, 6, 7]
            .map(|position| given[position].and_then(|hook| self.script(site, hook)).unwrap_or_default());
        Some(Box::new(Hooks {
            shortcuts,
            lasts_while,
            on_success,
            on_failure,
            on_halted,
            post,
            stand_ins: Vec::new(),
        }))
    }
}
