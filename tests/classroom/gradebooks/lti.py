"""Plays an LMS with lti1p3platform. The arguments are the setup and the name of a case."""

import html
import json
import os
import re
import subprocess
import sys
import threading
import time
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlparse

import jwt
import requests
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService

SETUP = json.loads(sys.argv[1])
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
os.chdir(SETUP["folder"])
os.environ["no_proxy"] = "*"
VARIABLES = {name: value for name, value in (os.environ | SETUP["variables"]).items() if value is not None}

registration = Registration()
scores = []
# What happens to the next scores: an HTTP status, or "lost" for an answer that is lost after the score is stored.
faults = []


def new_key():
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(True, None).decode(), key.export_to_pem().decode()


def change_key():
    private, public = new_key()
    registration.set_platform_private_key(private).set_platform_public_key(public)


class Platform(LTI1P3PlatformConfAbstract):
    def init_platform_config(self):
        self._registration = registration

    def get_registration_by_params(self):
        return registration


class PlainRequest(Request):
    def build_metadata(self, request):
        return request


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self):
        self._lti_message_hint = "a hint & more"

    def get_redirect(self, url):
        return requests.get(url, allow_redirects=False)


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class Grades(AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None

    def update_score(self, line_item_id, score):
        """As Moodle does, it takes a score only if it is later than the last by a whole second."""
        times = [second(other) for other in scores if other["userId"] == score["userId"]]
        if times and second(score) <= times[-1]:
            return UpdateScoreStatus.OLD_TIMESTAMP
        scores.append(score)
        return UpdateScoreStatus.SUCCESS


def second(score):
    return int(datetime.fromisoformat(score["timestamp"]).timestamp())


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=None):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        self.answer(200, Platform().get_jwks())

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/token":
            form = dict(parse_qsl(body))
            claims = Platform().tool_validate_and_decode(form["client_assertion"])
            assert (claims["sub"], claims["aud"]) == ("storm", f"{ORIGIN}/token") and claims["jti"]
            return self.answer(200, Platform().get_access_token(form))
        assert self.path == "/items/7/scores?type_id=1"
        assert self.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
        fault = faults.pop(0) if faults else None
        if isinstance(fault, int):
            return self.answer(fault)
        request = PlainRequest({"method": "POST", "headers": self.headers, "json": json.loads(body)})
        grades = Grades(request, Platform(), f"{ORIGIN}/items")
        status = grades.handle_resp(grades.handle_update_score, line_item_id="7").code
        return self.answer(502 if fault == "lost" else status)


site = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=site.serve_forever, daemon=True).start()
ORIGIN = f"http://127.0.0.1:{site.server_port}"
# The same site under a name that Storm has not been given.
ELSEWHERE = f"http://localhost:{site.server_port}"


class Storm:
    process = None

    def start(self, *flags):
        self.stop()
        command = [SETUP["program"], "serve", "workshop/filter", "--port", "0", "--json", "--lti", "lti.toml"]
        self.process = subprocess.Popen([*command, *flags], env=VARIABLES, stdout=subprocess.PIPE)
        listening = json.loads(self.process.stdout.readline())
        self.trainer, self.urls = listening["trainer_url"], listening["lti"]

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def state(self):
        return requests.get(f"{self.trainer}/state").json()

    def missing(self):
        return sorted(f"{outcome['verb']} {outcome['state']}" for outcome in self.state()["statements"]["missing"])


storm = Storm()


def register():
    urls = "".join(f'{name}_url = "{ORIGIN}/{name}"\n' for name in ["login", "token", "keys"])
    Path("lti.toml").write_text(f'[[platform]]\nissuer = "{ORIGIN}"\nclient_id = "storm"\ndeployments = ["1"]\n{urls}')
    storm.start()
    change_key()
    registration.set_iss(ORIGIN).set_client_id("storm").set_deployment_id("1")
    registration.set_oidc_login_url(storm.urls["login"]).set_tool_key_set_url(storm.urls["keys"])
    registration.set_launch_url(storm.urls["launch"]).set_deeplink_launch_url(storm.urls["launch"])


