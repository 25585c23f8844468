package rosbase

import (
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/msgs"
)

// The messages of irobot_create_msgs, with the fields that Milou uses.
type (
	// Hazards is HazardDetectionVector.
	Hazards struct{ Detections []Hazard }

	// Hazard is irobot_create_msgs/HazardDetection. Its header names the frame of the sensor.
	Hazard struct {
		Header msgs.Header
		Type   uint8
	}

	// DockStatus is DockStatus.
	DockStatus struct{ IsDocked bool }
)

// The types of hazard.
const (
	BackupLimit = iota
	Bump
	Cliff
	Stall
	WheelDrop
)

// The topics of a Create 3. Neither need be there.
var (
	HazardTopic = bus.Topic[Hazards]{
		Name: "hazard_detection", Type: "irobot_create_msgs/msg/HazardDetectionVector", Delivery: bus.Lossy,
	}
	DockTopic = bus.Topic[DockStatus]{
		Name: "dock_status", Type: "irobot_create_msgs/msg/DockStatus", Delivery: bus.Lossy,
	}
)

// hazardLife is how long a hazard stands after it was last reported. The base's reflex may end it sooner than
// the skills would notice.
const hazardLife = 250 * time.Millisecond

// create3 is the bumpers, the cliff sensors and the dock of an iRobot Create 3.
type create3 struct {
	port     bus.Port
	contact  hardware.Contact // its stamp is when it came
	docked   bool
	hasState bool
}

func listenToCreate3(port bus.Port) *create3 {
	c := &create3{port: port}
	HazardTopic.Subscribe(port, c.onHazards)
	DockTopic.Subscribe(port, func(status DockStatus) { c.docked, c.hasState = status.IsDocked, true })
	return c
}

func (c *create3) onHazards(hazards Hazards) {
	var contact hardware.Contact
	var bumps, cliffs []float64
	for _, hazard := range hazards.Detections {
		switch hazard.Type {
		case Bump:
			contact.Front, bumps = true, append(bumps, bearing(hazard.Header.FrameID))
		case Cliff:
			contact.Cliff, cliffs = true, append(cliffs, bearing(hazard.Header.FrameID))
		case Stall:
			contact.Stalled = true
		case WheelDrop:
			contact.Lifted = true
		}
	}
	if contact.Cliff {
		bumps = cliffs
	}
	for _, each := range bumps {
		contact.Bearing += each / float64(len(bumps))
	}
	if contact != (hardware.Contact{}) {
		contact.Stamp = c.port.Now()
		c.contact = contact
	}
}

// bearing returns about where on the rim a sensor is, by its frame's name, such as cliff_front_left.
func bearing(frame string) float64 {
	const front, side = 0.4, 1.1 // rad

	frame = frame[strings.LastIndex(frame, "/")+1:]
	angle := side
	if strings.Contains(frame, "front") {
		angle = front
	}
	switch {
	case strings.HasSuffix(frame, "left"):
		return angle
	case strings.HasSuffix(frame, "right"):
		return -angle
	default:
		return 0
	}
}

// Contact implements hardware.Bumpers.
func (c *create3) Contact() (hardware.Contact, error) {
	if now := c.port.Now(); (now - c.contact.Stamp).Abs() > hazardLife {
		return hardware.Contact{Stamp: now}, nil
	}
	return c.contact, nil
}

// Docked implements hardware.Dock.
func (c *create3) Docked() (docked, known bool) { return c.docked, c.hasState }
