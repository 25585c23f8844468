package api_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// expectAlerts waits until the kinds of the alerts are those listed, and returns the overview.
func (r *robot) expectAlerts(want string) (o v1.Overview) {
	r.Helper()
	for began := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		o = get[v1.Overview](r, "overview")
		var kinds []string
		for _, a := range o.Alerts {
			kinds = append(kinds, a.Kind)
		}
		if strings.Join(kinds, " ") == want {
			return o
		}
		if time.Since(began) > patience {
			r.Fatalf("the alerts are %+v, want %s", o.Alerts, want)
		}
	}
}

func TestWhatNeedsAPersonIsListedByUrgencyUntilItIsDealtWith(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	r.expectAlerts("")

	r.expect("PUT missions/m", delivery, 201)
	r.answer("m", "Ward", "", "")
	r.await("m", func(m *v1.Mission) bool { return m.Prompt != nil && m.Prompt.Place == "Lab" })
	if a := r.expectAlerts("prompt").Alerts[0]; a.Urgent || a.Prompt.MissionID != "m" {
		t.Errorf("got %+v", a)
	}
	r.expect("DELETE missions/m?force=true", "", 200)
	r.expect("PUT missions/tight",
		`{"task": {"goto": "Ward", "service": "1h"}, "release": "5000h", "deadline": "1m"}`, 201)
	r.expectAlerts("load misfit")

	r.expect("PATCH robots/milou", `{"pause": true}`, 200)
	r.expect("PUT mode?by=Ann", `{"mode": "pause"}`, 200)
	o := r.expectAlerts("mode load paused")
	if a := o.Alerts[0]; a.Text != "the team is paused, by order of Ann (local)" || !a.Urgent ||
		o.Pending != 1 {
		t.Errorf("got %+v", o)
	}

	r.expect("POST loads/"+url.PathEscape(o.Alerts[1].Load.ID)+"/clear", "", 200)
	r.expect("PUT mode", `{"mode": "work"}`, 200)
	r.expect("PATCH robots/milou", `{"pause": false}`, 200)
	r.expect("DELETE missions/tight", "", 200)
	r.expectAlerts("")
}

func TestAMissionBehindAClosureWithNoEndHasNoForecast(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	r.expect("PUT closures/d", `{"for": "1 day", "until": "09:00"}`, 422, "body.until")
	r.expect("PUT closures/d", "", 200)
	r.expect("PUT missions/beyond", `{"task": {"goto": "Lab"}}`, 201)
	r.expect("PUT missions/later", later, 201)
	if a := r.expectAlerts("closure").Alerts[0]; a.Closed != "d" ||
		!strings.HasSuffix(a.Text, "holds up beyond") {
		t.Errorf("got %+v", a)
	}
	if m := get[v1.Mission](r, "missions/beyond"); !m.ExpectedAt.IsZero() {
		t.Errorf("got %+v", m)
	}

	r.expect("PUT closures/d", `{"until": "2027-03-30 12:00"}`, 200)
	r.await("beyond", func(m *v1.Mission) bool { return m.ExpectedAt.Day() == 30 })
	r.expectAlerts("")
}

func TestTheOverviewHasTheLiftsAndTheDocks(t *testing.T) {
	t.Parallel()
	r := start(t, setup{full: true, scenario: `
site: ../../examples/floors/site.yaml
maintain: {battery: {dock: [dock, desk], driving: 1000h, standing: 5000h, charging: 2h}}
robots: [{model: turtlebot4, start: [1, 1, 0], floor: ground}]
world: {events: [{at: 1s, lift: main, is: offline}]}`})
	o := r.expectAlerts("lift")
	if o.Lifts[0].Service != "offline" || o.Docks[0].Robot != "milou" ||
		o.Docks[1] != (v1.Dock{Name: "desk", Floor: "upper"}) {
		t.Errorf("got %+v", o)
	}
	r.expect("PUT robots/milou/pose", `{"x": 1, "y": 1, "yaw": 0}`, 422, "body.floor", "ground")
}

func TestARobotIsGivenItsPoseButNotWhileItDrives(t *testing.T) {
	t.Parallel()
	r := start(t, setup{full: true, scenario: `
site: {bounds: [0, 0, 50, 4]}
robots: [{model: p3dx, start: [1, 1, 0]}]`})
	r.expect("PUT robots/r2/pose", `{"x": 6, "y": 2.5, "yaw": 1}`, 404)
	r.expect("PUT robots/milou/pose", `{"x": 60, "y": 2.5, "yaw": 1}`, 422, "outside the mapped floor")
	r.expect("PUT robots/milou/pose", `{"x": 6, "y": 2.5}`, 422, "yaw")
	r.expect("PUT robots/milou/pose?by=Ann", `{"x": 6.1, "y": 2.4, "yaw": 1.1}`, 200)
	r.expectHistory("type=command.given", "command.given Ann (local)")
	if where := get[v1.Robot](r, "robots/milou").Where; where == nil || where.X < 5.5 {
		t.Errorf("it is at %+v", where)
	}

	r.expect("POST /api/order", `{"do": "speed", "speed": 2}`, 200)
	r.expect("PUT missions/m", `{"task": {"goto": {"at": [49, 2]}}}`, 201)
	r.until("the drive", func() bool { return get[v1.Robot](r, "robots/milou").State == "driving" })
	r.expect("PUT robots/milou/pose", `{"x": 1, "y": 1, "yaw": 0}`, 409, "pause it first")
}
