//! A reference made from what the loaded plugins and packs declare.

use storm_behavior::palette::{self, Listing, Port};
use storm_pack::{Blueprint, Scenario};
use storm_story::Action;
use storm_world::catalog::{
    Command, Condition, Field, Interface, KindId, Name, Parameter, Relation, Role, Verb,
};
use storm_world::declarations::Access;
use storm_world::{Catalog, Expression, Value, ValueType, format_number};

/// The reference entry for one type, capacity, verb or other declaration.
pub struct Page {
    pub category: &'static str,
    pub name: String,
    /// The full name, or the usage of a verb or an action.
    pub heading: String,
    pub doc: String,
    pub sections: Vec<Section>,
}

/// A titled list of terms, each with its description.
pub type Section = (&'static str, Vec<(String, String)>);

const CATEGORIES: [&str; 8] = ["type", "capacity", "interface", "verb", "relation", "node", "tree", "action"];

impl Page {
    fn new(category: &'static str, name: &str, heading: String, doc: &str, sections: Vec<Section>) -> Self {
        Self { category, name: name.to_owned(), heading, doc: doc.to_owned(), sections }
    }
}

/// Every page, sorted by category and then by name.
pub fn pages(scenario: &Scenario) -> Vec<Page> {
    let catalog = &scenario.content.catalog;
    let types = scenario.types.iter().map(|(name, blueprint)| type_page(name, blueprint, catalog));
    let mut pages: Vec<Page> = types.collect();
    let kinds = catalog.kinds().filter(|(_, kind)| !kind.name.short.starts_with("doing_"));
    pages.extend(kinds.map(|(id, _)| kind_page(id, catalog)));
    // An interface that shares its name with a kind is described on that kind's page.
    let is_separate =
        |interface: &&Interface| catalog.kinds().all(|(_, kind)| kind.name.full != interface.name.full);
    pages
        .extend(catalog.interfaces().map(|(_, interface)| interface).filter(is_separate).map(interface_page));
    pages.extend(catalog.verbs().map(|verb| verb_page(verb, catalog)));
    let nodes = palette::builtins().chain(catalog.nodes().map(|(_, node)| palette::of_node(node)));
    pages.extend(nodes.map(|node| node_page("node", node)));
    pages.extend(scenario.tree_set.trees.iter().map(|tree| node_page("tree", palette::of_tree(tree))));
    pages.extend(scenario.actions.0.iter().map(|action| action_page(action, scenario)));
    let rank = |page: &Page| CATEGORIES.iter().position(|category| *category == page.category);
    pages.sort_by_cached_key(|page| (rank(page), page.name.clone()));
    pages
}

fn literal(value: &Value, value_type: &ValueType) -> String {
    match value {
        Value::Flag(flag) => flag.to_string(),
        Value::Number(si) => value_type.unit.display(*si),
        Value::Text(text) => format!("{text:?}"),
        Value::Object(_) => "none".to_owned(),
        Value::Vector(vector) => format!("[{}]", vector.to_array().map(format_number).join(", ")),
        Value::List(items) => {
            let items: Vec<String> = items.iter().map(|item| literal(item, value_type)).collect();
            format!("[{}]", items.join(", "))
        }
    }
}

/// Rows for terms that have no description.
fn terms(terms: impl IntoIterator<Item: ToString>) -> Vec<(String, String)> {
    terms.into_iter().map(|term| (term.to_string(), String::new())).collect()
}

fn versioned_name(interface: &Interface) -> String {
    format!("{}@{}", interface.name.full, interface.major)
}

fn setting(field: &Field, value: &Value) -> String {
    format!("{} = {}", field.name, literal(value, &field.value_type))
}

fn field_row(field: &Field) -> (String, String) {
    let choices = (!field.choices.is_empty()).then(|| format!(" One of {}.", field.choices.join(", ")));
    let hidden = if field.hidden { " Hidden from trainees." } else { "" };
    (setting(field, &field.default), format!("{}{}{hidden}", field.doc, choices.unwrap_or_default()))
}

fn command_rows(interface: &Interface) -> Vec<(String, String)> {
    let row = |command: &Command| {
        let parameters: Vec<&str> =
            command.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let optional = if command.optional { " Optional." } else { "" };
        (format!("{}({})", command.name, parameters.join(", ")), format!("{}{optional}", command.doc))
    };
    interface.commands.iter().map(row).collect()
}

fn role_rows(relation: &Relation, catalog: &Catalog) -> Vec<(String, String)> {
    let row = |role: &Role| {
        let access = match role.access {
            Access::Shared => "",
            Access::Exclusive => ", exclusive",
            Access::Takeover => ", taken over",
        };
        let needs = &catalog.interface(role.needs).name;
        (role.name.clone(), format!("needs {needs}; {}{access}", role.describe_source(relation)))
    };
    relation.roles.iter().map(row).collect()
}

fn condition_rows<'a>(conditions: impl IntoIterator<Item = &'a Condition>) -> Vec<(String, String)> {
    let row = |condition: &Condition| (condition.otherwise.code.to_string(), condition.text().to_owned());
    conditions.into_iter().map(row).collect()
}

