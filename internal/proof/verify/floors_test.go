package verify_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/proof/verify"
)

// inTower returns a scenario on the site of three floors, with some of the site's text replaced.
func inTower(t *testing.T, text string, changes ...string) load.File {
	t.Helper()
	site, err := os.ReadFile("../testdata/tower.yaml")
	if err != nil {
		t.Fatal(err)
	}
	indented := strings.ReplaceAll("\n"+strings.NewReplacer(changes...).Replace(string(site)), "\n", "\n  ")
	file, err := load.Parse(filepath.Join(t.TempDir(), "s.yaml"),
		[]byte("site:"+indented+"\nrobots: [{model: turtlebot4, start: [6, 2, 0]}]\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

const toWard = "missions: [{name: visit, task: {goto: ward}}]\n"

func TestVerdictsInABuilding(t *testing.T) {
	const battery = "maintain: {battery: {dock: dock, charging: 1h, driving: "

	for _, c := range []struct {
		name, text string
		changes    []string
		verdict    verify.Verdict
		says       string
	}{
		{"lifts that work", toWard, nil, verify.Holds, "any other lift comes when called"},
		{"a spare lift", toWard + "assume: {may_close: express}", nil, verify.Holds, "lift express may go"},
		{"a lift that pauses", toWard + "assume: {may_close_briefly: main}", nil, verify.Holds, "hold one"},
		{"both lifts", toWard + "assume: {may_close: [main, express]}", nil, verify.Fails, "no way to ward"},
		{"a floor between", toWard + "assume: {may_close: main}", nil, verify.Fails, "as far as floor middle"},
		{
			"a floor with no lift", "missions: [{name: m, task: {goto: lab}}]", []string{"middle: *a", ""},
			verify.Fails, "has no way to lab on the map",
		},
		{
			"a second dock beyond a lift that may fail",
			toWard + "maintain: {battery: {dock: [dock, ward], charging: 1h, driving: 1h}}\n" +
				"assume: {may_close: express}", nil, verify.Unknown, "another dock",
		},
		{"a charge that lasts", toWard + battery + "10m}}", nil, verify.Holds, "waits at doors and for lifts"},
		{
			"rides that outlast a charge", toWard + battery + "10m}}",
			[]string{"takes: 20s", "takes: 3m", "  main:", "  main:\n    takes: 3m"},
			verify.Fails, "get back to its dock on one charge",
		},
		{
			"a pause on the way to the dock", toWard + battery + "1h}}\nassume: {may_close_briefly: main}", nil,
			verify.Unknown, "A lift or a door that fails briefly",
		},
		{
			"a fault that is not assumed", toWard + "world: {events: [{at: 0s, lift: main, is: fire}]}", nil,
			verify.Holds, `"world" has lift main go wrong`,
		},
	} {
		var page strings.Builder
		report := check(t, inTower(t, c.text, c.changes...).Scenario)
		if err := report.Print(&page); err != nil || report.Verdict != c.verdict ||
			!strings.Contains(page.String(), c.says) {
			t.Errorf("%s: %v\n%s", c.name, err, &page)
		}
	}
}

func TestALiftThatFailsOnTheWayLeavesTheSimulatedRobotOnAFloorBetween(t *testing.T) {
	file := inTower(t, toWard+"assume: {may_close: main}\ngive_up_after: 20s")
	result := replay(t, check(t, file.Scenario), file)
	if reason := result.Missions[0].Reason; !strings.Contains(reason, "lift main") {
		t.Errorf("the mission ends because %s", reason)
	}
}

func TestOneWayZonesThatMayTrapTheRobotLeaveTheVerdictOpen(t *testing.T) {
	const errand = "missions: [{name: m, task: {sequence: [{goto: dock}, {goto: ward}]}}]\n"
	lane := "    zones:\n"
	door := "    doors: {d: {from: [4.5, 0], to: [4.5, 3]}}\n"

	for _, c := range []struct {
		name, assume string
		changes      []string
		trapped      bool
	}{
		{"a lane each way", "", nil, false},
		{"both lanes one way", "", []string{"one_way: 0deg", "one_way: 180deg"}, true},
		{"a door across one lane", "assume: {may_close: d}", []string{lane, door + lane}, true},
	} {
		_, err := verify.Check(inTower(t, errand+c.assume, c.changes...).Scenario, verify.Options{Limit: 1000})
		if errors.Is(err, floorplan.ErrOneWay) != c.trapped || err != nil && !c.trapped {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}
