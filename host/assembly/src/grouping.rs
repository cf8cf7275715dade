//! Decides which nodes of a model make up each part, and which part is the base.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use storm_model::{Model, is_made_up};

use crate::{Choices, Part, Vocabulary};

/// The nodes of one part.
#[derive(Clone)]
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
    choices: &'a Choices,
    /// Each node that is locked into another part, with that part's first node.
    joined: BTreeMap<usize, usize>,
}

impl<'a> Grouping<'a> {
    pub(crate) fn new(model: &'a Model, words: &Vocabulary, choices: &'a Choices) -> Self {
        let mut counts = vec![0; model.nodes.len()];
        let drawn = model.order.iter().filter(|node| model.nodes[**node].has_faces());
        drawn.flat_map(|node| model.with_parents(*node)).for_each(|node| counts[node] += 1);
        let mut grouping =
            Self { model, counts, whole: choices.whole.clone(), choices, joined: BTreeMap::new() };
        let is_whole = |node: &usize| {
            grouping.is_sub_assembly(*node)
                && (words.is_unit(model.part_name(*node)) || grouping.is_product(*node))
        };
        let bought: Vec<_> = model.order.iter().copied().filter(is_whole).collect();
        grouping.whole.extend(bought);
        // What is used more than once under a catalogue number, such as `XL-330`, is likely to be bought in too.
        let is_catalogued = |node: &usize| {
            let is_number = |word: &str| {
                word.contains(char::is_alphabetic) && word.chars().filter(char::is_ascii_digit).count() >= 3
            };
            grouping.is_flat(*node)
                && grouping.counts[*node] > 3
                && model.part_name(*node).split(' ').any(is_number)
                && grouping.namesakes(*node).len() > 1
        };
        let bought: Vec<_> = model.order.iter().copied().filter(is_catalogued).collect();
        grouping.whole.extend(bought);
        grouping
    }

    fn is_sub_assembly(&self, node: usize) -> bool {
        let tops = self.model.order.iter().take_while(|top| self.model.nodes[**top].parent.is_none());
        self.counts[node] > 1
            && self.counts[node] < tops.map(|top| self.counts[*top]).sum()
            && !self.choices.apart.contains(&node)
    }

    /// Exporters name a product's bodies `SOLID`, and such a product is one part.
    fn is_product(&self, node: usize) -> bool {
        let is_body = |child: &usize| {
            let child = &self.model.nodes[*child];
            child.children.is_empty()
                && ["solid", "shell", "compound"].contains(&child.name.to_lowercase().as_str())
        };
        !is_made_up(&self.model.nodes[node].name) && self.model.nodes[node].children.iter().all(is_body)
    }

    /// Whether a node is a sub-assembly that has none within it.
    fn is_flat(&self, node: usize) -> bool {
        let is_single = |child: &usize| self.counts[*child] <= 1 || self.is_product(*child);
        self.is_sub_assembly(node) && self.model.nodes[node].children.iter().all(is_single)
    }

    /// A sub-assembly's copies, itself included. Exporters may put a counter after their names.
    fn namesakes(&self, unit: usize) -> Vec<usize> {
        let stem = |node: usize| self.name(node).split(['<', ':', '(']).next().unwrap_or_default().to_owned();
        let is_copy = |node: &usize| {
            *node == unit
                || (self.counts[*node] == self.counts[unit]
                    && !stem(unit).is_empty()
                    && stem(*node) == stem(unit))
        };
        self.model
            .order
            .iter()
            .copied()
            .filter(|node| self.model.nodes[*node].children.len() > 1)
            .filter(is_copy)
            .collect()
    }

    /// The nearest name that a designer gave to a node, or to a node above it that holds nothing else.
    fn name(&self, node: usize) -> String {
        let alone =
            self.model.with_parents(node).take_while(|above| self.counts[*above] == self.counts[node]);
        alone
            .map(|above| self.model.part_name(above))
            .find(|name| !is_made_up(name))
            .unwrap_or_default()
            .to_owned()
    }