fn type_page(name: &Name, blueprint: &Blueprint, catalog: &Catalog) -> Page {
    let capacity = |id: &_| {
        let kind = catalog.kind(*id);
        let settings = blueprint.settings.iter().filter(|setting| setting.0 == *id);
        let settings = settings.map(|(_, column, value)| setting(&kind.fields[*column], value));
        (kind.name.short.clone(), settings.collect::<Vec<String>>().join(", "))
    };
    let part = |(name, part): &(String, std::sync::Arc<Blueprint>)| {
        (name.clone(), part.archetype.lineage.first().map(ToString::to_string).unwrap_or_default())
    };
    let archetype = &blueprint.archetype;
    let parent = archetype.lineage.get(1).map(|parent| ("is".to_owned(), parent.short.clone()));
    let size = archetype.size.to_array().map(format_number).join(" × ");
    let size = format!("{size} m{}", if archetype.solid { ", solid" } else { "" });
    let sections = vec![
        ("body", parent.into_iter().chain([("size".to_owned(), size)]).collect()),
        ("with", archetype.kinds.iter().map(capacity).collect()),
        ("parts", blueprint.parts.iter().map(part).collect()),
    ];
    Page::new("type", &name.short, name.full.clone(), &blueprint.doc, sections)
}

fn kind_page(id: KindId, catalog: &Catalog) -> Page {
    let kind = catalog.kind(id);
    let relation = catalog.relation(id);
    let interfaces = || kind.interfaces().map(|id| catalog.interface(id));
    let fields = kind.fields.iter().enumerate();
    let fields =
        fields.filter(|(column, field)| !field.detail && (kind.is_public(*column) || !field.doc.is_empty()));
    let is_filled = |role: &Role| kind.interfaces().any(|interface| interface == role.needs);
    let needs_kind = |verb: &&Verb| catalog.relation(verb.kind).roles.iter().any(is_filled);
    let sections = vec![
        ("roles", role_rows(relation, catalog)),
        ("fields", fields.map(|(_, field)| field_row(field)).collect()),
        ("commands", interfaces().flat_map(command_rows).collect()),
        ("requires", condition_rows(&relation.requires)),
        ("lasts while", condition_rows(&relation.lasts_while)),
        ("implements", terms(interfaces().map(versioned_name))),
        ("used by", terms(catalog.verbs().filter(needs_kind).map(|verb| catalog.usage(verb)))),
    ];
    let doc = format!("{} (From {}.)", kind.doc, kind.provider);
    let category = if kind.is_given_by_content() { "capacity" } else { "relation" };
    Page::new(category, &kind.name.short, kind.name.full.clone(), &doc, sections)
}

fn interface_page(interface: &Interface) -> Page {
    let fields = interface.fields.iter().map(field_row).collect();
    let sections = vec![("fields", fields), ("commands", command_rows(interface))];
    Page::new("interface", &interface.name.short, versioned_name(interface), &interface.doc, sections)
}

fn verb_page(verb: &Verb, catalog: &Catalog) -> Page {
    let kind = catalog.kind(verb.kind);
    let relation = catalog.relation(verb.kind);
    let parameter = |parameter: &Parameter| {
        let field = &kind.fields[parameter.column];
        let clause = |label: &str, expression: &Option<Expression>| {
            expression.as_ref().map(|given| format!(", {label} {}", given.text())).unwrap_or_default()
        };
        let range = clause("by default", &parameter.default)
            + &clause("from", &parameter.minimum)
            + &clause("up to", &parameter.maximum);
        let drives = parameter.drives.as_ref().map(|driven| format!(" Drives {driven}.")).unwrap_or_default();
        (field.name.clone(), format!("{} It is {}{range}.{drives}", field.doc, field.value_type))
    };
    let of_roles = relation.roles.iter().flat_map(|role| role.lacking.iter().chain(&role.occupied));
    let codes =
        of_roles.chain(&kind.wordings).map(|wording| (wording.code.to_string(), wording.text.to_string()));
    let sections = vec![
        ("roles", role_rows(relation, catalog)),
        ("parameters", verb.parameters.iter().map(parameter).collect()),
        ("conditions", condition_rows(relation.requires.iter().chain(&verb.conditions))),
        ("other codes", codes.collect()),
        ("gestures", terms(kind.gestures.iter().map(|gesture| &gesture.name))),
        ("may change", terms(&verb.changes)),
    ];
    Page::new("verb", &verb.name, format!("ACTOR {}", catalog.usage(verb)), &verb.doc, sections)
}

fn action_page(action: &Action, scenario: &Scenario) -> Page {
    let name = &action.name.short;
    let heading = action
        .parameters
        .iter()
        .fold(name.clone(), |usage, (name, _)| format!("{usage} {}", name.to_uppercase()));
    let parameters =
        action.parameters.iter().map(|(name, kind)| (name.clone(), kind.name(&scenario.content).to_owned()));
    let marks = action.marks.iter().map(|mark| (mark.name.clone(), mark.among.text().to_owned()));
    let sections = vec![
        ("parameters", parameters.collect()),
        ("preconditions", terms(action.preconditions.iter().map(Expression::text))),
        ("marks", marks.collect()),
        ("effects", terms(action.effects.iter().map(Expression::text))),
        ("tree", terms([&scenario.tree_set.trees[action.tree].name.short])),
    ];
    Page::new("action", name, heading, &action.doc, sections)
}

fn node_page(category: &'static str, listing: Listing) -> Page {
    let row = |Port { name, direction, type_name, default, is_required, doc }: Port| {
        let term = default.map_or(name.clone(), |default| format!("{name} = {default}"));
        let direction = if direction == "input" { "" } else { direction };
        let kind = [if is_required { "required" } else { "" }, direction, &type_name];
        let kind = kind.into_iter().filter(|word| !word.is_empty()).collect::<Vec<&str>>().join(", ");
        (term, if kind.is_empty() { doc } else { format!("({kind}) {doc}") })
    };
    let heading = format!("{} ({})", listing.name, listing.category.to_lowercase());
    let ports = listing.ports.into_iter().map(row).collect();
    Page::new(category, &listing.name, heading, &listing.doc, vec![("ports", ports)])
}
