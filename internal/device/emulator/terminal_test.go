//go:build linux

package emulator_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/milou-robot/milou/internal/device/emulator"
)

func TestATerminalTakesThePortThatTheRobotFileNames(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("notes", []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, linked := range map[string]bool{
		"port":                             true,
		"./port":                           true,
		filepath.Join(t.TempDir(), "port"): true,
		"localhost:8101":                   false,
		"notes":                            false,
		"":                                 false,
	} {
		terminal, err := emulator.OpenTerminal()
		if err != nil {
			t.Fatal(err)
		}
		device := terminal.Port
		terminal.LinkFrom(path)
		target, _ := os.Readlink(path)
		if (target == device) != linked || (terminal.Port == path) != linked {
			t.Errorf("%q leads to %q and the port is %q; want a link: %v", path, target, terminal.Port, linked)
		}
		if err := terminal.Close(); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Readlink(path); err == nil {
			t.Errorf("%q outlives its terminal", path)
		}
	}
	if text, _ := os.ReadFile("notes"); string(text) != "mine" {
		t.Errorf("the user's file holds %q", text)
	}
}
