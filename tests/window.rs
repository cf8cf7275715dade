//! The window itself, on a virtual display, with real mouse and key events.

mod technician;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use image::{Rgb, RgbImage};
use serde_json::Value;

use crate::gltf::textured_cube;
use crate::graphics::{BLUE, GREEN, MAGENTA, RED, can_draw, pure};
use crate::support::{Desk, Stopped, assert_says, skip};

const SIZE: [u32; 2] = [1000, 640];
/// Waiting is counted in frames, so that a slow machine only makes a test slower.
const FRAMES_OF_PATIENCE: u32 = 1500;

struct Window<'a> {
    desk: &'a Desk,
    storm: Stopped,
    lines: Receiver<String>,
    /// What it has logged, other than its layout.
    said: String,
    display: String,
    size: [u32; 2],
    _server: Stopped,
    _turn: MutexGuard<'static, ()>,
}

impl<'a> Window<'a> {
    fn open(desk: &'a Desk, arguments: &[&str]) -> Option<Self> {
        Self::open_sized(desk, arguments, SIZE)
    }

    fn open_sized(desk: &'a Desk, arguments: &[&str], size: [u32; 2]) -> Option<Self> {
        // One at a time, since each takes every core to draw.
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let mut server = Command::new("Xvfb");
        server
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-screen",
                "0",
                &format!("{}x{}x24", size[0], size[1]),
                "-fbdir",
            ])
            .arg(desk.path(""));
        let server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map(Stopped);
        let (Ok(mut server), Ok(_)) = (server, Command::new("xdotool").arg("version").output()) else {
            skip("Xvfb or xdotool is not installed");
            return None;
        };
        let display =
            format!(":{}", BufReader::new(server.0.stdout.take()?).lines().next().unwrap().unwrap());
        let mut storm =
            desk.command(&[arguments, &["--json", "--size", &format!("{}x{}", size[0], size[1])]].concat());
        storm.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        let mut storm = can_draw()
            .then(|| Stopped(storm.env("STORM_LOG", "storm=info,storm_viewer=trace").spawn().unwrap()))?;
        let ((sender, lines), log) = (mpsc::channel(), BufReader::new(storm.0.stderr.take()?));
        std::thread::spawn(move || log.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut window =
            Self { desk, storm, lines, said: String::new(), display, size, _server: server, _turn: turn };
        window.frame();
        window.xdotool("search --name Storm windowfocus");
        Some(window)
    }

    fn xdotool(&self, words: &str) {
        assert!(
            Command::new("xdotool")
                .args(words.split(' '))
                .env("DISPLAY", &self.display)
                .status()
                .unwrap()
                .success()
        );
    }

    /// The layout of the next whole frame.
    fn frame(&mut self) -> Vec<String> {
        let mut layout = Vec::new();
        loop {
            let line = self
                .lines
                .recv_timeout(Duration::from_secs(120))
                .unwrap_or_else(|_| panic!("the window has stopped: {}", self.said));
            match line.strip_prefix("TRACE ") {
                Some(line) if line.starts_with("tick ") => return layout,
                Some(line) => layout.push(line.to_owned()),
                None => self.said += &(line + "\n"),
            }
        }
    }

    /// Lets what has been sent take effect.
    fn settle(&mut self) {
        self.said.extend(self.lines.try_iter().filter(|line| !line.starts_with("TRACE")));
        (0..4).for_each(|_| drop(self.frame()));
    }

    /// Waits until it shows something whose description starts like this, and gives where.
    #[track_caller]
    fn find(&mut self, start: &str) -> [i32; 2] {
        let mut layout = Vec::new();
        for _ in 0..FRAMES_OF_PATIENCE {
            layout = self.frame();
            if let Some(line) = layout.iter().find(|line| line.starts_with(start)) {
                let (x, y) = line.rsplit_once(" at ").unwrap().1.split_once(' ').unwrap();
                return [x, y].map(|number| number.parse().unwrap());
            }
        }
        panic!("it never showed {start}: {layout:#?}");
    }

    fn point_at(&mut self, [x, y]: [i32; 2]) {
        self.xdotool(&format!("mousemove {x} {y}"));
        self.settle();
    }

    fn click_at(&mut self, place: [i32; 2]) {
        self.point_at(place);
        self.xdotool("click 1");
        self.settle();
    }

    #[track_caller]
    fn click(&mut self, start: &str) {
        let mut place = self.find(start);
        // A lesson's camera may still be on its way.
        for _ in 0..FRAMES_OF_PATIENCE {
            self.settle();
            let earlier = std::mem::replace(&mut place, self.find(start));
            if (0..2).all(|axis| earlier[axis].abs_diff(place[axis]) <= 1) {
                break;
            }
        }
        self.click_at(place);
    }

    /// Presses each group of keys in turn.
    fn press(&mut self, groups: &[&str]) {
        for keys in groups {
            self.xdotool(&format!("key {keys}"));
            self.settle();
        }
    }

    /// Whether the next frame shows something whose description starts like this.
    fn has(&mut self, start: &str) -> bool {
        self.frame().iter().any(|line| line.starts_with(start))
    }

    /// Waits until the screen is as wanted.
    #[track_caller]
    fn shows(&mut self, is_wanted: impl Fn(&RgbImage) -> bool) {
        let size = self.size;
        let is_shown = (0..FRAMES_OF_PATIENCE).any(|_| {
            self.frame();
            // The pixels come last in the file, as blue, green, red and one spare byte.
            let file = std::fs::read(self.desk.path("Xvfb_screen0")).unwrap();
            let pixels = &file[file.len() - (4 * size[0] * size[1]) as usize..];
            is_wanted(&RgbImage::from_fn(size[0], size[1], |x, y| {
                Rgb([2, 1, 0].map(|channel| pixels[(4 * (y * size[0] + x)) as usize + channel]))
            }))
        });
        assert!(is_shown, "{}", self.said);
    }

    /// As Ctrl-C does. Gives its `end` event.
    fn close(mut self) -> Value {
        Command::new("sh").args(["-c", &format!("kill -INT {}", self.storm.0.id())]).status().unwrap();
        let last = BufReader::new(self.storm.0.stdout.take().unwrap()).lines().last().unwrap().unwrap();
        assert!(self.storm.0.wait().unwrap().success());
        serde_json::from_str(&last).unwrap()
    }
}

