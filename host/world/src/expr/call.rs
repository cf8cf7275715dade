//! Resolves `name(...)`: a relation, a quantifier or a function.

use itertools::Itertools;

use super::check::{Checker, Typed};
use super::node::{Class, Domain, Function, Node, Quantifier};
use super::scope::{Known, Slot};
use super::syntax::{Form, Syntax};
use crate::catalog::{Catalog, KindId, Name, Role};
use crate::{Dimension, ObjectId, Problem, Scalar, Value, ValueType};

const QUANTIFIERS: [(&str, Quantifier); 4] = [
    ("any", Quantifier::Any),
    ("all", Quantifier::All),
    ("count", Quantifier::Count),
    ("first", Quantifier::First),
];

/// The built-in functions, each with its number of arguments.
const FUNCTIONS: [(&str, Function, usize); 14] = [
    ("abs", Function::Abs, 1),
    ("min", Function::Min, 2),
    ("max", Function::Max, 2),
    ("clamp", Function::Clamp, 3),
    ("round", Function::Round, 1),
    ("floor", Function::Floor, 1),
    ("ceil", Function::Ceil, 1),
    ("sqrt", Function::Sqrt, 1),
    ("exp", Function::Exp, 1),
    ("distance", Function::Distance, 2),
    ("inside", Function::Inside, 2),
    ("contains", Function::Contains, 2),
    ("idle", Function::Idle, 1),
    ("time", Function::Time, 0),
];

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: &Syntax, arguments: &[Syntax]) -> Result<Typed, Problem> {
        let Form::Name(name) = &callee.form else {
            return Err(Problem::new("only relations and functions can be called here"));
        };
        let catalog = self.scope.catalog();
        // Relations come first, so that a function added later cannot take a pack's name.
        let relation = || catalog.clone().and_then(|catalog| catalog.find_relation(self.scope.pack, name));
        // A failed search works out a suggestion, which is too slow to do for each call of a function.
        let is_declared = |catalog: &&Catalog| {
            catalog.kinds().any(|(_, kind)| kind.name.short == *name || kind.name.full == *name)
        };
        if catalog.as_ref().is_ok_and(is_declared)
            && let Ok(kind) = relation()
        {
            return self.predicate(kind, arguments);
        }
        if let Some((_, quantifier)) = QUANTIFIERS.iter().find(|entry| entry.0 == name) {
            require_count(name, arguments, 1)?;
            return self.quantified(*quantifier, &arguments[0]);
        }
        if let Some((_, function, count)) = FUNCTIONS.iter().find(|entry| entry.0 == name) {
            require_count(name, arguments, *count)?;
            return self.function(*function, arguments);
        }
        if name == "nearby" {
            require_count(name, arguments, 3)?;
            let (class, known) = self.class(&arguments[0], true)?;
            let radius = self.check_as(&arguments[2], &ValueType::quantity(Dimension::LENGTH))?;
            let node = Node::Nearby(class, Box::new([self.place(&arguments[1])?.node, radius.node]));
            return Ok(Typed { node, value_type: ValueType::OBJECTS, known });
        }
        if name == "is" || name == "has" {
            require_count(name, arguments, 2)?;
            let object = self.check_as(&arguments[0], &ValueType::OBJECT)?.node;
            let class = self.class(&arguments[1], name == "is")?.0;
            return Ok(Typed::new(Node::Test(Box::new(object), class), ValueType::FLAG));
        }
        let relations =
            catalog.iter().flat_map(|catalog| catalog.kinds()).filter(|(_, kind)| kind.is_relation());
        let relations = relations.map(|(_, kind)| kind.name.short.as_str()).collect_vec();
        let builtin = QUANTIFIERS.iter().map(|entry| entry.0).chain(FUNCTIONS.iter().map(|entry| entry.0));
        let builtin = builtin.chain(["nearby", "is", "has"]);
        let problem = match relation() {
            Err(ambiguity) if relations.iter().filter(|known| *known == name).count() > 1 => ambiguity,
            _ => Problem::unknown("relation or function", name, builtin.chain(relations)),
        };
        Err(problem.at(callee.span.clone()))
    }

    fn predicate(&mut self, kind: KindId, arguments: &[Syntax]) -> Result<Typed, Problem> {
        let catalog = self.scope.catalog()?;
        let roles: Vec<&str> = catalog.relation(kind).roles.iter().map(|role| role.name.as_str()).collect();
        if arguments.len() > roles.len() {
            let name = &catalog.kind(kind).name;
            return Err(Problem::new(format!("too many arguments for `{name}({})`", roles.join(", "))));
        }
        let mut nodes = Vec::new();
        for argument in arguments {
            nodes.push(match &argument.form {
                Form::Name(name) if name == "_" => None,
                _ => Some(self.check_as(argument, &ValueType::OBJECT)?.node),
            });
        }
        let relation = catalog.relation(kind);
        if let ([Some(Node::Constant(one)), Some(Node::Constant(other)), ..], [first, second, ..]) =
            (&nodes[..], &relation.roles[..])
            && !(self.can_fill(one, first) && self.can_fill(other, second))
            && (self.can_fill(other, first) && self.can_fill(one, second) && !relation.symmetric)
        {
            let help = format!("write `{}({})`", catalog.kind(kind).name, roles[..2].join(", "));
            return Err(Problem::new("these are the wrong way round, so this can never be true").help(help));
        }
        Ok(Typed::new(Node::Predicate(kind, nodes), ValueType::FLAG))
    }

    fn can_fill(&self, object: &Value, role: &Role) -> bool {
        let Some((content, object)) = self.scope.content.zip(object.as_object()) else { return true };
        content.spec(object).is_some_and(|spec| content.implements_anywhere(spec, role.needs))
    }

    fn class(&self, syntax: &Syntax, may_be_type: bool) -> Result<(Class, Known), Problem> {
        let (Form::Name(name) | Form::Text(name)) = &syntax.form else {
            return Err(syntax.problem("expected the name of a type or an interface"));
        };
        let catalog = self.scope.catalog()?;
        let types = || catalog.type_names().filter(|_| may_be_type);
        let namesakes = types().filter(|known| known.short == *name || known.full == *name);
        let found = catalog.resolve("type", self.scope.pack, name, namesakes.map(|name| (name, name)));
        let interface = catalog.find_interface(self.scope.pack, name).ok();
        // Verbs and guards mostly name interfaces, so there a type wins only if its pack shadows the
        // interface's.
        let comes_first = |found: &&Name| {
            self.scope.content.is_some()
                || interface.is_none_or(|id| catalog.shadows(found.pack, catalog.interface(id).name.pack))
        };
        if let Some(found) = found.ok().filter(comes_first) {
            let mut objects = self.scope.content.iter().flat_map(|content| &content.objects);
            let example = objects.position(|spec| spec.archetype.is_a(&found.full));
            let known = example.map_or(Known::Nothing, |position| Known::Like(ObjectId::authored(position)));
            return Ok((Class::Type(found.full.clone()), known));
        }
        interface.map(|id| (Class::Interface(id), Known::Implements(id))).ok_or_else(|| {
            let known = types().chain(catalog.interfaces().map(|(_, interface)| &interface.name));
            Problem::unknown("type or interface", name, known.map(|name| &name.short)).at(syntax.span.clone())
        })
    }

    fn domain(&mut self, syntax: &Syntax) -> Result<(Domain, ValueType, Known), Problem> {
        let may_be_list = |slot: &Slot| slot.value_type.is_list || slot.known == Known::Dynamic;
        let is_class = match &syntax.form {
            Form::Name(name) => !self.scope.slots.iter().any(|slot| slot.name == *name && may_be_list(slot)),
            form => matches!(form, Form::Text(_)),
        };
        if is_class {
            let (class, known) = self.class(syntax, true)?;
            return Ok((Domain::Class(class), ValueType::OBJECT, known));
        }
        let list = self.check(syntax)?;
        if list.is_dynamic() {
            return Ok((Domain::of_list(list.node), ValueType::OBJECT, Known::Dynamic));
        }
        if !list.value_type.is_list {
            let message = format!("expected a type, an interface or a list, found {}", list.value_type);
            return Err(syntax.problem(message));
        }
        Ok((Domain::of_list(list.node), list.value_type.listed(false), list.known))
    }

    fn quantified(&mut self, quantifier: Quantifier, argument: &Syntax) -> Result<Typed, Problem> {
        let (variable, domain, condition): (&str, &Syntax, Option<&Syntax>) = match &argument.form {
            Form::Each(variable, domain, condition) => (variable, domain, Some(condition)),
            _ if quantifier == Quantifier::All => {
                return Err(Problem::new("write `all(x in TYPE: CONDITION)`"));
            }
            _ => ("", argument, None),
        };
        let (domain, item_type, known) = self.domain(domain)?;
        self.scope.slots.push(Slot::new(variable, item_type.clone(), known));
        let condition = condition.map(|condition| self.check_as(condition, &ValueType::FLAG)).transpose();
        self.scope.slots.pop();
        let node = Node::Quantified(quantifier, domain, condition?.map(|condition| Box::new(condition.node)));
        Ok(match quantifier {
            Quantifier::Any | Quantifier::All => Typed::new(node, ValueType::FLAG),
            Quantifier::Count => Typed::new(node, ValueType::INTEGER),
            Quantifier::First if item_type.is(Scalar::Object) => Typed { node, value_type: item_type, known },
            Quantifier::First => return Err(Problem::new("`first` finds objects only")),
        })
    }

    fn function(&mut self, function: Function, arguments: &[Syntax]) -> Result<Typed, Problem> {
        let mut is_dynamic = false;
        let (operands, value_type) = match function {
            Function::Time => (Vec::new(), ValueType::quantity(Dimension::TIME)),
            Function::Idle => (vec![self.check_as(&arguments[0], &ValueType::OBJECT)?], ValueType::FLAG),
            Function::Contains => {
                let texts = arguments.iter().map(|text| self.check_as(text, &ValueType::TEXT));
                (texts.try_collect()?, ValueType::FLAG)
            }
            Function::Distance => (
                vec![self.place(&arguments[0])?, self.place(&arguments[1])?],
                ValueType::quantity(Dimension::LENGTH),
            ),
            Function::Inside => {
                let place = self.place(&arguments[0])?;
                (vec![place, self.check_as(&arguments[1], &ValueType::OBJECT)?], ValueType::FLAG)
            }
            Function::Round | Function::Floor | Function::Ceil | Function::Exp => {
                (vec![self.check_as(&arguments[0], &ValueType::NUMBER)?], ValueType::NUMBER)
            }
            Function::Sqrt => {
                let operand = self.number(&arguments[0])?;
                let root = operand.value_type.unit.dimension.square_root();
                let root =
                    root.ok_or_else(|| Problem::new(format!("{} has no square root", operand.value_type)))?;
                (vec![operand], ValueType::quantity(root))
            }
            Function::Abs | Function::Min | Function::Max | Function::Clamp => {
                let operands = match arguments {
                    [first, second, ..] => <[Typed; 2]>::from(self.operands(first, second, false)?).into(),
                    _ => vec![self.check(&arguments[0])?],
                };
                is_dynamic = operands[0].is_dynamic();
                let as_number = |operand: Typed| operand.convert_if_dynamic(&ValueType::NUMBER);
                let mut operands = operands.into_iter().map(as_number).collect_vec();
                let value_type = operands[0].value_type.clone();
                if !value_type.is_numeric() {
                    return Err(Problem::new(format!("expected a number, found {value_type}")));
                }
                operands.extend(arguments.get(2).map(|third| self.check_as(third, &value_type)).transpose()?);
                (operands, value_type)
            }
        };
        let node = Node::Function(function, operands.into_iter().map(|operand| operand.node).collect());
        Ok(Typed { node, value_type, known: if is_dynamic { Known::Dynamic } else { Known::Nothing } })
    }

    /// Checks an argument that may be an object or a position.
    fn place(&mut self, syntax: &Syntax) -> Result<Typed, Problem> {
        let position = ValueType::POSITION;
        let typed = match syntax.form {
            Form::List(_) => self.check_as(syntax, &position)?,
            Form::Text(_) => self.check_as(syntax, &ValueType::OBJECT)?,
            _ => self.check(syntax)?.convert_if_dynamic(&position),
        };
        if typed.value_type.is(Scalar::Object) || typed.value_type.agrees_with(&position) {
            return Ok(typed);
        }
        Err(syntax.problem(format!("expected an object or a position, found {}", typed.value_type)))
    }
}

fn require_count(name: &str, arguments: &[Syntax], count: usize) -> Result<(), Problem> {
    if arguments.len() == count {
        return Ok(());
    }
    let plural = if count == 1 { "" } else { "s" };
    Err(Problem::new(format!("`{name}` takes {count} argument{plural}, not {}", arguments.len())))
}
