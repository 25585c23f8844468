package cli

import (
	"cmp"
	"fmt"

	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/text"
)

func checkConfig(path string) (summary, error) {
	c, err := config.Read(path)
	if err != nil {
		return summary{}, err
	}

	secure, link := c.Server.TLS != server.KeyPair{}, "with no TLS"
	if secure {
		link = "with TLS"
	} else if c.Server.PrivateLink {
		link = "behind a proxy or a tunnel"
	}
	hooks := map[string]any{}
	for _, hook := range c.Webhooks {
		hooks[hook.Name] = map[string]any{"host": hook.URL.Host, "events": hook.Events}
	}
	line := fmt.Sprintf("it listens on %s %s, and has %s", cmp.Or(c.Server.Address, "loopback"), link,
		text.Count(len(hooks), "webhook"))
	return summary{line, map[string]any{
		"kind": "configuration", "listen": c.Server.Address, "tls": secure, "private_link": c.Server.PrivateLink,
		"hosts": c.Server.Hosts, "webhooks": hooks,
		"limits":  map[string]any{"rate": c.Server.Limits.Rate, "connections": c.Server.Limits.Connections},
		"history": map[string]any{"days": c.History.Days, "bytes": c.History.Bytes},
		"recording": map[string]any{
			"on": !c.Recording.Off, "hours": c.Recording.Span.Hours(), "bytes": c.Recording.Bytes,
		},
	}}, nil
}
