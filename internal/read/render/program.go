package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os/exec"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/child"
)

// Run runs a program, such as helm, within the time and memory that a render may take, and
// returns what it printed. Whatever it started ends with it. The error is a *child.LimitError if
// it passed a limit, that of ctx if the run was cancelled, and otherwise as from cmd.Run.
func (e Env) Run(ctx context.Context, cmd *exec.Cmd) (stdout, stderr []byte, err error) {
	output, log := &cappedBuffer{}, &child.Log{}
	cmd.Stdout, cmd.Stderr = output, log
	process, err := child.Start(cmd)
	if err != nil {
		return nil, nil, err
	}
	err = process.Watch(ctx, e.Limits(), process.Wait)
	if output.full {
		err = workspace.ErrTooLarge
	}
	return output.data.Bytes(), log.Bytes(), err
}

// Limits are those of one render.
func (e Env) Limits() child.Limits {
	return child.Limits{Time: cmp.Or(e.Timeout, DefaultTimeout), Memory: MaxMemory}
}

// cappedBuffer takes no more than knvet reads for one package.
type cappedBuffer struct {
	data bytes.Buffer
	full bool
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if b.full = b.data.Len()+len(data) > workspace.MaxBytes; b.full {
		return 0, errors.New("too much output")
	}
	return b.data.Write(data)
}
