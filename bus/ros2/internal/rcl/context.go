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
	handle         *C.rcl_context_t
	guardCondition *C.rcl_guard_condition_t // what Wake triggers
	waitSet        *C.rcl_wait_set_t

	publishers    []*Publisher
	subscriptions []*Subscription
	services      []*Service
	clients       []*Client

	finis []func() C.rcl_ret_t // the fini calls, in the order of their inits
}

// Init joins the graph. The arguments are the command line from "--ros-args" on.
func Init(args []string) (*Context, error) {
	c := &Context{
		handle:         alloc[C.rcl_context_t](),
		guardCondition: alloc[C.rcl_guard_condition_t](),
		waitSet:        alloc[C.rcl_wait_set_t](),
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

	return c, errors.Join(
		c.open(
			func() C.rcl_ret_t { return C.rcl_logging_configure(&c.handle.global_arguments, &allocator) },
			func() C.rcl_ret_t { return C.rcl_logging_fini() }),
		c.open(
			func() C.rcl_ret_t {
				defaults := C.rcl_guard_condition_get_default_options()
				return C.rcl_guard_condition_init(c.guardCondition, c.handle, defaults)
			},
			func() C.rcl_ret_t { return C.rcl_guard_condition_fini(c.guardCondition) }),
		c.open(
			func() C.rcl_ret_t { return C.rcl_wait_set_init(c.waitSet, 0, 1, 0, 0, 0, 0, c.handle, allocator) },
			func() C.rcl_ret_t { return C.rcl_wait_set_fini(c.waitSet) }))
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
	return err
}

// Wake ends a Wait early, from any goroutine.
func (c *Context) Wake() {
	sharedMutex.Lock()
	defer sharedMutex.Unlock()

	if c.finis != nil {
		C.rcl_trigger_guard_condition(c.guardCondition)
	}
}

// Wait blocks until there is something to take, or until the timeout. It sets Ready on each
// subscription, service and client.
func (c *Context) Wait(timeout time.Duration) error {
	w := c.waitSet
	err := call(func() C.rcl_ret_t {
		subscriptions := C.size_t(len(c.subscriptions))
		clients, services := C.size_t(len(c.clients)), C.size_t(len(c.services))

		status := C.rcl_wait_set_clear(w)
		if w.size_of_subscriptions != subscriptions || w.size_of_clients != clients ||
			w.size_of_services != services {
			status = max(status, C.rcl_wait_set_resize(w, subscriptions, 1, 0, clients, services, 0))
		}

		status = max(status, C.rcl_wait_set_add_guard_condition(w, c.guardCondition, nil))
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
		return except(C.RCL_RET_TIMEOUT, C.rcl_wait(w, C.int64_t(max(timeout, 0))))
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

// sharedMutex guards what other goroutines may use: rcl's log, and the guard condition.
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
