//go:build ros2

package rcl

/*
#include <sys/prctl.h>

// While any goroutine runs, the Go runtime's monitor thread wakes every 20 microseconds. For a node, which
// runs briefly a hundred times a second, that is most of its wakings. A thread inherits its timer slack, so
// this is set before the runtime starts.
__attribute__((constructor)) static void milou_slacken_timers(void) { prctl(PR_SET_TIMERSLACK, 1000000); }
*/
import "C"
