package load_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/robot"
)

const robotYAML = `body: {radius: 0.2}
speed: {linear: 0.5, angular: 1}
acceleration: {linear: 1, angular: 2}
sonar: {cone: 30deg, range: [0.1, 4], mounts: [[0.2, 0, 0]]}
`

func describe(m *robot.Model) string {
	text := fmt.Sprintf(
		"%.3f wide, reach %.3f, %v %v",
		2*m.Body.HalfWidth(),
		m.Body.Reach(),
		m.Speed,
		m.Acceleration,
	)
	if s := m.Sonar; s != nil {
		text += fmt.Sprintf(
			", %d sonars of %.0f°, %g-%g",
			len(s.Mounts),
			s.Cone*180/math.Pi,
			s.MinRange,
			s.MaxRange,
		)
	}
	if l := m.Lidar; l != nil {
		text += fmt.Sprintf(", %d rays over %.0f°, %g-%g", l.Rays, l.Span*180/math.Pi, l.MinRange, l.MaxRange)
	}
	return fmt.Sprintf("%s, rear: %v", text, m.Sees(math.Pi))
}

func TestTheBuiltInModels(t *testing.T) {
	for name, want := range map[string]string{
		"nomad200":   "0.530 wide, reach 0.265, {0.5 0.8} {0.5 1}, 16 sonars of 25°, 0.15-6.5, rear: true",
		"p3dx":       "0.425 wide, reach 0.368, {0.7 1.7} {0.5 1.7}, 16 sonars of 30°, 0.1-5, rear: true",
		"turtlebot4": "0.340 wide, reach 0.170, {0.3 1.9} {0.9 3}, 360 rays over 360°, 0.15-12, rear: true",
		"jackal":     "0.430 wide, reach 0.333, {2 4} {3 6}, 720 rays over 270°, 0.1-30, rear: false",
	} {
		model, err := load.Model(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(model); got != want || model.Name != name {
			t.Errorf("%s is\n%s, want\n%s", model.Name, got, want)
		}
	}
}

func TestARobotFileIsNamedAfterItself(t *testing.T) {
	model, err := load.Model(write(t, "rover.yaml", robotYAML))
	if err != nil || model.Name != "rover" {
		t.Errorf("got %+v, %v", model, err)
	}
}

func TestABadRobotNamesTheCause(t *testing.T) {
	for _, c := range []struct{ old, replacement, line, cause string }{
		{"radius: 0.2", "radius: 200", ":1:", "from 0.08 to 1.5"},
		{"radius: 0.2", "length: 0.5", ":1:", `"width" is missing`},
		{"radius: 0.2", "outline: [[1, 0], [1.2, 0], [1, 0.3]]", ":1:", "must enclose [0, 0]"},
		{"linear: 0.5", "linear: 0", ":2:", "from 0.05 to 3"},
		{"acceleration: {linear: 1, angular: 2}\n", "", ":1:", `"acceleration" is missing`},
		{"sonar:", "skid: {wheelbase: 0.2, track: 0.5, radius: 0.1}\nsonar:", ":4:", "from 0.05 to 0.4"},
		{"sonar:", "blind_reverse: {speed: 1}\nsonar:", ":4:", "from 0.03 to 0.15"},
		{"30deg", "30", ":4:", "write 30deg"},
		{"[0.2, 0, 0]", "[200, 0, 0]", ":4:", "outside the body"},
		{"[0.2, 0, 0]", "[-0.2, 0, 180deg]", ":1:", "no sensor looks ahead"},
		{"mounts: [[0.2, 0, 0]]", "ring: 7.5", ":4:", "a whole number"},
	} {
		_, err := load.Parse("r.yaml", []byte(edited(t, robotYAML, c.old, c.replacement)))
		expectError(t, err, "r.yaml"+c.line, c.cause)
	}
}
