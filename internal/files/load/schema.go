package load

import (
	"bytes"
	_ "embed"
)

//go:embed scenario.schema.json
var scenarioSchema []byte

// Schema returns the JSON Schema of a kind of file: "scenario", "site", "robot" or "missions". Each
// schema is self-contained.
func Schema(kind string) []byte {
	return bytes.Replace(scenarioSchema, []byte(`"#/$defs/scenario"`), []byte(`"#/$defs/`+kind+`"`), 1)
}
