// Package access decides who may do what over HTTP. It knows tokens and roles, and nothing of robots.
package access

import "context"

// Role is what a caller may do. Each role includes those before it.
type Role int

// The roles.
const (
	Watch      Role = iota + 1 // read everything, and stop the robots
	Order                      // also order, change and cancel missions, and answer prompts
	Operate                    // also release the stop, pause, close, set the mode and clear loads
	Administer                 // also reload and edit the site
)

func (r Role) String() string {
	return [...]string{"none", "watch", "order", "operate", "administer"}[r]
}

// Caller is who has made a request.
type Caller struct {
	Name string
	Role Role
}

type callerKey struct{}

// WithCaller returns a context that names its caller.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// CallerOf returns the caller of a request. With none, the role allows nothing.
func CallerOf(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}
