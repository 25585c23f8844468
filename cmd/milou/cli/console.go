package cli

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/milou-robot/milou/internal/console"
	"github.com/milou-robot/milou/internal/console/siteedit"
	"github.com/milou-robot/milou/internal/files/load"
)

// shellQuote returns a path as it must be typed in a shell command.
func shellQuote(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	special := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("0123456789./_-", r) }
	if !strings.ContainsFunc(path, special) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

type initCommand struct {
	Map   string `arg:"" help:"A ROS map's YAML file, as a map saver writes it; or a site with floors."`
	Model string `default:"${default_model}" help:"A built-in model or a robot file."`
	Out   string `short:"o" placeholder:"FILE" help:"The scenario to write. Default: NAME.scenario.yaml, here."`
	output
}

func (c *initCommand) Run() error {
	start, err := siteedit.Init(c.Map, c.Model, c.Out)
	if err != nil {
		return c.refuse(err)
	}
	for _, warning := range start.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	if c.JSON {
		return printJSON(start)
	}

	site := ", which uses your site " + start.Site
	if start.Marked {
		site = ", and its site " + start.Site + " with a few places"
	}
	_, err = fmt.Printf("Wrote %s%s. Next:\n\n  milou edit %s\n  milou sim %[3]s --console\n",
		start.Scenario, site, shellQuote(start.Scenario))
	return err
}

type editCommand struct {
	File  string `arg:"" help:"A ROS map, a site or a scenario."`
	Model string `help:"The robot to check places for: a built-in model or a robot file."`
	Out   string `short:"o" placeholder:"FILE" help:"The site for a map. Default: NAME.site.yaml, here."`
	accessFlags
}

func (c *editCommand) Run(own Program) error {
	editor, err := siteedit.Open(c.File, c.Out, own.Planners...)
	if err != nil {
		return err
	}
	saved, err := editor.Load()
	if err != nil {
		return err
	}

	model := saved.File.Model()
	if c.Model != "" {
		if model, err = load.Model(c.Model); err != nil {
			return err
		}
	}

	next := ""
	switch scenarioPath := siteedit.ScenarioFor(c.File); {
	case saved.File.Scenario != nil:
		next = "milou sim " + shellQuote(c.File) + " --console"
	case editor.Path != siteedit.SiteFor(c.File):
	case exists(scenarioPath):
		next = "milou sim " + shellQuote(scenarioPath) + " --console"
	default:
		next = "milou init " + shellQuote(c.File)
	}
	return c.serve(console.Edit(editor, model, next), "edit "+saved.SitePath())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
