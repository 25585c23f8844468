package missions

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A robot makes headway whenever it comes nearer to its goal than ever before, by nearerBy metres.
	nearerBy = 0.1

	// It also does so with each stride metres that it drives, as on a detour. That ends where it has taken
	// maxStrides within one square metre: it is then shuffling, or going in circles.
	stride, maxStrides = 0.5, 8
)

// headway tells how long a journey has got nowhere. It goes by what the robot does, and not by its adequacy.
type headway struct {
	stalled time.Duration

	// trouble is the reason for the least adequacy since the last headway.
	trouble string
	least   float64

	nearest float64    // m to go
	anchor  geom.Point // where the last stride ended
	strides map[[2]int]uint8
}

func newHeadway() headway { return headway{least: 1, nearest: math.Inf(1)} }

// observe takes in a status, and the time since the last.
func (h *headway) observe(elapsed time.Duration, status *msgs.NavigatorStatus) {
	h.stalled += elapsed
	if status.Adequacy <= h.least && status.Reason != "" {
		h.least, h.trouble = status.Adequacy, status.Reason
	}

	at := geom.NewPose(status.Pose.Planar()).Point
	gained := status.DistanceToGo < h.nearest-nearerBy
	if gained {
		h.nearest = status.DistanceToGo
	}
	if h.strides == nil {
		h.strides, h.anchor = map[[2]int]uint8{}, at
	}
	if square := [2]int{int(math.Floor(at.X)), int(math.Floor(at.Y))}; at.Distance(h.anchor) >= stride {
		h.anchor = at
		if h.strides[square] < maxStrides {
			h.strides[square]++
			gained = true
		}
	}
	if gained {
		h.stalled, h.least, h.trouble = 0, 1, ""
	}
}
