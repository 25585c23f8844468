package run_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
)

func TestTasksSwitchSkillsOffAndOn(t *testing.T) {
	file, err := load.Parse("../../examples/flat/s.yaml", []byte(`
site: {map: map.yaml}
robots: [{model: robot.yaml, start: [5.3, 3.5, 0]}]
missions:
  - task:
      sequence:
        - without: sonar
          sequence: [goto: {at: [8.5, 6]}, {wait: 5s, without: [lidar]}]
        - goto: {at: [5.3, 3.5]}`))
	if err != nil {
		t.Fatal(err)
	}

	var off []string
	result, err := run.Run(file.Scenario,
		run.Options{Observers: []func(local.Message){func(m local.Message) {
			if status, ok := m.Body.(msgs.SkillsStatus); ok {
				off = append(off, fmt.Sprint(status.Off))
			}
		}}})
	if got := fmt.Sprint(slices.Compact(off)); err != nil || !result.Succeeded() ||
		got != "[[] [sonar] [sonar lidar] []]" {
		t.Errorf("got %s, %+v, %v", got, result, err)
	}
}
