package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
)

// The limits on a chart with its subcharts.
const (
	maxFiles = 50_000
	maxDepth = 32
	// chartCost is what each chart adds to the bytes loaded.
	chartCost = 256 << 10
)

var errTooManyFiles = tree.LimitError(
	fmt.Sprintf("a chart has more than the limit of %d files or %d levels", maxFiles, maxDepth))

func (j *job) loadTop() (*chart, error) {
	if j.Remote != nil {
		return j.loadRemote(*j.Remote, j.placeOfRemote())
	}
	if root := j.env.Root; root != "" && workspace.Contains(j.env.Files, root, j.Dir) {
		j.bound = root
	}
	return j.loadShared(j.Dir, j.sources)
}

// localChart is a chart of the repository, as all its releases see it.
type localChart struct {
	chart  *chart
	inputs map[string]bool
	loaded int
}

// loadShared is loadLocal, once for all releases. It returns a copy that may be given more subcharts.
func (j *job) loadShared(dir string, named place) (*chart, error) {
	type key struct {
		dir, bound string
		installer  sdk.Installer
	}
	shared := memo.In[key, localChart](j.env.Memo).Get(key{dir, j.bound, j.Installer}, func() localChart {
		own := &job{Release: j.Release, env: j.env, store: j.store, bound: j.bound, inputs: map[string]bool{}}
		c, _ := own.loadLocal(dir, wholeFile(dir))
		return localChart{c, own.inputs, own.loaded}
	})
	if j.loaded += shared.loaded; shared.chart == nil || j.loaded > workspace.MaxBytes {
		// Each release has the fault at a line of its own.
		return j.loadLocal(dir, named)
	}
	maps.Copy(j.inputs, shared.inputs)
	return new(*shared.chart), nil
}

// placeOfRemote returns the field to blame if the release's remote chart cannot be had.
func (j *job) placeOfRemote() Field {
	ref := *j.Remote
	ref.Kind = remote.Chart
	_, err := j.env.Remote.Find(ref)
	if absent, ok := errors.AsType[*remote.NotFoundError](err); ok && absent.OfVersion && j.VersionField.Object != nil {
		return j.VersionField
	}
	return j.Declared
}

// place is where something is named. Finding the line may be slow, so it is left for a fault.
type place interface{ site() manifest.Site }

// fixedPlace is a place whose line is known.
type fixedPlace manifest.Site

func (p fixedPlace) site() manifest.Site { return manifest.Site(p) }

func wholeFile(name string) fixedPlace {
	return fixedPlace{Doc: &manifest.Document{File: render.FileAt("", name)}}
}

// readRemote returns what knvet pull has fetched.
func (j *job) readRemote(ref remote.Ref, named place) ([]byte, error) {
	data, err := j.env.Remote.Read(ref)
	if missing, ok := errors.AsType[*remote.MissingError](err); ok {
		return nil, &stop{unchecked: missing.Unchecked()}
	}
	if absent, ok := errors.AsType[*remote.NotFoundError](err); ok {
		return nil, failAt(named.site(), absent.Problem, absent.Help)
	}
	return data, err
}

func (j *job) loadRemote(ref remote.Ref, named place) (*chart, error) {
	ref.Kind = remote.Chart
	archive, err := j.readRemote(ref, named)
	if err != nil {
		return nil, err
	}
	return j.loadArchive(archive, named)
}

// loadLocal reads the directory or archive that a place names.
func (j *job) loadLocal(dir string, named place) (*chart, error) {
	if err := j.checkBound(dir, named); err != nil {
		return nil, err
	}
	if workspace.HasFile(j.env.Files, dir) && !workspace.IsDir(j.env.Files, dir) {
		data, err := j.read(dir, named)
		if err != nil {
			return nil, err
		}
		return j.loadArchive(data, named)
	}
	if !IsChart(j.env.Files, dir) {
		return nil, failAt(named.site(), filepath.ToSlash(dir)+" has no "+MetadataName, "name the directory of a chart")
	}
	// An empty chart takes time too, and dependencies can name one many times over.
	j.loaded += chartCost
	patterns, _ := j.env.Files.ReadFile(filepath.Join(dir, ignoreName))
	rules, err := ignore.Parse(bytes.NewReader(patterns))
	if err != nil {
		return nil, failAt(wholeFile(filepath.Join(dir, ignoreName)).site(),
			"Helm refuses a pattern: "+err.Error(), "write it as for a shell, with no **")
	}
	rules.AddDefaults()
	walk := &walker{job: j, top: dir, rules: rules, files: map[string][]byte{}}
	if err := walk.readDir(".", nil); err != nil {
		return nil, err
	}
	c, err := j.assemble(dir, walk.files, named)
	if err == nil {
		c.lostLinks = walk.lostLinks
	}
	return c, err
}

