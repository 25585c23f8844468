package emulator_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/device/doctor"
	"github.com/milou-robot/milou/internal/device/emulator"
)

const examinationRoom = `
site: {bounds: [0, 0, 3, 4], walls: [[0, 0, 3, 0], [3, 0, 3, 4], [3, 4, 0, 4], [0, 4, 0, 0]]}
robots: [{model: robot.yaml, start: [1.9, 0.9, 0]}]
`

func TestTheDoctorFindsFaultsOfWiring(t *testing.T) {
	type signs = [2][2]float64
	straight, crossed := signs{{1, 0}, {0, 1}}, signs{{0, 1}, {1, 0}}
	wire := func(motors, encoders signs) func(*rig) {
		return func(r *rig) {
			board := r.firmware.(*emulator.Arduino)
			board.Wiring, board.Counting = motors, encoders
		}
	}

	for _, c := range []struct {
		kind, want string
		spoil      func(*rig)
	}{
		{"pioneer", "true []", func(*rig) {}},
		{"arduino", "true []", func(*rig) {}},
		{"arduino", "the wheels are swapped: told", wire(crossed, straight)},
		{"arduino", "the wheels are swapped: told", wire(straight, crossed)},
		{"arduino", "the wheels are swapped: the robot counted", wire(crossed, crossed)},
		{"arduino", "the left encoder is reversed", wire(straight, signs{{-1, 0}, {0, 1}})},
		{"arduino", "the right encoder is reversed", wire(straight, signs{{1, 0}, {0, -1}})},
		{"arduino", "both encoders are reversed", wire(straight, signs{{-1, 0}, {0, -1}})},
		{"arduino", "the right wheel did not turn", wire(straight, signs{{1, 0}, {0, 0}})},
		{"arduino", "the wheels did not turn", wire(signs{}, straight)},
		{"arduino", "sonar 1 is dead", func(r *rig) { r.sonars[1] = math.NaN() }},
		{"pioneer", "false [sonar 5 is dead", func(r *rig) { r.sonars[5] = math.NaN() }},
		{"pioneer", "sonar 0 is dead: it read 2.00 m", func(r *rig) { r.sonars[0] = 2 }},
		{"pioneer", "false [the robot was not moved", func(r *rig) { r.sonars[3] = 0.2 }},
		{"pioneer", "false [no Pioneer answers", func(r *rig) { r.robotBaud = 300 }},
	} {
		r, b := newRig(t, c.kind, examinationRoom), local.New(zap.NewNop())
		devices, err := r.Start(b.Port("rig"))
		if err != nil {
			t.Fatal(err)
		}
		c.spoil(r)

		var shown []string
		d := doctor.Start(b.Port("doctor"), r.scenario.Robot.Model, devices, doctor.Options{
			Watch: 3 * time.Second, Move: true, Say: func(line string) { shown = append(shown, line) },
		})
		b.RunUntil(time.Minute)
		report, err := d.Close()

		got, moved := fmt.Sprint(report.Moved, report.Faults), r.Pose().Distance(r.scenario.Robot.Start.Point)
		if !d.Done() || err != nil || !strings.Contains(got, c.want) || moved > 0.25 {
			t.Errorf("%s: want %q; got %s and %q, %.2f m away, after %q", c.kind, c.want, got, report.Remarks,
				moved, shown)
		}
	}
}
