package format

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// WriteChanges writes what a change does to each cluster, what could not be compared, and the result's findings.
func WriteChanges(w io.Writer, result *diag.Result, options Options) error {
	var out strings.Builder
	for _, line := range changeLines(result) {
		out.WriteString(DiffLine(line, options) + "\n")
	}
	t := &textWriter{colour: options.Colour}
	if out.Len() > 0 {
		t.line()
	}
	for _, f := range errorsFirst(result.Findings) {
		switch {
		case f.Severity == diag.Error:
			t.line(t.paint(red, headline(f)))
		case !f.OfChange:
			t.line(t.paint(yellow, headline(f)))
		}
	}
	s := result.Summary
	for _, note := range s.Notes {
		t.line(t.paint(bold, "note: "), t.paint("", note))
	}
	if rest := s.UncheckedSyncs - len(result.Uncompared); rest > 0 {
		t.line(t.paint(bold, "note: "), Count(rest, "sync"), " that the change does not touch cannot be rendered")
	}
	t.line("since ", s.Base[:min(len(s.Base), shortCommit)], ": ", sinceBase(result))
	_, err := io.WriteString(w, out.String()+t.String())
	return err
}

// changeLines lays out the diff. Each line is safe to print, and starts with a marker or a space of knvet's own.
func changeLines(result *diag.Result) (lines []string) {
	blocks := [][]string{imageLines(result.Changes), uncomparedLines(result.Uncompared)}
	for _, s := range sectionsOf(slices.Concat(result.Changes, result.Orphaned)) {
		blocks = append(blocks, slices.Concat(s.heading, s.lines()))
	}
	if count := countReordered(result.Changes); count > 0 {
		blocks = append(blocks, []string{"# in " + Count(count, "object") + ", only the order of a list changes"})
	}
	for _, block := range blocks {
		if len(lines) > 0 && len(block) > 0 {
			lines = append(lines, "")
		}
		for _, line := range block {
			lines = append(lines, sanitizeExcept(clip(line, longestLine), "\t"))
		}
	}
	return lines
}

func isReordered(change diag.Change) bool {
	return change.Action == diag.Update && len(change.Fields) == 0
}

func countReordered(changes []diag.Change) (count int) {
	for _, change := range changes {
		if isReordered(change) {
			count++
		}
	}
	return count
}

// grouped keeps values by key, and the keys in the order in which they came.
type grouped[V any] struct {
	keys   []string
	values map[string][]V
}

func (g *grouped[V]) add(key string, value V) {
	if g.values == nil {
		g.values = map[string][]V{}
	}
	if g.values[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.values[key] = append(g.values[key], value)
}

func uncomparedLines(syncs []diag.UncomparedSync) (lines []string) {
	if len(syncs) == 0 {
		return nil
	}
	var clusters grouped[string]
	for _, sync := range syncs {
		clusters.add(sync.Sync+"\x00"+sync.Reason, sync.Cluster)
	}
	for _, key := range clusters.keys {
		sync, reason, _ := strings.Cut(key, "\x00")
		lines = append(lines, "! "+syncOn(sync, clusters.values[key])+": "+reason)
	}
	return append([]string{"@@ not compared @@"}, lines...)
}

func syncOn(sync string, clusters []string) string {
	switch {
	case len(clusters) > 1:
		return sync + " on clusters " + strings.Join(clusters, ", ")
	case clusters[0] == sync || clusters[0] == "":
		return sync
	default:
		return sync + " on cluster " + clusters[0]
	}
}

// objectDiff is a change to one object, laid out.
type objectDiff struct {
	diag.Change
	// body shows the fields but for the noise.
	body  []string
	noise []diag.FieldChange
}

// section holds the changes that the same syncs make on the same clusters.
type section struct {
	heading []string
	objects []objectDiff
}

// sectionsOf shows a change once, however many clusters get it.
func sectionsOf(changes []diag.Change) (sections []section) {
	var alike grouped[objectDiff]
	for _, change := range changes {
		if !isReordered(change) {
			object := layOut(change)
			alike.add(object.title()+"\n"+strings.Join(object.body, "\n"), object)
		}
	}
	var byHeading grouped[objectDiff]
	for _, key := range alike.keys {
		byHeading.add(headingOf(alike.values[key]), alike.values[key][0])
	}
	for _, heading := range byHeading.keys {
		sections = append(sections, section{strings.Split(heading, "\n"), byHeading.values[heading]})
	}
	return sections
}

// headingOf has a line for each sync.
func headingOf(alike []objectDiff) string {
	var clusters grouped[string]
	for _, object := range alike {
		clusters.add(object.Sync, object.Cluster)
	}
	lines := make([]string, len(clusters.keys))
	for i, sync := range clusters.keys {
		lines[i] = Sanitize("@@ " + syncOn(sync, clusters.values[sync]) + " @@")
	}
	return strings.Join(lines, "\n")
}

// actionOrder has what is lost before what is kept, and markers has the first character of each one's line.
var (
	actionOrder = []diag.ChangeAction{diag.Delete, diag.Replace, diag.Update, diag.Create, diag.Orphan}
	markers     = map[diag.ChangeAction]string{
		diag.Delete: "-", diag.Replace: "!", diag.Update: "~", diag.Create: "+", diag.Orphan: "!",
	}
)

func byAction(a, b diag.Change) int {
	return cmp.Compare(slices.Index(actionOrder, a.Action), slices.Index(actionOrder, b.Action))
}

func resourceName(r diag.Resource) string {
	return r.Kind + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
}

func (o objectDiff) title() string {
	title := fmt.Sprintf("%s %s %s", markers[o.Action], o.Action, resourceName(o.Resource))
	switch {
	case o.InPlaceOf != "":
		return title + ", in place of " + o.InPlaceOf
	case o.Action == diag.Orphan:
		return title + ": it leaves the sync, and is not pruned"
	default:
		return title
	}
}

// isOnlyNoise is also true of a chart's hook, which each release replaces.
func (o objectDiff) isOnlyNoise() bool {
	return o.Action != diag.Create && len(o.noise) > 0 && len(o.body) == 0
}

// lines lists the objects that have the same changed fields together, and ends with the line on the noise.
func (s section) lines() (lines []string) {
	slices.SortStableFunc(s.objects, func(a, b objectDiff) int { return byAction(a.Change, b.Change) })
	var alike grouped[objectDiff]
	for _, object := range s.objects {
		if !object.isOnlyNoise() {
			alike.add(string(object.Action)+"\n"+strings.Join(object.body, "\n"), object)
		}
	}
	for _, key := range alike.keys {
		objects := alike.values[key]
		for _, object := range objects {
			lines = append(lines, object.title())
		}
		if len(objects) > 1 && len(objects[0].body) > 0 {
			lines = append(lines, fmt.Sprintf("  in each of these %d:", len(objects)))
		}
		lines = append(lines, objects[0].body...)
	}
	return append(lines, noiseLines(s.objects)...)
}

// layOut puts an object's images first, and a CRD's schema last.
func layOut(change diag.Change) objectDiff {
	object := objectDiff{Change: change}
	var images, others []string
	var schema []diag.FieldChange
	for _, field := range change.Fields {
		switch {
		case isSchema(change.Resource, field.Path):
			schema = append(schema, field)
		case isNoise(field):
			object.noise = append(object.noise, field)
		case isImage(field):
			images = append(images, fieldLines(field)...)
		default:
			others = append(others, fieldLines(field)...)
		}
	}
	object.body = slices.Concat(images, others, schemaLines(schema))
	return object
}
