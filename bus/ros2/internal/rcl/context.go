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
	handle *C.rcl_context_t
	alarm  *C.rcl_guard_condition_t
	waits  *C.rcl_wait_set_t

	publishers    []*Publisher
	subscriptions []*Subscription
	services      []*Service
	clients       []*Client

	undo []func() C.rcl_ret_t // in the order of making
}

// Init joins the graph. The arguments are the command line from "--ros-args" on.
func Init(args []string) (*Context, error) {
	c := &Context{
		handle: alloc[C.rcl_context_t](),
		alarm:  alloc[C.rcl_guard_condition_t](),
		waits:  alloc[C.rcl_wait_set_t](),
	}
	argv := texts(append([]string{"milou"}, args...))
	defer freeTexts(argv)

	allocator, options := C.rcutils_get_default_allocator(), alloc[C.rcl_init_options_t]()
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

	return c, errors.Join(
		c.open(
			func() C.rcl_ret_t { return C.rcl_logging_configure(&c.handle.global_arguments, &allocator) },
			func() C.rcl_ret_t { return C.rcl_logging_fini() }),
		c.open(
			func() C.rcl_ret_t {
				return C.rcl_guard_condition_init(c.alarm, c.handle, C.rcl_guard_condition_get_default_options())
			},
			func() C.rcl_ret_t { return C.rcl_guard_condition_fini(c.alarm) }),
		c.open(
			func() C.rcl_ret_t { return C.rcl_wait_set_init(c.waits, 0, 1, 0, 0, 0, 0, c.handle, allocator) },
			func() C.rcl_ret_t { return C.rcl_wait_set_fini(c.waits) }))
}

// open makes something, and has Close finish it.
func (c *Context) open(init, fini func() C.rcl_ret_t) error {
	err := call(init)
	if err == nil {
		c.undo = append(c.undo, fini)
	}
	return err
}

// Flush waits up to a time for subscribers to acknowledge what was published.
func (c *Context) Flush(patience time.Duration) {
	deadline := time.Now().Add(patience)
	for _, p := range c.publishers {
		left := C.rcl_duration_value_t(max(time.Until(deadline), 0))
		_ = call(func() C.rcl_ret_t { return C.rcl_publisher_wait_for_all_acked(p.handle, left) })
	}
}

// Close finishes all that was made, and leaves the graph.
func (c *Context) Close() (err error) {
	logging.Lock()
	defer logging.Unlock()

	for _, fini := range slices.Backward(c.undo) {
		err = errors.Join(err, call(fini))
	}
	c.undo = nil
	return err
}

// Wake ends a Wait early, from any goroutine.
func (c *Context) Wake() {
	logging.Lock()
	defer logging.Unlock()

	if c.undo != nil {
		C.rcl_trigger_guard_condition(c.alarm)
	}
}

// Wait blocks until there is something to take, or for so long. It sets Ready
// on each subscription, service and client.
func (c *Context) Wait(longest time.Duration) error {
	w := c.waits
	err := call(func() C.rcl_ret_t {
		subscriptions := C.size_t(len(c.subscriptions))
		clients, services := C.size_t(len(c.clients)), C.size_t(len(c.services))

		status := C.rcl_wait_set_clear(w)
		if w.size_of_subscriptions != subscriptions || w.size_of_clients != clients ||
			w.size_of_services != services {
			status = max(status, C.rcl_wait_set_resize(w, subscriptions, 1, 0, clients, services, 0))
		}

		status = max(status, C.rcl_wait_set_add_guard_condition(w, c.alarm, nil))
		for _, s := range c.subscriptions {
			status = max(status, C.rcl_wait_set_add_subscription(w, s.handle, nil))
		}
		for _, s := range c.services {
			status = max(status, C.rcl_wait_set_add_service(w, s.handle, nil))
		}
		for _, client := range c.clients {
			status = max(status, C.rcl_wait_set_add_client(w, client.handle, nil))
		}
		if status != C.RCL_RET_OK {
			return status
		}
		return except(C.RCL_RET_TIMEOUT, C.rcl_wait(w, C.int64_t(max(longest, 0))))
	})
	if err != nil {
		return err
	}

	for i, ready := range unsafe.Slice(w.subscriptions, w.size_of_subscriptions) {
		c.subscriptions[i].Ready = ready != nil
	}
	for i, ready := range unsafe.Slice(w.services, w.size_of_services) {
		c.services[i].Ready = ready != nil
	}
	for i, ready := range unsafe.Slice(w.clients, w.size_of_clients) {
		c.clients[i].Ready = ready != nil
	}
	return nil
}

// logging guards what other goroutines may use: rcl's log, and the alarm.
var logging sync.Mutex

// Log writes to the console, the log file and /rosout. Severities run from 10
// for debug to 50 for fatal.
func Log(logger string, severity int, text string) {
	both := texts([]string{logger, text})
	defer freeTexts(both)

	logging.Lock()
	defer logging.Unlock()
	C.milou_log(both[0], C.int(severity), both[1])
}

// whereInC matches the file and line that rcl adds to its errors.
var whereInC = regexp.MustCompile(`,? at \S+\.(c|cpp|hpp):\d+`)

// call turns rcl's status into an error. The text is local to the thread.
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

// except lets one status pass for a success.
func except(harmless, status C.rcl_ret_t) C.rcl_ret_t {
	if status == harmless {
		return C.RCL_RET_OK
	}
	return status
}

// alloc returns a zeroed handle in C's memory, since rcl keeps pointers to them.
func alloc[T any]() *T { return (*T)(C.calloc(1, C.size_t(unsafe.Sizeof(*new(T))))) }

func texts(all []string) []*C.char {
	pointers := make([]*C.char, len(all))
	for i, text := range all {
		pointers[i] = C.CString(text)
	}
	return pointers
}

func freeTexts(pointers []*C.char) {
	for _, p := range pointers {
		C.free(unsafe.Pointer(p))
	}
}
