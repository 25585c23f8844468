package mapchanges

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"

	"github.com/milou-robot/milou/msgs"
)

const (
	version = 1

	// MaxCells limits each of the two lists of cells.
	MaxCells = 200_000

	// maxBytes limits the file's size. Two full lists of the longest numbers take 9 MB.
	maxBytes = 16 << 20

	minCellSize, maxCellSize = 0.01, 1.0 // m
	maxCoordinate            = 1e7       // m from the origin
)

// digestForm matches the digests that are safe in a file's name.
var digestForm = regexp.MustCompile(`^[0-9a-z]{1,64}$`)

// file is the stored form of msgs.MapChanges. Its keys must stay the same in every release, whereas the
// message's fields may change.
type file struct {
	Version  int     `json:"version"`
	Digest   string  `json:"map_digest"`
	CellSize float64 `json:"cell_size"`
	Gone     []int32 `json:"gone"`
	Added    []int32 `json:"added"`
}

func encode(c msgs.MapChanges) ([]byte, error) {
	if err := check(c); err != nil {
		return nil, err
	}
	text, err := json.Marshal(file{
		version, c.MapDigest, c.CellSize, append([]int32{}, c.Gone...), append([]int32{}, c.Added...),
	})
	return append(text, '\n'), err
}

func decode(in io.Reader) (msgs.MapChanges, error) {
	text, err := io.ReadAll(io.LimitReader(in, maxBytes+1))
	if err != nil {
		return msgs.MapChanges{}, err
	}
	if len(text) > maxBytes {
		return msgs.MapChanges{}, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}

	// A later format may give a key another type. Unmarshal then fails, but still fills in the version.
	var f file
	err = json.Unmarshal(text, &f)
	switch {
	case f.Version != version && (err == nil || f.Version > version):
		return msgs.MapChanges{}, fmt.Errorf("it has format %d, and this Milou reads %d", f.Version, version)
	case err != nil:
		return msgs.MapChanges{}, fmt.Errorf("it is damaged: %w", err)
	}

	c := msgs.MapChanges{MapDigest: f.Digest, CellSize: f.CellSize, Gone: f.Gone, Added: f.Added}
	return c, check(c)
}

// check refuses changes that pass a limit of the format.
func check(c msgs.MapChanges) error {
	if !digestForm.MatchString(c.MapDigest) {
		return errors.New("it does not name the map that it belongs to")
	}
	if !(c.CellSize >= minCellSize && c.CellSize <= maxCellSize) {
		return fmt.Errorf("its cell size is %g m, and must be from %g to %g",
			c.CellSize, minCellSize, maxCellSize)
	}
	if err := checkCells("gone", c.Gone, c.CellSize); err != nil {
		return err
	}
	return checkCells("added", c.Added, c.CellSize)
}

func checkCells(list string, indices []int32, cellSize float64) error {
	if len(indices)%2 != 0 {
		return fmt.Errorf("its list %q ends in half a cell", list)
	}
	if len(indices)/2 > MaxCells {
		return fmt.Errorf("its list %q is longer than the limit of %d cells", list, MaxCells)
	}
	for i, index := range indices {
		if math.Abs(float64(index))*cellSize > maxCoordinate {
			return fmt.Errorf("cell %d of its list %q is out of range", i/2+1, list)
		}
	}
	return nil
}
