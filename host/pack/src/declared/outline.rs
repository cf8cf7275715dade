//! Lists a file's types and parts. Errors in them are reported later, when the types are resolved.

use storm_world::catalog::Outline;

use crate::tree::{Item, Text};

pub(crate) fn outline(root: &Item) -> Outline {
    let mut outline = Outline::default();
    for (name, table) in entries(root, "types") {
        let parts = entries(table, "parts").iter().map(|(part, _)| part.value.clone());
        outline.types.insert(name.value.clone(), parts.collect());
    }
    let mut owners: Vec<_> = entries(root, "types").iter().chain(entries(root, "objects")).collect();
    while let Some((_, owner)) = owners.pop() {
        let parts = entries(owner, "parts");
        outline.parts.extend(parts.iter().map(|(part, _)| part.value.clone()));
        owners.extend(parts);
    }
    outline
}

fn entries<'a>(table: &'a Item, key: &str) -> &'a [(Text, Item)] {
    table.get(key).and_then(|item| item.table().ok()).unwrap_or_default()
}
