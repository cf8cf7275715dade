//! A learning system that holds its units to the rules of cmi5, and fails when a test tells it to.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

const CONTEXT: &str = "https://w3id.org/xapi/cmi5/context";
const VERSION: (&str, &str) = ("x-experience-api-version", "1.0.3");
const ACTIVITY: &str = "https://lms.example/unit/1";
const DEFINED: [&str; 5] = ["initialized", "completed", "passed", "failed", "terminated"];
/// `name:secret`, for those who use it as a plain record store.
const PASSWORD: &str = "Basic bmFtZTpzZWNyZXQ=";

pub(super) struct Lms {
    pub(super) origin: String,
    records: Arc<Mutex<Records>>,
    _runtime: tokio::runtime::Runtime,
}

/// What becomes of a request in place of an honest answer.
pub(super) enum Fault {
    Status(u16),
    /// 429, with this `Retry-After`. The reply is dated `DATE`.
    Busy(&'static str),
    /// It is carried out, and then answered with this status.
    After(u16),
    /// It is carried out, and then the connection is cut.
    NoReply,
}

/// The LMS's clock is far behind ours.
const DATE: &str = "Sun, 06 Nov 1994 08:49:37 GMT";

/// It is given the verbs of each request to the statements resource. A GET has none.
type Faults = Box<dyn FnMut(&[&str]) -> Option<Fault> + Send>;

#[derive(Default)]
pub(super) struct Records {
    pub(super) statements: Vec<Value>,
    pub(super) violations: Vec<String>,
    /// It lets nobody read, and judges a statement that it has already by the rules of cmi5 alone.
    pub(super) is_strict: bool,
    /// How many statements it has been sent whose ids it had.
    pub(super) resent: usize,
    faults: Option<Faults>,
    sessions: Vec<Session>,
}

struct Session {
    data: Value,
    actor: Value,
    registration: String,
    is_fetched: bool,
    /// Its token has expired, or a later launch has had it abandoned.
    has_lapsed: bool,
}

type Shared = State<Arc<Mutex<Records>>>;

pub(super) fn verb(statement: &Value) -> &str {
    statement["verb"]["id"].as_str().unwrap().rsplit('/').next().unwrap()
}

fn session_of(statement: &Value) -> &Value {
    &statement["context"]["extensions"][format!("{CONTEXT}/extensions/sessionid")]
}

/// The first rule that it breaks, after those statements.
fn judge(statement: &Value, session: &Session, earlier: &[Value]) -> Option<&'static str> {
    let data = &session.data;
    let (name, context, result, template) =
        (verb(statement), &statement["context"], &statement["result"], &data["contextTemplate"]);
    let earlier: Vec<_> =
        earlier.iter().filter(|other| other["context"]["registration"] == session.registration).collect();
    let same: Vec<&Value> =
        earlier.iter().copied().filter(|own| session_of(own) == session_of(statement)).collect();
    let [in_session, ever] =
        [same.clone(), earlier].map(|all| all.into_iter().map(verb).collect::<Vec<&str>>());
    let has = |category: &str| {
        let all = context["contextActivities"]["category"].as_array();
        all.is_some_and(|all| all.iter().any(|own| own["id"] == format!("{CONTEXT}/categories/{category}")))
    };
    let (is_defined, is_verdict) = (DEFINED.contains(&name), ["passed", "failed"].contains(&name));
    let is_mastered = result["score"]["scaled"].as_f64() >= data["masteryScore"].as_f64();
    let rules = [
        ("the actor is the launch's", statement["actor"] == session.actor),
        ("it has the registration", context["registration"] == session.registration),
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
            "its time is after initialized, and terminated's after all",
            (same.iter().filter(|other| name == "terminated" || verb(other) == "initialized"))
                .all(|other| other["timestamp"].as_str() < statement["timestamp"].as_str()),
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
        (
            "a verdict names the mastery score",
            !is_verdict
                || context["extensions"][format!("{CONTEXT}/extensions/masteryscore")]
                    == data["masteryScore"],
        ),
        ("it has a duration", !is_defined || name == "initialized" || result["duration"].is_string()),
        (
            "browsing is not recorded",
            data["launchMode"] == "Normal" || ["initialized", "terminated"].contains(&name),
        ),
    ];
    rules.into_iter().find(|(_, holds)| !holds).map(|(rule, _)| rule)
}

