//go:build !unix

package emulator

import "os"

func unlock(*os.File) {}
