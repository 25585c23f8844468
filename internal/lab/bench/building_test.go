package bench

import (
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/rmf"
)

// lodge is one room with four named places, of which the first two are chargers.
const lodge = `
coordinate_system: cartesian_meters
levels:
  L1:
    vertices:
      - [0, 0, 0, ""]
      - [9, 0, 0, ""]
      - [9, 6, 0, ""]
      - [0, 6, 0, ""]
      - [1, 1, 0, one, {is_charger: [4, true]}]
      - [1, 5, 0, two, {is_charger: [4, true]}]
      - [8, 1, 0, desk]
      - [8, 5, 0, bar]
    walls: [[0, 1, {}], [1, 2, {}], [2, 3, {}], [3, 0, {}]]
`

func TestTheWardenFindsWhatAShiftGetsWrong(t *testing.T) {
	imported, err := rmf.Read("lodge", strings.NewReader(lodge))
	if err != nil {
		t.Fatal(err)
	}
	model, _ := load.Model("jackal")
	p, err := newPremises("lodge", imported, model)
	if err != nil {
		t.Fatal(err)
	}
	p.modelFile = "jackal"

	// The stop holds two robots through the alarm, and for good.
	text := newRota(p, alarms, 1, 1, Driving{Seed: 1}.stream("lodge"))
	text = strings.Replace(text, "events: [",
		"events: [{at: 0, stop: true, robot: r3}, {at: 0, stop: true, robot: r4}, ", 1)
	text, _, _ = strings.Cut(text, "limit:")
	text += "limit: 200\n"
	var s buildingShift
	if err := s.run(p, "lodge", text, alarms, "milou", 1); err != nil {
		t.Fatal(err)
	}
	if s.alarmed != 4 || s.sheltered != 2 || s.deadlocks != 1 || s.lost == 0 || s.contacts != 0 {
		t.Errorf("%+v", s)
	}
}
