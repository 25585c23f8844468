package bench

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
)

const (
	maxScans, maxRays = 200_000, 10_000

	// A reading of lidarReach metres or more means that the ray met nothing.
	lidarReach = 30.0
)

// laserScan is a scan of the 180° ahead, with the true pose that it was made from.
type laserScan struct {
	pose   geom.Pose
	ranges []float32
}

// step returns the angle between rays, in radians. With an even count of rays, the last is one step
// short of 90° to the left.
func (s laserScan) step() float64 { return math.Pi / float64(len(s.ranges)/2*2) }

// readCarmen reads the FLASER lines of a CARMEN log, which is gzipped if its name ends in .gz.
func readCarmen(path string) (scans []laserScan, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot open it: %w", path, yamlfile.Cause(err))
	}
	defer file.Close()

	var in io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if in, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: cannot unpack it: %w", path, err)
		}
	}

	lines := bufio.NewScanner(decoded(in))
	lines.Buffer(nil, 32*maxRays)
	for line := 1; lines.Scan(); line++ {
		if fields := strings.Fields(lines.Text()); len(fields) > 0 && fields[0] == "FLASER" {
			s, err := parseScan(fields[1:])
			scans = append(scans, s)
			if err == nil && len(scans) > maxScans {
				err = fmt.Errorf("there are over %d scans, which is the limit; split the log", maxScans)
			}
			if err != nil {
				return nil, &yamlfile.Problem{File: path, Line: line, Column: 1, Message: err.Error()}
			}
		}
	}

	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: cannot read it: %w", path, yamlfile.Cause(err))
	}
	if len(scans) < 2 {
		return nil, fmt.Errorf("%s: it has fewer than 2 FLASER lines; give a CARMEN log with corrected poses",
			path)
	}
	return scans, nil
}

func parseScan(fields []string) (s laserScan, _ error) {
	form := errors.New(`this line is not "FLASER count range... x y yaw"; mend it or remove it`)

	count, err := strconv.Atoi(append(fields, "")[0])
	if err != nil || count < 2 || count > maxRays || len(fields) < 1+count+3 {
		return s, form
	}

	numbers := make([]float64, count+3)
	for i := range numbers {
		if numbers[i], err = strconv.ParseFloat(fields[1+i], 64); err != nil || !(math.Abs(numbers[i]) < 1e7) {
			return s, form
		}
	}
	for _, reading := range numbers[:count] {
		s.ranges = append(s.ranges, float32(reading))
	}
	s.pose = geom.NewPose(numbers[count], numbers[count+1], numbers[count+2])
	return s, nil
}

// buildMap makes an occupancy grid from scans by counting hits and visits, as gmapping does: a cell
// is occupied if over a quarter of the rays that reach it end in it.
func buildMap(scans []laserScan) (*grid.Occupancy, error) {
	const occupied = 0.25

	var rays []geom.Segment
	var ends []geom.Point
	for _, s := range scans {
		ends = append(ends, s.pose.Point)
		for i, reading := range s.ranges {
			if reading > 0 && reading < lidarReach {
				end := s.pose.FromLocal(geom.Direction(float64(i)*s.step() - math.Pi/2).Scale(float64(reading)))
				rays = append(rays, geom.Segment{From: s.pose.Point, To: end})
				ends = append(ends, end)
			}
		}
	}

	box := geom.BoxAround(ends...).Grow(1)
	if err := grid.CheckExtent(box); err != nil {
		return nil, err
	}
	window := grid.Covering(box)
	reached, ended := make([]int32, window.Len()), make([]int32, window.Len())
	for _, ray := range rays {
		last := -1
		for p := range ray.Points(grid.Pitch / 2) {
			if i, _ := window.Index(grid.CellAt(p)); i != last {
				reached[i]++
				last = i
			}
		}
		ended[last]++
	}

	m := &grid.Occupancy{
		Width: window.Width, Height: window.Height, Resolution: grid.Pitch,
		Cells:  make([]grid.State, window.Len()),
		Origin: geom.NewPose(float64(window.First.X)*grid.Pitch, float64(window.First.Y)*grid.Pitch, 0),
	}
	for i := range m.Cells {
		if float64(ended[i]) > occupied*float64(reached[i]) {
			m.Cells[i] = grid.Occupied
		} else if reached[i] > 0 {
			m.Cells[i] = grid.Free
		}
	}
	return m, nil
}
