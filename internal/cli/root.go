// Package cli holds knvet's commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/function"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/support/child"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
	"github.com/knvet/knvet/internal/support/worker"
)

// gcPercent is twice Go's default, since a run makes much garbage and keeps little.
const gcPercent = 200

// Main runs the process's command line, and returns its exit status.
func Main() int {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if len(os.Args) == 2 && os.Args[1] == worker.Argument {
		worker.Serve()
	}
	workspace.FixWorkingDirectory()
	ctx, stop := signal.NotifyContext(context.Background(), child.EndingSignals()...)
	defer stop()
	defer child.CleanUp()
	ctx, stopWorkers := render.WithWorkers(ctx)
	defer stopWorkers()
	ended := make(chan int, 1)
	go func() {
		results := store.Open()
		status := RunContext(store.With(ctx, results), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
		results.Save()
		ended <- status
	}()
	select {
	case status := <-ended:
		return status
	case <-ctx.Done():
	}
	// A read of stdin or one long validation cannot be cancelled, so the wait is short.
	select {
	case <-ended:
	case <-time.After(time.Second):
	}
	return diag.ExitCannotRun
}

// Run runs a command line, and returns its exit status. It starts no worker process, and stores nothing on disk.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return RunContext(context.Background(), args, stdin, stdout, stderr)
}

// RunContext is Run with the workers and the store that the context carries.
func RunContext(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	status := diag.ExitClean
	root := newRoot(&status)
	root.SetArgs(joinThreshold(args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := parallel.Guard(func() error { return root.ExecuteContext(ctx) }); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		_, _ = fmt.Fprintln(stderr, "knvet:", format.Sanitize(err.Error()))
		return diag.ExitCannotRun
	}
	return status
}

// Commands returns the tree of commands and flags, for the manual.
func Commands() *cobra.Command { return newRoot(new(int)) }

func newRoot(status *int) *cobra.Command {
	root := &cobra.Command{
		Use:   "knvet",
		Short: "Say what a cluster would refuse of a repository, before it is applied",
		Long: `knvet says, offline and before anything is applied, what Flux, Argo CD, Helm,
Config Sync, kpt, kubectl or the API server would refuse of a repository.

With no command it is a KRM function: it reads a ResourceList on stdin, and
writes it to stdout with results.

Exit status: 0 if nothing is at or above fail-on, 1 for findings, 2 if it could not run.`,
		Example:       "  knvet vet ./...\n  kpt fn eval --exec knvet",
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          noUnknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if isTerminal(cmd.InOrStdin()) {
				return cmd.Help()
			}
			*status, err = function.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
			return err
		},
	}
	root.PersistentPreRun = chooseStore
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(newCRDs(), newExplain(), newRules())
	root.AddCommand(newVet(status), newSyncs(), newSnapshot(), newVersion())
	root.AddCommand(newRender(status), newDiff(), newPull())
	return root
}

// joinThreshold lets --threshold take its number as the next word, though it may also stand bare.
func joinThreshold(args []string) []string {
	joined := []string{}
	for i, arg := range args {
		if _, err := strconv.Atoi(arg); err == nil && i > 0 && args[i-1] == "--threshold" {
			joined[len(joined)-1] += "=" + arg
		} else {
			joined = append(joined, arg)
		}
	}
	return joined
}

func noUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if meant := cmd.SuggestionsFor(args[0]); len(meant) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], meant[0])
	}
	return fmt.Errorf("unknown command %q; to check a path, run knvet vet %s", args[0], args[0])
}
