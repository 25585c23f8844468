package rosmsg

import (
	"errors"
	"fmt"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// A cell is free up to maxFree per cent of occupancy, and occupied from minOccupied, as in Nav2's
// map saver.
const (
	maxFree     = 25
	minOccupied = 65
)

// MapMessage returns the message for a map.
func MapMessage(m *grid.Occupancy) msgs.OccupancyGrid {
	message := msgs.OccupancyGrid{Header: msgs.Header{FrameID: msgs.MapFrame}, Data: make([]int8, len(m.Cells))}
	message.Info.Resolution = float32(m.Resolution)
	message.Info.Width, message.Info.Height = uint32(m.Width), uint32(m.Height)
	message.Info.Origin = msgs.PlanarPose(m.Origin.X, m.Origin.Y, m.Origin.Yaw)

	for i, state := range m.Cells {
		message.Data[i] = [...]int8{grid.Unknown: -1, grid.Free: 0, grid.Occupied: 100}[state]
	}
	return message
}

// Grid returns the map in a message, if the robot can use it.
func Grid(message msgs.OccupancyGrid) (*grid.Occupancy, error) {
	m, err := layout(message)
	if err != nil {
		return nil, err
	}

	m.Cells = make([]grid.State, len(message.Data))
	for i, percent := range message.Data {
		if percent >= minOccupied {
			m.Cells[i] = grid.Occupied
		} else if percent >= 0 && percent <= maxFree {
			m.Cells[i] = grid.Free
		}
	}
	if m.Count(grid.Free) == 0 {
		return nil, errors.New("it has no free cell")
	}
	return &m, grid.CheckExtent(m.Explored())
}

// Mask returns the filter mask in a message, if the robot can use it.
func Mask(message msgs.OccupancyGrid) (*grid.Mask, error) {
	m, err := layout(message)
	if err != nil {
		return nil, err
	}

	values := make([]uint8, len(message.Data))
	for i, value := range message.Data {
		values[i] = uint8(min(max(value, 0), grid.Full))
	}
	return grid.NewMask(m, values), grid.CheckExtent(m.Extent())
}

// layout returns the grid of a message, with no cells.
func layout(message msgs.OccupancyGrid) (grid.Occupancy, error) {
	const minResolution, maxResolution, maxOrigin = 0.001, 1.0, 1e7 // m

	info := message.Info
	m := grid.Occupancy{
		Width: int(info.Width), Height: int(info.Height), Resolution: float64(info.Resolution),
		Origin: geom.NewPose(info.Origin.Planar()),
	}
	switch frame := tf.Name(message.Header.FrameID); {
	case frame != msgs.MapFrame && frame != "":
		return m, fmt.Errorf("it is in frame %q, and must be in map", frame)
	case uint64(info.Width)*uint64(info.Height) != uint64(len(message.Data)):
		return m, fmt.Errorf("it has %d cells, and not %d x %d", len(message.Data), m.Width, m.Height)
	case !(m.Resolution >= minResolution && m.Resolution <= maxResolution):
		return m, fmt.Errorf("its resolution is %g m, and must be from %g to %g",
			m.Resolution, minResolution, maxResolution)
	case !(m.Origin.Length() < maxOrigin) || !geom.Finite(m.Origin.Yaw):
		return m, errors.New("its origin is not a position")
	default:
		return m, nil
	}
}
