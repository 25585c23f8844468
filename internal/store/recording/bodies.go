package recording

import (
	"path"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
)

// Body says which Go type the recorded messages of a ROS type and a kind have.
type Body struct {
	rosType string
	kind    local.Kind
	decode  func([]byte) (any, error)
}

// Of returns one.
func Of[Message any](rosType string, kind local.Kind) Body {
	return Body{rosType, kind, func(data []byte) (any, error) {
		var m Message
		err := cbor.Unmarshal(data, &m)
		return m, err
	}}
}

// On returns that of a topic.
func On[Message any](topic bus.Topic[Message]) Body {
	return Of[Message](topic.Type, local.Publication)
}

// Message returns an entry as it crossed the bus. It has no body unless it has one of those given.
func (e *Entry) Message(bodies []Body) (m local.Message, err error) {
	space, node := path.Split(e.From)
	m = local.Message{
		Time: e.Time, From: node, Space: strings.TrimSuffix(space, "/"), Kind: e.Kind, Exchange: e.Exchange,
		Endpoint: bus.Endpoint{Name: e.Name, Type: e.Type},
	}
	for _, b := range bodies {
		if b.rosType == e.Type && b.kind == e.Kind {
			m.Body, err = b.decode(e.Body)
		}
	}
	return m, err
}
