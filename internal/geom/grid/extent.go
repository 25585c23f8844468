package grid

import (
	"fmt"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	maxArea = 160_000 // m²; about 1 GB while the site is prepared
	maxSide = 5000    // m
)

// CheckExtent refuses bounds that are too large to hold.
func CheckExtent(bounds geom.Box) error {
	if size := bounds.Size(); size.X*size.Y > maxArea || max(size.X, size.Y) > maxSide {
		return fmt.Errorf("bounds of %.0f m x %.0f m are too large to hold;"+
			" the limit is %d m² and %d m a side, and the unit is metres",
			size.X, size.Y, maxArea, maxSide)
	}
	return nil
}
