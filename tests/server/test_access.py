import re
import time

import pytest

from gatelearn.server import access
from gatelearn.server.app import openapi
from tests.server.running import TOKEN

PAGES = ["/", "/new", "/plugins", "/docs", "/jobs/1", "/jobs/1/results", "/static/plotly.js"]


@pytest.fixture
def logged_in(stranger):
    assert stranger.post("/login", data={"token": TOKEN}).status_code == 303
    return stranger


@pytest.mark.parametrize("headers", [{}, {"Authorization": f"Bearer {TOKEN}x"}])
def test_every_route_but_health_and_login_needs_the_token(stranger, headers):
    routes = [(method, path) for path, methods in openapi()["paths"].items() for method in methods]
    routes += [("get", path) for path in [*PAGES, "/login", "/openapi.json", "/not-a-route"]]
    answered = {
        path
        for method, path in routes
        if stranger.request(method, path.format(id=1), headers=headers).status_code != 401
    }
    assert answered == {"/healthz", "/readyz", "/login"}


def test_the_cookie_is_out_of_scripts_reach_and_is_not_the_token(stranger):
    cookie = stranger.post("/login", data={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie
    assert stranger.get("/v1/jobs").status_code == 200


def test_the_cookie_is_secure_behind_tls(stranger):
    headers = {"Origin": "https://gates.example", "Sec-Fetch-Site": "same-origin"}
    response = stranger.post("/login", data={"token": TOKEN}, headers=headers)
    assert "; Secure" in response.headers["set-cookie"]


def test_a_wrong_token_or_a_long_body_does_not_log_in(stranger):
    assert stranger.post("/login", data={"token": "wröng"}).status_code == 401
    assert stranger.post("/login", data={"token": TOKEN, "more": "x" * 5000}).status_code == 413
    assert not stranger.cookies


def test_an_altered_or_expired_cookie_is_refused(logged_in):
    ((name, value),) = logged_in.cookies.items()
    expired = access.Access(TOKEN)._session(str(int(time.time()) - 1))
    for cookie, status in ((value, 200), (f"9{value}", 401), (expired, 401), ("x.y", 401)):
        assert (
            logged_in.get("/v1/jobs", headers={"Cookie": f"{name}={cookie}"}).status_code == status
        )


def test_only_the_servers_own_pages_act_with_the_cookie(logged_in, server):
    other_port = re.sub(r"\d+$", "1", server.url)
    for headers, status in (
        ({}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": other_port}, 403),
        ({"Origin": server.url, "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": server.url}, 201),
    ):
        response = logged_in.post("/v1/jobs", json={"dataset": "or"}, headers=headers)
        assert response.status_code == status
        assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/jobs/7", "/jobs/7"), ("//elsewhere.example", "/"), ("https://elsewhere.example", "/")],
)
def test_logging_in_leads_only_to_the_servers_own_pages(stranger, wanted, reached):
    response = stranger.post("/login", params={"next": wanted}, data={"token": TOKEN})
    assert response.headers["location"] == reached


def test_the_token_stays_out_of_the_log(logged_in, server):
    logged_in.get(f"/v1/misplaced?token={TOKEN}")
    assert TOKEN not in server.wait_for("/v1/misplaced 404").log
