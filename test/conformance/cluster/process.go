package cluster

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// process is a server that runs until its test ends.
type process struct {
	logFile string
	exited  chan struct{}
}

func spawn(t testing.TB, dir, program string, args ...string) *process {
	t.Helper()
	p := &process{logFile: filepath.Join(dir, filepath.Base(program)+".log"), exited: make(chan struct{})}
	log, err := os.Create(p.logFile)
	require.NoError(t, err)
	command := exec.Command(program, args...)
	command.Dir, command.Stdout, command.Stderr = dir, log, log
	command.SysProcAttr = dieWithParent()
	require.NoError(t, command.Start())
	go func() {
		_ = command.Wait() // It ends by being killed, or hasExited tells.
		_ = log.Close()
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-p.exited
	})
	return p
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) lastWords() string {
	text, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return filepath.Base(p.logFile) + ":\n" + string(text[max(0, len(text)-3000):])
}

// FreeAddress returns one on loopback for a controller to listen on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	return net.JoinHostPort(loopback, freePorts(t, 1)[0])
}

// freePorts holds each port until it has them all, so that they differ.
func freePorts(t testing.TB, count int) []string {
	t.Helper()
	ports := make([]string, count)
	for i := range ports {
		listener, err := net.Listen("tcp", loopback+":0")
		require.NoError(t, err)
		defer func() { require.NoError(t, listener.Close()) }()
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// StartController runs a program against the server until the test ends. It returns
// a function that gives the end of the program's log once it has exited, and "" before.
func (c *Cluster) StartController(t testing.TB, program string, args ...string) (exited func() string) {
	t.Helper()
	t.Setenv("KUBECONFIG", c.Kubeconfig)
	p := spawn(t, t.TempDir(), program, args...)
	return func() string {
		if !p.hasExited() {
			return ""
		}
		return p.lastWords()
	}
}
