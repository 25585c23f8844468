//go:build !linux

package realtime

// synchronised reports whether a time server is known to keep the computer's clock.
func synchronised() bool { return false }
