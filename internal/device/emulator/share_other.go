//go:build !unix

package emulator

import "os"

func share(*os.File) {}
