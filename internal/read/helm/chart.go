package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// The files that Helm gives a meaning.
const (
	// MetadataName marks the directory of a chart.
	MetadataName = "Chart.yaml"
	valuesName   = "values.yaml"
	schemaName   = "values.schema.json"
	subchartsDir = "charts"
)

// The limits on a chart with its subcharts.
const (
	maxFiles = 50_000
	maxDepth = 32
	// chartCost is what each chart adds to the bytes loaded.
	chartCost = 256 << 10
)

var errTooManyFiles = tree.LimitError(fmt.Sprintf("a chart has more than the limit of %d files or %d levels", maxFiles, maxDepth))

// chart is a chart in memory.
type chart struct {
	// dir is as the user is shown it. It is empty for an archive, which has no line to edit.
	dir string
	// files holds the bytes as saved, by slash-separated name, less those of subcharts.
	files     map[string][]byte
	metadata  *tree.Node
	subcharts []*chart
}

func (c *chart) name() string { return c.metadata.Get("name").Str() }

// file returns one of the chart's files as a text.
func (c *chart) file(name string) *manifest.File {
	file := render.FileAt(c.dir, name)
	file.SetData(c.files[name])
	return file
}

// parse returns the tree of one of the chart's files, or nil.
func (c *chart) parse(name string) *tree.Node {
	root, _, _ := tree.Parse(c.file(name).Data, tree.YAML11)
	return root
}

// all returns the chart and every chart below it.
func (c *chart) all() []*chart {
	charts := []*chart{c}
	for _, subchart := range c.subcharts {
		charts = append(charts, subchart.all()...)
	}
	return charts
}

// whole returns the file as one document, whose positions are the file's.
func whole(file *manifest.File) *manifest.Document {
	return &manifest.Document{File: file, Line: 1, Data: file.Data}
}

// IsChart reports whether the directory is a chart.
func IsChart(files workspace.FS, dir string) bool {
	return workspace.HasFile(files, filepath.Join(dir, MetadataName))
}

func (j *job) loadTop(ctx context.Context) (*chart, error) {
	if j.Remote != nil {
		return j.loadRemote(ctx, *j.Remote, j.declaredSite())
	}
	if root := j.env.Root; root != "" && workspace.Contains(j.env.Files, root, j.Dir) {
		j.bound = root
	}
	return j.loadLocal(j.Dir, j.declaredSite())
}

// loadLocal reads the directory or archive that a site names.
func (j *job) loadLocal(dir string, named manifest.Site) (*chart, error) {
	if err := j.checkBound(dir, named); err != nil {
		return nil, err
	}
	if workspace.HasFile(j.env.Files, dir) && !workspace.IsDir(j.env.Files, dir) {
		data, err := j.read(dir, named)
		if err != nil {
			return nil, err
		}
		return j.unpack(data, named)
	}
	if !IsChart(j.env.Files, dir) {
		return nil, failAt(named, filepath.ToSlash(dir)+" has no "+MetadataName, "name the directory of a chart")
	}
	// An empty chart takes time too, and dependencies can name one many times over.
	j.loaded += chartCost
	patterns, _ := j.env.Files.ReadFile(filepath.Join(dir, ignoreName))
	files := map[string][]byte{}
	if err := j.readTree(dir, ".", parseIgnore(patterns), files, nil); err != nil {
		return nil, err
	}
	return j.assemble(dir, files, named)
}

func (j *job) checkBound(name string, named manifest.Site) error {
	if j.bound != "" && !workspace.Contains(j.env.Files, j.bound, name) {
		return failAt(named, filepath.ToSlash(name)+" leads out of the repository", "put what it names in the repository")
	}
	return nil
}

