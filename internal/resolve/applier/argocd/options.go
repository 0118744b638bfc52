package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/support/nearest"
)

// OptionPlace is where a sync option is written.
type OptionPlace uint8

// The places, which add up.
const (
	OnApplication OptionPlace = 1 << iota
	OnObject
	anywhere = OnApplication | OnObject
)

// syncOption is one that Argo CD reads. Besides its values, it may be true or false.
type syncOption struct {
	places OptionPlace
	// active is the value that has an effect, if only one has.
	active string
	values []string
}

var syncOptions = map[string]syncOption{
	"ApplyOutOfSyncOnly":          {places: OnApplication, active: "true"},
	"ClientSideApplyMigration":    {places: OnApplication, active: "false"},
	"CreateNamespace":             {places: OnApplication, active: "true"},
	"Delete":                      {places: anywhere, values: []string{"confirm"}},
	"FailOnSharedResource":        {places: OnApplication, active: "true"},
	"Force":                       {places: OnObject, active: "true"},
	"Prune":                       {places: anywhere, values: []string{"confirm"}},
	"PruneLast":                   {places: anywhere},
	"PrunePropagationPolicy":      {places: OnApplication, values: []string{"foreground", "background", "orphan"}},
	"Replace":                     {places: anywhere},
	"RespectIgnoreDifferences":    {places: OnApplication, active: "true"},
	"ServerSideApply":             {places: anywhere},
	"SkipDryRunOnMissingResource": {places: anywhere},
	"Validate":                    {places: anywhere},
}

// validOptions lists each option with each of its values.
var validOptions = sync.OnceValue(func() (all []string) {
	for _, name := range slices.Sorted(maps.Keys(syncOptions)) {
		for _, value := range slices.Concat([]string{"true", "false"}, syncOptions[name].values) {
			all = append(all, name+"="+value)
		}
	}
	return all
})

// SyncOptions returns the entries of syncOptions of an Application, or of an ApplicationSet's template.
func SyncOptions(o *manifest.Object) []manifest.Field {
	switch {
	case o.Is(known.Application):
		return o.Root().Child("spec", "syncPolicy", "syncOptions").Elements()
	case o.Is(known.ApplicationSet):
		return o.Root().Child("spec", "template", "spec", "syncPolicy", "syncOptions").Elements()
	default:
		return nil
	}
}

// CheckOption says why Argo CD passes over a sync option. The message is empty for one that it reads.
func CheckOption(text string, place OptionPlace) (message, help string) {
	if text == "" || strings.Contains(text, "{{") {
		return "", ""
	}
	name, value, _ := strings.Cut(text, "=")
	option := syncOptions[name]
	if !slices.Contains(validOptions(), text) {
		return fmt.Sprintf("Argo CD has no sync option %.80q, and ignores it", text), optionHelp(text)
	}
	switch {
	case option.places&place != 0 || cmp.Or(option.active, value) != value:
		return "", ""
	case place == OnObject:
		return text + " has no effect in an object's annotation", "move it to the Application's syncOptions"
	default:
		return text + " has no effect in an Application's syncOptions",
			"move it to the annotation " + known.ArgoSyncOptions + " of each object that needs it"
	}
}

func optionHelp(text string) string {
	spelt := strings.NewReplacer(" ", "", ":", "=").Replace(text)
	if !strings.Contains(spelt, "=") {
		spelt += "=true"
	}
	if i := slices.IndexFunc(validOptions(), func(valid string) bool { return strings.EqualFold(valid, spelt) }); i >= 0 {
		return "did you mean " + validOptions()[i] + "?"
	}
	if meant, found := nearest.To(spelt, validOptions()); found {
		return "did you mean " + meant + "?"
	}
	switch {
	case strings.Contains(text, ","):
		return "give each option an entry of its own"
	case strings.HasPrefix(text, "ServerSideDiff") || strings.HasPrefix(text, "IgnoreExtraneous"):
		return "move it to the annotation argocd.argoproj.io/compare-options"
	default:
		return "delete it"
	}
}
