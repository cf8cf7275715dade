//! A notation for the tables and keys of TOML files, and its translation into JSON Schema.

use serde_json::{Map, Value, json};

/// The values that a key accepts.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Any,
    Text,
    Flag,
    False,
    Integer,
    /// This integer alone.
    Exactly(u64),
    /// An integer that is no less than this.
    AtLeast(u64),
    /// A number from 0 to this.
    UpTo(u64),
    /// Any of these JSON types.
    Types(&'static [&'static str]),
    /// One of these texts.
    Word(&'static [&'static str]),
    /// A text that matches this regular expression.
    Pattern(&'static str),
    List(&'static Self),
    /// A list with a least and a greatest length.
    Tuple(&'static Self, usize, usize),
    OneOrMany(&'static Self),
    Either(&'static [Self]),
    /// A table whose keys the author chooses.
    Map(&'static Self),
    Table(&'static Table),
    /// A shape with a name and a description, which a schema defines once.
    Named(&'static str, &'static str, &'static Self),
}

pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) is_required: bool,
    pub(crate) shape: Shape,
}

/// A table with a fixed set of keys.
pub(crate) struct Table {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) keys: &'static [Key],
    /// Tables whose keys this one has too, after its own.
    pub(crate) includes: &'static [&'static Self],
    /// Which keys go together, as JSON Schema's `dependencies`.
    pub(crate) dependencies: Option<fn() -> Value>,
}

/// Declares shapes as `NAME = shape;`. A doc comment is the description that editors show.
macro_rules! shapes {
    ($($(#[doc = $doc:literal])* $name:ident = $shape:expr;)*) => {$(
        pub(crate) static $name: Shape = Shape::Named(stringify!($name), concat!($($doc),*), &$shape);
    )*};
}

/// Declares tables as `NAME + INCLUDED where dependencies { "key" required: shape => "description", }`, with
/// one row for each key. A doc comment describes the table. Editors show the descriptions.
macro_rules! tables {
    (@flag required) => { true };
    (@flag) => { false };
    (@option $($value:ident)?) => { [$(Some($value as fn() -> _),)? None][0] };
    ($($(#[doc = $doc:literal])* $name:ident $(+ $included:ident)? $(where $dependencies:ident)? {
        $($key:literal $($required:ident)?: $shape:expr $(=> $description:literal)?,)*
    })*) => {$(
        pub(crate) static $name: Table = Table {
            name: stringify!($name),
            description: concat!($($doc),*),
            keys: &[$(Key {
                name: $key,
                description: concat!($($description)?),
                is_required: tables!(@flag $($required)?),
                shape: $shape,
            }),*],
            includes: &[$(&$included)?],
            dependencies: tables!(@option $($dependencies)?),
        };
    )*};
}

pub(crate) use {shapes, tables};

impl Table {
    fn all_keys(&self) -> impl Iterator<Item = &'static Key> {
        self.keys.iter().chain(self.includes.iter().flat_map(|table| table.keys))
    }

    /// The keys, in the order in which an error lists them.
    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.all_keys().map(|key| key.name).collect()
    }

    /// The schema of a file that is this table. It holds all its definitions, because Taplo does not follow
    /// references to other files.
    pub(crate) fn schema(&self, title: &str) -> Value {
        let mut definitions = Definitions::default();
        let heading = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": title });
        let body = definitions.table(self);
        joined([heading, body, json!({ "definitions": definitions.0 })])
    }
}

/// The named shapes and tables that a schema has referred to.
#[derive(Default)]
struct Definitions(Map<String, Value>);

impl Definitions {
    fn reference(&mut self, name: &str, define: impl FnOnce(&mut Self) -> Value) -> Value {
        let name = name.to_lowercase();
        if !self.0.contains_key(&name) {
            // The name is taken first, since a part can have parts.
            self.0.insert(name.clone(), Value::Null);
            self.0[&name] = define(self);
        }
        json!({ "$ref": format!("#/definitions/{name}") })
    }

    fn table(&mut self, table: &Table) -> Value {
        let required: Vec<_> = table.all_keys().filter(|key| key.is_required).map(|key| key.name).collect();
        let property = |key: &Key| (key.name.to_owned(), described(key.description, self.shape(key.shape)));
        let properties: Map<_, _> = table.all_keys().map(property).collect();
        let mut schema = json!({ "type": "object", "additionalProperties": false, "properties": properties });
        if !required.is_empty() {
            schema["required"] = json!(required);
        }
        if let Some(dependencies) = table.dependencies {
            schema["dependencies"] = dependencies();
        }
        described(table.description, schema)
    }

    fn shape(&mut self, shape: Shape) -> Value {
        match shape {
            Shape::Any => json!({}),
            Shape::Text => json!({ "type": "string" }),
            Shape::Flag => json!({ "type": "boolean" }),
            Shape::False => json!({ "type": "boolean", "enum": [false] }),
            Shape::Integer => json!({ "type": "integer" }),
            Shape::Exactly(number) => json!({ "type": "integer", "enum": [number] }),
            Shape::AtLeast(least) => json!({ "type": "integer", "minimum": least }),
            Shape::UpTo(most) => json!({ "type": "number", "minimum": 0, "maximum": most }),
            Shape::Types(types) => json!({ "type": types }),
            Shape::Word(words) => json!({ "type": "string", "enum": words }),
            Shape::Pattern(pattern) => json!({ "type": "string", "pattern": pattern }),
            Shape::List(item) => json!({ "type": "array", "items": self.shape(*item) }),
            Shape::Tuple(item, least, most) => {
                json!({ "type": "array", "items": self.shape(*item), "minItems": least, "maxItems": most })
            }
            Shape::OneOrMany(item) => json!({ "anyOf": [self.shape(*item), self.shape(Shape::List(item))] }),
            Shape::Either(shapes) => {
                json!({ "anyOf": shapes.iter().map(|shape| self.shape(*shape)).collect::<Value>() })
            }
            Shape::Map(entry) => json!({ "type": "object", "additionalProperties": self.shape(*entry) }),
            Shape::Table(table) => self.reference(table.name, |all| all.table(table)),
            Shape::Named(name, description, shape) => {
                self.reference(name, |all| described(description, all.shape(*shape)))
            }
        }
    }
}

fn described(description: &str, schema: Value) -> Value {
    if description.is_empty() {
        return schema;
    }
    // Draft 7 ignores whatever stands beside a `$ref`.
    let schema = if schema.get("$ref").is_some() { json!({ "allOf": [schema] }) } else { schema };
    joined([json!({ "description": description.trim_start() }), schema])
}

fn joined(objects: impl IntoIterator<Item = Value>) -> Value {
    let entries = |object| if let Value::Object(entries) = object { entries } else { Map::new() };
    objects.into_iter().flat_map(entries).collect()
}