def prepare(user, role="Learner", custom=None, item=f"{ORIGIN}/items/7?type_id=1", return_url=None):
    """Logs in, and returns the form that the browser is to post."""
    login = Login(None, Platform())
    login.set_lti_message_hint()
    redirect = login.initiate_login(user)
    assert redirect.headers["Location"].startswith(f"{ORIGIN}/login?") and not redirect.cookies
    query = dict(parse_qsl(urlparse(redirect.headers["Location"]).query))
    assert (query["login_hint"], query["lti_message_hint"]) == (user, "a hint & more")
    launch = Launch(PlainRequest({"get_data": query}), Platform())
    launch.set_user_data(user, [ROLE + role], full_name=f"{user} <b>Silva</b>")
    launch.set_resource_link_claim("activity")
    launch.set_custom_parameters_claim(custom or {})
    launch.set_ags(f"{ORIGIN}/items", item)
    if return_url:
        launch.set_dl(return_url, extra_data="opaque")
    return launch.lti_launch()


def post(form):
    return requests.post(form["launch_url"], form, allow_redirects=False)


def open_activity(*arguments, **settings):
    response = post(prepare(*arguments, **settings))
    assert response.status_code == 303, response.text
    return response.headers["Location"]


def play(link, script):
    command = [SETUP["program"], "join", link, "--script", f"{script}.script"]
    subprocess.run(command, env=VARIABLES, check=True, stdout=subprocess.DEVNULL)


def eventually(read, expected):
    for _ in range(1200):
        if read() == expected:
            return
        time.sleep(0.1)
    raise AssertionError(f"{read()} is not {expected}: {storm.state()['statements']}")


def field(page, name):
    return html.unescape(re.search(f'name="{name}" value="([^"]*)"', page.text)[1])


def choose(**choice):
    chooser = post(prepare("ines", "Instructor", return_url=f"{ORIGIN}/return"))
    form = {"ticket": field(chooser, "ticket"), **choice}
    url = storm.urls["launch"].replace("/launch", "/choose")
    page = requests.post(url, form)
    assert f'action="{ORIGIN}/return"' in page.text
    assert requests.post(url, form).status_code == 403
    claims = Platform().tool_validate_and_decode(field(page, "JWT"))
    assert (claims["iss"], claims["aud"], claims[CLAIM + "deployment_id"]) == ("storm", ORIGIN, "1")
    assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "opaque"
    return Platform().validate_deeplinking_resp({"JWT": field(page, "JWT")})


def given(user):
    return [(score.get("scoreGiven"), score["gradingProgress"]) for score in scores if score["userId"] == user]


def grades():
    [exam] = choose(scenario="workshop/filter", mode="assess")
    [practice] = choose(scenario="workshop/filter", mode="practise")
    assert exam["lineItem"]["scoreMaximum"] == 100 and "lineItem" not in practice
    assert choose(cancel="yes") == []
    failed, passed = (0, "FullyGraded"), (100, "FullyGraded")

    # A failure is stored once, though the token is refused and then the answer is lost.
    faults.extend([401, "lost"])
    link = open_activity("ana", custom=exam["custom"])
    play(link, "fail")
    eventually(lambda: storm.state()["statements"]["delivered"], 1)
    assert given("ana") == [failed]

    # The next launch begins an attempt, and the one after it resumes. Its pass outlasts an outage and a crash.
    assert open_activity("ana", custom=exam["custom"]) == link
    play(link, "start")
    faults.extend([503] * 1000)
    play(open_activity("ana", custom=exam["custom"]), "rest")
    eventually(lambda: "HTTP 503" in str(storm.state()["statements"]["trouble"]), True)
    assert storm.missing() == ["passed waiting"]
    storm.stop()
    faults.clear()
    storm.start()
    eventually(storm.missing, [])
    play(open_activity("ana", custom=exam["custom"]), "fail")
    eventually(storm.missing, ["failed superseded"])

    # A grade waits for a column, and a grade that is refused is shown.
    play(open_activity("ben", item=None), "fail")
    eventually(storm.missing, ["failed held", "failed superseded"])
    faults.extend([422] * 1000)
    open_activity("ben")
    eventually(storm.missing, ["failed rejected", "failed superseded"])
    faults.clear()
    open_activity("ben")
    eventually(lambda: given("ben"), [failed])

    # An instructor's trial is not reported, and practice has no score.
    play(open_activity("ines", "Instructor"), "fail")
    play(open_activity("cleo", custom=practice["custom"]), "pass")
    eventually(lambda: given("cleo"), [(None, "NotReady")])
    eventually(storm.missing, ["failed superseded"])
    storm.start()
    assert storm.missing() == ["failed superseded"]
    assert (given("ana"), given("ines"), len(scores)) == ([failed, passed], [], 4)
    assert requests.get(link.replace("/join/", "/scorm/") + "/report").status_code == 403

    # Practice that the trainer assigns cannot stand in for the assessment, and the next launch undoes it.
    link = open_activity("dan")
    dan = storm.state()["trainees"][-1]["id"]
    order = {"order": "assign", "trainees": [dan], "scenario": "workshop/filter", "mode": "guide"}
    assert requests.post(f"{storm.trainer}/orders", json=order).ok
    open_activity("dan")
    assert storm.state()["trainees"][-1]["mode"] == "assess"
    assert requests.post(f"{storm.trainer}/orders", json=order).ok
    play(link, "pass")

    # Practice earns a grade once it counts for credit.
    storm.start("--credit", "practise")
    eventually(lambda: given("cleo"), [(None, "NotReady"), passed])
    assert (given("dan"), storm.missing()) == ([], ["failed superseded"])


