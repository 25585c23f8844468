package bench

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/scenario"
)

const (
	maxTracksFile = 64 << 20 // bytes
	framePeriod   = 40 * time.Millisecond

	// A recording has at most maxFrame frames, and reaches at most maxTrackExtent metres from the origin.
	maxFrame, maxTrackExtent = 10_000_000, 100
)

// readTracks reads pedestrians' tracks, as the ETH and UCY data sets have them. Each line is "frame id x z y
// vx vz vy", in metres and at 25 frames a second.
func readTracks(path string) ([]scenario.Track, error) {
	text, err := readText(path, maxTracksFile)
	if err != nil {
		return nil, err
	}

	byID, number := map[float64]scenario.Track{}, 0
	for line := range strings.Lines(text) {
		number++
		fields := strings.Fields(strings.ReplaceAll(line, ",", " "))
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		id, sighting, err := parseSighting(fields)
		if track := byID[id]; err == nil && len(track) > 0 && track[len(track)-1].Time >= sighting.Time {
			err = fmt.Errorf("person %g goes back in time; sort the lines by frame", id)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
		byID[id] = append(byID[id], sighting)
	}

	var tracks []scenario.Track
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if len(byID[id]) > 1 {
			tracks = append(tracks, byID[id])
		}
	}
	if len(tracks) == 0 {
		return nil, fmt.Errorf(`%s: nobody in it has two positions; each line is "frame id x z y vx vz vy"`, path)
	}
	return tracks, nil
}

func parseSighting(fields []string) (id float64, _ scenario.Sighting, _ error) {
	const columns = 8

	if len(fields) != columns {
		return 0, scenario.Sighting{}, fmt.Errorf(
			`it has %d columns; a line is "frame id x z y vx vz vy"`, len(fields))
	}
	var numbers [columns]float64
	for i, field := range fields {
		var err error
		if numbers[i], err = strconv.ParseFloat(field, 64); err != nil || !geom.Finite(numbers[i]) {
			return 0, scenario.Sighting{}, fmt.Errorf("column %d is not a number; remove any heading", i+1)
		}
	}

	frame, at := numbers[0], geom.Point{X: numbers[2], Y: numbers[4]}
	if frame < 0 || frame > maxFrame || math.Max(math.Abs(at.X), math.Abs(at.Y)) > maxTrackExtent {
		return 0, scenario.Sighting{}, fmt.Errorf(
			"a frame is from 0 to %d, and a position within %d m of the origin", maxFrame, maxTrackExtent)
	}
	return numbers[1], scenario.Sighting{Time: time.Duration(frame * float64(framePeriod)), At: at}, nil
}
