//go:build ros2

package rcl

/*
#include <dlfcn.h>
#include <stdlib.h>
#include <rosidl_runtime_c/service_type_support_struct.h>
#include <rosidl_typesupport_introspection_c/message_introspection.h>

typedef rosidl_typesupport_introspection_c__MessageMembers members_t;

static const void *milou_support(const char *library, const char *symbol) {
	void *handle = dlopen(library, RTLD_LAZY);
	const void *(*get)(void) = handle ? dlsym(handle, symbol) : NULL;
	return get ? get() : NULL;
}

static void *milou_new(const members_t *members) {
	void *message = calloc(1, members->size_of_);
	members->init_function(message, ROSIDL_RUNTIME_C_MSG_INIT_ALL);
	return message;
}
*/
import "C"

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// The two kinds of type support: for the RMW, and for the codec.
const (
	rmwSupport           = "rosidl_typesupport_c"
	introspectionSupport = "rosidl_typesupport_introspection_c"
)

// support loads the type support of a message or service, which is named as in
// "std_msgs/msg/String".
func support(flavour, kind, typeName string) (unsafe.Pointer, error) {
	pack, _, _ := strings.Cut(typeName, "/")
	names := cStrings([]string{
		fmt.Sprintf("lib%s__%s.so", pack, flavour),
		fmt.Sprintf("%s__get_%s_type_support_handle__%s", flavour, kind, strings.ReplaceAll(typeName, "/", "__")),
	})
	defer freeCStrings(names)

	if found := C.milou_support(names[0], names[1]); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("package %s, which has %s, %w", pack, typeName, ErrNotInstalled)
}

// Installed reports whether ROS 2 has a message type.
func Installed(typeName string) bool {
	_, err := support(rmwSupport, "message", typeName)
	return err == nil
}

func loadMessage(typeName string, example any) (*C.rosidl_message_type_support_t, *buffer, error) {
	handle, err := support(rmwSupport, "message", typeName)
	if err != nil {
		return nil, nil, err
	}
	message, err := newBuffer(typeName, example)
	return (*C.rosidl_message_type_support_t)(handle), message, err
}

func loadService(
	typeName string, request, response any,
) (_ *C.rosidl_service_type_support_t, requests, responses *buffer, err error) {
	handle, err := support(rmwSupport, "service", typeName)
	if err == nil {
		requests, err = newBuffer(typeName+"_Request", request)
	}
	if err == nil {
		responses, err = newBuffer(typeName+"_Response", response)
	}
	return (*C.rosidl_service_type_support_t)(handle), requests, responses, err
}

// buffer is one message in C's memory, which an endpoint uses again and again.
type buffer struct {
	data    unsafe.Pointer
	goType  reflect.Type
	codec   codec
	members *C.members_t
}

func newBuffer(typeName string, example any) (*buffer, error) {
	handle, err := support(introspectionSupport, "message", typeName)
	if err != nil {
		return nil, err
	}

	members := (*C.members_t)((*C.rosidl_message_type_support_t)(handle).data)
	codec, err := messageCodec(members, reflect.ValueOf(example))
	if err != nil {
		return nil, fmt.Errorf("%s is not as this program expects; build the two together: %w", typeName, err)
	}
	return &buffer{C.milou_new(members), reflect.TypeOf(example), codec, members}, nil
}

func (b *buffer) write(message any) error { return b.codec.write(reflect.ValueOf(message), b.data) }

func (b *buffer) read() any {
	message := reflect.New(b.goType).Elem()
	b.codec.read(b.data, message)
	return message.Interface()
}