// readTree adds the files below a directory of a chart. Helm follows links, so above holds the directories on the way.
func (j *job) readTree(top, dir string, ignore ignoreRules, files map[string][]byte, above []string) error {
	resolved := workspace.RealPath(j.env.Files, filepath.Join(top, dir))
	if slices.Contains(above, resolved) {
		return nil
	}
	entries, err := j.env.Files.ReadDir(resolved)
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(top, dir), workspace.WithoutPath(err))
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		isDir := workspace.IsDir(j.env.Files, filepath.Join(top, name))
		site := manifest.Site{Doc: &manifest.Document{File: render.FileAt(top, name)}}
		switch {
		case entry.Name() == ".git" || ignore.match(name, isDir):
		case entry.Type()&fs.ModeSymlink != 0 && j.checkBound(site.Doc.File.Path, site) != nil:
			err = j.checkBound(site.Doc.File.Path, site)
		case len(files) > maxFiles || len(above) > maxDepth:
			err = fmt.Errorf("%s: %w", top, errTooManyFiles)
		case isDir:
			err = j.readTree(top, name, ignore, files, append(above, resolved))
		default:
			files[name], err = j.read(filepath.Join(top, name), site)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// read reads a file that the site names.
func (j *job) read(name string, named manifest.Site) ([]byte, error) {
	j.inputs[render.FileAt("", name).Absolute] = true
	data, err := j.env.Files.ReadFile(name)
	if _, past := errors.AsType[tree.LimitError](err); err != nil && !past {
		return nil, failAt(named, fmt.Sprintf("%s cannot be read: %v", filepath.ToSlash(name), workspace.WithoutPath(err)), "add the file, or correct its name")
	}
	if j.loaded += len(data); err != nil || j.loaded > workspace.MaxBytes {
		return nil, fmt.Errorf("%s: %w", name, workspace.ErrTooLarge)
	}
	return data, nil
}

// unpack reads a packaged chart.
func (j *job) unpack(archive []byte, named manifest.Site) (*chart, error) {
	broken := failAt(named, "the chart's archive cannot be read", "package the chart again")
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, broken
	}
	files := map[string][]byte{}
	for entries, count := tar.NewReader(unzipped), 0; ; count++ {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return j.assemble("", files, named)
		} else if err != nil {
			return nil, broken
		}
		if count > maxFiles || strings.Count(header.Name, "/") > maxDepth {
			return nil, fmt.Errorf("%s: %w", named.Doc.File.Path, errTooManyFiles)
		}
		// Each entry counts as a block at least, so that empty archives within archives end too.
		if j.loaded += 4096; header.Size > int64(workspace.MaxBytes-j.loaded) {
			return nil, fmt.Errorf("%s: %w", named.Doc.File.Path, workspace.ErrTooLarge)
		}
		j.loaded += int(header.Size)
		_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
		if header.Typeflag != tar.TypeReg {
			continue
		}
		if files[path.Clean(name)], err = io.ReadAll(entries); err != nil || !filepath.IsLocal(name) {
			return nil, broken
		}
	}
}

// assemble makes a chart of its files, and a subchart of each directory or archive under charts/.
func (j *job) assemble(dir string, files map[string][]byte, named manifest.Site) (*chart, error) {
	c := &chart{dir: dir, files: files}
	c.metadata = c.parse(MetadataName)
	if err := j.checkSyntax(c); err != nil {
		return nil, err
	}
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
	for _, entry := range slices.Sorted(maps.Keys(nested)) {
		var subchart *chart
		var err error
		switch archive, isFile := nested[entry][""]; {
		case strings.HasPrefix(entry, "_") || strings.HasPrefix(entry, ".") || isFile && path.Ext(entry) != ".tgz":
			continue
		case isFile:
			subchart, err = j.unpack(archive, named)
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

// checkSyntax finds the line at which Chart.yaml or values.yaml does not parse, which Helm does not tell.
func (j *job) checkSyntax(c *chart) error {
	if c.dir == "" {
		return nil
	}
	for _, name := range []string{MetadataName, valuesName} {
		if _, err := fileLayers(c.file(name)); err != nil {
			return err
		}
	}
	return nil
}
