//! Lists a file's types and parts. Errors in them are reported later, when the types are resolved.

use storm_world::catalog::Outline;

use crate::tree::Item;

pub(crate) fn outline(root: &Item) -> Outline {
    let mut outline = Outline::default();
    for (name, table) in root.entries_at("types") {
        let parts = table.entries_at("parts").iter().map(|(part, _)| part.value.clone());
        outline.types.insert(name.value.clone(), parts.collect());
    }
    let mut owners: Vec<_> = root.entries_at("types").iter().chain(root.entries_at("objects")).collect();
    while let Some((_, owner)) = owners.pop() {
        let parts = owner.entries_at("parts");
        outline.parts.extend(parts.iter().map(|(part, _)| part.value.clone()));
        owners.extend(parts);
    }
    outline
}
