package load

import (
	"bytes"
	_ "embed"
)

//go:embed scenario.schema.json
var scenarioSchema []byte

// Schema returns the schema of a scenario, a site, a robot or missions. Each is whole in itself.
func Schema(kind string) []byte {
	return bytes.Replace(scenarioSchema, []byte(`"#/$defs/scenario"`), []byte(`"#/$defs/`+kind+`"`), 1)
}
