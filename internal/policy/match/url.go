package match

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// URLs is a list of globs for the URL of a server. Each part of a URL is matched by itself, so that
// a * in the host cannot run on into the path of another host.
type URLs []urlPattern

type urlPattern struct{ scheme, host, path Glob }

// NewURLs compiles patterns of the form [SCHEME://]HOST[:PORT][/PATH]. Without a scheme or a path, a
// pattern matches any.
func NewURLs(patterns []string) (URLs, error) { return compileEach(patterns, newURLPattern) }

func newURLPattern(written string) (urlPattern, error) {
	scheme, rest, hasScheme := strings.Cut(written, "://")
	if !hasScheme {
		scheme, rest = "*", written
	}
	host, below, _ := strings.Cut(rest, "/")
	if host == "" || strings.ContainsAny(host, "@!") || strings.Contains(below, "=") || scheme == "" || scheme[0] == '!' {
		return urlPattern{}, fmt.Errorf(`bad url %q: write one such as "https://*.example.com/mcp", `+
			"without user or query", written)
	}
	scheme = strings.ToLower(scheme)
	host = withoutUsualPort(scheme, strings.ToLower(host))
	if strings.HasPrefix(host, "[") && strings.Contains(host, "::") { // These brackets hold an IPv6 address.
		host = strings.NewReplacer("[", `\[`, "]", `\]`).Replace(host)
	}
	below = strings.TrimSuffix(below, "/")
	if below == "" {
		below = "*"
	}
	schemeGlob, schemeErr := NewNameGlob(scheme)
	hostGlob, hostErr := NewNameGlob(host)
	pathGlob, pathErr := NewNameGlob("/" + below)
	return urlPattern{schemeGlob, hostGlob, pathGlob}, cmp.Or(schemeErr, hostErr, pathErr)
}

func withoutUsualPort(scheme, host string) string {
	return strings.TrimSuffix(host, map[string]string{"http": ":80", "https": ":443"}[scheme])
}

// Match reports whether one of the patterns matches u.
func (patterns URLs) Match(u *url.URL) bool {
	host, cleaned := withoutUsualPort(u.Scheme, strings.ToLower(u.Host)), path.Clean("/"+u.Path)
	return slices.ContainsFunc(patterns, func(p urlPattern) bool {
		return p.scheme.Match(u.Scheme) && p.host.Match(host) && (p.path.Match(cleaned) || p.path.Match(cleaned+"/"))
	})
}
