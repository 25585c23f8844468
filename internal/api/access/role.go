// Package access decides who may do what over HTTP. It knows tokens and roles, and nothing of robots.
package access

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/text"
)

// Role is what a caller may do. Each role includes those before it.
type Role int

// The roles.
const (
	Watch      Role = iota + 1 // read everything, and stop the robots
	Order                      // also order, change and cancel missions, and answer prompts
	Operate                    // also release the stop, pause, close, set the mode and clear loads
	Administer                 // also reload and edit the site
)

var roleNames = []string{"none", "watch", "order", "operate", "administer"}

func (r Role) String() string { return roleNames[r] }

// MarshalText returns the role's name.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a role's name.
func (r *Role) UnmarshalText(name []byte) error {
	found := Role(slices.Index(roleNames, strings.ToLower(string(name))))
	if found < Watch {
		return errors.New(text.Unknown("role", string(name), roleNames[Watch:]))
	}
	*r = found
	return nil
}

// Caller is who has made a request.
type Caller struct {
	Name string
	Role Role
}

// Needs returns an error, with the remedy, unless the caller has a role or a higher one.
func (c Caller) Needs(role Role) error {
	if c.Role >= role {
		return nil
	}
	return fmt.Errorf("this needs the role %s, and the token %q has the role %s; ask an administrator for"+
		" another token", role, c.Name, c.Role)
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
