//! Packs, and the resolution of short and full names between them.
use std::fmt;

use super::{Catalog, InterfaceId, KindId};
use crate::Problem;

/// A pack's position. Each pack comes after those that it imports; the host's own is first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackId(pub usize);

#[derive(Clone, Debug)]
pub struct Pack {
    pub name: String,
    /// Every pack that it imports, directly or not.
    pub imports: Vec<PackId>,
}

/// A name and the pack that it belongs to.
#[derive(Clone, Debug)]
pub struct Name {
    pub pack: PackId,
    pub short: String,
    /// `pack:name`
    pub full: String,
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.short)
    }
}

impl PackId {
    pub const HOST: Self = Self(0);
}

impl Pack {
    pub fn host() -> Self {
        Self { name: "storm".to_owned(), imports: Vec::new() }
    }
}

impl Catalog {
    pub fn name(&self, pack: PackId, short: &str) -> Name {
        Name { pack, short: short.to_owned(), full: format!("{}:{short}", self.packs[pack.0].name) }
    }

    pub(crate) fn sees(&self, from: PackId, pack: PackId) -> bool {
        pack == from || pack == PackId::HOST || self.packs[from.0].imports.contains(&pack)
    }

    /// Whether a declaration of `pack` hides one of the same name in `other`.
    pub(crate) fn shadows(&self, pack: PackId, other: PackId) -> bool {
        pack != other && self.sees(pack, other)
    }

    /// Resolves the name `text` as seen from the pack `from`. A short name means the pack's own declaration
    /// if there is one, so nothing that an imported pack adds later can change its meaning.
    pub fn resolve<'a, Item>(
        &self,
        what: &str,
        from: PackId,
        text: &str,
        items: impl Iterator<Item = (Item, &'a Name)>,
    ) -> Result<Item, Problem> {
        let is_full = text.contains(':');
        let written_form = |name: &'a Name| if is_full { &name.full } else { &name.short };
        let (mut found, others): (Vec<_>, Vec<_>) = items
            .filter(|(_, name)| self.sees(from, name.pack))
            .partition(|(_, name)| written_form(name) == text);
        let packs: Vec<PackId> = found.iter().map(|(_, name)| name.pack).collect();
        found.retain(|(_, name)| !packs.iter().any(|pack| self.shadows(*pack, name.pack)));
        if let [(_, first), .., (_, last)] = found.as_slice()
            && first.pack != last.pack
        {
            return Err(Problem::new(format!("the {what} `{text}` is in more than one imported pack"))
                .help(format!("write `{}` or `{}`", first.full, last.full)));
        }
        let known = others.iter().map(|(_, name)| written_form(name));
        found.pop().map(|(item, _)| item).ok_or_else(|| Problem::unknown(what, text, known))
    }

    /// With no `@major`, the oldest version is meant.
    pub fn find_interface(&self, from: PackId, text: &str) -> Result<InterfaceId, Problem> {
        let (name, major) = text.split_once('@').map_or((text, None), |(name, major)| (name, Some(major)));
        let all = self.interfaces().map(|(id, interface)| (id, &interface.name));
        let full: &str = &self.interface(self.resolve("interface", from, name, all)?).name.full;
        self.interfaces()
            .filter(|(_, interface)| interface.name.full == full)
            .filter(|(_, interface)| major.is_none_or(|major| major == interface.major.to_string()))
            .min_by_key(|(_, interface)| interface.major)
            .map(|(id, _)| id)
            .ok_or_else(|| Problem::new(format!("no pack defines this version of the interface `{text}`")))
    }

    /// Whether any interface or kind has this name. It spares a caller who needs no error the search for a
    /// suggestion.
    pub(crate) fn has_name(&self, text: &str) -> bool {
        let interfaces = self.interfaces().map(|(_, interface)| &interface.name);
        let mut names = interfaces.chain(self.kinds().map(|(_, kind)| &kind.name));
        names.any(|name| name.short == text || name.full == text)
    }

    /// Finds what `with` can give to an object: a capacity, or a relation over its own parts.
    pub fn find_capacity(&self, from: PackId, text: &str) -> Result<KindId, Problem> {
        let all =
            self.kinds().filter(|(_, kind)| kind.is_given_by_content()).map(|(id, kind)| (id, &kind.name));
        self.resolve("capacity", from, text, all)
    }

    pub fn find_relation(&self, from: PackId, text: &str) -> Result<KindId, Problem> {
        let all = self.kinds().filter(|(_, kind)| kind.is_relation()).map(|(id, kind)| (id, &kind.name));
        self.resolve("relation", from, text, all)
    }
}
