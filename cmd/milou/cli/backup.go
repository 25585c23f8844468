package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/milou-robot/milou/internal/store/backup"
	"github.com/milou-robot/milou/internal/text"
)

type backupCommand struct {
	Out        string `arg:"" optional:"" name:"copy" help:"A new folder. Default: milou-backup-DATE-TIME."`
	State      string `placeholder:"DIR" help:"The state folder, which may be in use. Default: that of drive."`
	Recordings bool   `help:"Copy the rolling recording too."`
	output
}

func (c *backupCommand) Run() error {
	state, err := stateOrDefault(c.State)
	if err != nil {
		return c.refuse(err)
	}
	out := cmp.Or(c.Out, time.Now().Format("milou-backup-2006-01-02-150405"))
	made, err := backup.Make(untilSignalled(), state, out, c.Recordings)
	if err != nil {
		return c.refuse(err)
	}

	if made.Journals == 0 {
		fmt.Fprintf(os.Stderr, "warning: %s has no journal, so the copy has no missions\n", state)
	}
	if c.JSON {
		return printJSON(made)
	}
	_, err = fmt.Printf("Copied %s to %s, and checked the copy: %s of %d kB, with %s.\n", state, made.Folder,
		text.Count(made.Files, "file"), made.Bytes/1000, text.Count(made.Journals, "journal"))
	return err
}
