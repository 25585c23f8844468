package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/console"
)

// accessFlags say where the console is served, and to whom.
type accessFlags struct {
	Config      string `placeholder:"FILE" help:"The service's configuration: TLS, limits, webhooks and more."`
	Listen      string `placeholder:"HOST:PORT" help:"The console's address. Default: 127.0.0.1:7878."`
	Token       string `env:"MILOU_TOKEN" help:"An administrator's token. See also \"milou token\"."`
	PrivateLink bool   `help:"A proxy or a tunnel encrypts the way to that address, so it needs no TLS."`
}

// configuration returns what the configuration file says, with the flags in place of its keys. state is the
// state folder, or empty.
func (f accessFlags) configuration(state string) (config.Config, error) {
	c, err := config.Read(f.Config)
	c.Server.Address = cmp.Or(f.Listen, c.Server.Address)
	c.Server.PrivateLink = c.Server.PrivateLink || f.PrivateLink
	c.Server.Token, c.Server.State, c.Server.Log = f.Token, state, serviceLog()
	return c, err
}

// serviceLog returns a log on standard error, for what happens outside the nodes.
func serviceLog() *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), zap.InfoLevel))
}

func (f accessFlags) listen(state string) (*server.Server, error) {
	c, err := f.configuration(state)
	if err != nil {
		return nil, err
	}
	return server.Listen(c.Server)
}

// serve runs a console until Ctrl-C.
func (f accessFlags) serve(routes http.Handler, what string) error {
	ctx := untilSignalled()
	web, err := f.listen("")
	if err != nil {
		return err
	}
	defer web.Close()

	web.Serve(console.Page(routes))
	fmt.Fprintf(os.Stderr, "Open %s to %s. Ctrl-C ends it.\n", web.Link(os.Stderr), what)
	<-ctx.Done()
	return nil
}
