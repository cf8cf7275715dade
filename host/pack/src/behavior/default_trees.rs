//! The key `behavior`: the default tree, which an object runs when it is in no smart event.

use std::collections::BTreeMap;
use std::sync::Arc;

use storm_behavior::{CompileReport, DefaultTree, Library, TreeSet, Variants};
use storm_world::catalog::PackId;
use storm_world::{Content, ObjectId, Scalar, Scope, Value, ValueType};

use crate::tree::{Item, Log, Text, Toml};
use crate::{Diagnostic, keys, quantity};

/// An object's `behavior` as it is written, before its names are resolved.
#[derive(Clone, Default)]
pub(crate) struct DefaultTreeSpec {
    tree: Option<(PackId, Text)>,
    arguments: Vec<(Text, Item)>,
    overrides: Vec<(PackId, Text, Text)>,
    pause: Option<u64>,
}

impl DefaultTreeSpec {
    /// Applies a `behavior` key on top of the inherited one. Naming another tree drops the inherited
    /// arguments.
    pub(crate) fn apply(
        inherited: Option<&Self>,
        item: &Item,
        pack: PackId,
        log: &mut Log,
    ) -> Option<Arc<Self>> {
        let mut spec = inherited.cloned().unwrap_or_default();
        let tree = match item.value {
            Toml::Flag(false) => return None,
            Toml::Table(_) => {
                log.check_keys(item, &keys::BEHAVIOR);
                log.read(item, "tree", Item::text)
            }
            _ => log.ok_or_record(item.text()),
        };
        if let Some(tree) = tree {
            if spec.tree.as_ref().is_some_and(|(_, inherited)| inherited.value != tree.value) {
                spec.arguments.clear();
            }
            spec.tree = Some((pack, tree));
        } else if spec.tree.is_none() {
            log.push(item.error("a behavior needs a `tree`"));
        }
        for (name, value) in log.entries(item, "with") {
            spec.arguments.retain(|(earlier, _)| earlier.value != name.value);
            spec.arguments.push((name.clone(), value.clone()));
        }
        for (name, other) in log.entries(item, "override") {
            spec.overrides.extend(log.ok_or_record(other.text()).map(|other| (pack, name.clone(), other)));
        }
        spec.pause = log.read(item, "pause", quantity::ticks).or(spec.pause);
        Some(Arc::new(spec))
    }
}

/// Resolves each object's `behavior`, and gives the object its default tree.
pub(super) struct DefaultTreeBinder<'a> {
    pub(super) library: &'a Library<'a>,
    pub(super) content: &'a Content,
    pub(super) tree_set: &'a mut TreeSet,
    pub(super) findings: &'a mut CompileReport,
    pub(super) variants: BTreeMap<BTreeMap<usize, usize>, Arc<Variants>>,
}

impl DefaultTreeBinder<'_> {
    pub(super) fn assign(&mut self, agents: &[(ObjectId, &DefaultTreeSpec)], log: &mut Log) {
        let mut shared: BTreeMap<*const DefaultTreeSpec, Option<Arc<DefaultTree>>> = BTreeMap::new();
        for &(object, text) in agents {
            // An argument that names an object may mean a different part for each owner, so it cannot be
            // shared.
            let is_shareable = |default_tree: &Option<Arc<DefaultTree>>| {
                let mut arguments = default_tree.iter().flat_map(|default_tree| &default_tree.arguments);
                arguments.all(|(_, value)| value.objects().next().is_none())
            };
            let known = shared.get(&std::ptr::from_ref(text)).cloned().filter(is_shareable);
            let default_tree = known.unwrap_or_else(|| self.resolve(text, object, log).map(Arc::new));
            self.tree_set.agents.extend(default_tree.clone().map(|default_tree| (object, default_tree)));
            shared.insert(text, default_tree);
        }
    }

    fn resolve(&mut self, text: &DefaultTreeSpec, object: ObjectId, log: &mut Log) -> Option<DefaultTree> {
        let find = |pack: &PackId, name: &Text| name.locate(self.library.find(*pack, &name.value));
        let (pack, name) = text.tree.as_ref()?;
        let tree = log.ok_or_record(find(pack, name))?;
        let overrides = text.overrides.iter().filter_map(|(pack, original, replacement)| {
            log.ok_or_record(find(pack, original)).zip(log.ok_or_record(find(pack, replacement)))
        });
        let overrides: BTreeMap<usize, usize> = overrides.collect();
        for (pack, _, other) in &text.overrides {
            let absence =
                find(pack, other).ok().and_then(|other| self.tree_set.trees[other].missing_object.clone());
            self.findings.errors.extend(absence);
        }
        let variants =
            self.variants.entry(overrides).or_insert_with_key(|overrides| match overrides.is_empty() {
                true => Arc::default(),
                false => Arc::new(self.tree_set.compile_variants(self.library, overrides, self.findings)),
            });
        let variants = variants.clone();
        let given: Vec<&str> = text.arguments.iter().map(|(name, _)| name.value.as_str()).collect();
        super::require_usable(self.tree_set, (tree, name), &given, self.findings, log);
        let argument = |(name, item): &(Text, Item)| {
            let wanted = name.locate(self.tree_set.argument_type(tree, &name.value))?;
            Ok((name.value.clone(), value(item, wanted, &Scope::of_object(self.content, object, *pack))?))
        };
        let arguments = text.arguments.iter().filter_map(|given| log.ok_or_record(argument(given))).collect();
        let pause = text.pause.unwrap_or(DefaultTree::DEFAULT_PAUSE);
        Some(DefaultTree { tree, arguments, pause, variants })
    }
}

fn value(item: &Item, wanted: Option<&ValueType>, scope: &Scope<'_>) -> Result<Value, Diagnostic> {
    let each = |wanted| item.read_items(|item| value(item, wanted, scope)).map(Value::list);
    match (wanted, &item.value) {
        (Some(wanted), _) if wanted.is_list => each(Some(&wanted.clone().listed(false))),
        (Some(wanted), _) if wanted.scalar == Scalar::Object => {
            let name = item.text()?;
            name.locate(scope.find_object(&name.value).map(Value::object))
        }
        (Some(wanted), _) => quantity::value(item, wanted).and_then(|value| match wanted.admits(&value) {
            true => Ok(value),
            false => Err(item.error(format!("expected {wanted}"))),
        }),
        (None, Toml::List(items)) if items.iter().all(|item| !matches!(item.value, Toml::List(_))) => {
            each(None)
        }
        (None, Toml::Flag(flag)) => Ok(Value::Flag(*flag)),
        (None, Toml::Number(number)) if number.is_finite() => Ok(Value::Number(number + 0.0)),
        (None, _) => item.text().map(|text| Value::text(text.value)),
    }
}