    /// The first node of the part that a node is locked into, or else the node itself.
    fn first_node(&self, node: usize) -> usize {
        std::iter::successors(Some(node), |node| self.joined.get(node).copied()).last().unwrap_or(node)
    }

    /// The outermost node that is taken as one part with this one, or else the node itself.
    fn top(&self, node: usize) -> usize {
        let is_whole = |above: &usize| {
            self.whole.contains(above) || self.choices.joined.iter().any(|nodes| nodes.contains(above))
        };
        self.model.with_parents(node).filter(is_whole).last().unwrap_or(node)
    }

    /// Each node that the author has joined to another, with the first node of their part.
    fn chosen_joins(&self) -> BTreeMap<usize, usize> {
        let mut firsts = BTreeMap::new();
        for nodes in &self.choices.joined {
            let tops = nodes.iter().map(|node| self.top(*node));
            let parts: Vec<_> = tops.map(|top| *firsts.entry(top).or_insert(top)).collect();
            firsts.values_mut().filter(|first| parts.contains(first)).for_each(|first| *first = parts[0]);
        }
        firsts
    }

    pub(crate) fn groups(&self) -> Vec<Group> {
        let (model, chosen) = (self.model, self.chosen_joins());
        let mut groups = BTreeMap::new();
        for mesh in model.order.iter().copied().filter(|node| model.nodes[*node].has_faces()) {
            let top = self.top(mesh);
            let first = self.first_node(chosen.get(&top).copied().unwrap_or(top));
            // A skinned mesh is one surface over many nodes, so it cannot be taken apart.
            let first =
                if model.is_skinned() { groups.keys().next().copied().unwrap_or(first) } else { first };
            let group = groups.entry(first).or_insert_with(|| Group {
                name: self.name(first),
                nodes: vec![first],
                meshes: Vec::new(),
                is_unit: self.whole.contains(&first),
                captives: Vec::new(),
            });
            group.meshes.push(mesh);
            if !group.nodes.contains(&top) {
                group.nodes.push(top);
                let is_captive = !model.is_skinned() && chosen.get(&top) != Some(&first);
                group.captives.extend(is_captive.then(|| self.name(top)));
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
            match common.filter(|node| self.is_flat(*node)) {
                Some(unit) => self.whole.extend([vec![unit], self.namesakes(unit)].concat()),
                None if one.is_base || other.is_base => {}
                None => {
                    loose.push(if one.body.volume < other.body.volume { (one, other) } else { (other, one) })
                }
            }
        }
        if self.whole.len() + self.joined.len() > before {
            self.joined.clear();
            return true;
        }
        for (small, large) in loose {
            let [small, large] = [small, large].map(|part| self.first_node(part.group.nodes[0]));
            self.joined.extend((small != large).then_some((small, large)));
        }
        self.whole.len() + self.joined.len() > before
    }
}

/// The base is the part with the largest box, unless the author has chosen. One that is low down counts for more.
pub(crate) fn choose_base(model: &Model, parts: &mut [Part], chosen: &BTreeSet<usize>) {
    for part in parts.iter_mut() {
        part.is_base = part
            .group
            .meshes
            .iter()
            .flat_map(|mesh| model.with_parents(*mesh))
            .any(|node| chosen.contains(&node));
    }
    let top = parts.iter().map(|part| part.body.bounds.high.y).fold(f32::MIN_POSITIVE, f32::max);
    let score = |part: &Part| {
        let size = part.body.bounds.size();
        size.max(Vec3::splat(0.15 * size.max_element())).element_product()
            * (2.0 - 1.5 * part.body.bounds.low.y / top)
    };
    if !parts.iter().any(|part| part.is_base)
        && let Some(base) = parts.iter_mut().rev().max_by(|one, other| score(one).total_cmp(&score(other)))
    {
        base.is_base = true;
    }
}
