// Command skill is milou with a skill of its own, which speaks by printing. For a
// real robot it would work a loudspeaker, a hatch or an arm.
//
//	go run ./examples/skill sim --call-skills examples/skill/errand.yaml
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/milou-robot/milou/cmd/milou/cli"
	"github.com/milou-robot/milou/skill"
)

func main() {
	cli.Program{Skills: []skill.Skill{{Name: "say", Run: say}}}.Main()
}

// say prints its text. A skill may block, but must then return once its context is done.
func say(_ context.Context, arguments map[string]any) error {
	text, ok := arguments["text"].(string)
	if !ok {
		return errors.New("it has no text to say")
	}
	_, err := fmt.Fprintf(os.Stderr, "the robot says %q\n", text)
	return err
}
