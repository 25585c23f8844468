package p2os

import "encoding/binary"

// The types of a status packet.
const (
	Stopped = 0x32
	Moving  = 0x33
)

// The bits of Status.Flags.
const (
	MotorsOn      = 1 << 0
	ButtonPressed = 1 << 5
)

// Stall is the bit of Status.Left and Right for a stalled wheel. The others are bumpers.
const Stall = 1

// X and Y wrap round at Wrap counts, and a full turn of Heading is Turn counts.
const (
	Wrap = 1 << 15
	Turn = 1 << 12
)

// NoEcho is the range, in millimetres, from which a sonar has heard nothing.
const NoEcho = 5000

// Fixed is the part of a status packet whose layout is the same in every firmware.
type Fixed struct {
	Type                  uint8
	X, Y                  uint16
	Heading               int16
	LeftSpeed, RightSpeed int16
	Battery               uint8 // in tenths of a volt
	Left                  uint8 // the left wheel's stall, and the rear bumpers
	Right                 uint8 // the right wheel's stall, and the front bumpers
	_                     int16
	Flags                 uint16
	_                     uint8
	Count                 uint8 // how many sonar readings follow
}

// Reading is one sonar's new range.
type Reading struct {
	Sonar uint8
	Range uint16
}

// Status is what the firmware sends every 100 ms.
type Status struct {
	Fixed
	Readings []Reading
}

// ParseStatus reads a payload, if it is a whole status. It ignores the tail,
// which differs between firmwares.
func ParseStatus(payload []byte) (status Status, ok bool) {
	used, err := binary.Decode(payload, binary.LittleEndian, &status.Fixed)
	if err != nil || status.Type != Stopped && status.Type != Moving {
		return status, false
	}
	status.Readings = make([]Reading, status.Count)
	_, err = binary.Decode(payload[used:], binary.LittleEndian, status.Readings)
	return status, err == nil
}

// Payload encodes the status. It is the inverse of ParseStatus.
func (s Status) Payload() []byte {
	s.Count = uint8(len(s.Readings))
	payload, _ := binary.Append(nil, binary.LittleEndian, s.Fixed) // fixed sizes cannot fail
	payload, _ = binary.Append(payload, binary.LittleEndian, s.Readings)
	return payload
}
