//go:build gazebo

package gz

/*
#cgo pkg-config: gz-transport13
// pkg-config gives the C compiler a flag for C++, of which it would warn.
#cgo CFLAGS: -w
#cgo CXXFLAGS: -std=c++17
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"fmt"
	"runtime/cgo"
	"sync"
	"time"
	"unsafe"
)

type node struct {
	mutex  sync.Mutex
	handle *C.milou_gz_node // nil once it is closed
}

// Open joins a partition. An empty name means GZ_PARTITION, or else Gazebo's default.
func Open(partition string) (Node, error) {
	name := C.CString(partition)
	defer C.free(unsafe.Pointer(name))

	if handle := C.milou_gz_open(name); handle != nil {
		return &node{handle: handle}, nil
	}
	return nil, fmt.Errorf("cannot join Gazebo's partition %q", partition)
}

// call runs a function of the shim with a topic and a type.
func (n *node) call(doing, topic, messageType string, f func(topic, messageType *C.char) C.bool) error {
	name, kind := C.CString(topic), C.CString(messageType)
	defer C.free(unsafe.Pointer(name))
	defer C.free(unsafe.Pointer(kind))

	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.handle == nil || !f(name, kind) {
		return fmt.Errorf("cannot %s Gazebo's %s", doing, topic)
	}
	return nil
}

// Subscribe never frees its handle, since a call may be under way even after Close.
func (n *node) Subscribe(topic string, receive func(Message)) error {
	return n.call("subscribe to", topic, "", func(topic, _ *C.char) C.bool {
		return C.milou_gz_subscribe(n.handle, topic, C.uintptr_t(cgo.NewHandle(receive)))
	})
}

//export milouGzReceive
func milouGzReceive(receiver C.uintptr_t, data unsafe.Pointer, size C.size_t) {
	cgo.Handle(receiver).Value().(func(Message))(C.GoBytes(data, C.int(size)))
}

func (n *node) Advertise(topic, messageType string) (func(Message) error, error) {
	publish := func(m Message) error {
		return n.call("publish on", topic, messageType, func(topic, kind *C.char) C.bool {
			return C.milou_gz_publish(n.handle, topic, kind, unsafe.Pointer(unsafe.SliceData(m)), C.size_t(len(m)))
		})
	}
	return publish, n.call("advertise", topic, messageType, func(topic, kind *C.char) C.bool {
		return C.milou_gz_advertise(n.handle, topic, kind)
	})
}

func (n *node) Request(service, messageType string, m Message, timeout time.Duration) error {
	data, size := unsafe.Pointer(unsafe.SliceData(m)), C.size_t(len(m))
	return n.call("get a yes from", service, messageType, func(service, kind *C.char) C.bool {
		return C.milou_gz_request(n.handle, service, kind, data, size, C.uint(timeout.Milliseconds()))
	})
}

func (n *node) Close() {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	C.milou_gz_close(n.handle)
	n.handle = nil
}
