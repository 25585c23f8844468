package load

import (
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
)

// readAutomatic reads whether a door opens on request, and what opens it.
func readAutomatic(v yamlfile.Value, door *site.Door) {
	if !v.Given() || v.IsScalar() {
		door.Automatic = v.BoolOr(false)
		return
	}
	door.Automatic, door.RMFName = true, v.Only("rmf").Key("rmf").Name()
}
