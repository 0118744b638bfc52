package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/reference"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "malformed-value", Severity: diag.Warning,
	Doc: `A URL, schedule or digest passes the schema, and its reader cannot use it.

This finds an oci:// URL of a Flux source without a host, a cron schedule that no
parser takes, an image whose digest is cut short, and a name where an AppProject
wants a server's URL.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: source.toolkit.fluxcd.io/v1
 kind: OCIRepository
 metadata:
   name: web
   namespace: flux-system
 spec:
   interval: 1h
-  url: oci://team/charts/web
+  url: oci://registry.example.com/team/charts/web`},
	Check: checkMalformedValue,
})

// malformation is a way to get a value wrong. No message quotes the value, which may be a chart's.
type malformation struct {
	// group is that of the kinds that have the field, and at the start of its path. Both are empty for any.
	group, at     string
	text          *regexp.Regexp
	message, help string
}

// malformations is by the field's key.
var malformations = map[string][]malformation{
	"url": {{
		group: known.FluxSourceGroup, at: "spec.url", text: regexp.MustCompile(`^oci://[\w-]+/`),
		message: "this URL does not start with a registry's host, so Flux would fetch nothing",
		help:    "put the registry before the path; for a Service, give its namespace or its port",
	}},
	"server": {{
		group: known.AppProject.Group, at: "spec.destinations", text: regexp.MustCompile(`^[\w-]+$`),
		message: "this is a name and not the URL of a server, so it matches no cluster",
		help:    "give it as name in place of server",
	}},
	"image": {{
		text:    regexp.MustCompile(`@sha256:([0-9a-f]{0,63}|[0-9a-f]{65,})\s*$`),
		message: "this digest does not have 64 digits, so the image cannot be pulled", help: "give the whole digest",
	}},
	"schedule": {
		{
			text:    regexp.MustCompile(`^[“”‘’].*\*|\*.*[“”‘’]$`),
			message: "this schedule has typographic quotes, which are part of its text", help: "use plain quotes",
		},
		{
			text:    regexp.MustCompile(`^([\d*/,-]+ +){0,5}(/\d+|\*/0+|\*\d+|\*\*+)( +[\d*/,?-]+)*$`),
			message: "this is no cron schedule", help: "write a step as */N, with N above 0, and a space between fields",
		},
	},
}

func mayBeMalformed(key, text string) bool {
	return slices.ContainsFunc(malformations[key], func(m malformation) bool { return m.text.MatchString(text) })
}

func checkMalformedValue(p *analysis.Pass) {
	for _, o := range p.Placed {
		if !p.Sends(o.Object) || o.Is(known.CRD) || o.Is(known.ConfigMap) || o.Is(known.Secret) ||
			!o.Content().Has(mayBeMalformed) {
			continue
		}
		for path, node := range o.Tree().All() {
			m, found := malformationOf(o, path, node)
			// The objects of a rendered chart show what its values come to.
			if found && !refuses(p, o.Object, path) && !reference.IsRenderedValue(p.Sync, o, path) {
				p.ReportPlaced(o, diag.Finding{Path: slices.Clone(path), Message: m.message, Help: m.help})
			}
		}
	}
}

func malformationOf(o target.PlacedObject, path diag.Path, node *tree.Node) (malformation, bool) {
	for _, m := range malformations[node.Key] {
		isField := m.group == "" || m.group == o.GVK.Group && strings.HasPrefix(path.String(), m.at)
		if isField && m.text.MatchString(node.Str()) && !strings.HasPrefix(node.Text, "oci://localhost/") {
			return m, true
		}
	}
	return malformation{}, false
}
