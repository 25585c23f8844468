//go:build ros2

package ros2

import (
	"testing"
	"time"
)

func TestATimerIsPutOffToARoundTimeOnce(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct{ period, due, want time.Duration }{
		{50 * ms, 1010 * ms, 1050 * ms},
		{50 * ms, 1040 * ms, 1050 * ms},
		{50 * ms, 1050 * ms, 1050 * ms},
		{150 * ms, 1010 * ms, 1100 * ms},
	} {
		timer := timer{due: c.due, period: c.period}
		timer.align()
		timer.due += c.period
		timer.align()
		if timer.due != c.want+c.period {
			t.Errorf("every %s from %s: the tick after next is at %s, want %s",
				c.period, c.due, timer.due, c.want+c.period)
		}
	}
}
