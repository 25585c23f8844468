//go:build !unix

package cli

import "os"

func jobSignals() []os.Signal { return nil }