impl Records {
    /// The session that the token is of, or none for the record store's password.
    fn authorise(&self, headers: &HeaderMap) -> Result<Option<&Session>, StatusCode> {
        let header = headers.get("authorization").and_then(|value| value.to_str().ok()).unwrap_or_default();
        let number = header.strip_prefix("Basic session").and_then(|number| number.parse::<usize>().ok());
        let session =
            number.and_then(|number| self.sessions.get(number)).filter(|session| !session.has_lapsed);
        if session.is_some() || header == PASSWORD { Ok(session) } else { Err(StatusCode::UNAUTHORIZED) }
    }

    /// All of the batch or none. Each statement is judged by the state before the request.
    fn store(&mut self, headers: &HeaderMap, batch: &[Value]) -> Result<Value, StatusCode> {
        assert_eq!(headers[VERSION.0], VERSION.1);
        let known = |statement: &Value| self.statements.iter().find(|other| other["id"] == statement["id"]);
        let (old, new): (Vec<_>, Vec<_>) = batch.iter().partition(|statement| known(statement).is_some());
        let differs = old.iter().any(|statement| known(statement) != Some(statement));
        let session = self.authorise(headers)?;
        let is_refused =
            self.is_strict && session.is_some() && old.iter().any(|old| DEFINED.contains(&verb(old)));
        let violation = new.iter().find_map(|statement| {
            Some(format!("{}: {statement}", judge(statement, session?, &self.statements)?))
        });
        self.resent += old.len();
        if is_refused || violation.is_some() {
            self.violations.extend(violation);
            return Err(StatusCode::FORBIDDEN);
        } else if differs {
            return Err(StatusCode::CONFLICT);
        }
        self.statements.extend(new.into_iter().cloned());
        Ok(batch.iter().map(|statement| statement["id"].clone()).collect())
    }

    fn find(&self, headers: &HeaderMap, id: &str) -> Result<Value, StatusCode> {
        self.authorise(headers)?;
        let found = self.statements.iter().find(|statement| statement["id"] == id).cloned();
        if self.is_strict { Err(StatusCode::FORBIDDEN) } else { found.ok_or(StatusCode::NOT_FOUND) }
    }
}

fn answer(
    records: &Mutex<Records>,
    verbs: &[&str],
    work: impl FnOnce(&mut Records) -> Result<Value, StatusCode>,
) -> Response {
    let mut records = records.lock().unwrap();
    let status = |code| StatusCode::from_u16(code).unwrap().into_response();
    let response = match records.faults.as_mut().and_then(|faults| faults(verbs)) {
        None => work(&mut records).map(Json).into_response(),
        Some(Fault::Status(code)) => status(code),
        Some(Fault::Busy(time)) => ([("retry-after", time), ("date", DATE)], status(429)).into_response(),
        Some(Fault::After(code)) => work(&mut records).map(|_| status(code)).into_response(),
        Some(Fault::NoReply) => {
            _ = work(&mut records);
            drop(records);
            // This ends the connection's task, and prints nothing.
            std::panic::resume_unwind(Box::new(()))
        }
    };
    ([VERSION], response).into_response()
}

async fn store(State(records): Shared, headers: HeaderMap, Json(batch): Json<Vec<Value>>) -> Response {
    answer(&records, &batch.iter().map(verb).collect::<Vec<_>>(), |records| records.store(&headers, &batch))
}

async fn find(
    State(records): Shared,
    headers: HeaderMap,
    Query(keys): Query<BTreeMap<String, String>>,
) -> Response {
    answer(&records, &[], |records| records.find(&headers, &keys["statementId"]))
}

async fn fetch(State(records): Shared, Path(number): Path<usize>) -> Json<Value> {
    Json(match std::mem::replace(&mut records.lock().unwrap().sessions[number].is_fetched, true) {
        false => json!({ "auth-token": format!("session{number}") }),
        true => json!({ "error-code": "1", "error-text": "already fetched" }),
    })
}

