//! The panel of an agent's trees: their nodes, their blackboards and the breakpoints.

use std::collections::BTreeMap;

use kiss3d::egui::text::{LayoutJob, TextWrapping};
use kiss3d::egui::{self, Color32, FontId, Rect, RichText, Sense, Stroke, Ui, vec2};
use storm_protocol::{Command, ThingId, Tree, TreeNode, Trees, When};

use super::widgets::{add_traced, button, scroll_area, trace_widget, wrapped};
use super::{Viewer, theme};

const ROW: f32 = 18.0;
const GUTTER: f32 = 18.0;
const INDENT: f32 = 9.0;

#[derive(Default)]
pub(super) struct TreePanel {
    pub(super) is_open: bool,
    pub(super) agent: Option<ThingId>,
    /// The agent whose trees were last requested.
    pub(super) asked: Option<ThingId>,
    /// The user's choices, by node place. Without one, a subtree is folded while it is not running.
    unfolded: BTreeMap<String, bool>,
    /// The tick and the take of the last breakpoint hit that was scrolled to.
    revealed: Option<(u64, u32)>,
}

enum Line<'a> {
    Title(&'a Tree),
    Node(Row<'a>),
}

#[derive(Clone, Copy)]
struct Row<'a> {
    node: &'a TreeNode,
    /// Whether the node is unfolded, or `None` if it has no children.
    fold: Option<bool>,
    /// Whether its parent is running.
    is_current: bool,
}

fn color(status: &str) -> Color32 {
    match status {
        "RUNNING" => theme::ACCENT,
        "SUCCESS" => theme::GOOD,
        "FAILURE" => theme::ERROR,
        "STOPPING" => theme::LINK,
        _ => theme::MUTED,
    }
}

impl TreePanel {
    fn lines<'a>(&self, tree: &'a Tree, hit: Option<&str>, lines: &mut Vec<Line<'a>>) {
        lines.push(Line::Title(tree));
        let mut folded_at = usize::MAX;
        let mut are_active = Vec::new();
        let hit = tree.nodes.iter().position(|node| Some(node.place.as_str()) == hit);
        for (position, node) in tree.nodes.iter().enumerate() {
            if node.depth > folded_at {
                continue;
            }
            let below = || tree.nodes[position + 1..].iter().take_while(|other| other.depth > node.depth);
            let holds_hit = hit.is_some_and(|hit| hit > position && hit <= position + below().count());
            let chosen = self.unfolded.get(&node.place).copied();
            let is_unfolded = holds_hit || chosen.unwrap_or(!node.is_subtree || node.is_active);
            folded_at = if is_unfolded { usize::MAX } else { node.depth };
            are_active.truncate(node.depth);
            let is_current = are_active.last().is_none_or(|is_active| *is_active);
            lines.push(Line::Node(Row { node, fold: below().next().map(|_| is_unfolded), is_current }));
            are_active.push(node.is_active);
        }
    }
}

impl Viewer {
    /// Makes the panel show the agent that was last clicked or played.
    pub(super) fn choose_agent(&mut self, actor: Option<ThingId>, selected: Option<ThingId>) {
        let stage = self.player.stage();
        let watch = self.player.watch;
        let is_agent = |thing: &ThingId| stage.agents.contains(thing) || stage.actors.contains(thing);
        let picked = watch.selected.filter(|thing| Some(*thing) != selected).filter(is_agent);
        let played = watch.actor.filter(|thing| Some(*thing) != actor);
        self.trees.agent =
            played.or(picked).or(self.trees.agent).or(watch.actor).or(stage.agents.first().copied());
        let wanted = self.trees.agent.filter(|_| self.trees.is_open);
        if std::mem::replace(&mut self.trees.asked, wanted) != wanted {
            self.player.send(Command::Trees(wanted));
        }
    }

    pub(super) fn tree_panel(&mut self, ui: &mut Ui) {
        let frame = self.player.frame().clone();
        let Some(trees) = &frame.trees else { return };
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal(|ui| {
            self.trees.is_open &= !ui.small_button("×").clicked();
            let agent = self.player.label(trees.agent);
            add_traced(ui, "agent", agent, egui::Label::new(RichText::new(agent).heading()).truncate());
        });
        theme::footer("blackboard", 0).exact_size(0.33 * ui.available_height()).show(ui, |ui| {
            scroll_area("entries").show(ui, |ui| {
                self.breakpoints(ui, trees);
                trees.trees.iter().for_each(|tree| blackboard(ui, tree));
            });
        });
        if trees.trees.is_empty() {
            ui.weak("No tree of its own, and in no event. Click somebody else to see theirs.");
        }
        let mut lines = Vec::new();
        trees.trees.iter().for_each(|tree| self.trees.lines(tree, trees.hit.as_deref(), &mut lines));
        ui.spacing_mut().item_spacing.y = 0.0;
        scroll_area("nodes").show(ui, |ui| {
            for line in lines {
                match line {
                    Line::Title(tree) => title(ui, tree),
                    Line::Node(row) => self.node(ui, trees, row),
                }
            }
        });
    }

