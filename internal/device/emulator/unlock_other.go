//go:build !linux

package emulator

import "os"

func unlock(*os.File) bool { return false }
