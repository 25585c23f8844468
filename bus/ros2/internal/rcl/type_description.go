//go:build ros2

package rcl

/*
#include <rcl/rcl.h>
#include <rosidl_typesupport_introspection_c/message_introspection.h>

// Of Milou's distributions, all but Humble describe their types.
#if __has_include(<rcl/type_hash.h>)
#define MILOU_DESCRIBES_TYPES 1
#else
#define MILOU_DESCRIBES_TYPES 0
#endif

static void milou_describe(rcl_node_t *node, rmw_request_id_t *from, void *request, void *response,
		const rosidl_typesupport_introspection_c__MessageMembers *members) {
#if MILOU_DESCRIBES_TYPES
	members->fini_function(response); // rcl initialises it again
	rcl_node_type_description_service_handle_request(node, from, request, response);
#endif
}
*/
import "C"

// TypeService is the service ~/get_type_description, from which tools learn a node's message types.
type TypeService struct {
	*Service
	node *Node
}

// NewTypeService makes the service. It returns nil on a distribution that has none.
func (n *Node) NewTypeService() (*TypeService, error) {
	const typeName = "type_description_interfaces/srv/GetTypeDescription"

	if C.MILOU_DESCRIBES_TYPES == 0 || !Installed(typeName+"_Request") {
		return nil, nil
	}
	service, err := n.NewService("~/get_type_description", typeName, struct{}{}, struct{}{})
	if err != nil {
		return nil, err
	}
	return &TypeService{service, n}, nil
}

// Answer answers the next request, and reports whether there was one.
func (s *TypeService) Answer() (bool, error) {
	request, from, err := s.Take()
	if request == nil {
		return false, err
	}
	C.milou_describe(s.node.handle, from.inC(), s.request.data, s.response.data, s.response.members)
	return true, s.send(from)
}
