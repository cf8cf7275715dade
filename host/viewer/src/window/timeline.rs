//! Pause, step and speed, and the bar that scrubs through the run.

use kiss3d::egui::{self, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};
use storm_protocol::{Clock, Command, Entry, TICKS_PER_SECOND, Tone, clock};

use super::widgets::{button, trace_widget};
use super::{Viewer, theme};

const SPEEDS: [f32; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0];
/// The bar spans this many seconds at first, and doubles when the run outgrows it. Growing steadily would
/// move it under the pointer.
const FIRST_SPAN: u64 = 30;

impl Viewer {
    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let tick = self.player.frame().tick;
        let time = self.player.frame().clock.clone();
        let stage = self.player.stage().clone();
        ui.horizontal(|ui| {
            if time.is_locked {
                ui.disable();
            }
            let toggle = stage.text(if time.is_paused { "play" } else { "pause" });
            let buttons = [
                ("⏴", stage.text("tick-back"), Command::Step(-1)),
                (toggle, stage.text("key-space"), Command::Pause(!time.is_paused)),
                ("⏵", stage.text("tick-on"), Command::Step(1)),
            ];
            for (position, (text, help, command)) in buttons.into_iter().enumerate() {
                ui.spacing_mut().interact_size.x = 0.0;
                let is_main = position == 1;
                if time.is_present_only && !is_main {
                    continue;
                }
                let size = vec2(if is_main { 70.0 } else { 28.0 }, 22.0);
                let layout = egui::Layout::centered_and_justified(egui::Direction::TopDown);
                let add = |ui: &mut Ui| button(ui, text, is_main && time.is_paused);
                if ui.allocate_ui_with_layout(size, layout, add).inner.on_hover_text(help).clicked() {
                    self.player.send(command);
                }
            }
            let speeds = egui::ComboBox::from_id_salt("speed").width(64.0);
            speeds.selected_text(format!("{}×", time.speed)).show_ui(ui, |ui| {
                for speed in SPEEDS {
                    if ui.selectable_label(speed == time.speed, format!("{speed}×")).clicked() {
                        self.player.send(Command::Speed(speed));
                    }
                }
            });
            ui.add_sized([56.0, 22.0], egui::Label::new(clock(tick)));
            self.bar(ui, tick, &time);
        });
    }

    fn bar(&mut self, ui: &mut Ui, tick: u64, time: &Clock) {
        let (response, painter) =
            ui.allocate_painter(vec2(ui.available_width(), 26.0), Sense::click_and_drag());
        let track = response.rect.shrink2(vec2(8.0, 4.0));
        let unit = FIRST_SPAN * u64::from(TICKS_PER_SECOND);
        let span = unit * (time.last - time.first).div_ceil(unit).next_power_of_two();
        let x_of =
            |tick: u64| track.left() + track.width() * tick.saturating_sub(time.first) as f32 / span as f32;
        let tick_at = |at: Pos2| {
            (time.first + ((at.x - track.left()) / track.width() * span as f32).round() as u64).min(time.last)
        };
        painter.rect_filled(track, 3.0, theme::SUNKEN);
        painter.rect_filled(track.with_max_x(x_of(time.last)), 3.0, theme::RAISED);
        let mut marked = f32::MIN;
        let entries = || self.player.playback.log.iter().filter(|entry| entry.tone != Tone::Answer);
        for entry in entries() {
            let inset = if entry.tone == Tone::Heading { 0.0 } else { 5.0 };
            if entry.tone != Tone::Action || x_of(entry.tick) > marked + 1.0 {
                marked = x_of(entry.tick);
                let stroke = Stroke::new(1.5, theme::tone(entry.tone).gamma_multiply(0.8));
                painter.vline(marked, track.y_range().shrink(inset), stroke);
            }
        }
        let handle = Rect::from_center_size(pos2(x_of(tick), track.center().y), vec2(7.0, 26.0));
        painter.rect_filled(handle, 3.0, theme::ACCENT);
        trace_widget(ui, "timeline", "start", track.left_center());

        if let Some(at) = response.interact_pointer_pos().filter(|_| !time.is_present_only) {
            if self.scrubbing.is_none() {
                self.scrubbing = Some(time.is_paused);
                self.player.send(Command::Pause(true));
            }
            self.player.send(Command::Seek(tick_at(at)));
        } else if let Some(was_paused) = self.scrubbing.take() {
            // After scrubbing into the past the run stays paused, so that the user has time to act
            // differently.
            self.player.send(Command::Pause(was_paused || tick < time.last));
        }
        if let Some(at) = response.hover_pos() {
            let near = entries().filter(|entry| (x_of(entry.tick) - at.x).abs() < 6.0);
            let nearest = near.min_by_key(|entry| entry.tick.abs_diff(tick_at(at)));
            let text = nearest.map_or("", |Entry { text, .. }| text);
            response.on_hover_text_at_pointer(format!("{}  {text}", clock(tick_at(at))));
        }
    }
}
