//! One file of trees, in BehaviorTree.CPP's format 4 or 3.

use std::ops::Range;
use std::sync::Arc;

use storm_world::Problem;

use crate::xml::{Attribute, Element};

/// A parsed file of trees.
pub struct TreeFile {
    pub(crate) name: Arc<str>,
    pub(crate) is_version_3: bool,
    root: Element,
}

/// An attribute's text, and its span in the file.
pub struct SpannedText<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
}

impl<'a> From<&'a Attribute> for SpannedText<'a> {
    fn from(attribute: &'a Attribute) -> Self {
        Self { text: attribute.value.trim(), span: attribute.span.clone() }
    }
}

impl TreeFile {
    pub fn parse(name: &str, text: &str) -> Result<Self, Problem> {
        let root = Element::parse(text)?;
        if root.tag != "root" {
            return Err(root.problem(format!("a file of trees starts with `<root>`, not `<{}>`", root.tag)));
        }
        const SECTIONS: [&str; 3] = ["BehaviorTree", "include", "TreeNodesModel"];
        // An old tutorial of BehaviorTree.CPP gave the spelling `TreeNodeModel`, which that library ignores.
        let is_known = |tag: &str| SECTIONS.contains(&tag) || tag == "TreeNodeModel";
        if let Some(unknown) = root.children.iter().find(|child| !is_known(&child.tag)) {
            return Err(Problem::unknown("section", &unknown.tag, SECTIONS).at(unknown.span.clone()));
        }
        let is_version_3 = match root.attribute("BTCPP_format") {
            Some(format) if !["3", "4"].contains(&format.value.trim()) => {
                let message = format!("this file has format {}, and Storm reads 3 and 4", format.value);
                return Err(format.locate(Problem::new(message)));
            }
            format => format.is_none_or(|format| format.value.trim() == "3"),
        };
        let file = Self { name: Arc::from(name), is_version_3, root };
        if let Some(empty) = file.sections("include").find(|include| include.value("path").is_none()) {
            return Err(empty.problem("`<include>` needs a `path`"));
        }
        Ok(file)
    }

    /// Each included path, and the ROS package that it is relative to, if it names one.
    pub fn includes(&self) -> impl Iterator<Item = (SpannedText<'_>, Option<&str>)> {
        self.sections("include")
            .filter_map(|include| Some((include.attribute("path")?.into(), include.value("ros_pkg"))))
    }

    pub fn main_tree(&self) -> Option<SpannedText<'_>> {
        Some(SpannedText::from(self.root.attribute("main_tree_to_execute")?))
            .filter(|main| !main.text.is_empty())
    }

    pub(crate) fn trees(&self) -> impl Iterator<Item = &Element> {
        self.sections("BehaviorTree")
    }

    /// The entries of `TreeNodesModel`, which describe nodes to editors and declare the parameters of
    /// subtrees.
    pub(crate) fn models(&self) -> impl Iterator<Item = &Element> {
        self.sections("TreeNodesModel").flat_map(|section| &section.children)
    }

    fn sections(&self, tag: &'static str) -> impl Iterator<Item = &Element> {
        self.root.children.iter().filter(move |child| child.tag == tag)
    }
}
