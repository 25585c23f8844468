// Package examples holds scenarios to run and to copy from.
package examples

import _ "embed" // for Factory

// Factory is the scenario that "milou demo" runs.
//
//go:embed factory.yaml
var Factory string
