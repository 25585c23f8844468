package api_test

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/api/access"
	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// withTokens starts a service that has a token for each role, which is named after it.
func withTokens(t *testing.T, s setup) (_ *robot, tokens map[string]string) {
	t.Helper()
	s.config, tokens = kept(t.TempDir()), map[string]string{}
	for role := access.Watch; role <= access.Administer; role++ {
		token, err := s.config.Server.TokensFile().Add(role.String(), role)
		must(t, err)
		tokens[role.String()] = token
	}
	return start(t, s), tokens
}

func TestEveryRouteRefusesAStrangerAndEachLesserRole(t *testing.T) {
	t.Parallel()
	r, tokens := withTokens(t, setup{scenario: alone})
	r.token = tokens["watch"]
	document := get[struct {
		Paths map[string]map[string]struct{ Description string }
	}](r, "openapi.json")

	// Each body is well formed, so that only the role is at fault.
	bodies := map[string]string{"put /mode": `{"mode": "work"}`,
		"put /robots/{name}/pose": `{"x": 1, "y": 1, "yaw": 0}`}
	changing := 0
	for path, methods := range document.Paths {
		for method, operation := range methods {
			key := method + " " + strings.TrimPrefix(path, "/api/v1")
			request := strings.ToUpper(method) + " " + strings.NewReplacer("{", "", "}", "").Replace(path)
			body := cmp.Or(bodies[key], map[string]string{"patch": `{"pause": true}`}[method], "{}")

			r.token = ""
			r.expect(request, body, 401)
			for role := access.Watch; !strings.HasSuffix(operation.Description, " "+role.String()+"."); role++ {
				r.token = tokens[role.String()]
				r.expect(request, body, 403, "needs the role")
			}
			if method != "get" && !strings.HasSuffix(operation.Description, " watch.") {
				changing++
			} else if method != "get" && key != "post /stop" {
				t.Errorf("a watcher may %s", key)
			}
		}
	}
	if changing < 13 {
		t.Errorf("only %d routes were tried", changing)
	}

	r.token = tokens["watch"]
	for _, do := range []string{"send", "cancel", "answer", "release", "hold", "mode", "unload", "box",
		"pause"} {
		order, _ := json.Marshal(map[string]string{"do": do, "place": "Lab"})
		r.expect("POST /api/order", string(order), 400, "needs the role")
	}
	r.expect("GET caller", "", 200, `"role":"watch"`)
	r.token = ""
	r.expect("GET /metrics", "", 401)
	r.token = tokens["watch"]
	r.expectHistory("", "service.started")
}

func TestAWatcherStopsEveryRobotAndOnlyAnOperatorReleasesThem(t *testing.T) {
	t.Parallel()
	r, tokens := withTokens(t, setup{scenario: pair, full: true})
	r.token = tokens["watch"]
	r.expect("POST stop?mistake=1&by=&by=", "not JSON", 200, "latched")
	r.expect("GET stop", "", 200, `{"stopped":true,"robots":["ada","bo"]}`)
	r.expect("DELETE stop", "", 403)

	r.token = tokens["operate"]
	r.expect("DELETE stop", "", 200, "released")
	r.expectHistory("type=robot.stopped,robot.released",
		"robot.stopped watch, robot.stopped watch, robot.released operate, robot.released operate")
}

func TestAnOperatorsCommandsShowAtOnceAndSayWhoGaveThem(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	r.expect("PUT mode?by=Ann", `{"mode": "pause"}`, 200)
	r.expect("GET mode", "", 200, `{"mode":"pause","by":"Ann (local)"}`)
	r.expect("PUT mode", `{"mode": "panic"}`, 422, "body.mode", "evacuate")
	r.expect("PUT mode", `{"mode": "work"}`, 200)

	r.expect("PUT closures/d", `{"for": "1000 hours"}`, 200)
	r.expect("GET closures", "", 200, `"name":"d","by":"local","until":"2027-05-`)
	r.expect("PUT closures/e", "", 404, `did you mean \"d\"`)
	r.expect("DELETE closures/d", "", 200)

	r.expect("PATCH robots/milou", `{"pause": true}`, 200)
	r.expect("GET robots/milou", "", 200, `"paused_by":"local"`, `"where":{"x":1,"y":2}`)
	r.expect("PATCH robots/r2", `{"pause": true}`, 404)
	r.expect("PATCH robots/milou", `{"pause": false}`, 200)
	r.expectHistory("type=mode,closure,robot.paused,robot.resumed", "mode.changed Ann (local), mode.changed,"+
		" closure.began d local, closure.ended d, robot.paused local, robot.resumed")
}

func TestALoadOutlivesItsMissionUntilItIsCleared(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	r.expect("PUT missions/m", delivery, 201)
	r.answer("m", "Ward", "", "")
	r.expect("DELETE missions/m", "", 200, `"cancelling":true`, `"status":"active"`)
	r.expect("DELETE missions/m?force=true", "", 200, `"status":"cancelled"`, `"aboard":"milou"`)

	clearing := "POST loads/" + url.PathEscape(get[v1.Page[v1.Load]](r, "loads?stranded=true").Items[0].ID) +
		"/clear"
	r.expect(clearing, `{"went": "the fridge"}`, 200)
	r.expect(clearing, "", 404)
	r.expect("GET loads?cleared=true", "", 200, `"went":"the fridge"`)
	r.expectHistory("mission=m&type=load", "load.on Ward, load.stranded, load.cleared local")
}

func TestTheLivingRobotOfATeamAnswersForIt(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: pair + "world: {events: [{at: 20s, kill: ada}]}\n" +
		"missions: [{name: early, release: 1s, task: {goto: Store, window: {opens: 5000h}}}]\n"})
	r.until("the silence", func() bool { return get[v1.Robot](r, "robots/ada").State == v1.Silent })

	r.expect("PUT missions/m", `{"task": {"goto": "Lab"}}`, 201)
	if m := r.await("m", (*v1.Mission).Ended); m.Status != "achieved" || m.Robot != "bo" {
		t.Errorf("got %+v", m)
	}
	r.expect("GET /healthz", "", 200)
	r.expect("GET /metrics", "", 200, `milou_robot_up{robot="ada"} 0`, `milou_robot_up{robot="bo"} 1`)
	r.expectHistory("type=mission.ordered,mission.ended",
		"mission.ordered, mission.ordered local, mission.ended")
}

func TestEveryMetricHasMilousPrefix(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(start(t, setup{scenario: alone}).expect("GET /metrics", "", 200,
		"milou_")) {
		if !strings.HasPrefix(line, "milou_") && !strings.HasPrefix(line, "#") {
			t.Error(line)
		}
	}
}
