//! Trainees who watch their worlds in real time, and act every five seconds.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use storm_world::TICKS_PER_SECOND;

use crate::{Class, Client, Fallible, job_lines};

const WATCHED: Duration = Duration::from_secs(40);
const ACTING_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Activity {
    /// Is measured after an earlier spell of watching, when the pump only holds its pressure.
    Idle,
    Watching,
    Walking,
    /// Each action is judged by the tutor.
    Working,
}

/// What one trainee got.
#[derive(Default)]
pub(crate) struct Service {
    /// The tick of each frame, and the seconds at which it came.
    frames: Vec<(u64, f64)>,
    bytes: usize,
    /// The seconds from each command to its acknowledgement.
    pub(crate) delays: Vec<f64>,
    /// The tick of the last frame before the last acknowledgement.
    pub(crate) acknowledged_tick: u64,
}

impl Service {
    fn share_of_real_time(&self) -> f64 {
        let Some((first, last)) = self.frames.first().zip(self.frames.last()) else { return 0.0 };
        (last.0 - first.0) as f64 / (last.1 - first.1) / f64::from(TICKS_PER_SECOND)
    }
}

impl Activity {
    fn commands(self) -> Box<dyn Iterator<Item = Value>> {
        let is_action = |line: &&str| line.starts_with("ana ");
        match self {
            Self::Idle | Self::Watching => Box::new(std::iter::empty()),
            Self::Walking => Box::new([1, -2].into_iter().cycle().map(|x| json!({ "go": [x, 0, 0.5] }))),
            Self::Working => Box::new(job_lines().filter(is_action).map(|line| json!({ "line": line }))),
        }
    }
}

/// The trainees' first actions are spread evenly over the interval, and `offset` is this one's share of it.
pub(crate) fn attend(
    client: &mut Client,
    activity: Activity,
    offset: f64,
    service: &mut Service,
) -> Fallible<()> {
    let (started, bytes) = (Instant::now(), client.bytes);
    let (mut commands, mut due) =
        ((1_u64..).zip(activity.commands()).peekable(), ACTING_INTERVAL.mul_f64(offset));
    let mut sent = None;
    while started.elapsed() < WATCHED {
        if let Some((number, command)) = commands.next_if(|_| started.elapsed() >= due && sent.is_none()) {
            client.send(json!({ "is": "command", "number": number, "command": command }))?;
            (due, sent) = (due + ACTING_INTERVAL, Some(Instant::now()));
        }
        let until = if sent.is_none() && commands.peek().is_some() { due.min(WATCHED) } else { WATCHED };
        let Some(text) = client.next_within(until.saturating_sub(started.elapsed()))? else { continue };
        if text.starts_with(r#"{"is":"ack""#) {
            service.delays.extend(sent.take().map(|sent| sent.elapsed().as_secs_f64()));
            service.acknowledged_tick = service.frames.last().map_or(0, |(tick, _)| *tick);
        }
        // Parsing whole frames would take the server's cores.
        let digits = text.split_once(r#""tick":"#).and_then(|(_, rest)| rest.split([',', '}']).next());
        if let Some(tick) = digits.filter(|_| text.starts_with(r#"{"is":"frame""#)) {
            service.frames.push((tick.parse()?, started.elapsed().as_secs_f64()));
        }
    }
    service.bytes = client.bytes - bytes;
    Ok(())
}

/// The server's peak resident megabytes and its processor seconds so far. Only Linux tells them in this way.
fn usage(class: &Class) -> Option<(f64, f64)> {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{}/{file}", class.process)).ok();
    let number = |text: &str, place: usize| text.split_whitespace().nth(place)?.parse::<f64>().ok();
    let (status, stat) = (read("status")?, read("stat")?);
    let kibibytes = number(status.split_once("VmHWM:")?.1, 0)?;
    Some((kibibytes * 1024.0 / 1e6, (number(&stat, 13)? + number(&stat, 14)?) / 100.0))
}

pub(crate) fn measure(count: usize, activity: Activity) -> Fallible<()> {
    let class = Class::serve()?;
    let (empty, joined) = (usage(&class), std::sync::OnceLock::new());
    let services = class.all(count, true, |mut client, number| {
        client.resume()?;
        if matches!(activity, Activity::Idle) {
            attend(&mut client, activity, 0.0, &mut Service::default())?;
        }
        joined.get_or_init(|| usage(&class));
        let mut service = Service::default();
        attend(&mut client, activity, number as f64 / count as f64, &mut service).map(|()| service)
    })?;
    let slowest = services.iter().map(Service::share_of_real_time).fold(f64::MAX, f64::min);
    let bytes: usize = services.iter().map(|service| service.bytes).sum();
    let kilobytes = bytes as f64 / WATCHED.as_secs_f64() / count as f64 / 1e3;
    print!(
        "{count} {activity:?}: the slowest keeps {slowest:.2} of real time, and each gets {kilobytes:.3} kB/s"
    );
    if let (Some(empty), Some(Some(joined)), Some(full)) = (empty, joined.get(), usage(&class)) {
        let cores = (full.1 - joined.1) / WATCHED.as_secs_f64();
        print!(" and takes {:.2} MB. The server uses {cores:.3} cores", (full.0 - empty.0) / count as f64);
    }
    let mut delays: Vec<f64> = services.into_iter().flat_map(|service| service.delays).collect();
    delays.sort_by(f64::total_cmp);
    if let Some(slow) = delays.get(delays.len() * 99 / 100) {
        print!(". Of {} commands, 99% are acknowledged in {:.0} ms", delays.len(), slow * 1e3);
    }
    println!(".");
    Ok(())
}