#[test]
fn clicking_through_nailing_gives_the_same_hash_with_no_window() {
    let desk = Desk::new();
    let Some(mut window) =
        Window::open(&desk, &["view", "workshop/nailing", "--write-script", "clicks.script"])
    else {
        return;
    };
    window.click("thing \"plank\"");
    window.find("refusal \"Nail: ana holds no hammer\"");
    window.xdotool("key Escape");
    let hammer = window.find("thing \"hammer\"");
    window.point_at(hammer);
    window.find("hovered \"hammer\"");
    window.click_at(hammer);
    window.click("choice \"Grasp");
    window.find("hand \"holding hammer\"");
    window.click("thing \"plank\"");
    window.click("choice \"Nail");
    window.find("log \"a blow takes nail to 50 mm of 50 mm\"");
    window.find("hand \"holding hammer\"");
    window.click_at([660, 470]);
    window.find("log \"ana walks to [");
    if window.said.contains("(Cpu") {
        assert_says(&window.said, &["at low quality"]);
    }
    let end = window.close();

    let script = std::fs::read_to_string(desk.path("clicks.script")).unwrap();
    assert_says(&script, &["begin ana grasp hammer\n", "begin ana nail plank\n", "begin ana walk to=["]);
    desk.write("checked.script", script + "expect nailed(nail, plank)\n");
    let headless =
        desk.storm(&["run", "workshop/nailing", "--script", "checked.script", "--json"]).exits(0).end();
    assert_eq!((&headless["tick"], &headless["hash"]), (&end["tick"], &end["hash"]));
}

#[test]
fn one_can_scrub_back_and_carry_on_as_someone_else() {
    let desk = Desk::new();
    let Some(mut window) = Window::open(&desk, &["view", "workshop/noise"]) else { return };
    window.click("field \"prompt\"");
    window.press(&["a n a space s w i t c h underscore o f Tab", "space e n g Tab", "Return"]);
    window.find("log \"ana switches engine off\"");
    window.click("timeline \"start\"");
    window.find("button \"Play\"");
    window.click("button \"ben\"");
    window.click("thing \"engine\"");
    window.click("choice \"Switch off");
    window.find("log \"ben switches engine off\"");
    window.click("number \"range\"");
    window.find("plot \"Some(");
    let end = window.close();
    let requests: Vec<&str> = end["script"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|line| line.as_str()?.strip_prefix("begin "))
        .collect();
    assert_eq!(requests, ["ben switch_off engine"]);
}

