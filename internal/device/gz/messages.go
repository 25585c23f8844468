package gz

import (
	"math"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// Message is a message of gz-msgs 10, in protobuf's wire format. The numbers in this file are
// protobuf field numbers. A field that is missing or malformed reads as zero.
type Message []byte

// The types that Milou sends.
const (
	TwistType   = "gz.msgs.Twist"
	PoseType    = "gz.msgs.Pose"
	ControlType = "gz.msgs.WorldControl"
)

// field returns the bytes of the first field with a number.
func (m Message) field(wanted protowire.Number) []byte {
	for len(m) > 0 {
		number, _, length := protowire.ConsumeField(m)
		if length < 0 {
			break
		}
		if number == wanted {
			return m[protowire.SizeTag(number):length]
		}
		m = m[length:]
	}
	return nil
}

func (m Message) inner(number protowire.Number) Message {
	bytes, _ := protowire.ConsumeBytes(m.field(number))
	return bytes
}

func (m Message) double(number protowire.Number) float64 {
	bits, _ := protowire.ConsumeFixed64(m.field(number))
	return math.Float64frombits(bits)
}

func (m Message) time() time.Duration {
	seconds, _ := protowire.ConsumeVarint(m.field(1))
	nanoseconds, _ := protowire.ConsumeVarint(m.field(2))
	return time.Duration(seconds)*time.Second + time.Duration(nanoseconds)
}

func (m Message) with(number protowire.Number, inner []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), inner)
}

func (m Message) withVarint(number protowire.Number, whole uint64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), whole)
}

// vector returns a Vector3d or Quaternion.
func vector(parts ...float64) (m Message) {
	for i, part := range parts {
		m = protowire.AppendTag(m, protowire.Number(2+i), protowire.Fixed64Type)
		m = protowire.AppendFixed64(m, math.Float64bits(part))
	}
	return m
}

// Stamp returns the simulated time in the header of any message.
func (m Message) Stamp() time.Duration { return m.inner(1).inner(1).time() }

// Clock reads a Clock's simulated time.
func (m Message) Clock() time.Duration { return m.inner(4).time() }

// Pose reads a Pose.
func (m Message) Pose() geom.Pose {
	at, q := m.inner(4), m.inner(5)
	return geom.NewPose(msgs.Pose{
		Position:    msgs.Vector3{X: at.double(2), Y: at.double(3)},
		Orientation: msgs.Quaternion{X: q.double(2), Y: q.double(3), Z: q.double(4), W: q.double(5)},
	}.Planar())
}

// Twist reads a Twist.
func (m Message) Twist() hardware.Velocity {
	return hardware.Velocity{Linear: m.inner(2).double(2), Angular: m.inner(3).double(4)}
}

// Odometry reads an Odometry, without its stamp.
func (m Message) Odometry() hardware.Odometry {
	pose := m.inner(2).Pose()
	return hardware.Odometry{X: pose.X, Y: pose.Y, Yaw: pose.Yaw, Velocity: m.inner(3).Twist()}
}

// Scan reads a LaserScan, without its stamp.
func (m Message) Scan() hardware.Scan {
	scan := hardware.Scan{FirstAngle: m.double(4), Step: m.double(6)}
	for packed := m.inner(14); len(packed) >= 8; packed = packed[8:] {
		bits, _ := protowire.ConsumeFixed64(packed)
		scan.Ranges = append(scan.Ranges, float32(math.Float64frombits(bits)))
	}
	return scan
}

// Touching reads the names of the two collisions in the first contact of a Contacts.
func (m Message) Touching() (first, second string) {
	contact := m.inner(2)
	return string(contact.inner(2).inner(3)), string(contact.inner(3).inner(3))
}

// Twist returns the message for a velocity.
func Twist(v hardware.Velocity) Message {
	return Message{}.with(2, vector(v.Linear, 0, 0)).with(3, vector(0, 0, v.Angular))
}

// Lift returns the Pose that puts a model at a height over the origin.
func Lift(model string, height float64) Message {
	return Message{}.with(2, []byte(model)).with(4, vector(0, 0, height)).with(5, vector(0, 0, 0, 1))
}

// Steps returns the WorldControl that takes count steps of the simulation, and pauses.
func Steps(count int) Message { return Message{}.withVarint(2, 1).withVarint(4, uint64(count)) }
