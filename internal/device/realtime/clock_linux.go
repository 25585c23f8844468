package realtime

import "golang.org/x/sys/unix"

// synchronised reports whether a time server keeps the computer's clock, as timedatectl does.
func synchronised() bool {
	const neverSet = 16_000_000 // µs; the greatest error that the kernel admits

	var clock unix.Timex
	_, err := unix.Adjtimex(&clock) // with no mode set, it only reads
	return err == nil && clock.Maxerror < neverSet
}