    fn node(&mut self, ui: &mut Ui, trees: &Trees, row: Row<'_>) {
        let node = row.node;
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
        let is_hit = trees.hit.as_ref() == Some(&node.place);
        let revealed = is_hit.then(|| (self.player.frame().tick, self.player.frame().take));
        if is_hit && std::mem::replace(&mut self.trees.revealed, revealed) != revealed {
            response.scroll_to_me(Some(egui::Align::Center));
        }
        if !ui.is_rect_visible(rect) {
            return;
        }
        let breakpoint = trees.breakpoints.iter().find(|breakpoint| breakpoint.place == node.place);
        let when = breakpoint.map(|breakpoint| breakpoint.when);
        let fill = match (is_hit, response.hovered()) {
            (true, _) => ui.visuals().selection.bg_fill,
            (_, true) => theme::RAISED,
            _ if node.is_active => theme::SUNKEN,
            _ => Color32::TRANSPARENT,
        };
        ui.painter().rect_filled(rect, 0.0, fill);
        let dot = rect.left_center() + vec2(GUTTER / 2.0, 0.0);
        if when.is_some() || response.hovered() {
            let fill = if when.is_some() { theme::ERROR } else { Color32::TRANSPARENT };
            ui.painter().circle(dot, 4.5, fill, Stroke::new(1.0, theme::ERROR));
        }
        describe(ui, rect, row);
        trace_widget(ui, "node", &format!("{} {}", node.title, node.status), dot);
        if is_hit {
            trace_widget(ui, "hit", &node.title, dot);
        }
        if let Some(click) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let place = node.place.clone();
            match row.fold.filter(|_| click.x >= rect.left() + GUTTER) {
                Some(is_unfolded) => _ = self.trees.unfolded.insert(place, !is_unfolded),
                None => self.player.send(Command::Break { place, when: when.xor(Some(When::Starts)) }),
            }
        }
        response.on_hover_text([node.source.as_str(), &node.ports].join("\n").trim_end());
    }

    fn breakpoints(&self, ui: &mut Ui, trees: &Trees) {
        theme::caption(ui, "Breakpoints");
        for breakpoint in &trees.breakpoints {
            ui.horizontal(|ui| {
                let set = |when| self.player.send(Command::Break { place: breakpoint.place.clone(), when });
                ui.spacing_mut().button_padding = vec2(4.0, 0.0);
                ui.small_button("×").clicked().then(|| set(None));
                for when in When::ALL {
                    button(ui, when.name(), when == breakpoint.when).clicked().then(|| set(Some(when)));
                }
                let tree = breakpoint.place.split('/').next();
                let node = breakpoint.place.split('/').skip(1).last();
                let name = node.into_iter().chain(tree).collect::<Vec<&str>>().join(" in ");
                ui.add(egui::Label::new(RichText::new(name).small()).truncate());
            });
        }
        if trees.breakpoints.is_empty() {
            ui.label(RichText::new("Click to the left of a node to pause there.").small().weak());
        } else if button(ui, "Back to the last time", false).clicked() {
            self.player.send(Command::BackToBreak);
        }
    }
}

fn title(ui: &mut Ui, tree: &Tree) {
    let note = tree.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
    theme::caption(ui, &format!("{}{}{note}", if tree.is_event { "The event " } else { "" }, tree.title));
    trace_widget(ui, "tree", &tree.title, ui.cursor().left_top());
    ui.add_space(3.0);
}

/// Draws a node's row. A status from before its parent last started is faint.
fn describe(ui: &Ui, rect: Rect, Row { node, fold, is_current }: Row<'_>) {
    let strength = if is_current { 1.0 } else { 0.55 };
    let write = |at, text: &str, color| {
        ui.painter().text(at, egui::Align2::RIGHT_CENTER, text, FontId::proportional(11.0), color)
    };
    let status = color(&node.status).gamma_multiply(strength);
    let status_text = if node.status == "IDLE" { String::new() } else { node.status.to_lowercase() };
    let taken = write(rect.right_center() - vec2(10.0, 0.0), &status_text, status);
    let indent = (INDENT * node.depth as f32).min(0.45 * rect.width());
    let left = rect.left_center() + vec2(GUTTER + indent + 11.0, 0.0);
    if let Some(is_unfolded) = fold {
        write(left, if is_unfolded { "⏷" } else { "⏵" }, theme::MUTED);
    }
    let title_color = if node.is_active { status } else { theme::TEXT.gamma_multiply(strength) };
    let mut job = LayoutJob::single_section(node.title.clone(), theme::format(12.5, title_color));
    job.append(&node.ports, 5.0, theme::format(11.5, theme::MUTED.gamma_multiply(strength)));
    job.wrap = TextWrapping::truncate_at_width(taken.left() - left.x - 6.0);
    let galley = ui.painter().layout_job(job);
    ui.painter().galley(left - vec2(0.0, galley.size().y / 2.0), galley, title_color);
}

fn blackboard(ui: &mut Ui, tree: &Tree) {
    if tree.entries.is_empty() {
        return;
    }
    theme::caption(ui, &format!("Blackboard of {}", tree.title));
    ui.spacing_mut().item_spacing.y = 1.0;
    for (name, value) in &tree.entries {
        ui.horizontal_top(|ui| {
            ui.label(RichText::new(name).small().weak());
            add_traced(ui, "entry", &format!("{name} {value}"), wrapped(RichText::new(value).small()));
        });
    }
}
