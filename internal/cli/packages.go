package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/nearest"
)

// packageFlags are the flags of every command that reads packages.
type packageFlags struct {
	settings []*settingFlag
	config   string
	paths    []string
	allow    render.Permissions

	enableRemote bool
	pulled       *remote.Cache
}

func (f *packageFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	for _, definition := range settings.Definitions {
		flag := &settingFlag{definition: definition}
		f.settings = append(f.settings, flag)
		flag.addTo(cmd)
	}
	flags.StringVar(&f.config, "config", "", "a `file` with a Knvet object, in place of .knvet.yaml and each package's own")
	flags.BoolVar(&f.allow.Helm, "enable-helm", true, "render Helm charts; =false leaves them unchecked")
	flags.BoolVar(&f.allow.Exec, "enable-exec", false, "let a kustomization run plugins: programs and containers")
	flags.BoolVar(&f.enableRemote, "enable-remote", false, "fetch charts, bases and repositories as knvet pull does")
	flags.Bool(noCacheFlag, false, "neither use nor save the results of earlier runs")
	flags.StringArrayVar(&f.paths, "path", nil, "a `path` to check, as nomos vet takes it")
	flags.Bool("no-api-server-check", false, "accepted, as nomos vet takes it; no server is ever asked")
}

// finder returns what finds the packages that the arguments name.
func (f *packageFlags) finder(cmd *cobra.Command, args []string, files workspace.FS) discover.Paths {
	return discover.Paths{
		Args: slices.Concat(args, f.paths), Config: f.config, Flags: f.apply,
		Stdin: func() ([]byte, error) { return workspace.ReadStream(cmd.InOrStdin()) },
		Env:   render.Env{Files: files, Allow: f.allow, Remote: f.remoteCache(cmd.Context())},
	}
}

// orWholeRepository gives the arguments of a command whose default path is ./...
func (f *packageFlags) orWholeRepository(args []string) []string {
	if len(args)+len(f.paths) == 0 {
		return []string{"./..."}
	}
	return args
}

func (f *packageFlags) apply(s *settings.Settings) error {
	for _, flag := range f.settings {
		if err := flag.definition.Apply(s, flag.value); err != nil {
			return fmt.Errorf("--%s: %w", flag.definition.Name, err)
		}
	}
	return nil
}

// settingFlag is a setting spelt as a flag. A list may be given more than once.
type settingFlag struct {
	definition settings.Definition
	value      settings.Value
}

func (f *settingFlag) addTo(cmd *cobra.Command) {
	d := f.definition
	usage, short := d.Doc, map[string]string{"namespace": "n"}[d.Name]
	if d.Choices != nil {
		usage += " (" + strings.Join(d.Choices, ", ") + ")"
	}
	flag := cmd.Flags().VarPF(f, d.Name, short, usage)
	// nomos takes a bare --threshold for 1000.
	flag.NoOptDefVal = map[string]string{"server-side": "true", "threshold": "1000"}[d.Name]
	if d.Choices != nil {
		_ = cmd.RegisterFlagCompletionFunc(d.Name, cobra.FixedCompletions(d.Choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

func (f *settingFlag) String() string { return strings.Join(f.value.Items, ",") }
func (f *settingFlag) Type() string   { return string(f.definition.Type) }

func (f *settingFlag) Set(text string) error {
	if f.definition.Type != settings.List {
		f.value.Items = nil
	}
	f.value.Items = append(f.value.Items, f.definition.Parse(text).Items...)
	return nil
}

// explainFlagError offers the nearest flag for an unknown one.
func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if meant, near := nearest.To(unknown.GetSpecifiedName(), names); near {
			return fmt.Errorf("%w; did you mean --%s?", err, meant)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}
