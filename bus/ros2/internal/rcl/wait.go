//go:build ros2

package rcl

/*
#include <stdint.h>
#include <sys/eventfd.h>
#include <rcl/rcl.h>

// A bell is rung by the middleware's threads. It writes to its descriptor only while the bus sleeps on that.
typedef struct { int descriptor, rung, asleep; } bell_t;
typedef struct { bell_t *bell; int unread; } inbox_t;

static void milou_ring(bell_t *bell) {
	__atomic_store_n(&bell->rung, 1, __ATOMIC_SEQ_CST);
	if (__atomic_exchange_n(&bell->asleep, 0, __ATOMIC_SEQ_CST)) {
		eventfd_write(bell->descriptor, 1);
	}
}

static void milou_on_arrival(const void *data, size_t count) {
	inbox_t *inbox = (inbox_t *)data;
	__atomic_store_n(&inbox->unread, 1, __ATOMIC_SEQ_CST);
	milou_ring(inbox->bell);
}

static rcl_event_callback_t milou_arrival_callback(void) { return milou_on_arrival; }
*/
import "C"

import (
	"errors"
	"os"
	"sync/atomic"
	"time"
	"unsafe"
)

// pollPeriod is how often endpoints are looked at, if the middleware cannot tell of arrivals.
const pollPeriod = 5 * time.Millisecond

// bell wakes the bus when something arrives. It takes the place of rcl's wait set, which visits every
// endpoint at each wait.
type bell struct {
	shared  *C.bell_t
	file    *os.File
	inboxes []*inbox
	polls   bool // some endpoint does not ring
}

// inbox tells whether an endpoint has something to take.
type inbox struct {
	Ready bool // set by Context.Wait; whoever finds nothing more to take clears it

	shared *C.inbox_t
	silent bool // the middleware does not tell of its arrivals
}

func flag(at *C.int) *atomic.Int32 { return (*atomic.Int32)(unsafe.Pointer(at)) }

func (b *bell) open() error {
	descriptor, err := C.eventfd(0, C.EFD_NONBLOCK|C.EFD_CLOEXEC)
	if descriptor < 0 {
		return err
	}
	b.shared, b.file = alloc[C.bell_t](), os.NewFile(uintptr(descriptor), "bell")
	b.shared.descriptor = descriptor
	return nil
}

// connect has an inbox ring the bell. Register is one of rcl's functions that set a callback.
func (b *bell) connect(in *inbox, register func(C.rcl_event_callback_t, unsafe.Pointer) C.rcl_ret_t) {
	in.shared = alloc[C.inbox_t]()
	in.shared.bell, in.Ready = b.shared, true
	in.silent = call(func() C.rcl_ret_t {
		return register(C.milou_arrival_callback(), unsafe.Pointer(in.shared))
	}) != nil
	b.inboxes, b.polls = append(b.inboxes, in), b.polls || in.silent
}

// Wake ends a Wait early, from any goroutine.
func (c *Context) Wake() {
	sharedMutex.Lock()
	defer sharedMutex.Unlock()

	if c.finis != nil {
		C.milou_ring(c.bell.shared)
	}
}

// Rung reports whether something has arrived, or is still to be taken, or Wake has been called, since the
// last Wait.
func (c *Context) Rung() bool {
	for _, in := range c.bell.inboxes {
		if in.Ready {
			return true
		}
	}
	return flag(&c.bell.shared.rung).Load() != 0
}

// Wait blocks until there is something to take, or until the timeout. It sets Ready on each subscription,
// service and client that may have something.
func (c *Context) Wait(timeout time.Duration) (err error) {
	b := &c.bell
	if b.polls {
		timeout = min(timeout, pollPeriod)
	}
	if timeout > 0 {
		flag(&b.shared.asleep).Store(1)
		if !c.Rung() {
			err = b.sleep(timeout)
		}
		flag(&b.shared.asleep).Store(0)
	}

	flag(&b.shared.rung).Store(0)
	for _, in := range b.inboxes {
		in.Ready = flag(&in.shared.unread).Swap(0) != 0 || in.Ready || in.silent
	}
	return err
}

func (b *bell) sleep(timeout time.Duration) error {
	var count [8]byte
	err := b.file.SetReadDeadline(time.Now().Add(timeout))
	if err == nil {
		_, err = b.file.Read(count[:])
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil
	}
	return err
}