#[test]
fn the_window_shows_a_placeholder_and_redraws_a_model_when_its_files_are_saved() {
    let scenario = "[objects]\none = { at = [-1, 0, 0], size = [1, 1, 1], look.model = 'one/m.gltf' }\nother = { at = [1, 0, 0], look.model = 'other/m.gltf' }";
    let desk = Desk::with(&[("s.toml", scenario), ("one/m.gltf", "{")]);
    desk.write_model("other", "m.gltf", &textured_cube("skin.png"));
    desk.write_texture("other/skin.png", BLUE);
    let Some(mut window) = Window::open(&desk, &["view", "s.toml"]) else { return };
    let has = |screen: &RgbImage, color| pure(screen, color).len() > 3000;
    window.shows(|screen| has(screen, MAGENTA) && has(screen, BLUE));
    desk.write_texture("one/skin.png", RED);
    desk.write_model("one", "m.gltf", &textured_cube("skin.png"));
    window.shows(|screen| has(screen, RED) && has(screen, BLUE) && !has(screen, MAGENTA));
    desk.write_texture("one/skin.png", GREEN);
    window.shows(|screen| has(screen, GREEN) && has(screen, BLUE) && !has(screen, RED));
    assert_eq!(window.close()["ok"], true);
}

#[test]
fn the_window_follows_edits_and_shows_why_one_is_not_taken() {
    let cube = |name: &str, color: &str, x: i32| {
        format!(
            "objects.{name} = {{ at = [{x}, 0, 0], size = [1, 1, 1], look = {{ shape = 'box', size = [1, 1, 1], color = '{color}', glow = true }} }}\n"
        )
    };
    let scene = format!(
        "cameras.main = {{ at = [0, 2, 6], target = [0, 0.5, 0] }}\nobjects.ana.is = 'human'\n{}",
        cube("one", "#0000ff", 1)
    );
    let desk = Desk::with(&[("s.toml", &scene)]);
    let Some(mut window) = Window::open(&desk, &["view", "s.toml"]) else { return };
    let has = |screen: &RgbImage, color| pure(screen, color).len() > 2000;
    window.click("thing \"ana");
    desk.write("s.toml", scene.clone() + &cube("aaa", "#00ff00", -1));
    window.shows(|screen| has(screen, BLUE) && has(screen, GREEN));
    window.find("log \"reloaded s.toml");
    desk.write("s.toml", scene.clone() + "objects.aaa.is = 'hamer'\n\n");
    window.find("banner \"s.toml:4: unknown type `hamer`");
    window.shows(|screen| has(screen, BLUE) && has(screen, GREEN));
    desk.write("s.toml", "objects.zoe.is = 'human'");
    window.shows(|screen| !has(screen, BLUE) && !has(screen, GREEN));
    window.find("button \"zoe");
    assert_eq!(window.close()["ok"], true);
}

#[test]
fn a_click_beside_a_node_pauses_the_run_there() {
    let body = "<Sequence><Sleep name='rest' msec='300'/><Script name='count' code='laps += 1'/></Sequence>";
    let scene = "objects.ana = { is = 'human', behavior = { tree = 'T', with.laps = 0 } }";
    let desk = crate::trees::pack(&crate::trees::xml(body, ""), scene);
    let Some(mut window) = Window::open(&desk, &["view", "s.toml"]) else { return };
    window.click("button \"Trees\"");
    window.find("node \"rest RUNNING\"");
    window.click("node \"count");
    window.find("hit \"count\"");
    let laps =
        |window: &mut Window<'_>| window.frame().into_iter().find(|line| line.starts_with("entry")).unwrap();
    let before = laps(&mut window);
    window.click("button \"Back to the last time\"");
    window.find("hit \"count\"");
    assert_ne!(laps(&mut window), before);
}
