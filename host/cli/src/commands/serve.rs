//! `storm serve`: runs a class until Ctrl-C.
use std::io::IsTerminal;
use std::sync::mpsc;

use serde_json::{Value, json};
use storm_classroom::{Certificate, CourseFormat, Lrs, Server, Settings, StartError};
use storm_training::Mode;

use crate::Failure;
use crate::arguments::Serve;
use crate::files::OutputKind;
use crate::loading::loader;
use crate::output::Output;

pub(crate) fn serve(arguments: &Serve, output: &Output) -> Result<bool, Failure> {
    arguments.course.iter().try_for_each(|path| OutputKind::Course.check(path))?;
    // A course defaults to assessment, because that is the mode in which an attempt can pass.
    let course_mode = arguments.mode.unwrap_or(Mode::Assess);
    let credentials = std::env::var("STORM_LRS_AUTH").ok();
    let files = arguments.certificate.as_deref().zip(arguments.key.as_deref());
    let settings = Settings {
        scenario: arguments.scenario.clone(),
        mode: arguments.mode.unwrap_or_default(),
        course_mode,
        role: arguments.role.clone(),
        seed: arguments.seed,
        language: arguments.language.tag.clone().unwrap_or_else(|| "en".to_owned()),
        host: arguments.host.clone(),
        port: arguments.port,
        url: arguments.url.clone(),
        certificate: files.map(|(chain, key)| Certificate::read(chain, key)).transpose()?,
        data: arguments.data.clone(),
        roster: arguments.roster.clone(),
        lrs: arguments.lrs.as_deref().map(|endpoint| Lrs::new(endpoint, credentials.as_deref())),
        lms: arguments.lms.clone(),
        lti: arguments.lti.clone(),
        credit: arguments.reporting.credit.clone(),
        home_page: arguments.reporting.home_page.clone(),
    };
    let (stop, stopped) = mpsc::channel::<()>();
    let server = Server::start(settings, loader()?).map_err(|error| match error {
        StartError::Input(diagnostics) => Failure::Input(diagnostics),
        StartError::Machine(problem) => Failure::Machine(problem),
    })?;
    if let Some(path) = &arguments.course {
        let format =
            arguments.course_format.as_deref().map(CourseFormat::named).transpose()?.unwrap_or_default();
        OutputKind::Course.write(path, &server.course(course_mode, format)?)?;
        if format != CourseFormat::Cmi5 && arguments.lms.is_empty() {
            tracing::warn!("a SCORM package opens only in an LMS whose origin is given with --lms");
        }
    }
    // If the handler cannot be set, Ctrl-C still ends the program, and no data is lost.
    let handler = stop.clone();
    _ = ctrlc::set_handler(move || _ = handler.send(()));
    announce(&server, arguments, output);
    _ = stopped.recv();
    Ok(output.end(true, Value::Null, "The class is closed. The same command goes on with it."))
}

fn announce(server: &Server, arguments: &Serve, output: &Output) {
    let trainer = server.trainer_url();
    let join = server.join_url();
    let trainees = server.invitations();
    let title = server.title();
    let mut text = format!(
        "{title}\n\nTo join, open this link in a browser:  {join}\nThe trainer's page, for you alone:     {trainer}\n\n\
        `storm join LINK` opens a window instead.\n"
    );
    if server.is_loopback() {
        text += "These links work only on this machine. For phones and other machines, add --host 0.0.0.0.\n";
    }
    text.extend(trainees.first().map(|_| "\nEach trainee's own link:\n"));
    text.extend(trainees.iter().map(|trainee| format!("  {}  {}\n", trainee.join_url, trainee.name)));
    let lti = server.lti_urls();
    if arguments.lti.is_some() {
        text += &format!("\nThe URLs to enter in an LTI platform: {}\n", lti.setup);
    }
    text += &format!("\nAttempts are recorded in {}. Ctrl-C closes the class.", arguments.data.display());
    let event = json!({ "event": "listening", "trainer_url": trainer, "join_url": join, "trainees": trainees, "lti": lti });
    output.print(&event, &text);
    if !output.is_json() && std::io::stdout().is_terminal() {
        server.join_code().iter().for_each(|code| output.white_on_black(code));
    }
}
