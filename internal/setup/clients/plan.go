package clients

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/setup/edit"
)

// A Plan collects changes to the files of an Inventory, and writes nothing.
type Plan struct {
	Notes       []string // These are for the user to read before saying yes, and are safe to print.
	NamesBinary bool     // The plan puts the path of mcpwall into a user's file.
	Projects    []string // The plan wraps servers in the files of these projects.

	inv       *Inventory
	binary    string
	fileEdits []*fileEdit
	problems  []Problem
}

// A fileEdit is what is planned for one file.
type fileEdit struct {
	*file
	client    *Client
	summaries []Summary
	edits     [][]edit.Change
	// restoreText lists, for each backup, the values that get their text back from it.
	restoreText map[*edit.Doc][][]string
	// deleteIfOnly is set in a file that mcpwall made. If only this content remains, the file is deleted.
	deleteIfOnly *edit.Node
}

// NewPlan starts a plan. The binary is the path by which the user's own files are to run mcpwall.
func (inv *Inventory) NewPlan(binary string) *Plan { return &Plan{inv: inv, binary: binary} }

// Note adds a note, unless the plan has it already.
func (p *Plan) Note(format string, args ...any) {
	if note := display.Line(fmt.Sprintf(format, args...)); !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
}

// leaveAlone records that something has to be left as it is.
func (p *Plan) leaveAlone(subject string, why error) {
	p.problems = append(p.problems, Problem{subject, why})
}

// add plans one edit of a client's file, and returns all that is planned for that file.
func (p *Plan) add(f *file, client *Client, summary Summary, changes []edit.Change) *fileEdit {
	i := slices.IndexFunc(p.fileEdits, func(e *fileEdit) bool { return e.file == f })
	if i < 0 {
		i = len(p.fileEdits)
		p.fileEdits = append(p.fileEdits, &fileEdit{file: f, client: client, restoreText: map[*edit.Doc][][]string{}})
	}
	e := p.fileEdits[i]
	e.summaries = append(e.summaries, summary)
	e.edits = append(e.edits, changes)
	return e
}

// Rewrites returns the new text of each file that changes, and what has to be left alone.
func (p *Plan) Rewrites() (rewrites []Rewrite, problems []Problem) {
	problems = slices.Concat(p.inv.Problems, p.problems)
	for _, e := range p.fileEdits {
		r, err := e.rewrite()
		if err != nil {
			problems = append(problems, Problem{p.inv.Env.Short(e.path), err})
		} else if r.After != r.Before {
			rewrites = append(rewrites, r)
		}
	}
	return rewrites, problems
}

func (e *fileEdit) rewrite() (Rewrite, error) {
	doc, err := e.doc.WithRoot().Apply(e.edits...)
	if err := cmp.Or(err, checkWritable(e.path)); err != nil {
		return Rewrite{}, err
	}
	for old, paths := range e.restoreText {
		doc = doc.RestoreText(old, paths...)
		if old.Root == nil && doc.String() == old.WithRoot().String() {
			doc = old // The file held no value before.
		}
	}
	r := Rewrite{File: e.path, Before: e.doc.String(), After: doc.String(), Client: e.client, Summaries: e.summaries}
	if e.deleteIfOnly != nil && doc.Root.Equal(e.deleteIfOnly) && !doc.HasComments() {
		r.After, r.Delete = "", true
	}
	return r, nil
}

// checkWritable refuses a read-only file and a link to nothing, both of which a rename would replace.
func checkWritable(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		if _, err := os.Lstat(path); err == nil {
			return errors.New("it is a link to a file that does not exist")
		}
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		f.Close()
	}
	if err != nil || info.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	return nil
}
