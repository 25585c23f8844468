//go:build !unix

package emulate

import "os"

func share(*os.File) {}