async fn state(
    State(records): Shared,
    headers: HeaderMap,
    Query(keys): Query<BTreeMap<String, String>>,
) -> Result<Json<Value>, StatusCode> {
    let records = records.lock().unwrap();
    let session = records.authorise(&headers)?.ok_or(StatusCode::NOT_FOUND)?;
    let asked = ["stateId", "activityId", "registration", "agent"].map(|key| keys[key].as_str());
    let is_right = asked == ["LMS.LaunchData", ACTIVITY, &session.registration, &session.actor.to_string()];
    is_right.then(|| Json(session.data.clone())).ok_or(StatusCode::NOT_FOUND)
}

impl Lms {
    pub(super) fn start() -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
        let records = Arc::<Mutex<Records>>::default();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new()
            .route("/fetch/{number}", post(fetch))
            .route("/xapi/statements", post(store).get(find))
            .route("/xapi/activities/state", get(state))
            .route(
                "/xapi/agents/profile",
                get(|| async { Json(json!({ "languagePreference": "nl-NL,fr-FR" })) }),
            )
            // Other parts of the site, for an address that is mistyped.
            .route("/page/statements", post(|| async { "<html>Sign in</html>" }))
            .route("/blank/statements", post(|| async { StatusCode::OK }))
            .route("/list/statements", post(|| async { "[]" }))
            .route("/bad/statements", post(|| async { StatusCode::BAD_REQUEST }));
        runtime.spawn(axum::serve(listener, routes.with_state(records.clone())).into_future());
        Self { origin, records, _runtime: runtime }
    }

    pub(super) fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock().unwrap()
    }

    pub(super) fn fail(&self, faults: impl FnMut(&[&str]) -> Option<Fault> + Send + 'static) {
        self.records().faults = Some(Box::new(faults));
    }

    pub(super) fn recover(&self) {
        self.records().faults = None;
    }

    pub(super) fn expire_tokens(&self) {
        self.records().sessions.iter_mut().for_each(|session| session.has_lapsed = true);
    }

    /// Those of cmi5 that it has accepted, and `scored`.
    #[track_caller]
    pub(super) fn verbs(&self) -> String {
        let records = self.records();
        assert_eq!(records.violations, [""; 0]);
        let verbs = records.statements.iter().map(verb);
        verbs.filter(|name| DEFINED.contains(name) || *name == "scored").collect::<Vec<_>>().join(" ")
    }

    /// Opens a session for the first unit of a course structure, and gives the address for the learner's browser.
    pub(super) fn launch(&self, course: &str, mode: &str) -> String {
        self.launch_for(1, "Learner <b>1</b>", course, mode)
    }

    /// Each learner has one registration, under whatever display name.
    pub(super) fn launch_for(&self, learner: usize, name: &str, course: &str, mode: &str) -> String {
        let between = |start: &str, end: char| {
            Some(course.split(start).nth(1)?.split(end).next()?.replace("&quot;", "\""))
        };
        let sessions = &mut self.records().sessions;
        let number = sessions.len();
        let data = json!({
            "launchMode": mode,
            "launchParameters": between("<launchParameters>", '<'),
            "masteryScore": between("masteryScore=\"", '"').map(|score| score.parse::<f64>().unwrap()),
            "moveOn": between("moveOn=\"", '"'),
            "returnURL": format!("{}/back", self.origin),
            "contextTemplate": {
                "contextActivities": { "grouping": [{ "id": between("<au id=\"", '"') }] },
                "extensions": { format!("{CONTEXT}/extensions/sessionid"): number.to_string() },
            },
        });
        let account = json!({ "homePage": "https://lms.example", "name": learner.to_string() });
        let actor = json!({ "objectType": "Agent", "name": name, "account": account });
        let registration = format!("760e3480-ba55-4991-94b0-{learner:012}");
        let keys = [
            ("endpoint", format!("{}/xapi/", self.origin)),
            ("fetch", format!("{}/fetch/{number}", self.origin)),
            ("actor", actor.to_string()),
            ("registration", registration.clone()),
            ("activityId", ACTIVITY.to_owned()),
        ];
        for earlier in sessions.iter_mut().filter(|earlier| earlier.registration == registration) {
            earlier.has_lapsed = true;
        }
        sessions.push(Session { data, actor, registration, is_fetched: false, has_lapsed: false });
        let escaped = |text: String| text.bytes().map(|byte| format!("%{byte:02X}")).collect::<String>();
        between("<url>", '<').unwrap()
            + &keys.map(|(key, value)| format!("&{key}={}", escaped(value))).concat()
    }
}
