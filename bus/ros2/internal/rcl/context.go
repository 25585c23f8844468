//go:build ros2

package rcl

/*
#cgo LDFLAGS: -lrcl -lrcl_yaml_param_parser -lrcutils -lrmw -lrosidl_runtime_c -ldl
#include <stdlib.h>
#include <rcl/rcl.h>
#include <rcl/error_handling.h>
#include <rcl/logging.h>

static void milou_log(const char *name, int severity, const char *text) {
	static const rcutils_log_location_t nowhere = {"", "", 0}; // Humble crashes on NULL
	rcutils_log(&nowhere, severity, name, "%s", text);
}
*/
import "C"

import (
	"errors"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"
	"unsafe"
)

// Context is a process's membership of the ROS 2 graph.
type Context struct {
	handle     *C.rcl_context_t
	bell       bell
	publishers []*Publisher

	finis []func() C.rcl_ret_t // the fini calls, in the order of their inits
}

// Init joins the graph. The arguments are the command line from "--ros-args" on.
func Init(args []string) (*Context, error) {
	c := &Context{handle: alloc[C.rcl_context_t]()}
	if err := c.bell.open(); err != nil {
		return nil, err
	}
	argv := cStrings(append([]string{"milou"}, args...))
	defer freeCStrings(argv)

	allocator := C.rcutils_get_default_allocator()
	options := alloc[C.rcl_init_options_t]()
	if err := call(func() C.rcl_ret_t { return C.rcl_init_options_init(options, allocator) }); err != nil {
		return nil, err
	}
	defer C.rcl_init_options_fini(options)

	err := c.open(
		func() C.rcl_ret_t { return C.rcl_init(C.int(len(argv)), &argv[0], options, c.handle) },
		func() C.rcl_ret_t { return max(C.rcl_shutdown(c.handle), C.rcl_context_fini(c.handle)) })
	if err != nil {
		return nil, err
	}

	return c, c.open(
		func() C.rcl_ret_t { return C.rcl_logging_configure(&c.handle.global_arguments, &allocator) },
		func() C.rcl_ret_t { return C.rcl_logging_fini() })
}

// open calls one of rcl's init functions, and has Close call the matching fini.
func (c *Context) open(init, fini func() C.rcl_ret_t) error {
	err := call(init)
	if err == nil {
		c.finis = append(c.finis, fini)
	}
	return err
}

// Flush waits, until the timeout at most, for subscribers to acknowledge what was published.
func (c *Context) Flush(timeout time.Duration) {
	deadline := time.Now().Add(timeout)
	for _, p := range c.publishers {
		left := C.rcl_duration_value_t(max(time.Until(deadline), 0))
		_ = call(func() C.rcl_ret_t { return C.rcl_publisher_wait_for_all_acked(p.handle, left) })
	}
}

// Close finishes all that was made, and leaves the graph.
func (c *Context) Close() (err error) {
	sharedMutex.Lock()
	defer sharedMutex.Unlock()

	for _, fini := range slices.Backward(c.finis) {
		err = errors.Join(err, call(fini))
	}
	c.finis = nil
	return errors.Join(err, c.bell.file.Close())
}

// sharedMutex guards what other goroutines may use: rcl's log, and the bell.
var sharedMutex sync.Mutex

// Log writes to the console, the log file and /rosout. Severities run from 10
// for debug to 50 for fatal.
func Log(logger string, severity int, text string) {
	both := cStrings([]string{logger, text})
	defer freeCStrings(both)

	sharedMutex.Lock()
	defer sharedMutex.Unlock()
	C.milou_log(both[0], C.int(severity), both[1])
}

// whereInC matches the file and line that rcl adds to its errors.
var whereInC = regexp.MustCompile(`,? at \S+\.(c|cpp|hpp):\d+`)

// call runs f, and turns the status that it returns into an error. It locks the thread, since rcl
// keeps the text of an error in thread-local storage.
func call(f func() C.rcl_ret_t) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer C.rcutils_reset_error()

	if f() == C.RCL_RET_OK {
		return nil
	}
	text := C.rcutils_get_error_string()
	return errors.New(whereInC.ReplaceAllString(C.GoString(&text.str[0]), ""))
}

// except returns status, but with the harmless one turned into a success.
func except(harmless, status C.rcl_ret_t) C.rcl_ret_t {
	if status == harmless {
		return C.RCL_RET_OK
	}
	return status
}

// alloc returns a zeroed handle in C's memory, since rcl keeps pointers to them.
func alloc[T any]() *T { return (*T)(C.calloc(1, C.size_t(unsafe.Sizeof(*new(T))))) }

func cStrings(all []string) []*C.char {
	pointers := make([]*C.char, len(all))
	for i, text := range all {
		pointers[i] = C.CString(text)
	}
	return pointers
}

func freeCStrings(pointers []*C.char) {
	for _, p := range pointers {
		C.free(unsafe.Pointer(p))
	}
}
