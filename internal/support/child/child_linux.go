package child

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the process a session of its own, so that it cannot wait for
// a password at the terminal, and has the kernel end it if knvet is killed.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// resident returns the memory that a process holds, or 0 if that is unknown.
func resident(pid int) int64 {
	var total, pages int64
	if statistics, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid)); err == nil {
		_, _ = fmt.Sscan(string(statistics), &total, &pages)
	}
	return pages * int64(os.Getpagesize())
}
