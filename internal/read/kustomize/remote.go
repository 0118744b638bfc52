package kustomize

import (
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/knvet/knvet/internal/read/remote"
)

// Pulled is what the cache has of a remote base or file. It is empty for one that has not been pulled.
type Pulled struct {
	Path string
	// NotOnServer has the words for one that does not exist.
	NotOnServer string
	// Forbidden is set if the applier takes no remote bases.
	Forbidden bool
}

// pulled returns the path of something in the cache.
func (b *build) pulled(ref remote.Ref) (string, error) {
	// A branch may move while no file changes, so no base above this may be reused.
	b.external++
	answer, asked := b.Pulled[ref]
	switch {
	case answer.Path != "":
		return answer.Path, nil
	case answer.NotOnServer != "":
		return "", &Failure{Cause: NotOnServer, Words: answer.NotOnServer}
	case answer.Forbidden:
		return "", &Failure{Cause: RemoteBaseForbidden}
	case !asked:
		b.wantedRefs = append(b.wantedRefs, ref)
	}
	b.notPulled = append(b.notPulled, ref)
	return "", &Failure{Cause: NotPulled}
}

func (b *build) download(entry string) (File, error) {
	path, err := b.pulled(fileRef(entry))
	if err != nil {
		return File{}, err
	}
	file := b.open(path)
	if file.Cause != 0 {
		return file, &Failure{Cause: file.Cause, Subject: remote.Shown(path), Words: file.Error}
	}
	return file, nil
}

func (l *layer) enterRepository(ref remote.Ref, dir string) (*layer, error) {
	top, err := l.b.pulled(ref)
	if err != nil {
		return nil, err
	}
	file := l.b.open(filepath.Join(top, dir))
	if !file.IsDir {
		return nil, &Failure{Cause: NotOnServer, Words: ref.String() + " has no directory " + filepath.ToSlash(dir)}
	}
	for above := l; above != nil; above = above.parent {
		if above.Root() == file.Real {
			return nil, errors.New("the remote base includes itself")
		}
	}
	return &layer{b: l.b, parent: l, clone: top, Loader: l.b.loaderAt(file.Real)}, nil
}

// repositoryRef returns the repository that an entry names, and the directory in it.
func repositoryRef(entry string) (_ remote.Ref, dir string, isRepository bool) {
	// This is the only way to kustomize's own parser of these URLs.
	origin := new(resource.Origin).Append(entry)
	_, query, _ := strings.Cut(entry, "?")
	options, _ := url.ParseQuery(query)
	withSubmodules, err := strconv.ParseBool(options.Get("submodules"))
	ref := remote.Ref{Kind: remote.Git, URL: origin.Repo, Revision: origin.Ref, Submodules: withSubmodules || err != nil}
	return ref, origin.Path, origin.Repo != ""
}

func isRemote(entry string) bool {
	_, _, isRepository := repositoryRef(entry)
	return isRepository || isDownload(entry)
}

func isDownload(entry string) bool {
	if !strings.Contains(entry, ":") {
		return false
	}
	address, err := url.Parse(entry)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https")
}

func isManifestURL(entry string) bool {
	name, _, _ := strings.Cut(entry, "?")
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// mayBeFile reports whether a resource is worth a download. kustomize tries
// that with every web address, and clones a repository once it has failed.
func mayBeFile(entry string) bool {
	ref, _, _ := repositoryRef(entry)
	_, rest, _ := strings.Cut(entry, "://")
	isMarkedAsGit := ref.Revision != "" || strings.HasSuffix(ref.URL, ".git") || strings.Contains(rest, "//")
	return isDownload(entry) && (isManifestURL(entry) || !isMarkedAsGit)
}

func fileRef(entry string) remote.Ref {
	_, _, isRepository := repositoryRef(entry)
	return remote.Ref{Kind: remote.File, URL: entry, MayBeRepository: isRepository && !isManifestURL(entry)}
}
