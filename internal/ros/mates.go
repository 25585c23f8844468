//go:build ros2

package ros

import (
	"path"
	"regexp"
	"strings"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/run/missionclient"
)

// namespacePart matches what ROS 2 allows between two slashes of a name.
var namespacePart = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,99}$`)

// mates connects the console to each other robot of its team, as that is first heard of. A robot's namespace
// lies beside the console's own, and ends in its name.
type mates struct {
	n     *node
	add   func(missionclient.Link)
	known map[string]bool // belongs to the bus's goroutine
}

// hear may be called on any goroutine.
func (m *mates) hear(names []string) {
	if len(names) < 2 {
		return
	}
	m.n.process.bus.Post(func() {
		for _, name := range names {
			if m.known[name] || !namespacePart.MatchString(name) {
				continue
			}
			m.known[name] = true
			port := matePort{m.n, path.Join(path.Dir(path.Dir(m.n.Name())), name)}
			m.add(missionclient.Link{
				Name: name, Port: port, Serves: func(action string) bool { return m.n.Serves(port.resolve(action)) },
			})
		}
	})
}

// matePort is a port whose relative names are those of another namespace. It serves nothing.
type matePort struct {
	bus.Port
	namespace string
}

func (p matePort) resolve(name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return path.Join(p.namespace, name)
}

func (p matePort) in(endpoint bus.Endpoint) bus.Endpoint {
	endpoint.Name = p.resolve(endpoint.Name)
	return endpoint
}

func (p matePort) Advertise(topic bus.Endpoint) func(any) { return p.Port.Advertise(p.in(topic)) }

func (p matePort) Subscribe(topic bus.Endpoint, receive func(any)) {
	p.Port.Subscribe(p.in(topic), receive)
}

func (p matePort) ConnectService(service bus.Endpoint) bus.Responder {
	return p.Port.ConnectService(p.in(service))
}
