//go:build ros2

package rcl

/*
#include <rosidl_typesupport_introspection_c/message_introspection.h>

typedef rosidl_typesupport_introspection_c__MessageMember member_t;
typedef struct { void *data; size_t size, capacity; } sequence_t;

static bool milou_resize(const member_t *member, void *sequence, size_t size) {
	return member->resize_function(sequence, size);
}
*/
import "C"

import (
	"fmt"
	"reflect"
	"unsafe"
)

// arrayCodec returns the codec for elements that lie side by side, as many as the Go value has.
func arrayCodec(element codec) codec {
	return codec{
		read: func(from unsafe.Pointer, to reflect.Value) {
			for i := range to.Len() {
				element.read(unsafe.Add(from, uintptr(i)*element.size), to.Index(i))
			}
		},
		write: func(from reflect.Value, to unsafe.Pointer) error {
			for i := range from.Len() {
				if err := element.write(from.Index(i), unsafe.Add(to, uintptr(i)*element.size)); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func sequenceCodec(member *C.member_t, element codec, goType reflect.Type) codec {
	_, plain := numberKinds[member.type_id_]
	elements := arrayCodec(element)

	read := func(from unsafe.Pointer, to reflect.Value) {
		sequence := (*C.sequence_t)(from)
		length := int(sequence.size)
		if length == 0 {
			return
		}

		to.Set(reflect.MakeSlice(goType, length, length))
		if plain {
			reflect.Copy(to, reflect.SliceAt(goType.Elem(), sequence.data, length))
		} else {
			elements.read(sequence.data, to)
		}
	}

	write := func(from reflect.Value, to unsafe.Pointer) error {
		sequence, length := (*C.sequence_t)(to), from.Len()
		switch {
		case bool(member.is_upper_bound_) && length > int(member.array_size_):
			return fmt.Errorf("%s holds at most %d, not %d", C.GoString(member.name_), member.array_size_, length)
		case length != int(sequence.size) && !bool(C.milou_resize(member, to, C.size_t(length))):
			return errNoMemory
		case plain:
			reflect.Copy(reflect.SliceAt(goType.Elem(), sequence.data, length), from)
			return nil
		default:
			return elements.write(from, sequence.data)
		}
	}
	return codec{read: read, write: write}
}
