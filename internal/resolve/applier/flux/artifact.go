package flux

import (
	"context"
	"path/filepath"

	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
)

// artifact is the files that a source hands to the controllers.
type artifact struct {
	// view shows the artifact in some files of the repository, and files is that view of discovery's.
	view  func(workspace.FS) workspace.FS
	files workspace.FS
	// memo is shared by all artifacts that show the same files. It is nil for a generated one.
	memo *memo.Scope
	// top is a path from the working directory.
	top string
	// generated is set if the files are an ArtifactGenerator's copies. Then top is on no disk.
	generated *copies
	// failure is set if the source or the generator cannot make them.
	failure *render.Finding
	// topIsGuessed is set if more of the repository may have been pushed.
	topIsGuessed bool
	// incomplete is set if the source has files that are not available.
	incomplete bool
}

// path returns the way from the working directory to a path of the source.
func (a *artifact) path(name string) string { return filepath.Join(a.top, inSource(name)) }

// inRepository returns the file or directory that a path of the artifact was made from, or "".
func (a *artifact) inRepository(path string) string {
	if a.generated == nil {
		return path
	}
	return a.generated.original(path)
}

// render runs a renderer on the artifact's files, and names them as the repository does.
func (a *artifact) render(ctx context.Context, env render.Env, run func(context.Context, render.Env) (*render.Output, error)) (*render.Output, error) {
	if a.failure != nil {
		return &render.Output{Failure: a.failure}, nil
	}
	if env.Files = a.view(env.Files); !a.topIsGuessed {
		env.Root = a.top
	}
	env.Memo = a.memo
	output, err := run(ctx, env)
	if err != nil {
		return nil, err
	}
	if c, isCheckout := env.Files.(*checkout); isCheckout && output.Failure != nil {
		c.explain(output.Failure)
	}
	if a.generated != nil {
		a.generated.rename(output)
	}
	if a.incomplete && output.Failure != nil {
		output.Failure, output.Unchecked = nil, fromOtherRepositories
	}
	return output, nil
}
