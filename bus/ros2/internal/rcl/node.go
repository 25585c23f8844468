//go:build ros2

package rcl

/*
#include <stdlib.h>
#include <rcl/rcl.h>
#include <rcl/graph.h>
#include <rcl/logging.h>
#include <rcl/logging_rosout.h>

// After Humble, a node's /rosout publisher is the client library's to make.
#if __has_include(<rcl/type_hash.h>)
#define MILOU_MAKES_ROSOUT 1
#else
#define MILOU_MAKES_ROSOUT 0
#endif
*/
import "C"

import (
	"math"
	"path"
	"time"
	"unsafe"
)

// Node is a node of the graph. Its names are as the command line remaps them.
type Node struct {
	Name   string // with its namespace
	Logger string

	context *Context
	handle  *C.rcl_node_t
}

// NewNode makes a node.
func (c *Context) NewNode(name string) (*Node, error) {
	names := cStrings([]string{name, ""})
	defer freeCStrings(names)

	handle, options := alloc[C.rcl_node_t](), C.rcl_node_get_default_options()
	err := c.open(
		func() C.rcl_ret_t { return C.rcl_node_init(handle, names[0], names[1], c.handle, &options) },
		func() C.rcl_ret_t { return C.rcl_node_fini(handle) })
	if err == nil && C.MILOU_MAKES_ROSOUT == 1 && C.rcl_logging_rosout_enabled() {
		err = c.open(
			func() C.rcl_ret_t { return C.rcl_logging_rosout_init_publisher_for_node(handle) },
			func() C.rcl_ret_t { return C.rcl_logging_rosout_fini_publisher_for_node(handle) })
	}
	if err != nil {
		return nil, err
	}

	return &Node{
		Name:    C.GoString(C.rcl_node_get_fully_qualified_name(handle)),
		Logger:  C.GoString(C.rcl_node_get_logger_name(handle)),
		context: c,
		handle:  handle,
	}, nil
}

// Resolve returns the full name of a topic, after remapping.
func (n *Node) Resolve(name string) (string, error) {
	given, resolved := C.CString(name), (*C.char)(nil)
	defer C.free(unsafe.Pointer(given))

	err := call(func() C.rcl_ret_t {
		return C.rcl_node_resolve_name(n.handle, given, C.rcutils_get_default_allocator(), false, false,
			&resolved)
	})
	defer C.free(unsafe.Pointer(resolved))
	return C.GoString(resolved), err
}

// QoS is a quality of service.
type QoS struct {
	Depth          int
	BestEffort     bool
	TransientLocal bool

	// Deadline and Liveliness are set if a peer demands those policies. They are only read from the
	// graph: Milou makes no such demand, and meets none.
	Deadline, Liveliness bool
}

func (q QoS) apply(profile *C.rmw_qos_profile_t) {
	profile.depth = C.size_t(q.Depth)
	if q.BestEffort {
		profile.reliability = C.RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT
	}
	if q.TransientLocal {
		profile.durability = C.RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL
	}
}

// Peer is a publisher or subscription that the graph knows of.
type Peer struct {
	Node, Type string
	QoS        QoS
}

// Publishers returns the publishers of a topic, which is given by its full name.
func (n *Node) Publishers(topic string) ([]Peer, error) { return n.peers(topic, true) }

// Subscribers returns the subscribers of a topic, which is given by its full name.
func (n *Node) Subscribers(topic string) ([]Peer, error) { return n.peers(topic, false) }

func (n *Node) peers(topic string, publishers bool) ([]Peer, error) {
	name, allocator := C.CString(topic), C.rcutils_get_default_allocator()
	defer C.free(unsafe.Pointer(name))

	var found C.rcl_topic_endpoint_info_array_t
	err := call(func() C.rcl_ret_t {
		if publishers {
			return C.rcl_get_publishers_info_by_topic(n.handle, &allocator, name, false, &found)
		}
		return C.rcl_get_subscriptions_info_by_topic(n.handle, &allocator, name, false, &found)
	})
	if err != nil {
		return nil, err
	}
	defer C.rmw_topic_endpoint_info_array_fini(&found, &allocator)

	var peers []Peer
	for _, info := range unsafe.Slice(found.info_array, found.size) {
		profile := info.qos_profile
		peers = append(peers, Peer{
			Node: path.Join(C.GoString(info.node_namespace), C.GoString(info.node_name)),
			Type: C.GoString(info.topic_type),
			QoS: QoS{
				BestEffort:     profile.reliability == C.RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT,
				TransientLocal: profile.durability == C.RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL,
				Deadline:       bounded(profile.deadline),
				Liveliness: bounded(profile.liveliness_lease_duration) ||
					profile.liveliness == C.RMW_QOS_POLICY_LIVELINESS_MANUAL_BY_TOPIC,
			},
		})
	}
	return peers, nil
}

// bounded reports whether a span is set. Each RMW has its own word for infinity.
func bounded(span C.rmw_time_t) bool {
	length := time.Duration(C.rmw_time_total_nsec(span))
	return length > 0 && length < math.MaxInt32*time.Second
}
