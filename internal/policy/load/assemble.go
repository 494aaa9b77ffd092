package load

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/policy"
)

// assemble puts the compiled files together into the policy.
func (l *loader) assemble() error {
	r := l.result
	managed, user := MergeValues(r.ManagedFiles), MergeValues(r.UserFiles)
	needsTrust := user.OverriddenBy(managed).Get(ProjectConfig) == "trusted"
	trusted := true
	if len(r.ProjectFiles) > 0 {
		r.ProjectFile = l.checkTrust(needsTrust)
		trusted = r.ProjectFile.Applies
	}

	// "own" is everything that is not the administrator's.
	var ownValues Values
	var ownLimits []policy.Limit
	var specs []LayerSpec
	if len(r.ManagedFiles) > 0 {
		specs = append(specs, LayerSpec{OwnerFiles: r.ManagedFiles, Values: managed, Managed: true})
	}
	if trusted {
		ownValues = user.OverriddenBy(r.ProjectValues())
		ownLimits = MergeLimits(slices.Concat(r.ProjectOnlyFiles(), r.UserFiles), "")
	} else {
		ownValues = user.tightenedBy(r.ProjectValues())
		ownLimits = slices.Concat(MergeLimits(r.UserFiles, ""), MergeLimits(r.ProjectOnlyFiles(), "project "))
		specs = append(specs, LayerSpec{OwnerFiles: r.UserFiles, Values: user})
	}
	specs = append(specs, LayerSpec{
		OwnerFiles: r.UserFiles, ProjectFiles: r.ProjectFiles, Values: ownValues, Untrusted: !trusted,
	})
	files := withExtended(r.Roots...)
	trustedFiles := files
	if !trusted {
		trustedFiles = Without(files, Without(r.ProjectOnlyFiles(), r.ManagedFiles))
	}
	// The whole policy includes the rules that are only monitored. The enforced one does not.
	whole := policy.Spec{
		Env:            l.machine,
		LogScanner:     l.scanner(SecretSpec{Builtin: true, Patterns: patternsOf(trustedFiles)}),
		RefusalScanner: l.scanner(SecretSpec{Builtin: true, Patterns: patternsOf(files)}),
		Digest:         digestOfFiles(files, strconv.FormatBool(trusted))[:12],
		ExceptionFile:  r.exceptionFile(needsTrust),
	}
	for _, spec := range specs {
		layer, err := l.buildLayer(spec)
		if err != nil {
			return err
		}
		r.Layers = append(r.Layers, layer)
		whole.Layers = append(whole.Layers, layer.Compiled)
	}

	if level := r.Sources.LogLevel; level != "" {
		ownValues[LogLevel] = Value{LogLevel.String(), level, "--log-level"}
	}
	managedLimits := MergeLimits(r.ManagedFiles, "managed ")
	r.Values, r.RateLimits = withManaged(ownValues, managed), slices.Concat(ownLimits, managedLimits)
	whole.Settings, whole.Limits = l.settings(r.Values), r.RateLimits
	whole.Settings.ManagedMonitor = l.settings(managed).Monitor
	whole.Servers = r.serverLists(whole.Settings)

	// Monitor mode stops enforcing the rules of whoever set it, user or administrator, but not the other's.
	enforced, managedLayers := whole, min(len(r.ManagedFiles), 1)
	switch settings := whole.Settings; {
	case settings.Monitor && (settings.ManagedMonitor || managedLayers == 0):
		enforced.Layers, enforced.Limits, enforced.Settings.Pinning = nil, nil, policy.PinOff
	case settings.Monitor:
		enforced.Layers, enforced.Limits = whole.Layers[:managedLayers], managedLimits
		enforced.Settings.Pinning = l.settings(managed).Pinning
	case settings.ManagedMonitor:
		enforced.Layers, enforced.Limits = whole.Layers[managedLayers:], ownLimits
		enforced.Settings.Pinning = l.settings(ownValues).Pinning
	}
	monitorsRules := r.Sources.TestMachine == nil && slices.ContainsFunc(files, (*File).hasMonitoredRule)
	if monitorsRules {
		enforced.Layers = withoutRules(enforced.Layers, func(r *policy.Rule) bool { return r.Monitor })
		// A monitored rule that lets a message pass would keep the rules below it from being logged.
		whole.Layers = withoutRules(whole.Layers, func(r *policy.Rule) bool {
			return r.Monitor && !r.Action.Stricter(policy.LogOnly)
		})
	}
	if monitorsRules || whole.Settings.Monitor || whole.Settings.ManagedMonitor {
		whole.Enforced = policy.New(enforced)
	}
	r.Policy = policy.New(whole)
	return nil
}

// withoutRules returns copies of layers, with only the rules for which leaveOut is false.
func withoutRules(layers []*policy.Layer, leaveOut func(*policy.Rule) bool) []*policy.Layer {
	var copies []*policy.Layer
	for _, layer := range layers {
		copies = append(copies, layer.Without(leaveOut))
	}
	return copies
}

// withManaged returns the settings in force. Those of the managed file win, except in two cases. Its
// default actions work in its own layer, and do not hide the user's stricter ones. Its monitor mode is
// about its own rules only.
func withManaged(own, managed Values) Values {
	merged, stricter := own.OverriddenBy(managed), own.tightenedBy(managed)
	for _, key := range []Key{DefaultAction, OutboundDefault, Mode} {
		merged[key] = stricter[key]
	}
	return merged
}

// ProjectOnlyFiles returns the project file and what it extends, without the files that the user has too.
func (r *Result) ProjectOnlyFiles() []*File { return Without(r.ProjectFiles, r.UserFiles) }

// ProjectValues returns the settings that the project asks for. It has no say in whether it needs
// trust, nor in when the undo store, which all projects share, drops what it holds.
func (r *Result) ProjectValues() Values {
	values := MergeValues(r.ProjectOnlyFiles())
	for _, key := range []Key{ProjectConfig, UndoMaxTotalBytes, UndoKeepDays} {
		values[key] = Value{}
	}
	return values
}

// exceptionFile prefers a file that is already there, and else the project's.
func (r *Result) exceptionFile(needsTrust bool) policy.ExceptionFile {
	env, named := r.Sources.Env, r.Sources.Files
	own := slices.IndexFunc(r.UserFiles, func(f *File) bool { return !f.IsPack() })
	switch {
	case len(r.ProjectFiles) > 0 || own < 0 && len(named) == 0 && env.Project != "":
		path := filepath.Join(env.Project, ProjectFileName)
		return policy.ExceptionFile{Path: path, InProject: true, NeedsTrust: needsTrust}
	case own >= 0:
		path := r.UserFiles[own].Name
		return policy.ExceptionFile{Path: path, InProject: len(named) > 0 && env.InProject(paths.Slash(path))}
	case len(named) == 0:
		return policy.ExceptionFile{Path: GlobalFile(env.Home), Extends: []string{DefaultPack}}
	default:
		return policy.ExceptionFile{Extends: named}
	}
}
