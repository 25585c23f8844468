package gz

import (
	"os/exec"
	"syscall"
)

// Detach shields a command from the signals that a shell sends to this process.
func Detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// Bind detaches a command, and has it killed when the thread that starts it ends.
func Bind(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
