package revision

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/git"
)

// history asks the git of a checkout. Only plumbing is used, which never writes the index.
type history struct{ git.Repository }

// isNoAnswer reports whether a quiet command said that there is no such thing.
func isNoAnswer(err error) bool {
	failure, failed := errors.AsType[*git.Error](err)
	return failed && failure.Status == 1
}

const deepen = "fetch more history: git fetch --unshallow, " +
	"or fetch-depth: 0 in GitHub Actions and GIT_DEPTH: 0 in GitLab"

// mergeBase returns the commit at which HEAD left ref.
func (h history) mergeBase(ctx context.Context, ref string) (string, error) {
	if git.CheckOperand(ref) != nil {
		return "", fmt.Errorf("%q is not the name of a branch, a tag or a commit", ref)
	}
	shallow, err := h.Text(ctx, "rev-parse --is-shallow-repository")
	if err != nil {
		return "", err
	}
	commit, err := h.commitOf(ctx, ref)
	if err != nil {
		return "", err
	}
	if commit == "" {
		return "", h.unknown(ctx, ref, shallow == "true")
	}
	switch base, err := h.Text(ctx, "merge-base", commit, "HEAD"); {
	case !isNoAnswer(err):
		return base, err
	case shallow == "true":
		return "", fmt.Errorf("this shallow clone lacks the commit that %s and HEAD have in common; %s", ref, deepen)
	default:
		const help = "name the branch that this one is to be merged into"
		return "", fmt.Errorf("%s and HEAD have no commit in common; %s", ref, help)
	}
}

// commitOf returns "" if the ref names no commit.
func (h history) commitOf(ctx context.Context, ref string) (string, error) {
	commit, err := h.Text(ctx, "rev-parse --verify --quiet", ref+"^{commit}")
	if isNoAnswer(err) || strings.HasPrefix(commit, "^") {
		return "", nil
	}
	return commit, err
}

func (h history) unknown(ctx context.Context, ref string, shallow bool) error {
	if commit, _ := h.commitOf(ctx, "origin/"+ref); commit != "" {
		return fmt.Errorf("this checkout has no %s; use --base origin/%s", ref, ref)
	}
	branch := strings.TrimPrefix(ref, "origin/")
	fetch := fmt.Sprintf("git fetch origin %s:refs/remotes/origin/%s", branch, branch)
	if shallow {
		return fmt.Errorf("this shallow clone has no %s; %s; a clone of one branch also needs %s", ref, deepen, fetch)
	}
	const layout = "this checkout has no branch, tag or commit %s; check its spelling, or get a branch with %s"
	return fmt.Errorf(layout, ref, fetch)
}

// explain adds the likely cause to a failure to read the base.
func (h history) explain(ctx context.Context, err error) error {
	promisors, _ := h.Text(ctx, `config --get-regexp ^(remote\..*\.promisor|extensions\.partialclone)$`)
	if promisors == "" || h.Protocols != "" {
		return err
	}
	return errors.New("this partial clone lacks files of the base, and knvet fetches nothing unasked; " +
		"run knvet pull with the same --base, pass --enable-remote, or clone without --filter")
}

// difference is one line of git diff-index.
type difference struct {
	oldMode, oldID string
	// name is slash-separated, from the top.
	name string
	// filtered is set if the file in the checkout is not what Git stores, as with git-crypt or LFS.
	filtered bool
	// cleanID is the id that Git would now give a filtered file.
	cleanID string
}

// differences lists the tracked files that may differ from a commit. git also lists those whose time has changed.
func (h history) differences(ctx context.Context, commit string) (all []difference, _ error) {
	raw, err := h.Text(ctx, "diff-index -z --raw --no-abbrev --no-renames --ignore-submodules=dirty", commit, ".")
	if err != nil {
		return nil, h.explain(ctx, err)
	}
	var names strings.Builder
	for pair := range slices.Chunk(splitAtNUL(raw), 2) {
		if fields := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(fields) > 2 {
			all = append(all, difference{oldMode: fields[0], oldID: fields[2], name: pair[1]})
			names.WriteString(pair[1] + "\x00")
		}
	}
	if len(all) == 0 {
		return nil, nil
	}
	attributes, err := h.Run(ctx, names.String(), "check-attr -z --stdin filter ident working-tree-encoding")
	filtered := map[string]bool{}
	for triple := range slices.Chunk(strings.Split(string(attributes), "\x00"), 3) {
		if len(triple) == 3 && triple[2] != "unspecified" && triple[2] != "unset" {
			filtered[triple[0]] = true
		}
	}
	for i := range all {
		all[i].filtered = filtered[all[i].name]
	}
	return all, err
}

// clean fills in the cleanID of filtered files. That takes no download, as reading their old content might.
func (h history) clean(ctx context.Context, files []*difference) error {
	// A command line is short on Windows.
	for batch := range slices.Chunk(files, 100) {
		var names []string
		for _, file := range batch {
			names = append(names, "./"+file.name)
		}
		output, err := h.Text(ctx, "hash-object --", names...)
		if err != nil {
			return fmt.Errorf("applying Git's filters: %w", err)
		}
		ids := strings.Fields(output)
		for i := range min(len(ids), len(batch)) {
			batch[i].cleanID = ids[i]
		}
	}
	return nil
}

func splitAtNUL(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}
