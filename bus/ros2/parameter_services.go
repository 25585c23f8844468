//go:build ros2

package ros2

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/text"
)

// parameterValue is rcl_interfaces/ParameterValue. Type is the index of the field in use.
type parameterValue struct {
	Type              uint8
	BoolValue         bool
	IntegerValue      int64
	DoubleValue       float64
	StringValue       string
	ByteArrayValue    []uint8
	BoolArrayValue    []bool
	IntegerArrayValue []int64
	DoubleArrayValue  []float64
	StringArrayValue  []string
}

// The other messages of rcl_interfaces.
type (
	namedValue struct {
		Name  string
		Value parameterValue
	}
	descriptor struct {
		Name        string
		Type        uint8
		Description string
		ReadOnly    bool
	}
	setResult struct {
		Successful bool
		Reason     string
	}
	parameterEvent struct {
		Stamp                            time.Duration
		Node                             string
		NewParameters, ChangedParameters []namedValue
	}

	nameList    struct{ Names []string }
	assignments struct{ Parameters []namedValue }
	prefixList  struct{ Prefixes []string }
)

var parameterEvents = bus.Topic[parameterEvent]{
	Name: "/parameter_events", Type: "rcl_interfaces/msg/ParameterEvent",
}

// wire returns the parameter's value as ROS 2 has it. For a nil parameter that is "not set".
func (p *Parameter) wire() (value parameterValue) {
	if p == nil {
		return value
	}
	held := p.variable()
	if span, ok := p.Value.(*time.Duration); ok {
		held = reflect.ValueOf(span.Seconds())
	}

	for declared, field := range reflect.ValueOf(&value).Elem().Fields() {
		if declared.Type == held.Type() {
			field.Set(held)
			value.Type = uint8(declared.Index[0])
		}
	}
	return value
}

func (v parameterValue) plain() any {
	fields := reflect.ValueOf(v)
	if v.Type == 0 || int(v.Type) >= fields.NumField() {
		return nil
	}
	return fields.Field(int(v.Type)).Interface()
}

// answer serves one of the services of rcl_interfaces under the node's name.
func answer[Request, Response any](n *Node, name, typeName string, respond func(Request) Response) {
	service := bus.Service[Request, Response]{Name: "~/" + name, Type: "rcl_interfaces/srv/" + typeName}
	service.Serve(n, func(request Request, reply func(Response)) { reply(respond(request)) })
}

func (n *Node) serveParameters() {
	answer(n, "list_parameters", "ListParameters", func(r prefixList) (list struct{ Result nameList }) {
		list.Result.Names = slices.DeleteFunc(n.parameterNames(), func(name string) bool {
			return len(r.Prefixes) > 0 && !slices.Contains(r.Prefixes, name)
		})
		return list
	})
	answer(n, "get_parameters", "GetParameters", func(r nameList) (got struct{ Values []parameterValue }) {
		for _, name := range r.Names {
			got.Values = append(got.Values, n.parameter(name).wire())
		}
		return got
	})
	answer(n, "get_parameter_types", "GetParameterTypes", func(r nameList) (got struct{ Types []uint8 }) {
		for _, name := range r.Names {
			got.Types = append(got.Types, n.parameter(name).wire().Type)
		}
		return got
	})
	answer(n, "describe_parameters", "DescribeParameters", n.describe)
	n.serveChanges()
}

func (n *Node) describe(request nameList) (response struct{ Descriptors []descriptor }) {
	for _, name := range request.Names {
		described := descriptor{Name: name}
		if p := n.parameter(name); p != nil {
			described = descriptor{name, p.wire().Type, p.Description, !p.Live}
		}
		response.Descriptors = append(response.Descriptors, described)
	}
	return response
}

func (n *Node) serveChanges() {
	announce := parameterEvents.Publisher(n)
	announce(parameterEvent{Stamp: n.Now(), Node: n.Name(), NewParameters: n.values(n.parameterNames())})

	set := func(changes ...namedValue) setResult {
		names, err := n.change(changes)
		if err != nil {
			return setResult{Reason: err.Error()}
		}
		announce(parameterEvent{Stamp: n.Now(), Node: n.Name(), ChangedParameters: n.values(names)})
		return setResult{Successful: true}
	}

	answer(n, "set_parameters", "SetParameters", func(r assignments) (done struct{ Results []setResult }) {
		for _, change := range r.Parameters {
			done.Results = append(done.Results, set(change))
		}
		return done
	})
	answer(n, "set_parameters_atomically", "SetParametersAtomically",
		func(r assignments) struct{ Result setResult } {
			return struct{ Result setResult }{set(r.Parameters...)}
		})
}

func (n *Node) values(names []string) []namedValue {
	values := make([]namedValue, len(names))
	for i, name := range names {
		values[i] = namedValue{name, n.parameter(name).wire()}
	}
	return values
}

// change makes all the changes and returns the parameters' names, or else makes none.
func (n *Node) change(changes []namedValue) (names []string, err error) {
	for _, change := range changes {
		p := n.parameter(change.Name)
		if p == nil {
			return nil, errors.New(text.Unknown("parameter", change.Name, n.parameterNames()))
		}
		if !p.Live {
			return nil, fmt.Errorf("%s is read at the start; restart the node to change it", p.Name)
		}

		old := reflect.ValueOf(p.variable().Interface())
		defer func() {
			if err != nil {
				p.variable().Set(old)
			}
		}()
		if err := p.assign(change.Value.plain()); err != nil {
			return nil, err
		}
		names = append(names, p.Name)
	}
	return names, nil
}
