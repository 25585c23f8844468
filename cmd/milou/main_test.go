package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"milou": main}) }

// TestScripts runs the transcripts in testdata, with two commands added:
//
//	status N ARGS...     runs milou, which must exit with N
//	valid FORMAT FILE    checks that a file is one JSON, SVG or PNG document
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}

	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "xdg"))
			return os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS(examples))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "valid": valid},
	})
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec("milou", args[1:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}

	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d", got)
	}
}

func valid(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[1])

	switch args[0] {
	case "json":
		ts.Check(json.Unmarshal([]byte(text), &map[string]any{}))
	case "png":
		_, err := png.Decode(strings.NewReader(text))
		ts.Check(err)
	default:
		decoder := xml.NewDecoder(strings.NewReader(text))
		for _, err := decoder.Token(); !errors.Is(err, io.EOF); _, err = decoder.Token() {
			ts.Check(err)
		}
	}
}
