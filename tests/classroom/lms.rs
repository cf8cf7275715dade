//! A learning system that holds its units to the rules of cmi5.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

const CONTEXT: &str = "https://w3id.org/xapi/cmi5/context";
const REGISTRATION: &str = "760e3480-ba55-4991-94b0-01820dbd23a2";
const ACTIVITY: &str = "https://lms.example/unit/1";
const DEFINED: [&str; 5] = ["initialized", "completed", "passed", "failed", "terminated"];
/// `name:secret`, for those who use it as a plain record store.
const PASSWORD: &str = "Basic bmFtZTpzZWNyZXQ=";

pub(super) struct Lms {
    pub(super) origin: String,
    records: Arc<Mutex<Records>>,
    _runtime: tokio::runtime::Runtime,
}

#[derive(Default)]
pub(super) struct Records {
    /// It stores the next batch, loses its answer, and takes nothing more until this is cleared.
    pub(super) is_failing: bool,
    pub(super) turned_away: usize,
    pub(super) statements: Vec<Value>,
    pub(super) violations: Vec<String>,
    /// The launch data of each session, and whether its token has been fetched.
    sessions: Vec<(Value, bool)>,
}

type Shared = State<Arc<Mutex<Records>>>;

fn actor() -> Value {
    json!({ "objectType": "Agent", "name": "Learner <b>1</b>", "account": { "homePage": "https://lms.example", "name": "1" } })
}

pub(super) fn verb(statement: &Value) -> &str {
    statement["verb"]["id"].as_str().unwrap().rsplit('/').next().unwrap()
}

fn session_of(statement: &Value) -> &Value {
    &statement["context"]["extensions"][format!("{CONTEXT}/extensions/sessionid")]
}

/// The first rule that it breaks, after those statements.
fn judge(statement: &Value, data: &Value, earlier: &[Value]) -> Option<&'static str> {
    let (name, context, result, template) =
        (verb(statement), &statement["context"], &statement["result"], &data["contextTemplate"]);
    let same: Vec<&Value> = earlier.iter().filter(|own| session_of(own) == session_of(statement)).collect();
    let [in_session, ever] =
        [same.clone(), earlier.iter().collect()].map(|all| all.into_iter().map(verb).collect::<Vec<&str>>());
    let has = |category: &str| {
        let all = context["contextActivities"]["category"].as_array();
        all.is_some_and(|all| all.iter().any(|own| own["id"] == format!("{CONTEXT}/categories/{category}")))
    };
    let (is_defined, is_verdict) = (DEFINED.contains(&name), ["passed", "failed"].contains(&name));
    let is_mastered = result["score"]["scaled"].as_f64() >= data["masteryScore"].as_f64();
    let rules = [
        ("the actor is the launch's", statement["actor"] == actor()),
        ("it has the registration", context["registration"] == REGISTRATION),
        (
            "it has the session's id",
            *session_of(statement) == template["extensions"][format!("{CONTEXT}/extensions/sessionid")],
        ),
        (
            "it keeps the template",
            context["contextActivities"]["grouping"] == template["contextActivities"]["grouping"],
        ),
        ("initialized comes first", (name == "initialized") == same.is_empty()),
        ("terminated comes last", !in_session.contains(&"terminated")),
        (
            "time goes on",
            same.last().is_none_or(|own| own["timestamp"].as_str() < statement["timestamp"].as_str()),
        ),
        ("no cmi5 verb comes twice", !is_defined || !in_session.contains(&name)),
        ("a registration is completed once", name != "completed" || !ever.contains(&name)),
        (
            "one verdict, and none after a pass",
            !is_verdict || !(ever.contains(&"passed") || in_session.contains(&"failed")),
        ),
        ("cmi5 verbs are about the unit", !is_defined || statement["object"]["id"] == ACTIVITY),
        ("only cmi5 verbs have its category", has("cmi5") == is_defined),
        ("moveon goes with an outcome", has("moveon") == (is_verdict || name == "completed")),
        ("a score goes with a verdict", result.get("score").is_some() == is_verdict),
        (
            "success goes with a verdict",
            result["success"].as_bool() == is_verdict.then_some(name == "passed"),
        ),
        (
            "completion goes with completed",
            result["completion"].as_bool() == (name == "completed").then_some(true),
        ),
        ("a verdict agrees with the mastery score", !is_verdict || is_mastered == (name == "passed")),
        ("it has a duration", !is_defined || name == "initialized" || result["duration"].is_string()),
        (
            "browsing is not recorded",
            data["launchMode"] == "Normal" || ["initialized", "terminated"].contains(&name),
        ),
    ];
    rules.into_iter().find(|(_, holds)| !holds).map(|(rule, _)| rule)
}

