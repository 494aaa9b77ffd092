package load

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/state"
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

// A Value is one setting as a file gives it.
type Value struct {
	Key    string `yaml:"key"`
	Value  string `yaml:"value"`
	Origin string `yaml:"origin,omitempty"` // FILE:LINE; "" for a default
}

// Values holds the settings that are given. The others are zero.
type Values [KeyCount]Value

// Get returns a setting's value, or its default.
func (v Values) Get(key Key) string { return cmp.Or(v[key].Value, keys[key].byDefault) }

func (v Values) isTrue(key Key) bool { return v.Get(key) == "true" }

// OverriddenBy returns v with the settings that other gives replaced.
func (v Values) OverriddenBy(other Values) Values {
	for key := range v {
		v[key] = cmp.Or(other[key], v[key])
	}
	return v
}

// tightenedBy is OverriddenBy for the settings that other makes stricter.
func (v Values) tightenedBy(other Values) Values {
	for key := range KeyCount {
		if v.WouldTighten(key, other[key].Value) {
			v[key] = other[key]
		}
	}
	return v
}

// WouldTighten reports whether value is stricter than the setting is now.
func (v Values) WouldTighten(key Key, value string) bool {
	if key == MaxMessageBytes {
		return value != "" && number(value) < number(v.Get(key))
	}
	order := keys[key].looseToStrict
	return slices.Index(order, value) > slices.Index(order, v.Get(key))
}

// number reads a value that package config has checked. An absent one is 0.
func number(value string) int {
	n, _ := strconv.Atoi(value)
	return n
}

// MergeValues inherits settings key by key. The first file that gives a key wins.
func MergeValues(files []*File) Values {
	var merged Values
	for _, f := range files {
		merged = f.values.OverriddenBy(merged)
	}
	return merged
}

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

// LogDir returns the folder of the audit log.
func (v Values) LogDir(home string) string {
	return cmp.Or(v.Get(LogDir), filepath.Join(state.Dir(home), "logs"))
}

func (l *loader) settings(v Values) policy.Settings {
	logArgs := v.Get(LogArgs)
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
