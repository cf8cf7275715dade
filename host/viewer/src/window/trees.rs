//! The panel of an agent's trees: their nodes, their blackboards and the breakpoints.

use std::collections::BTreeMap;

use kiss3d::egui::text::{LayoutJob, TextWrapping};
use kiss3d::egui::{self, Color32, FontId, Rect, RichText, Sense, Stroke, TextFormat, Ui, vec2};
use storm_protocol::{Command, ThingId, Tree, TreeNode, Trees, When};

use super::toolbar::button;
use super::{Viewer, theme, trace_widget};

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
    /// A node, whether it is unfolded (`None` if it has no children), and whether its parent is running.
    Node(&'a TreeNode, Option<bool>, bool),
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
            lines.push(Line::Node(node, below().next().map(|_| is_unfolded), is_current));
            are_active.push(node.is_active);
        }
    }
}

impl Viewer {
    /// Makes the panel show the agent that was last clicked or played.
    pub(super) fn choose_agent(&mut self, actor: Option<ThingId>, selected: Option<ThingId>) {
        let stage = &self.scene.stage;
        let is_agent = |thing: &ThingId| stage.agents.contains(thing) || stage.actors.contains(thing);
        let picked = self.watch.selected.filter(|thing| Some(*thing) != selected).filter(is_agent);
        let played = self.watch.actor.filter(|thing| Some(*thing) != actor);
        self.trees.agent =
            played.or(picked).or(self.trees.agent).or(self.watch.actor).or(stage.agents.first().copied());
        let wanted = self.trees.agent.filter(|_| self.trees.is_open);
        if std::mem::replace(&mut self.trees.asked, wanted) != wanted {
            self.playback.send(Command::Trees(wanted));
        }
    }

    pub(super) fn tree_panel(&mut self, ui: &mut Ui) {
        let frame = self.playback.frame().clone();
        let Some(trees) = &frame.trees else { return };
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal(|ui| {
            self.trees.is_open &= !ui.small_button("×").clicked();
            let title = ui.add(egui::Label::new(RichText::new(self.label(trees.agent)).heading()).truncate());
            trace_widget(ui, "agent", self.label(trees.agent), title.rect.center());
        });
        egui::Panel::bottom("blackboard")
            .frame(egui::Frame::NONE)
            .resizable(false)
            .exact_size(0.33 * ui.available_height())
            .show(ui, |ui| {
                egui::ScrollArea::vertical().id_salt("entries").auto_shrink(false).show(ui, |ui| {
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
        egui::ScrollArea::vertical().id_salt("nodes").auto_shrink(false).show(ui, |ui| {
            for line in lines {
                match line {
                    Line::Title(tree) => title(ui, tree),
                    Line::Node(node, fold, is_current) => self.node(ui, trees, node, (fold, is_current)),
                }
            }
        });
    }

    fn node(
        &mut self,
        ui: &mut Ui,
        trees: &Trees,
        node: &TreeNode,
        (fold, is_current): (Option<bool>, bool),
    ) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
        let is_hit = trees.hit.as_ref() == Some(&node.place);
        let revealed = is_hit.then(|| (self.playback.frame().tick, self.playback.frame().take));
        if is_hit && std::mem::replace(&mut self.trees.revealed, revealed) != revealed {
            response.scroll_to_me(Some(egui::Align::Center));
        }
        if !ui.is_rect_visible(rect) {
            return;
        }
        let when = trees
            .breakpoints
            .iter()
            .find(|breakpoint| breakpoint.place == node.place)
            .map(|breakpoint| breakpoint.when);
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
        describe(ui, rect, node, (fold, is_current));
        trace_widget(ui, "node", &format!("{} {}", node.title, node.status), dot);
        if is_hit {
            trace_widget(ui, "hit", &node.title, dot);
        }
        let click = response.interact_pointer_pos().filter(|_| response.clicked());
        match (click.map(|at| at.x < rect.left() + GUTTER), fold) {
            (Some(false), Some(is_unfolded)) => {
                _ = self.trees.unfolded.insert(node.place.clone(), !is_unfolded)
            }
            (Some(_), _) => {
                let when = when.xor(Some(When::Starts));
                self.playback.send(Command::Break { place: node.place.clone(), when });
            }
            (None, _) => {}
        }
        response.on_hover_text([node.source.as_str(), &node.ports].join("\n").trim_end());
    }

    fn breakpoints(&self, ui: &mut Ui, trees: &Trees) {
        theme::caption(ui, "Breakpoints");
        for breakpoint in &trees.breakpoints {
            ui.horizontal(|ui| {
                let set = |when: Option<When>| {
                    self.playback.send(Command::Break { place: breakpoint.place.clone(), when });
                };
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
            self.playback.send(Command::BackToBreak);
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
fn describe(ui: &Ui, rect: Rect, node: &TreeNode, (fold, is_current): (Option<bool>, bool)) {
    let strength: f32 = if is_current { 1.0 } else { 0.55 };
    let font = FontId::proportional(12.5);
    let status = color(&node.status).gamma_multiply(strength);
    let status_text = if node.status == "IDLE" { String::new() } else { node.status.to_lowercase() };
    let right = rect.right_center() - vec2(10.0, 0.0);
    let taken =
        ui.painter().text(right, egui::Align2::RIGHT_CENTER, status_text, FontId::proportional(11.0), status);
    let indent = (INDENT * node.depth as f32).min(0.45 * rect.width());
    let left = rect.left_center() + vec2(GUTTER + indent + 11.0, 0.0);
    if let Some(is_unfolded) = fold {
        let arrow = if is_unfolded { "⏷" } else { "⏵" };
        ui.painter().text(left, egui::Align2::RIGHT_CENTER, arrow, FontId::proportional(11.0), theme::MUTED);
    }
    let title_color = if node.is_active { status } else { theme::TEXT.gamma_multiply(strength) };
    let mut job = LayoutJob::single_section(node.title.clone(), TextFormat::simple(font, title_color));
    job.append(
        &node.ports,
        5.0,
        TextFormat::simple(FontId::proportional(11.5), theme::MUTED.gamma_multiply(strength)),
    );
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
            let shown = ui.add(egui::Label::new(RichText::new(value).small()).wrap());
            trace_widget(ui, "entry", &format!("{name} {value}"), shown.rect.center());
        });
    }
}
