package load

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
)

// A Key names one setting.
type Key int

// The settings.
const (
	Mode Key = iota
	DefaultAction
	OutboundDefault
	ProjectConfig
	ToolPinning
	MaxMessageBytes
	LogDir
	LogLevel
	LogArgs
	LogRedacted
	LogRetentionDays
	LogChain
	FollowScripts
	UndoEnabled
	UndoMaxBytes
	UndoMaxTotalBytes
	UndoKeepDays
	KeyCount
)

var keys = [KeyCount]struct {
	name, byDefault string
	looseToStrict   []string // without this, no other value counts as stricter
}{
	Mode:              {"mode", "enforce", []string{"monitor", "enforce"}},
	DefaultAction:     {"default_action", "allow", []string{"allow", "ask", "deny"}},
	OutboundDefault:   {"outbound_default_action", "allow", []string{"allow", "log_only", "redact", "deny"}},
	ProjectConfig:     {"project_config", "override", nil},
	ToolPinning:       {"tool_pinning", "warn", []string{"off", "warn", "block"}},
	MaxMessageBytes:   {"max_message_bytes", "67108864", nil},
	LogDir:            {"log_dir", "", nil},
	LogLevel:          {"log_level", "info", []string{"error", "warn", "info", "debug"}},
	LogArgs:           {"log_args", "none", nil},
	LogRedacted:       {"log_redacted", "none", nil},
	LogRetentionDays:  {"log_retention_days", "", nil},
	LogChain:          {"log_chain", "false", []string{"false", "true"}},
	FollowScripts:     {"follow_scripts", "false", []string{"false", "true"}},
	UndoEnabled:       {"undo.enabled", "false", []string{"false", "true"}},
	UndoMaxBytes:      {"undo.max_bytes", "268435456", nil},
	UndoMaxTotalBytes: {"undo.max_total_bytes", "1073741824", nil},
	UndoKeepDays:      {"undo.keep_days", "14", nil},
}

// String returns the key as a policy spells it.
func (k Key) String() string { return keys[k].name }

func (l *loader) compileValues(f *File) error {
	s := &f.Doc.Settings
	boolean := func(b *bool) config.Text {
		if b == nil {
			return config.Text{}
		}
		return config.Text{Value: strconv.FormatBool(*b), Line: s.Line}
	}
	given := [KeyCount]config.Text{
		Mode:              s.Mode,
		DefaultAction:     s.DefaultAction,
		OutboundDefault:   s.OutboundDefault,
		ProjectConfig:     s.ProjectConfig,
		ToolPinning:       s.ToolPinning,
		MaxMessageBytes:   integerText(s.MaxMessageBytes, s.Line),
		LogDir:            s.LogDir,
		LogLevel:          s.LogLevel,
		LogArgs:           s.LogArgs,
		LogRedacted:       s.LogRedacted,
		LogRetentionDays:  integerText(s.LogRetentionDays, s.Line),
		LogChain:          boolean(s.LogChain),
		FollowScripts:     boolean(s.FollowScripts),
		UndoEnabled:       boolean(s.Undo.Enabled),
		UndoMaxBytes:      integerText(s.Undo.MaxBytes, s.Line),
		UndoMaxTotalBytes: integerText(s.Undo.MaxTotalBytes, s.Line),
		UndoKeepDays:      integerText(s.Undo.KeepDays, s.Line),
	}
	if s.LogRedacted.Value == "full" {
		l.warn("%s: log_redacted: full is read as hash, because no secret is ever logged", f.At(s.LogRedacted.Line))
		given[LogRedacted].Value = "hash"
	}
	if s.LogDir.Value != "" {
		var err error
		given[LogDir].Value, err = absolutePath(l.env, s.LogDir.Value, filepath.Dir(f.Name))
		if errors.Is(err, errNoProject) {
			l.warn("%s: log_dir is left as it was: %v", f.At(s.LogDir.Line), err)
		} else if err != nil {
			return f.errorAt(s.LogDir.Line, err)
		}
	}
	for key := range KeyCount {
		if text := given[key]; text.Value != "" {
			f.values[key] = Value{key.String(), text.Value, f.At(text.Line)}
		}
	}
	return nil
}

func integerText[T int | int64](n *T, line int) config.Text {
	if n == nil {
		return config.Text{}
	}
	return config.Text{Value: strconv.FormatInt(int64(*n), 10), Line: line}
}

func (l *loader) settings(v Values) policy.Settings {
	logArgs := v.Get(LogArgs)
	// Without a pack, `full` keeps its meaning in the TypeScript mcpwall: no arguments of a refused call.
	hasPack := slices.ContainsFunc(withExtended(l.result.Roots...), (*File).IsPack)
	return policy.Settings{
		LogDir:           v.LogDir(l.env.Home),
		LogLevel:         v.Get(LogLevel),
		LogArgs:          logArgs == "full",
		LogAllowedCalls:  logArgs != "none",
		LogRefusedCalls:  logArgs == "summary" || logArgs == "full" && hasPack,
		LogChain:         v.isTrue(LogChain),
		FollowScripts:    v.isTrue(FollowScripts),
		LogHashes:        v.Get(LogRedacted) == "hash",
		LogRetentionDays: number(v.Get(LogRetentionDays)),
		Monitor:          v.Get(Mode) == "monitor" && l.result.Sources.TestMachine == nil,
		Pinning:          policy.Pinning(slices.Index(keys[ToolPinning].looseToStrict, v.Get(ToolPinning))),
		MaxMessageBytes:  number(v.Get(MaxMessageBytes)),
		Undo: policy.Undo{Enabled: v.isTrue(UndoEnabled), Limits: policy.UndoLimits{
			MaxBytes:      int64(number(v.Get(UndoMaxBytes))),
			MaxTotalBytes: int64(number(v.Get(UndoMaxTotalBytes))),
			KeepDays:      number(v.Get(UndoKeepDays)),
		}},
	}
}
