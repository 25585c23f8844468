package deliveries_test

import (
	"strings"
	"testing"
)

const list = alone + `missions:
  - {name: first, task: {goto: ward}}
  - {task: {goto: lab}, needs: first}
`

func TestAListThatIsDoneIsNewWorkTheNextTime(t *testing.T) {
	state := t.TempDir()
	for range 3 {
		playKept(t, state, list).visits("ward lab")
	}
}

func TestAListThatWasCutShortIsContinuedThatDay(t *testing.T) {
	for later, want := range map[string]string{"26 09:00": "lab", "27 08:00": "ward lab lab"} {
		state := t.TempDir()
		playKept(t, state, list+"starts: 2027-03-26 08:00\nlimit: 20s")
		d := playKept(t, state, list+"starts: 2027-03-"+later)
		if d.Achieved() != len(d.Missions) || len(d.Intentions) != len(strings.Fields(want)) {
			t.Errorf("on the %s: %+v after %+v", later, d.Missions, d.Intentions)
		}
	}
}

func TestAnotherListIsNotTakenForOneThatWasCutShort(t *testing.T) {
	state := t.TempDir()
	playKept(t, state, alone+"limit: 20s\nmissions: [{task: {goto: ward}}, {release: 15s, task: {goto: lab}}]")
	d := playKept(t, state, alone+"missions: [{task: {goto: store}}, {task: {goto: desk}}]")
	if len(d.Missions) != 3 || !d.Succeeded() || len(d.Intentions) != 3 {
		t.Errorf("%+v", d.Missions)
	}
}

func TestAMissionWithItsOwnIDIsNeverDoneTwice(t *testing.T) {
	const order = alone + "missions: [{name: m, id: order-7, task: {goto: ward, service: 1s}}]"
	state := t.TempDir()
	playKept(t, state, order).visits("ward")
	playKept(t, state, order).visits("")
	playKept(t, state, strings.Replace(order, "1s", "2s", 1)).ends("m", "rejected", "to another mission")
}

func TestAChangeToStoredRoundsHoldsAndIsTold(t *testing.T) {
	const rounds = alone + "limit: 5m\n" +
		"missions: [{name: r, every: 2m, deadline: 100s, task: {sequence: [goto: ward, goto: lab]}}]"
	state := t.TempDir()
	playKept(t, state, rounds).ends("r", "achieved")

	d := playKept(t, state, strings.Replace(rounds, "100s", "5s", 1))
	if m := d.ends("r", "failed", "its deadline of 5 s passed"); !m.Changed {
		t.Errorf("%+v", m)
	}
	d.says("mission r has changed since it was stored")

	// With another task, the rounds take the place of the old ones.
	d = playKept(t, state, strings.Replace(rounds, "goto: lab", "goto: desk", 1))
	if len(d.Missions) != 2 || d.Missions[0].Status != "achieved" || d.Missions[1].Status != "cancelled" {
		t.Errorf("%+v", d.Missions)
	}
}
