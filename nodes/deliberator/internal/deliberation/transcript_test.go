package deliberation_test

import (
	"testing"

	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/nodes/deliberator/internal/rig"
)

// TestTranscripts plays the scripts in testdata. Package rig describes the commands. The loop has no state of
// its own, so the scripts run whole cycles, and show its decisions and what the navigator is sent.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(t *testing.T) transcript.Commands {
		return rig.New(t, rig.Decisions, rig.Intentions).Commands(nil)
	})
}
