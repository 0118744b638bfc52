//go:build unix

package child

import (
	"os"
	"syscall"
)

// kill ends the group that the process leads.
func kill(process *os.Process) { _ = syscall.Kill(-process.Pid, syscall.SIGKILL) }
