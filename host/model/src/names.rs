//! Finds the name that a part's designer gave it, among those that an exporter has made up.

use crate::Model;

/// What exporters call a node, a mesh or an occurrence that has no name, before any number.
const MADE_UP: [&str; 15] = [
    "",
    "body",
    "compound",
    "document",
    "geometry",
    "group",
    "mesh",
    "model",
    "nauo",
    "node",
    "object",
    "occurrence",
    "part",
    "shell",
    "solid",
];

pub fn is_made_up(name: &str) -> bool {
    let stem = name.trim_matches(|next: char| !next.is_alphabetic()).to_lowercase();
    // A name of digits alone is a part number, unlike OpenCascade's `=>[0:1:1:3]`.
    let is_number = stem.is_empty() && name.starts_with(|next: char| next.is_ascii_digit()) && name.len() > 3;
    (MADE_UP.contains(&stem.as_str()) && !is_number)
        || stem.replace('_', " ").starts_with("open cascade step translator")
}

impl Model {
    /// The name of the node or its mesh, or else of its only child, and so on. If all are made up, this is the
    /// first that is not empty.
    pub fn part_name(&self, node: usize) -> &str {
        let only_child =
            |node: &usize| if let [only] = self.nodes[*node].children[..] { Some(only) } else { None };
        let names = std::iter::successors(Some(node), only_child).flat_map(|node| {
            let node = &self.nodes[node];
            [node.name.trim(), node.mesh.as_ref().map_or("", |mesh| mesh.name.trim())]
        });
        names.min_by_key(|name| (is_made_up(name), name.is_empty())).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::is_made_up;

    #[test]
    fn exporters_names_are_told_from_designers() {
        assert!(
            ["", "NAUO12", "=>[0:1:1:3]", "SOLID", "mesh_0", "Node.001", "7"].into_iter().all(is_made_up)
        );
        assert!(!["Valve body", "M8 nut", "4711-02", "轴"].into_iter().any(is_made_up));
    }
}
