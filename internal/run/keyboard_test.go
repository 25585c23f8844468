package run

import (
	"fmt"
	"testing"

	"github.com/milou-robot/milou/msgs"
)

func TestTypedModesAndClosures(t *testing.T) {
	var got string
	k := keyboard{
		stop: func(msgs.Bool) { got = "stop" },
		mode: func(r msgs.ModeRequest, _ func(msgs.ModeResponse)) { got = r.Mode },
		close: func(r msgs.CloseRequest, _ func(msgs.CloseResponse)) {
			got = fmt.Sprintf("%q %v %s", r.Name, r.Open, r.Lasts)
		},
	}
	for line, want := range map[string]string{
		"mode Evacuate":           "evacuate",
		"mode evac":               "stop",
		"close":                   "stop",
		"close east wing for 20m": `"east wing" false 20m0s`,
		"close door for staff":    `"door for staff" false 0s`,
		"open gate":               `"gate" true 0s`,
	} {
		if k.obey(line); got != want {
			t.Errorf("%q gives %s, and should give %s", line, got, want)
		}
	}
}
