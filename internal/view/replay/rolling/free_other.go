//go:build !linux

package rolling

import "math"

// freeBytes returns the greatest number, which stands for a free space that is not known.
func freeBytes(string) int64 { return math.MaxInt64 }
