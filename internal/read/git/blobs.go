package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/child"
)

// ErrNoObject says that a repository lacks an object, as a partial clone may.
var ErrNoObject = errors.New("the repository lacks that object")

// Blobs reads the content of files through one git cat-file, which starts at the first read.
type Blobs struct {
	Repository

	mutex   sync.Mutex
	process *child.Process
	in      io.Writer
	out     *bufio.Reader
	log     child.Log
}

// Read returns a blob as Git stores it.
func (b *Blobs) Read(ctx context.Context, id string) (data []byte, _ error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if err := CheckOperand(id); err != nil {
		return nil, err
	}
	if b.process == nil {
		if err := b.start(); err != nil {
			return nil, err
		}
	}
	err := b.watch(ctx, b.process, func() (err error) {
		data, err = b.ask(id)
		return err
	})
	if err == nil || errors.Is(err, ErrNoObject) {
		return data, err
	}
	b.stop()
	if errors.Is(err, io.EOF) {
		err = &Error{Log: remote.WithoutLogin(string(b.log.Bytes()))}
	}
	return nil, err
}

func (b *Blobs) start() error {
	cmd, err := b.command("cat-file --batch=%(objectsize)", nil)
	if err != nil {
		return err
	}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	b.in, b.out, b.log = in, bufio.NewReader(out), child.Log{}
	cmd.Stderr = &b.log
	b.process, err = start(cmd)
	return err
}

func (b *Blobs) ask(id string) ([]byte, error) {
	if _, err := fmt.Fprintln(b.in, id); err != nil {
		return nil, err
	}
	header, err := b.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(strings.TrimSpace(header))
	switch {
	case err != nil:
		return nil, ErrNoObject
	case size > workspace.MaxBytes:
		return nil, workspace.ErrTooLarge
	}
	// A line feed follows the content.
	data := make([]byte, size+1)
	_, err = io.ReadFull(b.out, data)
	return data[:size:size], err
}

// Close ends git.
func (b *Blobs) Close() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.stop()
}

func (b *Blobs) stop() {
	if b.process != nil {
		b.process.Kill()
		b.process = nil
	}
}
