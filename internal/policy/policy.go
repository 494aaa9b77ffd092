// Package policy judges: a call or a reply goes in, and a Verdict comes out. It reads no policy
// file and remembers nothing between messages. Package load builds a Policy from YAML.
//
// A Policy has up to three layers. Each reaches a verdict by itself, and the strictest wins. That
// is why nothing can loosen the managed file, and why an untrusted project file can only tighten:
//
//  1. the administrator's managed file, and what it extends
//  2. the user's files alone, if there is a project file that is not trusted
//  3. the user's files together with the project file
//
// Within a layer, each file's verdict is that of its first matching rule. The zero Verdict denies,
// and so does any check that cannot finish.
package policy

import (
	"github.com/mcpwall/mcpwall/internal/intent/paths"
	"github.com/mcpwall/mcpwall/internal/scan"
)

// A Spec is everything that a Policy is made of.
type Spec struct {
	Env      *paths.Env // the machine on which calls are judged
	Layers   []*Layer   // the managed layer, if there is one, comes first
	Settings Settings
	Limits   []Limit
	Servers  []ServerList
	// LogScanner finds what must never reach a log, whatever the layers choose to ignore.
	LogScanner *scan.Scanner
	// RefusalScanner also has the patterns of an untrusted project file. Those mask only a call that is
	// refused. Otherwise that file could hide what runs from the log and from the user's questions.
	RefusalScanner *scan.Scanner
	Digest         string
	// ExceptionFile is where the user should put an exception.
	ExceptionFile ExceptionFile
	// Enforced is the policy without the layers that are in monitor mode. It is nil if none is.
	Enforced *Policy
}

// An ExceptionFile is the policy file that the user's exceptions belong in. It may not exist yet.
type ExceptionFile struct {
	Path       string   // "" if only packs were named with -c, so that the user needs a new file
	InProject  bool     // the file serves one project, so it may speak of ${PROJECT_DIR}
	NeedsTrust bool     // a change counts only after `mcpwall trust`
	Extends    []string // the packs that a new file has to name in order to keep them
}

// A Policy is immutable and safe for concurrent use.
type Policy struct{ spec Spec }

// New returns the policy that spec describes.
func New(spec Spec) *Policy { return &Policy{spec} }

// Enforced returns the part of the policy that really stops things. It is p itself unless some
// layer is in monitor mode. It has no layers, and so allows everything, if all of them are.
func (p *Policy) Enforced() *Policy {
	if p.spec.Enforced == nil {
		return p
	}
	return p.spec.Enforced
}

// Split returns the managed layer and the other layers as two policies, for their rules' verdicts alone.
func (p *Policy) Split() (managed, own *Policy) {
	managed, own = New(p.spec), New(p.spec)
	count := 0
	if len(p.spec.Layers) > 0 && p.spec.Layers[0].Managed {
		count = 1
	}
	managed.spec.Layers, own.spec.Layers = p.spec.Layers[:count], p.spec.Layers[count:]
	return managed, own
}

// Settings returns the settings in force.
func (p *Policy) Settings() Settings { return p.spec.Settings }

// Digest identifies the content of the files in force.
func (p *Policy) Digest() string { return p.spec.Digest }

// Env returns the machine on which calls are judged.
func (p *Policy) Env() *paths.Env { return p.spec.Env }

// Project returns the project's folder, or "" if there is none.
func (p *Policy) Project() string { return p.spec.Env.Project }

// ExceptionFile returns where the user should put an exception.
func (p *Policy) ExceptionFile() ExceptionFile { return p.spec.ExceptionFile }
