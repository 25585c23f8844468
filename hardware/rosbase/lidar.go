package rosbase

import (
	"fmt"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/msgs"
)

// lidar is one topic of scans.
type lidar struct {
	base         *Base
	topic, frame string
	scan         *hardware.Scan
}

func (l *lidar) onScan(message msgs.LaserScan) {
	l.frame = message.Header.FrameID
	mount, upsideDown := l.base.mount(l.frame)
	message = message.Anticlockwise(upsideDown)
	l.scan = &hardware.Scan{
		Stamp: message.Header.Stamp + message.Sweep(), Mount: mount,
		FirstAngle: float64(message.AngleMin), Step: float64(message.AngleIncrement), Ranges: message.Ranges,
	}
	if message.TimeIncrement > 0 {
		l.scan.Sweep = message.Sweep()
	}
}

// Scan returns the latest message.
func (l *lidar) Scan() (hardware.Scan, error) {
	if l.scan == nil {
		return hardware.Scan{}, fmt.Errorf("nothing has come on %s", l.topic)
	}
	return *l.scan, nil
}
