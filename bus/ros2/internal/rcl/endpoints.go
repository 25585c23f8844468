//go:build ros2

package rcl

/*
#include <stdlib.h>
#include <rcl/rcl.h>
#include <rcl/graph.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

// requestDepth is how many requests or responses may wait to be taken.
const requestDepth = 100

// Publisher sends messages of one Go type.
type Publisher struct {
	Topic string // the full name, after remapping

	handle  *C.rcl_publisher_t
	message *buffer
}

// NewPublisher makes a publisher for values that are like the example.
func (n *Node) NewPublisher(topic, typeName string, example any, qos QoS) (*Publisher, error) {
	support, message, err := loadMessage(typeName, example)
	if err != nil {
		return nil, err
	}
	name, options := C.CString(topic), C.rcl_publisher_get_default_options()
	defer C.free(unsafe.Pointer(name))
	qos.apply(&options.qos)

	p := &Publisher{handle: alloc[C.rcl_publisher_t](), message: message}
	err = n.context.open(
		func() C.rcl_ret_t { return C.rcl_publisher_init(p.handle, n.handle, support, name, &options) },
		func() C.rcl_ret_t { return C.rcl_publisher_fini(p.handle, n.handle) })
	if err != nil {
		return nil, fmt.Errorf("cannot publish %s: %w", topic, err)
	}

	p.Topic = C.GoString(C.rcl_publisher_get_topic_name(p.handle))
	n.context.publishers = append(n.context.publishers, p)
	return p, nil
}

// Publish sends a message.
func (p *Publisher) Publish(message any) error {
	if err := p.message.write(message); err != nil {
		return err
	}
	return call(func() C.rcl_ret_t { return C.rcl_publish(p.handle, p.message.data, nil) })
}

// Heard reports whether any subscription has matched the publisher.
func (p *Publisher) Heard() bool {
	var count C.size_t
	return C.rcl_publisher_get_subscription_count(p.handle, &count) != C.RCL_RET_OK || count > 0
}

// Subscription receives messages of one Go type.
type Subscription struct {
	Topic string // the full name, after remapping
	inbox

	handle  *C.rcl_subscription_t
	message *buffer
}

// NewSubscription makes a subscription for values that are like the example.
func (n *Node) NewSubscription(topic, typeName string, example any, qos QoS) (*Subscription, error) {
	support, message, err := loadMessage(typeName, example)
	if err != nil {
		return nil, err
	}
	name, options := C.CString(topic), C.rcl_subscription_get_default_options()
	defer C.free(unsafe.Pointer(name))
	qos.apply(&options.qos)

	s := &Subscription{handle: alloc[C.rcl_subscription_t](), message: message}
	err = n.context.open(
		func() C.rcl_ret_t { return C.rcl_subscription_init(s.handle, n.handle, support, name, &options) },
		func() C.rcl_ret_t { return C.rcl_subscription_fini(s.handle, n.handle) })
	if err != nil {
		return nil, fmt.Errorf("cannot subscribe to %s: %w", topic, err)
	}

	s.Topic = C.GoString(C.rcl_subscription_get_topic_name(s.handle))
	n.context.bell.connect(&s.inbox, func(callback C.rcl_event_callback_t, data unsafe.Pointer) C.rcl_ret_t {
		return C.rcl_subscription_set_on_new_message_callback(s.handle, callback, data)
	})
	return s, nil
}

// Take returns the next message, or nil if there is none.
func (s *Subscription) Take() (any, error) {
	return s.message.take(C.RCL_RET_SUBSCRIPTION_TAKE_FAILED, func(data unsafe.Pointer) C.rcl_ret_t {
		return C.rcl_take(s.handle, data, nil, nil)
	})
}

// Service is the serving end of a service.
type Service struct {
	inbox

	handle            *C.rcl_service_t
	request, response *buffer
}

// RequestID identifies a request and its client, so that the response can be addressed.
type RequestID [C.sizeof_rmw_request_id_t / 8]uint64

func (r *RequestID) inC() *C.rmw_request_id_t { return (*C.rmw_request_id_t)(unsafe.Pointer(r)) }

// NewService makes a service for values that are like the examples.
func (n *Node) NewService(service, typeName string, request, response any) (*Service, error) {
	support, requests, responses, err := loadService(typeName, request, response)
	if err != nil {
		return nil, err
	}
	name, options := C.CString(service), C.rcl_service_get_default_options()
	defer C.free(unsafe.Pointer(name))
	options.qos.depth = requestDepth

	s := &Service{handle: alloc[C.rcl_service_t](), request: requests, response: responses}
	err = n.context.open(
		func() C.rcl_ret_t { return C.rcl_service_init(s.handle, n.handle, support, name, &options) },
		func() C.rcl_ret_t { return C.rcl_service_fini(s.handle, n.handle) })
	if err != nil {
		return nil, fmt.Errorf("cannot serve %s: %w", service, err)
	}

	n.context.bell.connect(&s.inbox, func(callback C.rcl_event_callback_t, data unsafe.Pointer) C.rcl_ret_t {
		return C.rcl_service_set_on_new_request_callback(s.handle, callback, data)
	})
	return s, nil
}

// Take returns the next request, or nil if there is none.
func (s *Service) Take() (request any, from RequestID, err error) {
	request, err = s.request.take(C.RCL_RET_SERVICE_TAKE_FAILED, func(data unsafe.Pointer) C.rcl_ret_t {
		return C.rcl_take_request(s.handle, from.inC(), data)
	})
	return request, from, err
}

// Respond answers a request. It is no error if the client has gone.
func (s *Service) Respond(to RequestID, response any) error {
	if err := s.response.write(response); err != nil {
		return err
	}
	return s.send(to)
}

func (s *Service) send(to RequestID) error {
	return call(func() C.rcl_ret_t {
		return except(C.RCL_RET_TIMEOUT, C.rcl_send_response(s.handle, to.inC(), s.response.data))
	})
}

// Client is the asking end of a service.
type Client struct {
	Service string // the full name, after remapping
	inbox

	node              *Node
	handle            *C.rcl_client_t
	request, response *buffer
}

// NewClient makes a client for values that are like the examples.
func (n *Node) NewClient(service, typeName string, request, response any) (*Client, error) {
	support, requests, responses, err := loadService(typeName, request, response)
	if err != nil {
		return nil, err
	}
	name, options := C.CString(service), C.rcl_client_get_default_options()
	defer C.free(unsafe.Pointer(name))
	options.qos.depth = requestDepth

	c := &Client{node: n, handle: alloc[C.rcl_client_t](), request: requests, response: responses}
	err = n.context.open(
		func() C.rcl_ret_t { return C.rcl_client_init(c.handle, n.handle, support, name, &options) },
		func() C.rcl_ret_t { return C.rcl_client_fini(c.handle, n.handle) })
	if err != nil {
		return nil, fmt.Errorf("cannot call %s: %w", service, err)
	}

	c.Service = C.GoString(C.rcl_client_get_service_name(c.handle))
	n.context.bell.connect(&c.inbox, func(callback C.rcl_event_callback_t, data unsafe.Pointer) C.rcl_ret_t {
		return C.rcl_client_set_on_new_response_callback(c.handle, callback, data)
	})
	return c, nil
}

// Available reports whether there is a server.
func (c *Client) Available() bool {
	var available C.bool
	err := call(func() C.rcl_ret_t {
		return C.rcl_service_server_is_available(c.node.handle, c.handle, &available)
	})
	return err == nil && bool(available)
}

// Send sends a request, and returns the number that its response will have.
func (c *Client) Send(request any) (int64, error) {
	if err := c.request.write(request); err != nil {
		return 0, err
	}

	var number C.int64_t
	err := call(func() C.rcl_ret_t { return C.rcl_send_request(c.handle, c.request.data, &number) })
	return int64(number), err
}

// Take returns the next response, or nil if there is none.
func (c *Client) Take() (response any, number int64, err error) {
	var to C.rmw_request_id_t
	response, err = c.response.take(C.RCL_RET_CLIENT_TAKE_FAILED, func(data unsafe.Pointer) C.rcl_ret_t {
		return C.rcl_take_response(c.handle, &to, data)
	})
	return response, int64(to.sequence_number), err
}

// take calls one of rcl's take functions on the buffer, and returns the message as a Go value. It
// returns nil if the status is empty, which means that nothing was there to take.
func (b *buffer) take(empty C.rcl_ret_t, fill func(unsafe.Pointer) C.rcl_ret_t) (any, error) {
	var status C.rcl_ret_t
	err := call(func() C.rcl_ret_t {
		status = fill(b.data)
		return except(empty, status)
	})
	if status != C.RCL_RET_OK {
		return nil, err
	}
	return b.read(), nil
}

// ErrNotInstalled is wrapped in the error for an interface type that ROS 2 does not have.
var ErrNotInstalled = errors.New("is not installed, or its workspace is not sourced")
