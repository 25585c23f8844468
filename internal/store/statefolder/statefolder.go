// Package statefolder says where a real robot keeps its state when the user names no folder.
package statefolder

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// None is the word that asks, in place of a folder, for nothing to be kept.
const None = "none"

// Default returns the folder of "milou drive": milou under $XDG_STATE_HOME, which by default is
// ~/.local/state. The folder need not exist.
func Default() (string, error) {
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) { // XDG has a relative path ignored
		return filepath.Join(base, "milou"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("there is no default state folder, since %w; name one with --state", err)
	}
	return filepath.Join(home, ".local", "state", "milou"), nil
}

// OnROS returns the folder of the robot in a namespace of ROS 2. It may start with "~/".
func OnROS(namespace string) string {
	return filepath.Join(cmp.Or(os.Getenv("ROS_HOME"), "~/.ros"), "milou",
		"domain-"+cmp.Or(os.Getenv("ROS_DOMAIN_ID"), "0"), namespace)
}
