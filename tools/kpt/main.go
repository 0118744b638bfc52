// Command kpt is the part of kpt that knvet's tests drive: fn render, fn eval
// and live apply. The commands are kpt's own. Leaving the others out saves
// their dependencies and the time to compile them.
package main

import (
	"context"
	"os"

	"github.com/kptdev/kpt/commands/fn/render"
	"github.com/kptdev/kpt/commands/live/apply"
	"github.com/kptdev/kpt/commands/util"
	"github.com/kptdev/kpt/pkg/printer"
	"github.com/kptdev/kpt/thirdparty/cmdconfig/commands/cmdeval"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

const version = "v1.0.0-beta.61"

func main() {
	streams := genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}
	ctx := printer.WithContext(context.Background(), printer.New(streams.Out, streams.ErrOut))

	fn := &cobra.Command{Use: "fn", Short: "Run functions on a package"}
	fn.AddCommand(render.NewCommand(ctx, "kpt"), cmdeval.EvalCommand(ctx, "kpt"))

	live := &cobra.Command{Use: "live", Short: "Apply a package to a cluster"}
	live.AddCommand(apply.NewCommand(ctx, util.NewFactory(live, version), streams, false))

	kpt := &cobra.Command{Use: "kpt", Version: version, SilenceUsage: true}
	kpt.AddCommand(fn, live)
	if kpt.Execute() != nil {
		os.Exit(1)
	}
}
