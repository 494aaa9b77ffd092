package intent

// This file reads values whose name says nothing about them.

import (
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
)

// revisionNouns name the arguments of a git tool that may name a file, as in HEAD:a.txt.
var revisionNouns = wordSet(`revision rev ref object commit`)

// readByShape reads a value if as a whole it is a path or a URL.
func (f *finder) readByShape(value string, a argument, s *siblings) {
	text := strings.TrimSpace(string(beforeNUL([]byte(value))))
	if !strings.ContainsAny(text, `/\.~`) || strings.Contains(text, "\n") {
		return
	}
	flag, flagValue, _ := strings.Cut(text, "=")
	_, fileInRevision, hasColon := strings.Cut(text, ":")
	scheme, rest := cutScheme(text)
	switch {
	case strings.HasPrefix(flag, "--") && paths.IsRooted(flagValue):
		f.addWrittenPath(flagValue, s.cwd, item.Read)
	case hasColon && f.tool.program == "git" && revisionNouns[a.noun]:
		f.readPath(fileInRevision, a, s)
	case scheme == "file", scheme != "" && strings.HasPrefix(rest, "//") && !hasSpaceInHost(rest):
		f.readURLArgument(text, a, s)
	case f.isOnlyAName(text, a), !paths.LooksLikePath(text) && !f.exists(text, s):
		return
	case a.kind == unknownKind && !a.has(toHint) && f.tool.verb == writes && !f.tool.has(onFiles):
		f.readPath(value, pathWith(item.Read), s) // create_report{logo: "./logo.png"} does not write the logo.
	default:
		f.readPath(value, a, s)
	}
	f.refuseNUL(value)
}

// hasSpaceInHost tells a sentence that starts with a URL's "//host" from a URL, whose path may hold spaces.
func hasSpaceInHost(rest string) bool {
	host, _, _ := strings.Cut(rest[len("//"):], "/")
	return strings.Contains(host, " ")
}

// isOnlyAName reports whether a dotfile's bare name is the name of something else, as in
// create_label{name: ".env"}. That is so where neither the tool nor the argument suggests a file.
func (f *finder) isOnlyAName(text string, a argument) bool {
	isBare := text[0] == '.' && paths.LooksLikeFileName(text) && !strings.ContainsAny(text, `/\`)
	return isBare && a.kind == unknownKind && a.hints == 0 &&
		f.tool.verb == writes && f.tool.isAboutOtherThings() && !f.tool.has(onDocuments|produces)
}

// exists reports whether one word, such as "notes.txt", is the name of a file.
func (f *finder) exists(word string, s *siblings) bool {
	return !strings.Contains(word, " ") && f.env.Stat(paths.KernelReading(f.readings(word, s.cwd))) != nil
}
