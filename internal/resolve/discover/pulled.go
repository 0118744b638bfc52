package discover

import (
	"errors"
	"path/filepath"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// locatePulled is Locate for a source that is not here, for the reason given. The paths that it returns are absolute.
func (d *declaration) locatePulled(
	named follow.Source, sync *follow.Sync, notHere diag.Unchecked,
) (top, dir string, found bool) {
	top, err := d.search.env.Remote.Find(*named.Remote)
	if missing, isMissing := errors.AsType[*remote.MissingError](err); isMissing {
		notHere.Help = "run knvet pull, or " + notHere.Help
		sync.Unchecked, sync.Field = &notHere, named.Field
		if missing.Failure != "" {
			sync.Unchecked = missing.Unchecked()
		}
		return "", "", false
	}
	if notFound, isAnswer := errors.AsType[*remote.NotFoundError](err); isAnswer {
		reportRevision(named, sync, notFound)
		return "", "", false
	}
	d.search.paths.boundary.AddRepository(top)
	if fault := d.search.sources.pathFault(top, named.Path); fault != nil {
		fault.Path = named.Field
		fault.Help += "; this goes by " + named.Remote.String() + " as knvet pull last fetched it"
		sync.Faults = append(sync.Faults, *fault)
		return "", "", false
	}
	return top, filepath.Join(top, named.Path), true
}

// reportRevision puts the server's word at the line that names the branch or tag.
func reportRevision(named follow.Source, sync *follow.Sync, notFound *remote.NotFoundError) {
	fault := diag.Finding{
		Rule: follow.MissingPath, Path: named.RevisionField, Message: notFound.Problem, Help: notFound.Help,
	}
	if named.RevisionOwner != nil {
		sync.SourceFault = &follow.SourceFault{Finding: fault, Object: named.RevisionOwner}
		return
	}
	if fault.Path == nil {
		fault.Path = named.Field
	}
	sync.Faults = append(sync.Faults, fault)
}
