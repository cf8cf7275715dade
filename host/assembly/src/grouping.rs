//! Decides which nodes of a model make up each part, and which part is the base.

use std::collections::{BTreeMap, BTreeSet};

use storm_model::{Model, is_made_up};

use crate::{Part, Vocabulary};

/// The nodes of one part.
pub struct Group {
    /// Empty if the file gives it none.
    pub name: String,
    /// Each stands for the nodes below it too, except those of other parts.
    pub nodes: Vec<usize>,
    pub(crate) meshes: Vec<usize>,
    /// It is a sub-assembly that is taken as one part.
    pub is_unit: bool,
    /// The names of the parts that cannot be got out of it.
    pub captives: Vec<String>,
}

pub(crate) struct Grouping<'a> {
    model: &'a Model,
    /// How many meshes each node has in it and below it.
    counts: Vec<usize>,
    whole: BTreeSet<usize>,
    /// Each node that is locked into another part, with that part's first node.
    joined: BTreeMap<usize, usize>,
}

impl<'a> Grouping<'a> {
    pub(crate) fn new(model: &'a Model, words: &Vocabulary, chosen: &BTreeSet<usize>) -> Self {
        let mut counts = vec![0; model.nodes.len()];
        let drawn = model.order.iter().filter(|node| !model.nodes[**node].surfaces.is_empty());
        drawn.flat_map(|node| model.with_parents(*node)).for_each(|node| counts[node] += 1);
        let mut grouping = Self { model, counts, whole: chosen.clone(), joined: BTreeMap::new() };
        // Exporters name a product's bodies `SOLID`, and such a product is one part.
        let is_product = |node: usize| {
            let is_body = |child: &usize| {
                let child = &model.nodes[*child];
                child.children.is_empty() && ["solid", "shell", "compound"].contains(&child.name.to_lowercase().as_str())
            };
            !is_made_up(&model.nodes[node].name) && model.nodes[node].children.iter().all(is_body)
        };
        let is_whole = |node: &usize| grouping.is_sub_assembly(*node) && (words.is_unit(model.part_name(*node)) || is_product(*node));
        let bought: Vec<_> = model.order.iter().copied().filter(is_whole).collect();
        grouping.whole.extend(bought);
        grouping
    }

    fn is_sub_assembly(&self, node: usize) -> bool {
        let tops = self.model.order.iter().take_while(|top| self.model.nodes[**top].parent.is_none());
        self.counts[node] > 1 && self.counts[node] < tops.map(|top| self.counts[*top]).sum()
    }

    /// The nearest name that a designer gave to a node, or to a node above it that holds nothing else.
    fn name(&self, node: usize) -> String {
        let alone = self.model.with_parents(node).take_while(|above| self.counts[*above] == self.counts[node]);
        alone.map(|above| self.model.part_name(above)).find(|name| !is_made_up(name)).unwrap_or_default().to_owned()
    }

    pub(crate) fn groups(&self) -> Vec<Group> {
        let model = self.model;
        let mut groups = BTreeMap::new();
        for mesh in model.order.iter().copied().filter(|node| !model.nodes[*node].surfaces.is_empty()) {
            let own = model.with_parents(mesh).filter(|above| self.whole.contains(above)).last().unwrap_or(mesh);
            let first = std::iter::successors(Some(own), |node| self.joined.get(node).copied()).last().unwrap_or(own);
            // A skinned mesh is one surface over many nodes, so it cannot be taken apart.
            let first = if model.is_skinned() { groups.keys().next().copied().unwrap_or(first) } else { first };
            let group = groups.entry(first).or_insert_with(|| Group {
                name: self.name(first),
                nodes: vec![first],
                meshes: Vec::new(),
                is_unit: self.whole.contains(&first),
                captives: Vec::new(),
            });
            group.meshes.push(mesh);
            if !group.nodes.contains(&own) {
                group.nodes.push(own);
                group.captives.extend((!model.is_skinned()).then(|| self.name(own)));
            }
        }
        groups.into_values().collect()
    }

    /// Makes one part of each pair that nothing can separate, or of the small sub-assembly that holds both. Returns
    /// whether anything changed.
    pub(crate) fn join(&mut self, parts: &[Part], locked: &[(usize, usize)]) -> bool {
        let (model, before) = (self.model, self.whole.len() + self.joined.len());
        let mut loose = Vec::new();
        for (one, other) in locked.iter().map(|(one, other)| (&parts[*one], &parts[*other])) {
            let above: Vec<_> = model.with_parents(one.group.nodes[0]).collect();
            let common = model.with_parents(other.group.nodes[0]).find(|node| above.contains(node));
            let is_flat = |node: &usize| {
                let is_single = |child: &usize| self.counts[*child] <= 1 || self.whole.contains(child);
                self.is_sub_assembly(*node) && model.nodes[*node].children.iter().all(is_single)
            };
            match common.filter(is_flat) {
                Some(unit) => {
                    let is_copy = |node: &usize| self.counts[*node] == self.counts[unit] && !self.name(unit).is_empty() && self.name(*node) == self.name(unit);
                    let copies: Vec<_> = model.order.iter().copied().filter(is_copy).collect();
                    self.whole.extend(copies.into_iter().chain([unit]));
                }
                None if one.is_base || other.is_base => {}
                None => loose.push(if one.body.volume < other.body.volume { (one, other) } else { (other, one) }),
            }
        }
        if self.whole.len() + self.joined.len() > before {
            self.joined.clear();
            return true;
        }
        for (small, large) in loose {
            let first = |node: usize| std::iter::successors(Some(node), |node| self.joined.get(node).copied()).last().unwrap_or(node);
            let [small, large] = [small, large].map(|part| first(part.group.nodes[0]));
            self.joined.extend((small != large).then_some((small, large)));
        }
        self.whole.len() + self.joined.len() > before
    }
}

/// The base is the part with the largest box, unless the author has chosen. One that is low down counts for more.
pub(crate) fn choose_base(model: &Model, parts: &mut [Part], chosen: &BTreeSet<usize>) {
    for part in parts.iter_mut() {
        part.is_base = part.group.meshes.iter().flat_map(|mesh| model.with_parents(*mesh)).any(|node| chosen.contains(&node));
    }
    let top = parts.iter().map(|part| part.body.bounds.high.y).fold(f32::MIN_POSITIVE, f32::max);
    let score = |part: &Part| {
        let size = part.body.bounds.size();
        size.max(glam::Vec3::splat(0.15 * size.max_element())).element_product() * (2.0 - 1.5 * part.body.bounds.low.y / top)
    };
    if !parts.iter().any(|part| part.is_base)
        && let Some(base) = parts.iter_mut().rev().max_by(|one, other| score(one).total_cmp(&score(other)))
    {
        base.is_base = true;
    }
}
