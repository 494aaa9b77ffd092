package intent

// This file reads URLs, each of which names a host, a file or neither.

import (
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/paths"
)

var (
	// networkSchemes always name a host. Under another scheme, such as a server's own "memo://notes",
	// only what looks like a host name counts as one.
	networkSchemes = wordSet(`http https ws wss ftp ftps sftp ssh git git+ssh git+https rsync smb telnet tcp udp gopher
		ldap ldaps smtp imap postgres postgresql mysql mongodb mongodb+srv redis rediss amqp amqps`)
	// webSchemes are those for which browsers forgive missing or backward slashes.
	webSchemes = wordSet(`http https ws wss ftp`)
	// inertSchemes name neither a file nor a host.
	inertSchemes = wordSet(`data about javascript mailto blob urn tel`)
	// fileSchemes wrap a local path, as in sqlite:///app.db.
	fileSchemes = wordSet(`sqlite sqlite3 duckdb unix`)
)

// readURLArgument is readURL for an argument of a tool that may change the file which it names.
func (f *finder) readURLArgument(text string, a argument, s *siblings) {
	text = tidyURL(text)
	onFile := f.tool.has(onFiles) && !f.tool.has(fetches) && a.noun != "url"
	mayChange := onFile || a.has(toHint) || f.tool.verb == deletes
	if mayChange && paths.IsRooted(text) && !strings.HasPrefix(text, "//") {
		a.declared = false     // The policy may say that it is a URL, but that gives no access.
		f.readPath(text, a, s) // write_file{uri: "file:///a"}
	} else {
		f.readURL(text, s)
	}
}

// readURL reads the file or the hosts that a URL names.
func (f *finder) readURL(text string, s *siblings) {
	f.refuseNUL(text)
	text = tidyURL(text)
	scheme, rest := cutScheme(text)
	below, hasSlashes := strings.CutPrefix(rest, "//")
	isPath := scheme == "" && !hasSlashes && (paths.IsRooted(text) || strings.HasPrefix(text, "."))
	switch {
	case inertSchemes[scheme]:
	case fileSchemes[scheme]:
		// SQLAlchemy takes three slashes for a relative path and four for an absolute one.
		f.addWrittenPath(strings.TrimPrefix(paths.Unescape(before(below, "?")), "/"), s.cwd, item.Read)
	case scheme == "file" || isPath:
		f.addWrittenPath(text, s.cwd, item.Read)
	default:
		f.addHosts(text, item.NoCommand)
		if hasSlashes && scheme != "" && !networkSchemes[scheme] {
			f.readServerURI(paths.Unescape(below), s)
		}
	}
}

// readServerURI reads the file that follows a scheme which a server made up, as in fs://~/a or
// editor://file/home/sam/a.
func (f *finder) readServerURI(text string, s *siblings) {
	_, afterHost, _ := strings.Cut(text, "/")
	for _, path := range []string{text, afterHost} {
		if !paths.IsRooted(path) {
			path = "/" + path
		}
		if f.isSurelyLocal(path) {
			f.addWrittenPath(path, s.cwd, item.Read)
			return
		}
	}
}

// readURLsInPrompt reads the URLs among the words of a prompt.
func (f *finder) readURLsInPrompt(text string, s *siblings) {
	for word := range strings.FieldsSeq(text) {
		if i := strings.Index(word, "://"); i > 0 {
			start := strings.LastIndexAny(word[:i], `("'<[=,:`+"`") + 1
			f.readURL(strings.TrimRight(word[start:], `)"'>].,;`+"`"), s)
		}
	}
}

// cutScheme splits "https://a" into "https" and "//a". A drive letter is no scheme.
func cutScheme(text string) (scheme, rest string) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	rest, hasColon := strings.CutPrefix(strings.TrimLeft(text, letters+"0123456789+-."), ":")
	length := len(text) - len(rest) - len(":")
	if !hasColon || length < 2 || !strings.Contains(letters, text[:1]) {
		return "", text
	}
	return strings.ToLower(text[:length]), rest
}

var lineBreakRemover = strings.NewReplacer("\t", "", "\r", "", "\n", "")

// tidyURL drops what browsers ignore in a URL, and schemes that only wrap another.
func tidyURL(text string) string {
	text = lineBreakRemover.Replace(strings.TrimFunc(text, func(r rune) bool { return r <= ' ' && r != 0 }))
	for {
		scheme, rest := cutScheme(text)
		if scheme != "view-source" && scheme != "jar" && scheme != "jdbc" {
			return text
		}
		text = rest
	}
}
