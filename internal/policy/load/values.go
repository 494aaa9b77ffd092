package load

// This file merges the settings of several files.

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mcpwall/mcpwall/internal/state"
)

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

// LogDir returns the folder of the audit log.
func (v Values) LogDir(home string) string {
	return cmp.Or(v.Get(LogDir), filepath.Join(state.Dir(home), "logs"))
}
