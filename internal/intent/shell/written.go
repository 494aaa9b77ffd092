package shell

import (
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// The walker remembers what the script writes to files, in case it then runs or sends them. A file
// keeps every version, because a later write may be in a branch that is not taken.

// store remembers that text has replaced the contents of a file.
func (w *walker) store(file, text value.Value) {
	switch file.String() {
	case "-", "/dev/stdout":
		w.print(text)
		return
	case "/dev/null":
		return
	}
	if w.files == nil {
		w.files = map[value.Value]value.Set[value.Value]{}
	}
	w.SpendBytes(text.Len())
	file = w.absolute(file)
	delete(w.appendedTo, file)
	if text.From(value.LocalFile) {
		w.hold(file.String(), w.readFiles...)
	}
	versions := w.files[file]
	versions.Add(&w.Budget, text)
	w.files[file] = versions
}

// storeAppended remembers that text has been added to a file.
func (w *walker) storeAppended(file, text value.Value) {
	versions := w.files[w.absolute(file)]
	if len(versions) == 0 {
		w.store(file, text)
		if w.appendedTo == nil {
			w.appendedTo = map[value.Value]bool{}
		}
		w.appendedTo[w.absolute(file)] = true
	}
	for i, version := range versions {
		w.SpendBytes(version.Len() + text.Len())
		versions[i] = value.Concat(version, text)
	}
}

// written returns what the script has written to a file.
func (w *walker) written(file value.Value) (value.Value, bool) {
	if len(w.files) == 0 {
		return value.Value{}, false
	}
	file = w.absolute(file)
	versions, ok := w.files[file]
	if !ok {
		return value.Value{}, false
	}
	return choose(w, choiceKey{file: file, versions: len(versions)}, versions), true
}

// contents returns what reading a file gives.
func (w *walker) contents(file value.Value) value.Value {
	switch file.String() {
	case "-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0":
		return w.stdin
	}
	if w.tracesFiles {
		w.recall(w.absolute(file).String())
	}
	if text, ok := w.written(file); ok {
		return text
	}
	if isStream(file.String()) {
		return value.Unknown
	}
	if w.remote == nil {
		w.readFiles = append(w.readFiles, w.absolute(file))
	}
	return value.UnknownLine(value.LocalFile)
}

// inputFiles returns the files on disk that the current command's input may come from.
func (w *walker) inputFiles() []value.Value {
	if !w.stdin.From(value.LocalFile) {
		return nil
	}
	return w.readFiles
}
