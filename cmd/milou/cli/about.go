package cli

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/milou-robot/milou/internal/files/load"
)

// version is set for a release, by the linker.
var version string

type versionCommand struct{ output }

func (c *versionCommand) Run() error {
	built, with := version, []string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		built = cmp.Or(built, strings.Trim(info.Main.Version, "()"))
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				with = strings.Split(setting.Value, ",")
			}
		}
	}

	built = cmp.Or(built, "devel")
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if c.JSON {
		return printJSON(map[string]any{
			"version": built, "platform": platform, "go": runtime.Version(), "with": with,
		})
	}
	_, err := fmt.Printf("milou %s for %s, built by %s with %s\n", built, platform, runtime.Version(),
		cmp.Or(strings.Join(with, " and "), "neither ros2 nor gazebo"))
	return err
}

type schemaCommand struct {
	Kind string `arg:"" enum:"scenario,site,robot,missions" help:"${enum}"`
}

func (*schemaCommand) Help() string {
	return `Save it beside your files, and start each with a line such as:

    # yaml-language-server: $schema=scenario.schema.json`
}

func (c *schemaCommand) Run() error {
	_, err := os.Stdout.Write(load.Schema(c.Kind))
	return err
}