func (j *job) checkBound(name string, named place) error {
	if j.bound != "" && !workspace.Contains(j.env.Files, j.bound, name) {
		return failAt(named.site(), filepath.ToSlash(name)+" leads out of the repository",
			"put what it names in the repository")
	}
	return nil
}

// walker reads the directory of a chart.
type walker struct {
	*job
	top       string
	rules     *ignore.Rules
	files     map[string][]byte
	lostLinks []string
}

// readDir adds the files below a directory. Helm follows links, so above holds the directories on the way.
func (w *walker) readDir(dir string, above []string) error {
	resolved := workspace.RealPath(w.env.Files, filepath.Join(w.top, dir))
	if slices.Contains(above, resolved) {
		return nil
	}
	entries, err := w.env.Files.ReadDir(resolved)
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(w.top, dir), workspace.WithoutPath(err))
	}
	for _, entry := range entries {
		if len(w.files) > maxFiles || len(above) > maxDepth {
			return fmt.Errorf("%s: %w", w.top, errTooManyFiles)
		}
		if err := w.readEntry(path.Join(dir, entry.Name()), entry, append(above, resolved)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) readEntry(name string, entry fs.DirEntry, above []string) (err error) {
	full, isLink := filepath.Join(w.top, name), entry.Type()&fs.ModeSymlink != 0
	isDir := entry.IsDir() || isLink && workspace.IsDir(w.env.Files, full)
	if entry.Name() == ".git" || w.rules.Ignore(name, kindOfEntry{isDir: isDir}) {
		return nil
	}
	if isLink && w.Installer == sdk.Flux {
		// An artifact of Flux holds no links.
		if isApplied.MatchString(name) {
			w.lostLinks = append(w.lostLinks, full)
		}
		return nil
	}
	if isLink {
		if err := w.checkBound(full, wholeFile(full)); err != nil {
			return err
		}
	}
	if isDir {
		return w.readDir(name, above)
	}
	w.files[name], err = w.read(full, nil)
	return err
}

// isApplied matches the files of a chart, and of its subcharts, that decide what it installs.
var isApplied = regexp.MustCompile(`^(charts/[^/]+/)*((templates|crds)(/|$)|values\.yaml$)`)

// kindOfEntry is all that the rules of a .helmignore ask of a file.
type kindOfEntry struct {
	fs.FileInfo
	isDir bool
}

func (k kindOfEntry) IsDir() bool { return k.isDir }

// read reads a file. named is nil if nothing names it.
func (j *job) read(name string, named place) ([]byte, error) {
	j.inputs[render.FileAt("", name).Absolute] = true
	data, err := j.env.Files.ReadFile(name)
	if _, past := errors.AsType[tree.LimitError](err); err != nil && !past {
		if named == nil {
			named = wholeFile(name)
		}
		problem := fmt.Sprintf("%s cannot be read: %v", filepath.ToSlash(name), workspace.WithoutPath(err))
		return nil, failAt(named.site(), problem, "add the file, or correct its name")
	}
	if j.loaded += len(data); err != nil || j.loaded > workspace.MaxBytes {
		return nil, fmt.Errorf("%s: %w", name, workspace.ErrTooLarge)
	}
	return data, nil
}

// assemble makes a chart of its files, and a subchart of each directory or archive under charts/.
func (j *job) assemble(dir string, files map[string][]byte, named place) (*chart, error) {
	nested := map[string]map[string][]byte{}
	for name, data := range files {
		if rest, below := strings.CutPrefix(name, subchartsDir+"/"); below {
			entry, inner, _ := strings.Cut(rest, "/")
			if nested[entry] == nil {
				nested[entry] = map[string][]byte{}
			}
			nested[entry][inner] = data
			delete(files, name)
		}
	}
	c := newChart(j.store, dir, files)
	for _, entry := range slices.Sorted(maps.Keys(nested)) {
		var subchart *chart
		var err error
		switch archive, isFile := nested[entry][""]; {
		case strings.HasPrefix(entry, "_") || strings.HasPrefix(entry, ".") || isFile && path.Ext(entry) != ".tgz":
			continue
		case isFile:
			subchart, err = j.loadArchive(archive, named)
		case dir == "":
			subchart, err = j.assemble("", nested[entry], named)
		default:
			subchart, err = j.assemble(filepath.Join(dir, subchartsDir, entry), nested[entry], named)
		}
		if err != nil {
			return nil, err
		}
		c.subcharts = append(c.subcharts, subchart)
	}
	return c, nil
}
