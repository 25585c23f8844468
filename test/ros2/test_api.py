"""The HTTP API of the console node."""

import json
import urllib.error
import urllib.parse
import urllib.request

from harness import errand, until

SITE = {
    "bounds": [0, 0, 12, 6],
    "walls": [[0, 0, 12, 0], [0, 6, 12, 6], [0, 0, 0, 6], [12, 0, 12, 6], [4, 6, 4, 4.5]],
    "places": {"Ward": {"at": [2, 3]}, "Lab": {"at": [10, 3]}},
}
LATER = {"task": {"goto": "Ward"}, "release": "100h"}


class Service:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def __call__(self, method, path, body=None):
        """Return the status, which is 0 with no answer, and the body."""
        url = self.url + (path if path.startswith("/") else "/api/v1/" + path)
        request = urllib.request.Request(url, body and json.dumps(body).encode(), method=method)
        try:
            response = urllib.request.urlopen(request)
        except urllib.error.HTTPError as refusal:
            response = refusal
        except (urllib.error.URLError, ConnectionError):
            return 0, {}
        text = response.read()
        return response.status, json.loads(text) if "json" in response.headers["Content-Type"] else text

    def get(self, path):
        return self("GET", path)[1]

    def wait(self):
        until(lambda: self("GET", "/healthz")[0] == 200, "health")

    def types(self, query):
        return [event["type"] for event in self.get("history?" + query)["items"]]


def test_orders_outlast_the_death_of_either_node(graph, tmp_path):
    scenario = tmp_path / "s.yaml"
    scenario.write_text(json.dumps({"site": SITE, "robots": [{"model": "jackal", "start": [1, 2, 0]}]}))
    kept = {"site": scenario, "state": tmp_path / "state"}
    api = Service(7901)

    def start(node, **more):
        return graph.start([node], **kept, **more)[node]

    console = start("console", listen="127.0.0.1:7901")
    until(lambda: api("GET", "/healthz")[0] == 503)
    graph.start(["sim", "skills", "navigator"], site=scenario)
    deliberator = start("deliberator")
    api.wait()

    # What is ordered and done while the console is down is known once it is back.
    console.kill()
    assert graph.send(errand("Ward", id="by-action", name="by action")).result()[1].status == "achieved"
    start("console", listen="127.0.0.1:7901")
    api.wait()
    assert api.types("mission=by-action") == ["mission.ordered", "mission.ended"]

    delivery = {"job": "deliver", "with": {"from": "Ward", "to": "Lab", "timeout": "1h"}}
    until(lambda: api("POST", "quotes", delivery)[1].get("fits"), "a quote")
    assert [api("PUT", "missions/swabs", body)[0] for body in (delivery, delivery, LATER)] == [201, 200, 409]
    prompt = until(lambda: api.get("prompts")["items"])[0]
    assert api("POST", f"prompts/{urllib.parse.quote(prompt['id'], safe='')}/answer")[0] == 200

    deliberator.kill()
    start("deliberator")
    until(lambda: api("PUT", "missions/swabs", delivery)[0] == 200, "the deliberator")
    until(lambda: graph.finish("answer", "--mission", "swabs", "--url", api.url)[0] == 0, "the prompt")
    until(lambda: api.get("missions/swabs")["status"] == "achieved")
    ends = "type=mission.ordered,mission.ended,load&mission=swabs"
    until(lambda: api.types(ends) == ["mission.ordered", "load.on", "load.off", "mission.ended"])

    # A spreadsheet goes over ROS 2 whole or not at all, and is the same order over HTTP.
    sheet = tmp_path / "orders.csv"
    sheet.write_text("id;goto;release\na;Ward;2027-06-01 08:00\nb;Attic;2027-06-01 08:00\n")
    status, _, complaint = graph.finish("send", sheet, "--detach")
    assert status == 2 and "orders.csv:3" in complaint and api("GET", "missions/a")[0] == 404
    sheet.write_text(sheet.read_text().replace("Attic", "Lab"))
    assert "Ordered 2 of 2 rows" in graph.finish("send", sheet, "--detach")[1]
    assert "Ordered 0 of 2 rows" in graph.finish("send", sheet, "--detach", "--url", api.url)[1]

    scenario.write_text(scenario.read_text().replace('"Lab"', '"Store"'))
    status, problem = api("POST", "site/reload")
    assert status == 409 and "Lab" in problem["detail"]
    assert api("DELETE", "missions/b")[1]["status"] == "cancelled"
    assert api("POST", "site/reload")[0] == 200
    assert [place["name"] for place in api.get("places")["items"]] == ["Store", "Ward"]
    assert api.get("missions/a")["status"] == "waiting"
    assert list((tmp_path / "state" / "recordings").iterdir())


def test_any_robot_answers_for_its_team(graph, tmp_path):
    starts = {"ada": [2, 1, 1.57], "bo": [10, 1, 1.57]}
    robots = [{"name": name, "model": "jackal", "start": start} for name, start in starts.items()]
    scenario = tmp_path / "team.yaml"
    scenario.write_text(json.dumps({"site": SITE, "robots": robots}))
    ada, bo = Service(7902), Service(7903)
    for name, api in ("ada", ada), ("bo", bo):
        parameters = ["-p", f"site:={scenario}", "-p", "listen:=" + api.url.removeprefix("http://")]
        graph.milou("run", "all", "console", "--ros-args", *parameters, "-r", f"__ns:=/{name}")
    for api in ada, bo:
        api.wait()
        until(lambda api=api: [r["state"] for r in api.get("robots")["items"]] == ["idle", "idle"])

    until(lambda: ada("PUT", "robots/bo/pose", {"x": 10, "y": 1, "yaw": 1.57})[0] == 200, "the pose")
    yearly = {"task": {"goto": "Ward"}, "calendar": "0 8 29 2 *", "robot": "bo"}
    assert ada("PUT", "missions/round", yearly)[0] == 201
    assert ada("PATCH", "missions/round", {"calendar": "30 9 29 2 *"})[0] == 200
    until(lambda: "T09:30" in bo.get("missions/round").get("released_at", ""), "the new calendar")

    trip = {"task": {"goto": "Lab"}}
    until(lambda: ada("POST", "quotes", trip)[1].get("robot") == "bo", "the nearer robot's quote")
    assert ada("PUT", "missions/m", trip)[0] == 201
    until(lambda: bo.get("missions/m").get("status") == "achieved")
    assert bo("PUT", "missions/m", trip)[0] == 200
    assert (bo.get("missions/m")["ordered_by"], bo.get("missions/m")["robot"]) == ("local", "bo")

    assert ada("POST", "stop")[0] == 200
    until(lambda: bo.get("stop")["stopped"])
    assert bo.get("overview")["alerts"][0]["kind"] == "stop"
    until(lambda: bo("DELETE", "stop")[0] == 200 and not ada.get("stop")["robots"], "the release")
