//! Kills a server while its whole class is at work, and checks that it has kept each acknowledged command.

use std::time::{Duration, Instant};

use crate::windows::{Activity, Service, attend};
use crate::{Class, Client, Fallible};

const KILLED_AFTER: Duration = Duration::from_secs(22);

pub(crate) fn check(count: usize) -> Fallible<()> {
    let class = Class::serve()?;
    let trainees = class.all(count, true, |mut client, number| {
        let mut service = Service::default();
        client.resume()?;
        let result = std::thread::scope(|scope| {
            if number == 0 {
                scope.spawn(|| {
                    std::thread::sleep(KILLED_AFTER);
                    class.kill();
                });
            }
            attend(&mut client, Activity::Working, number as f64 / count as f64, &mut service)
        });
        result.err().ok_or("a connection has outlasted the server")?;
        Ok((client.welcome["token"].as_str().ok_or("no token")?.to_owned(), service))
    })?;
    let started = Instant::now();
    let class = Class::serve_from(class.data.clone())?;
    let restart = started.elapsed().as_secs_f64();
    let address = class.link.rsplit_once('/').ok_or("no token in the link")?.0;
    for (token, service) in &trainees {
        let welcome = Client::join(&format!("{address}/{token}"), false)?.welcome;
        let has = |key: &str, least: u64| welcome[key].as_u64().is_some_and(|kept| kept >= least);
        if !has("acknowledged", service.delays.len() as u64) || !has("tick", service.acknowledged_tick) {
            return Err(
                format!("{} commands were acknowledged, and then: {welcome}", service.delays.len()).into()
            );
        }
    }
    let commands: usize = trainees.iter().map(|(_, service)| service.delays.len()).sum();
    println!(
        "{count} Killed: all {commands} acknowledged commands were kept. The server was back in {restart:.1} s, and \
         all had rejoined, one by one, after {:.0} s.",
        started.elapsed().as_secs_f64()
    );
    Ok(())
}
