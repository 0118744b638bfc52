package cluster

import "syscall"

// dieWithParent covers a test that is killed or times out, when no clean-up runs.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
