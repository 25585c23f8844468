//go:build ros2

package ros

import (
	"errors"
	"io"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/hardware/rosbase"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A node sends a heartbeat every beatPeriod. The watchdog stops the robot once none has come for beatLife,
	// or for nav2BeatLife. Nav2 takes a while to get going again, so it is not stopped for a hiccup.
	beatPeriod, beatLife, nav2BeatLife = 60 * time.Millisecond, 180 * time.Millisecond, 400 * time.Millisecond

	// finalStopTime is how long a watchdog whose node has died goes on stopping the robot.
	finalStopTime = 500 * time.Millisecond
)

// A heartbeat says whether the robot is to be stopped if no other follows.
const disarmed, armed byte = 0, 1

// brake is a way to stop a robot.
type brake struct {
	apply func()
	heard func() bool // what it stops has been discovered
	after time.Duration
}

func newBrake(n *ros2.Node, target Guarded) brake {
	if target.Nav2 {
		cancelAll, served := n.GoalCanceller(target.Name, nav2msgs.NavigateAction.Type)
		return brake{cancelAll, served, nav2BeatLife}
	}

	publish := rosbase.Commander(n, target.Name, target.Stamped, new(msgs.BaseFrame))
	return brake{func() { publish(msgs.Twist{}) }, func() bool {
		_, subscribers := n.Peers(target.Name)
		return len(subscribers) > 0
	}, beatLife}
}

// Watch is the watchdog's process. It stops the robot whenever the heartbeats cease, and ends soon after
// their pipe closes. It writes one byte to ready once it can be heard.
func Watch(beats io.Reader, ready io.Writer, target Guarded, rosArgs []string) (err error) {
	b, err := ros2.Open(rosArgs)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	n, err := b.BareNode("base_watchdog")
	if err != nil {
		return err
	}

	const settled = 6 // beats, for the other end to find this one in turn
	brake, pulse := newBrake(n, target), readBeats(beats)
	last, matched, silence := disarmed, 0, time.NewTimer(brake.after)
	for alive := true; alive && b.Err() == nil; {
		select {
		case <-silence.C:
			if last == armed {
				brake.apply()
			}
			silence.Reset(beatPeriod)
		case beat, open := <-pulse:
			if alive = open; open {
				last = beat
			}
			silence.Reset(brake.after)
			if matched < settled && brake.heard() {
				if matched++; matched == settled {
					_, _ = ready.Write([]byte{1}) // the node may have died already
				}
			}
		}
	}

	for end := time.Now().Add(finalStopTime); last == armed && time.Now().Before(end); time.Sleep(beatPeriod) {
		brake.apply()
	}
	return b.Err()
}

// readBeats returns a channel of the latest heartbeats, which closes with their pipe.
func readBeats(beats io.Reader) <-chan byte {
	pulse := make(chan byte)
	go func() {
		defer close(pulse)
		buffer := make([]byte, 256)
		for {
			count, err := beats.Read(buffer)
			if err != nil {
				return
			}
			pulse <- buffer[count-1]
		}
	}()
	return pulse
}
