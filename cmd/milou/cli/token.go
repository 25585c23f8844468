package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"text/tabwriter"
	"time"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/store/statefolder"
)

type tokenCommand struct {
	Add    tokenAddCommand    `cmd:"" help:"Make a token, and print it once."`
	List   tokenListCommand   `cmd:"" help:"List the tokens' names and roles."`
	Revoke tokenRevokeCommand `cmd:"" help:"End a token, even while the service runs."`
}

// tokenFlags say which file of tokens a command works on.
type tokenFlags struct {
	State  string `placeholder:"DIR" help:"The service's state folder. Default: that of \"milou drive\"."`
	Config string `placeholder:"FILE" help:"The service's configuration, if it names a file of tokens."`
	output
}

func (f tokenFlags) file() (access.Tokens, error) {
	named, err := config.Tokens(f.Config)
	state := f.State
	switch {
	case err != nil || named != "":
	case state == statefolder.None:
		err = errors.New(`tokens need a state folder, or a file under "tokens" in the configuration`)
	case state == "":
		state, err = statefolder.Default()
	}
	return server.Options{Tokens: named, State: state}.TokensFile(), err
}

type tokenAddCommand struct {
	Name string      `arg:"" help:"Who uses it. The history records this name."`
	Role access.Role `required:"" placeholder:"ROLE" help:"One of watch, order, operate or administer."`
	tokenFlags
}

func (c *tokenAddCommand) Run() error {
	file, err := c.file()
	if err != nil {
		return c.refuse(err)
	}
	token, err := file.Add(c.Name, c.Role)
	if err != nil {
		return c.refuse(err)
	}

	readers := "a service with the same --state or --config"
	if cmp.Or(c.State, c.Config) == "" {
		readers = `"milou drive"`
	}
	fmt.Fprintf(os.Stderr, "Added %s, with the role %s, to %s.\nIt is for %s. Keep the token now: it is not"+
		" shown again.\n", c.Name, c.Role, file, readers)
	if c.JSON {
		return printJSON(map[string]any{"name": c.Name, "role": c.Role, "token": token, "file": file})
	}
	_, err = fmt.Println(token)
	return err
}

type tokenListCommand struct{ tokenFlags }

func (c *tokenListCommand) Run() error {
	file, err := c.file()
	if err != nil {
		return c.refuse(err)
	}
	tokens, err := file.List()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c.refuse(err)
	}

	if c.JSON {
		for i := range tokens {
			tokens[i].Hash = ""
		}
		return printJSON(map[string]any{"file": file, "tokens": append([]access.Token{}, tokens...)})
	}
	if len(tokens) == 0 {
		_, err = fmt.Printf("There is no token in %s.\n", file)
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "name\trole\tadded")
	for _, token := range tokens {
		fmt.Fprintf(table, "%s\t%s\t%s\n", token.Name, token.Role, token.Added.Local().Format(time.DateTime))
	}
	return table.Flush()
}

type tokenRevokeCommand struct {
	Name string `arg:"" help:"The token's name."`
	tokenFlags
}

func (c *tokenRevokeCommand) Run() error {
	file, err := c.file()
	if err == nil {
		err = file.Revoke(c.Name)
	}
	if err != nil {
		return c.refuse(err)
	}
	c.say(fmt.Sprintf("Revoked %s in %s.", c.Name, file))
	if c.JSON {
		return printJSON(map[string]any{"revoked": c.Name, "file": file})
	}
	return nil
}
