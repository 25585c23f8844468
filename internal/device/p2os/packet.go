// Package p2os is the packets of a Pioneer's firmware, P2OS and ARCOS. The driver
// and the emulator share it. It keeps no state but a decoder's, and knows no units.
package p2os

import (
	"bytes"
	"encoding/binary"
)

// The commands. Before the handshake is over, the first three are its steps.
const (
	Pulse  = 0
	Open   = 1
	Close  = 2
	Enable = 4
	SetA   = 5
	SetV   = 6
	SetRV  = 10
	Vel    = 11
	RVel   = 21
	SetRA  = 23
	Sonar  = 28
	Stop   = 29
	EStop  = 55
)

const (
	positive, negative = 0x3B, 0x1B // the type bytes of a command's argument

	// maxCount is the largest byte count that a packet can declare.
	maxCount = 204
)

var header = []byte{0xFA, 0xFB}

// Frame returns the packet for a payload.
func Frame(payload ...byte) []byte {
	packet := append([]byte{header[0], header[1], byte(len(payload) + 2)}, payload...)
	return binary.BigEndian.AppendUint16(packet, checksum(payload))
}

func checksum(payload []byte) (sum uint16) {
	for ; len(payload) > 1; payload = payload[2:] {
		sum += binary.BigEndian.Uint16(payload)
	}
	if len(payload) == 1 {
		sum ^= uint16(payload[0])
	}
	return sum
}

// Command returns the packet for a command with an argument.
func Command(number byte, argument int) []byte {
	sign := byte(positive)
	if argument < 0 {
		sign, argument = negative, -argument
	}
	return Frame(binary.LittleEndian.AppendUint16([]byte{number, sign}, uint16(min(argument, 0x7FFF)))...)
}

// Argument returns the argument in a command's payload, or 0 if it has none.
func Argument(payload []byte) int {
	if len(payload) < 4 {
		return 0
	}
	magnitude := int(binary.LittleEndian.Uint16(payload[2:]))
	if payload[1] == negative {
		return -magnitude
	}
	return magnitude
}

// Decoder finds the packets in a stream.
type Decoder struct{ pending []byte }

// Pending reports whether the decoder holds the start of a packet.
func (d *Decoder) Pending() bool { return len(d.pending) > 0 }

// Feed takes in bytes. It returns the payloads that they complete, none of which is empty, and how
// many bytes were not part of a valid packet.
func (d *Decoder) Feed(more []byte) (payloads [][]byte, dropped int) {
	stream := append(d.pending, more...) //nolint:gocritic // pending is replaced below
	for len(stream) > 0 {
		payload, length, possible := unframe(stream)
		switch {
		case payload != nil:
			payloads, stream = append(payloads, payload), stream[length:]
		case possible && !holdsPacket(stream[1:]):
			d.pending = bytes.Clone(stream)
			return payloads, dropped
		default:
			stream = stream[1:]
			dropped++
		}
	}
	d.pending = nil
	return payloads, dropped
}

// holdsPacket reports whether a valid packet starts anywhere in a stream. That keeps a corrupt
// count from swallowing the packets behind it.
func holdsPacket(stream []byte) bool {
	for i := range stream {
		if payload, _, _ := unframe(stream[i:]); payload != nil {
			return true
		}
	}
	return false
}

// unframe reads the packet that a stream starts with. If there is none, possible says whether more
// bytes could make one.
func unframe(stream []byte) (payload []byte, length int, possible bool) {
	if len(stream) <= len(header) {
		return nil, 0, bytes.HasPrefix(header, stream)
	}

	count := int(stream[2])
	length = count + 3
	switch {
	case !bytes.HasPrefix(stream, header) || count < 3 || count > maxCount:
		return nil, 0, false
	case len(stream) < length:
		return nil, 0, true
	case checksum(stream[3:length-2]) != binary.BigEndian.Uint16(stream[length-2:]):
		return nil, 0, false
	default:
		return stream[3 : length-2], length, true
	}
}