def altered(changes, key=None, algorithm="RS256"):
    form = prepare("ana")
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | changes
    claims = {name: value for name, value in claims.items() if value is not None}
    key = registration.get_platform_private_key() if key is None else key
    return form | {"id_token": jwt.encode(claims, key, algorithm, headers={"kid": registration.get_kid()})}


def refused(form, words):
    response = post(form)
    assert response.status_code in (400, 403) and words in response.text, (words, response.text)


def refusals():
    now = int(time.time())
    refused(altered({}, key=new_key()[0]), "not signed with one of")
    refused(altered({}, key="s" * 64, algorithm="HS256"), "RS256")
    refused(altered({}, algorithm="RS512"), "RS256")
    refused(altered({}, key="", algorithm="none"), "not an LTI 1.3 launch")
    refused(altered({"exp": now - 600}), "expired")
    refused(altered({"iat": now + 3600, "exp": now + 4000}), "expired")
    refused(altered({"exp": None}), "exp")
    refused(altered({"aud": "other"}), "another tool")
    refused(altered({"azp": "other"}), "another tool")
    refused(altered({"aud": ["storm", "other"], "azp": None}), "another tool")
    refused(altered({"iss": ELSEWHERE}), "another issuer")
    refused(altered({CLAIM + "deployment_id": "2"}), "deployment `2`")
    refused(altered({CLAIM + "version": "1.1"}), "LTI 1.1")
    refused(altered({CLAIM + "message_type": "LtiOther"}), "LtiOther")
    refused(altered({CLAIM + "resource_link": None}), "resource_link")
    refused(altered({"sub": None}), "who the learner is")
    refused(prepare("ana") | {"state": prepare("ana")["state"]}, "used already")
    refused(prepare("ana") | {"state": "made.up"}, "used already")
    refused(prepare("ana", custom={"scenario": "nothing"}), "nothing")
    refused(prepare("ana", item=f"{ELSEWHERE}/items/7"), ELSEWHERE)
    refused(prepare("ana", "Instructor", return_url=f"{ELSEWHERE}/return"), ELSEWHERE)
    refused(prepare("ana", return_url=f"{ORIGIN}/return"), "only an instructor")
    unknown = requests.post(storm.urls["login"], {"iss": ELSEWHERE, "login_hint": "ana"}, allow_redirects=False)
    assert unknown.status_code == 403
    assert storm.state()["trainees"] == []

    # A token that is signed afresh is taken, so each above was refused for its change.
    form = altered({"aud": ["storm"], CLAIM + "custom": [], CLAIM + "launch_presentation": {"locale": "fr"}})
    assert post(form).status_code == 303
    refused(form, "used already")
    storm.start()
    refused(form, "used already")
    [card] = storm.state()["trainees"]
    assert [card[key] for key in ["name", "language", "mode"]] == ["ana <b>Silva</b>", "fr", "assess"]

    # A platform may change its key at any time.
    open_activity("ana")
    change_key()
    eventually(lambda: post(prepare("ana")).status_code, 303)


try:
    register()
    {"grades": grades, "refusals": refusals}[sys.argv[2]]()
finally:
    storm.stop()
