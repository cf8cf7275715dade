//! The arguments of `serve` and `join`, and the xAPI options that `report` shares.
use std::path::PathBuf;

use clap::Args;
use storm_classroom::CourseFormat;

use super::{Language, Picture};

#[derive(Args)]
pub(crate) struct Serve {
    /// What trainees do unless they are given something else. The other scenarios of its pack can be assigned too
    pub(crate) scenario: PathBuf,
    /// The address to listen on. With 0.0.0.0, other machines can join
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1")]
    pub(crate) host: String,
    /// 0 takes a free one. Default: the one that the class last had, or 7878
    #[arg(long, value_name = "N")]
    pub(crate) port: Option<u16>,
    /// The folder that holds the class and its recordings. A class that is there goes on
    #[arg(long, value_name = "DIR", default_value = "storm-class")]
    pub(crate) data: PathBuf,
    /// The trainees, who each get a link. Columns: id, name, language, scenario, role, mode, team, seed
    #[arg(long, value_name = "CSV")]
    pub(crate) roster: Option<PathBuf>,
    /// The tutor's: demonstrate, guide, practise or assess. Default practise, and assess for a course
    #[arg(long, value_parser = super::mode)]
    pub(crate) mode: Option<storm_training::Mode>,
    /// The role or actor that trainees play, if not the first
    #[arg(long = "as", value_name = "ROLE")]
    pub(crate) role: Option<String>,
    /// The seed of all chance, in place of the scenario's own
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    #[command(flatten)]
    pub(crate) language: Language,
    /// What links start with, if others reach the server by another name or through a proxy
    #[arg(long)]
    pub(crate) url: Option<String>,
    /// Serve HTTPS with this certificate and its chain, in PEM
    #[arg(long = "cert", value_name = "FILE", requires = "key")]
    pub(crate) certificate: Option<PathBuf>,
    /// The certificate's private key, in PEM. It may be the same file
    #[arg(long, value_name = "FILE", requires = "certificate")]
    pub(crate) key: Option<PathBuf>,
    /// Send xAPI statements to this endpoint. STORM_LRS_AUTH has `NAME:PASSWORD`, or a whole Authorization header
    #[arg(long, value_name = "URL")]
    pub(crate) lrs: Option<String>,
    /// Take cmi5 and SCORM launches from this origin, such as `https://lms.example.com`, and let it frame the player. It can be repeated
    #[arg(long, value_name = "ORIGIN")]
    pub(crate) lms: Vec<String>,
    /// Take LTI 1.3 launches from the platforms that this file lists
    #[arg(long, value_name = "TOML")]
    pub(crate) lti: Option<PathBuf>,
    /// Write the course package for an LMS to this ZIP file
    #[arg(long, value_name = "FILE")]
    pub(crate) course: Option<PathBuf>,
    /// The package's format. Default cmi5
    #[arg(long, value_name = "FORMAT", requires = "course", value_parser = CourseFormat::NAMES)]
    pub(crate) course_format: Option<String>,
    #[command(flatten)]
    pub(crate) reporting: Reporting,
}

#[derive(Args)]
pub(crate) struct Reporting {
    /// Let attempts in this mode pass or fail in xAPI statements and in an LMS, as assessments do. It can be repeated
    #[arg(long, value_name = "MODE", value_parser = ["guide", "practise", "assess"])]
    pub(crate) credit: Vec<String>,
    /// The home page of trainees' xAPI accounts, if their ids are your organisation's. Default: one for each class or recording
    #[arg(long, value_name = "URL", value_parser = home_page)]
    pub(crate) home_page: Option<String>,
}

fn home_page(url: &str) -> Result<String, &'static str> {
    let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
    let is_address = rest.is_some_and(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace));
    is_address.then(|| url.to_owned()).ok_or("write an address, such as https://people.example.com")
}

#[derive(Args)]
pub(crate) struct Join {
    /// The class's link, or your own
    pub(crate) url: String,
    /// Give these lines, with no window. `-` reads them from standard input
    #[arg(long, value_name = "FILE")]
    pub(crate) script: Option<PathBuf>,
    /// What the trainer knows you by, if you join by the class's link
    #[arg(long)]
    pub(crate) name: Option<String>,
    /// The role to play, if you join by the class's link
    #[arg(long = "as", value_name = "ROLE")]
    pub(crate) role: Option<String>,
    /// Start a new attempt, in place of going on with the last
    #[arg(long)]
    pub(crate) again: bool,
    #[command(flatten)]
    pub(crate) language: Language,
    #[command(flatten)]
    pub(crate) picture: Picture,
}
