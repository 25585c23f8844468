package gz

import "sync/atomic"

// Latest holds the last message of a topic, for another goroutine to take.
type Latest struct {
	message atomic.Pointer[Message]
	taken   *Message
}

// Follow subscribes to a topic.
func (l *Latest) Follow(node Node, topic string) error {
	return node.Subscribe(topic, func(m Message) { l.message.Store(&m) })
}

// Peek returns the last message, or nil.
func (l *Latest) Peek() Message {
	if m := l.message.Load(); m != nil {
		return *m
	}
	return nil
}

// Take returns the last message, unless an earlier call has returned it.
func (l *Latest) Take() (_ Message, fresh bool) {
	m := l.message.Load()
	if m == l.taken {
		return nil, false
	}
	l.taken = m
	return *m, true
}
