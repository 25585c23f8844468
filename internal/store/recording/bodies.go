package recording

import (
	"path"
	"strings"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
)

// Body is the decoder for the recorded messages of one ROS type and kind.
type Body struct {
	rosType string
	kind    local.Kind
	decode  func([]byte) (any, error)
}

// Of returns the Body that decodes messages of a ROS type and kind as the Go type Message.
func Of[Message any](rosType string, kind local.Kind) Body {
	return Body{rosType, kind, func(data []byte) (any, error) {
		var m Message
		err := Long.Unmarshal(data, &m)
		return m, err
	}}
}

// On returns the Body that decodes a topic's publications.
func On[Message any](topic bus.Topic[Message]) Body {
	return Of[Message](topic.Type, local.Publication)
}

// Message returns an entry as it crossed the bus. The message's body is nil unless one of bodies decodes it.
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
