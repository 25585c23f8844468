package gz

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// Detach shields a command from the signals that a shell sends to this process.
func Detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// Bind detaches a command, and has it killed when the thread that starts it ends.
func Bind(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// RestoreTimerSlack gives the calling thread, and so the commands that it starts, Linux's usual precision of
// sleep. The ROS 2 bus asks for less.
func RestoreTimerSlack() {
	const usual = 50_000 // ns

	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, usual, 0, 0, 0) // Gazebo only runs a little slower without it
}