fn launch_data(records: &Records, headers: &HeaderMap) -> Option<Value> {
    let number: usize =
        headers.get("authorization")?.to_str().ok()?.strip_prefix("Basic session")?.parse().ok()?;
    Some(records.sessions.get(number)?.0.clone())
}

async fn store(State(records): Shared, headers: HeaderMap, Json(batch): Json<Vec<Value>>) -> StatusCode {
    let mut records = records.lock().unwrap();
    let data = launch_data(&records, &headers);
    if data.is_none() && headers.get("authorization").is_none_or(|own| own != PASSWORD) {
        return StatusCode::UNAUTHORIZED;
    }
    let is_down = records.is_failing && records.turned_away > 0;
    for statement in batch.into_iter().filter(|_| !is_down) {
        let known = records.statements.iter().find(|own| own["id"] == statement["id"]);
        let fault = match known {
            _ if !headers.contains_key("x-experience-api-version") => Some("it names its version"),
            Some(own) => (*own != statement).then_some("an id is used for one statement"),
            None => data.as_ref().and_then(|data| judge(&statement, data, &records.statements)),
        };
        if let Some(rule) = fault {
            records.violations.push(format!("{rule}: {statement}"));
            return StatusCode::BAD_REQUEST;
        } else if known.is_none() {
            records.statements.push(statement);
        }
    }
    records.turned_away += usize::from(records.is_failing);
    if records.is_failing { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }
}

async fn fetch(State(records): Shared, Path(number): Path<usize>) -> Json<Value> {
    Json(match std::mem::replace(&mut records.lock().unwrap().sessions[number].1, true) {
        false => json!({ "auth-token": format!("session{number}") }),
        true => json!({ "error-code": "1", "error-text": "already fetched" }),
    })
}

async fn state(
    State(records): Shared,
    headers: HeaderMap,
    Query(keys): Query<BTreeMap<String, String>>,
) -> Result<Json<Value>, StatusCode> {
    let asked = ["stateId", "activityId", "registration", "agent"].map(|key| keys[key].as_str());
    let is_right = asked == ["LMS.LaunchData", ACTIVITY, REGISTRATION, &actor().to_string()];
    launch_data(&records.lock().unwrap(), &headers)
        .filter(|_| is_right)
        .map(Json)
        .ok_or(StatusCode::NOT_FOUND)
}

impl Lms {
    pub(super) fn start() -> Self {
        let (runtime, records) = (tokio::runtime::Runtime::new().unwrap(), Arc::<Mutex<Records>>::default());
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new()
            .route("/fetch/{number}", post(fetch))
            .route("/xapi/statements", post(store))
            .route("/xapi/activities/state", get(state))
            .route(
                "/xapi/agents/profile",
                get(|| async { Json(json!({ "languagePreference": "de-DE,fr-FR" })) }),
            );
        runtime.spawn(axum::serve(listener, routes.with_state(records.clone())).into_future());
        Self { origin, records, _runtime: runtime }
    }

    pub(super) fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock().unwrap()
    }

    /// Those of cmi5 that it has accepted.
    #[track_caller]
    pub(super) fn verbs(&self) -> String {
        let records = self.records();
        assert_eq!(records.violations, [""; 0]);
        records
            .statements
            .iter()
            .map(verb)
            .filter(|own| DEFINED.contains(own))
            .collect::<Vec<&str>>()
            .join(" ")
    }

    /// Opens a session for the first unit of a course structure, and gives the address for the learner's browser.
    pub(super) fn launch(&self, course: &str, mode: &str) -> String {
        let between = |start: &str, end: char| {
            course.split(start).nth(1).unwrap().split(end).next().unwrap().replace("&quot;", "\"")
        };
        let number = self.records().sessions.len();
        let data = json!({
            "launchMode": mode,
            "launchParameters": between("<launchParameters>", '<'),
            "masteryScore": between("masteryScore=\"", '"').parse::<f64>().unwrap(),
            "returnURL": format!("{}/back", self.origin),
            "contextTemplate": {
                "contextActivities": { "grouping": [{ "id": between("<au id=\"", '"') }] },
                "extensions": { format!("{CONTEXT}/extensions/sessionid"): number.to_string() },
            },
        });
        self.records().sessions.push((data, false));
        let keys = [
            ("endpoint", format!("{}/xapi/", self.origin)),
            ("fetch", format!("{}/fetch/{number}", self.origin)),
            ("actor", actor().to_string()),
            ("registration", REGISTRATION.to_owned()),
            ("activityId", ACTIVITY.to_owned()),
        ];
        let escaped = |text: String| text.bytes().map(|byte| format!("%{byte:02X}")).collect::<String>();
        between("<url>", '<') + &keys.map(|(key, value)| format!("&{key}={}", escaped(value))).concat()
    }
}
