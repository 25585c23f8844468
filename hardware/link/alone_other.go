//go:build !linux

package link

import "go.bug.st/serial"

func openAlone(path string, mode *serial.Mode) (serial.Port, error) { return serial.Open(path, mode) }
