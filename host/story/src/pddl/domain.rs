//! Reads a domain.

use std::collections::BTreeMap;

use itertools::Itertools;
use storm_world::{Problem, Suggestion};

use super::formula::{Formula, Pattern, Term, typed, variables};
use super::{Rule, Schema, SnapAction, Task, definition, unsupported};
use crate::sexp::Sexp;

/// A list of the form `:key value :key value`.
struct Keyed<'a>(BTreeMap<String, &'a Sexp>);

impl<'a> Keyed<'a> {
    fn read(items: &'a [Sexp], known: &[&str]) -> Result<Self, Problem> {
        let entry = |pair: &'a [Sexp]| match (pair[0].name()?, pair.get(1)) {
            (key, Some(value)) if known.contains(&key.as_str()) => Ok((key, value)),
            (key, Some(_)) => {
                let problem = pair[0].error(format!("Storm does not support `{key}` here"));
                Err(problem.suggest(Suggestion::find(&key, known)))
            }
            (key, None) => Err(pair[0].error(format!("nothing follows `{key}`"))),
        };
        items.chunks(2).map(entry).collect::<Result<_, _>>().map(Self)
    }

    fn list(&self, key: &str) -> Result<&'a [Sexp], Problem> {
        self.0.get(key).map_or(Ok(&[]), |item| item.list())
    }
}

/// The parts of a durative action's condition or effect, each with `start`, `end` or `all`.
fn timed(item: &Sexp) -> Result<Vec<(String, &Sexp)>, Problem> {
    match item.call() {
        None if item.list()?.is_empty() => Ok(Vec::new()),
        Some((word, all)) if word == "and" => all.iter().map(timed).flatten_ok().try_collect(),
        Some((word, [when, inner]))
            if ["at start", "at end", "over all"]
                .contains(&&*format!("{word} {}", when.to_text().to_lowercase())) =>
        {
            Ok(vec![(when.name()?, inner)])
        }
        Some((word, _)) if word == "increase" || word == "decrease" => {
            Err(unsupported(item, "continuous effects"))
        }
        _ => Err(unsupported(item, "anything in a durative action but `at start`, `at end` and `over all`")),
    }
}

impl Task {
    pub fn read_domain(text: &str) -> Result<Self, Problem> {
        let mut task = Self::default();
        let mut rules = Vec::new();
        for section in &definition(text, "domain")?.1 {
            let (word, items) =
                section.call().ok_or_else(|| section.error("expected a section, such as `(:action …)`"))?;
            match word.as_str() {
                // These are ignored, since published domains declare both more and less than they use.
                ":requirements" | ":predicates" => {}
                ":functions" => {
                    task.function_names.extend(items.iter().filter_map(|item| Some(item.call()?.0)))
                }
                ":types" => {
                    for (item, parents) in typed(items)? {
                        task.types.entry(item.name()?).or_default().extend(parents);
                    }
                }
                ":constants" => task.add_objects(items)?,
                ":action" | ":durative-action" => task.add_schema(section, items, word != ":action")?,
                ":derived" => rules.push(task.rule(section, items)?),
                ":axiom" => task.add_axiom(items)?,
                ":process" | ":event" => return Err(unsupported(section, "processes and events")),
                ":constraints" => return Err(unsupported(section, "trajectory constraints")),
                ":task" | ":method" => return Err(unsupported(section, "hierarchical tasks")),
                _ => return Err(unsupported(section, "this section of a domain")),
            }
        }
        task.derived = stratify(rules)?;
        Ok(task)
    }

