//go:build ros2

package ros2_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/internal/bustest"
	"github.com/milou-robot/milou/bus/ros2"
)

type rig struct {
	*ros2.Bus
	t *testing.T
}

func newRig(t *testing.T, args ...string) rig {
	t.Helper()
	b, err := ros2.Open(append([]string{"--ros-args"}, args...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return rig{b, t}
}

func (r rig) Port(name string) bus.Port {
	node, err := r.Node(name, false)
	if err != nil {
		r.t.Fatal(err)
	}
	return node
}

func (r rig) Advance(span time.Duration) {
	ctx, cancel := context.WithTimeout(r.t.Context(), span)
	defer cancel()
	if err := r.Spin(ctx); err != nil {
		r.t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	bustest.Conform(t, func(t *testing.T) bustest.Rig { return newRig(t) })
}

func TestATypeThatDoesNotFitIsRefused(t *testing.T) {
	for want, topic := range map[string]bus.Endpoint{
		"package no_msgs, which has": {Name: "a", Type: "no_msgs/msg/Thing", Body: struct{}{}},
		"it has no field Text":       {Name: "a", Type: "std_msgs/msg/String", Body: struct{ Text string }{}},
		"Data: it is not a int8":     {Name: "a", Type: "std_msgs/msg/String", Body: struct{ Data int8 }{}},
		"cannot publish a b":         {Name: "a b", Type: "std_msgs/msg/String", Body: struct{}{}},
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			r.Port("node").Advertise(topic)(topic.Body)
			if err := r.Spin(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestSettingsTakeEffectInOrderOfPrecedence(t *testing.T) {
	file := filepath.Join(t.TempDir(), "p.yaml")
	text := `
/ns/node: {ros__parameters: {wait: 90s, count: 2}}
/**: {ros__parameters: {wait: 1, count: 1, pose: [1, 2], elsewhere: 1}}
/node: {ros__parameters: {name: other}}
`
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}

	for want, args := range map[string]string{
		"1m30s 2 [1 2] first":                            "",
		"1.5s 3 [0.5 2] 7":                               "-p wait:=1.5 -p count:=3 -p pose:=0.5,2 -p name:=7",
		"count takes a whole number, not 1.5":            "-p count:=1.5",
		"no node of this process":                        "-p nod:count:=1",
		"wait takes a time":                              "-p wait:=soon",
		"pose takes a list of numbers":                   "-p pose:=[a]",
		`unknown parameter "cont"; did you mean "count"`: "-p cont:=1",
		`unknown parameter "elsewhere"`:                  "-p elsewhere:=1",
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, strings.Fields(args+" -r __ns:=/ns --params-file "+file)...)
			wait, count, pose, name := time.Duration(0), int64(0), []float64{}, "first"
			_, err := r.Node("node", false,
				ros2.Parameter{Name: "wait", Value: &wait}, ros2.Parameter{Name: "count", Value: &count},
				ros2.Parameter{Name: "pose", Value: &pose}, ros2.Parameter{Name: "name", Value: &name})
			if err == nil {
				err = r.CheckSettings(nil, []string{"elsewhere"})
			}

			got := fmt.Sprint(wait, count, pose, " ", name)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestABadCommandLineIsRefused(t *testing.T) {
	for args, want := range map[string]string{
		"--colour":              `unknown ROS argument "--colour"`,
		"-p start:=[1.5,2]":     "a decimal point in every number",
		"--params-file no.yaml": "no.yaml",
	} {
		_, err := ros2.Open(strings.Fields("--ros-args " + args))
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", args, err)
		}
	}
}
