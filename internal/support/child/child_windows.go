package child

import (
	"os"
	"os/exec"
)

func isolate(*exec.Cmd) {}

func resident(int) int64 { return 0 }

func kill(process *os.Process) { _ = process.Kill() }
