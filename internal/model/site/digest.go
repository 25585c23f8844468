package site

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
)

// MapDigest identifies the site's map and walls. What was learned against one digest holds for no other.
func (s *Site) MapDigest() string {
	digest := fnv.New64a()
	add := func(fixedSize any) {
		_ = binary.Write(digest, binary.LittleEndian, fixedSize) // a hash cannot fail
	}

	add([]byte(s.Floor)) // floors may have like maps
	add(s.Walls)
	if m := s.Map; m != nil {
		add([]float32{
			float32(m.Width), float32(m.Resolution),
			float32(m.Origin.X), float32(m.Origin.Y), float32(m.Origin.Yaw),
		})
		cells := make([]byte, len(m.Cells))
		for i, state := range m.Cells {
			cells[i] = byte(state)
		}
		add(cells)
	}
	return fmt.Sprintf("%016x", digest.Sum64())
}
