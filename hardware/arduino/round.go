package arduino

import (
	"strconv"
	"strings"
)

// maxReplyBytes is more than the replies of any round add up to.
const maxReplyBytes = 128

// round collects the replies to a command, a count and some pings. Replies have
// no checksum and do not name their request, so a round stands or falls whole.
type round struct {
	open     bool  // replies are still awaited
	pinged   []int // the indices of the sonars that were pinged
	received []byte
}

// answer is what a valid round says.
type answer struct {
	counts [2]int32
	pings  []int // in centimetres
}

type roundState int

const (
	waiting roundState = iota
	complete
	garbled
	refused // the sketch knows neither the motors nor the encoders
)

// feed takes in bytes. Once it is complete or garbled, a round ignores any more.
func (r *round) feed(bytes []byte) (answer, roundState) {
	if !r.open {
		return answer{}, waiting
	}
	r.received = append(r.received, bytes...)
	lines := strings.Split(string(r.received), "\r\n")
	expected := 2 + len(r.pinged)
	if len(lines) <= expected && len(r.received) <= maxReplyBytes {
		return answer{}, waiting
	}

	r.open = false
	if strings.HasPrefix(string(r.received), strings.Repeat("Invalid Command\r\n", 2)) {
		return answer{}, refused
	}
	if len(lines) != expected+1 || lines[expected] != "" || lines[0] != "OK" {
		return answer{}, garbled
	}
	return parse(lines[1], lines[2:expected])
}

// hungOn returns the sonar whose reply is awaited, if all the replies before it have come.
func (r *round) hungOn() (sonar int, hung bool) {
	lines := strings.Split(string(r.received), "\r\n")
	if next := len(lines) - 3; r.open && next >= 0 && next < len(r.pinged) && lines[len(lines)-1] == "" {
		return r.pinged[next], true
	}
	return 0, false
}

func parse(counts string, pings []string) (a answer, _ roundState) {
	left, right, _ := strings.Cut(counts, " ")
	for wheel, text := range []string{left, right} {
		count, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return answer{}, garbled
		}
		a.counts[wheel] = int32(count)
	}

	for _, text := range pings {
		centimetres, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return answer{}, garbled
		}
		a.pings = append(a.pings, int(centimetres))
	}
	return a, complete
}
