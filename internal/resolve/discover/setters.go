package discover

import (
	"context"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/setters"
	"github.com/knvet/knvet/internal/resolve/applier"
)

// applySetters runs a package's apply-setters functions, unless its applier takes the files
// as they are. Config Sync does, but kpt packages are made for it, so their faults are still told.
func (s *Sync) applySetters(ctx context.Context, env render.Env) error {
	if s.Package.Dir == "" || s.Applier.Setters == applier.SettersIgnored {
		return nil
	}
	renderer := setters.Renderer{Documents: s.Package.Documents, SettersOnly: s.Applier.Setters != applier.SettersRun}
	output, err := renderer.Render(ctx, env)
	if err != nil {
		return err
	}
	s.Package.RenderWarnings = append(s.Package.RenderWarnings, output.Warnings...)
	if s.Applier.Setters == applier.SettersRun {
		s.Package.Documents, err = manifest.ParseAll(ctx, output.Documents, s.Applier.Parse)
	}
	return err
}
