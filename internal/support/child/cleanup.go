package child

import (
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
)

// live holds what must not outlast knvet.
var live = struct {
	sync.Mutex
	processes map[*Process]bool
	dirs      map[string]bool
	// closed is set by CleanUp, since work that was not waited for may go on for a moment.
	closed bool
}{processes: map[*Process]bool{}, dirs: map[string]bool{}}

var errClosed = errors.New("knvet is exiting")

// TempDir makes a directory in parent, or among the system's temporary files if that is empty.
// CleanUp removes it, unless remove has.
func TempDir(parent string) (dir string, remove func(), err error) {
	live.Lock()
	defer live.Unlock()
	if live.closed {
		return "", nil, errClosed
	}
	if dir, err = os.MkdirTemp(parent, "knvet-"); err != nil {
		return "", nil, err
	}
	live.dirs[dir] = true
	// Otherwise a write to a closed pipe would end knvet on the spot.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	return dir, func() {
		_ = os.RemoveAll(dir) // Nothing more can be done about it.
		signal.Stop(brokenPipe)
		live.Lock()
		defer live.Unlock()
		delete(live.dirs, dir)
	}, nil
}

// ReserveTempDir returns the name of a directory that a child may make for its temporary files. CleanUp removes it.
func ReserveTempDir() string {
	live.Lock()
	defer live.Unlock()
	dir := filepath.Join(os.TempDir(), "knvet-"+rand.Text())
	live.dirs[dir] = true
	return dir
}

// CleanUp ends every child and removes every temporary directory. Call it just before the process exits.
func CleanUp() {
	live.Lock()
	live.closed = true
	processes, dirs := maps.Clone(live.processes), maps.Clone(live.dirs)
	live.Unlock()
	for process := range processes {
		process.Kill()
	}
	for dir := range dirs {
		_ = os.RemoveAll(dir) // Nothing more can be done about it.
	}
}

// EndingSignals returns the signals that would end knvet without CleanUp, less those that it was told to ignore.
func EndingSignals() (signals []os.Signal) {
	for _, s := range []os.Signal{
		os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGTRAP,
	} {
		if !signal.Ignored(s) {
			signals = append(signals, s)
		}
	}
	return signals
}
