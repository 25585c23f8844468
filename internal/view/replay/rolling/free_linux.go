package rolling

import (
	"math"

	"golang.org/x/sys/unix"
)

// freeBytes returns the space that is left on a folder's disk, or the greatest number if that is not known.
func freeBytes(folder string) int64 {
	var disk unix.Statfs_t
	if unix.Statfs(folder, &disk) != nil || disk.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(disk.Bavail * uint64(disk.Bsize))
}