    fn add_schema(&mut self, section: &Sexp, items: &[Sexp], is_durative: bool) -> Result<(), Problem> {
        let (name, rest) = items.split_first().ok_or_else(|| section.error("an action needs a name"))?;
        let extra_keys: &[&str] = if is_durative { &[":duration", ":condition"] } else { &[":precondition"] };
        let keyed =
            Keyed::read(rest, &[&[":parameters", ":effect", ":agents", ":consent"], extra_keys].concat())?;
        let parameters = variables(keyed.list(":parameters")?)?;
        let position = |agent: &Sexp| {
            parameters.iter().position(|parameter| agent.name().is_ok_and(|name| name == parameter.name))
        };
        let agents: Vec<usize> =
            keyed.list(":agents")?.iter().chain(keyed.list(":consent")?).filter_map(position).collect();
        let mut start = SnapAction::default();
        let mut end = SnapAction::default();
        let mut conditions: BTreeMap<String, Vec<Formula>> = BTreeMap::new();
        let parts = |key: &str| match keyed.0.get(key) {
            Some(item) if is_durative => timed(item),
            item => Ok(item.map(|item| ("start".to_owned(), *item)).into_iter().collect()),
        };
        for (when, item) in parts(extra_keys[extra_keys.len() - 1])? {
            conditions.entry(when).or_default().push(self.formula(item, &parameters)?);
        }
        for (when, item) in parts(":effect")? {
            let snap_action = match when.as_str() {
                "start" => &mut start,
                "end" => &mut end,
                _ => return Err(item.error("an effect happens `at start` or `at end`, not `over all`")),
            };
            for change in self.effect(item, &parameters)? {
                if change.is_cost { snap_action.costs.push(change) } else { snap_action.changes.push(change) }
            }
        }
        let mut condition = |when: &str| Formula::And(conditions.remove(when).unwrap_or_default());
        start.condition = condition("start");
        end.condition = condition("end");
        let invariant = condition("all");
        let name = self.intern_name(name)?;
        let constraints =
            keyed.0.get(":duration").map(|item| self.constraints(item, &parameters)).transpose()?;
        let duration = is_durative.then(|| constraints.unwrap_or_default());
        self.schemas.push(Schema { name, parameters, agents, start, end, invariant, duration });
        Ok(())
    }

    fn rule(&mut self, section: &Sexp, items: &[Sexp]) -> Result<Rule, Problem> {
        let malformed = || section.error("a derived predicate is `(:derived (NAME ?x …) CONDITION)`");
        let [head, body] = items else { return Err(malformed()) };
        let (predicate, declared) = head.call().ok_or_else(malformed)?;
        let variables = variables(declared)?;
        let head = Pattern { predicate, terms: (0..variables.len()).map(Term::Variable).collect() };
        Ok(Rule { head, body: self.formula(body, &variables)?, variables, span: section.span.clone() })
    }

    fn add_axiom(&mut self, items: &[Sexp]) -> Result<(), Problem> {
        let keyed = Keyed::read(items, &[":vars", ":context", ":implies"])?;
        let declared = variables(keyed.list(":vars")?)?;
        let context = keyed.0.get(":context").map(|item| self.formula(item, &declared)).transpose()?;
        let mut changes =
            keyed.0.get(":implies").map_or(Ok(Vec::new()), |item| self.effect(item, &declared))?;
        changes.retain(|change| !change.is_cost);
        for change in &mut changes {
            change.variables = [&declared[..], &change.variables].concat();
            change.conditions.extend(context.clone().map(|context| (declared.len(), context)));
        }
        self.axioms.push(changes);
        Ok(())
    }
}

/// Groups rules into strata, so that a rule negates only predicates from earlier strata.
fn stratify(rules: Vec<Rule>) -> Result<Vec<Vec<Rule>>, Problem> {
    let mut levels: BTreeMap<String, usize> =
        rules.iter().map(|rule| (rule.head.predicate.clone(), 0)).collect();
    let level = |rule: &Rule, levels: &BTreeMap<String, usize>| {
        let mut read = Vec::new();
        rule.body.predicates(false, &mut read);
        let level = |(name, is_negated): (&str, bool)| Some(levels.get(name)? + usize::from(is_negated));
        read.into_iter().filter_map(level).max().unwrap_or(0)
    };
    while let Some(rule) = rules.iter().find(|rule| level(rule, &levels) > levels[&rule.head.predicate]) {
        let name = &rule.head.predicate;
        let raised = level(rule, &levels);
        if raised > rules.len() {
            let problem = Problem::new(format!("`{name}` is derived from its own negation"));
            return Err(problem.at(rule.span.clone()));
        }
        levels.insert(name.clone(), raised);
    }
    let mut strata: BTreeMap<usize, Vec<Rule>> = BTreeMap::new();
    rules.into_iter().for_each(|rule| strata.entry(levels[&rule.head.predicate]).or_default().push(rule));
    Ok(strata.into_values().collect())
}
