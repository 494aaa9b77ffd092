package clients

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/setup/edit"
	"github.com/mcpwall/mcpwall/internal/upstream/remote/endpoint"
)

// A remote entry is wrapped by making it a local one that runs mcpwall --url. Any user can read a
// process's arguments, so header values go in the entry's environment, where the client still fills
// in its own variables. The arguments name them as {{NAME}}, which no client expands.

// Codex names variables where other clients write them into a value.
const (
	codexBearer     = "bearer_token_env_var"
	codexHeaderVars = "env_http_headers"
	codexPassedVars = "env_vars"
)

var (
	typeKeys = []string{"type", "transportType"}
	// signInKeys configure a sign-in that the client itself does. Some clients refuse them beside a command.
	signInKeys = []string{"oauth", "auth", "scopes", "oauth_resource"}
	// helperKeys have the client compute credentials, in ways that mcpwall cannot follow.
	helperKeys = []string{"headersHelper", "http_headers_helper", "authProviderType", "targetServiceAccount"}
)

var (
	// flagVariable matches a variable as mcpwall reads it in --url and --header.
	flagVariable = lazyRegexp(`\{\{(\w+)\}\}|\$\{(\w+)\}`)
	// anyVariable matches a variable in any form, also those that only a client can fill in.
	anyVariable = lazyRegexp(`\$?\{+[^}]*\}+|\$\w+`)
	// secretURL matches a URL that may hold a credential: a password, a variable or a long token
	// after its host, or a parameter named like one.
	secretURL = lazyRegexp(`(?i)://[^/]*@|[^/:][/?].*([${]|[\w=-]{24})|` +
		`[?&][^=&]*(key|token|secret|auth|sig|pass)[^=&]*=`)
)

// wrapRemote returns the changes that turn the entry into a command that starts with line.
func (s *Server) wrapRemote(line []*edit.Node) ([]edit.Change, error) {
	format := s.Client.format
	env := edit.NewTable()
	for name, value := range s.transport.Get(format.envKey()).Members() {
		env.Put(name, value)
	}
	moveToEnv := func(name string, value *edit.Node) string {
		for env.Get(name) != nil {
			name += "_"
		}
		env.Put(name, value)
		return "{{" + name + "}}"
	}
	url := s.transport.Get(s.urlKey)
	if secretURL().MatchString(s.URL) {
		url = edit.NewString(moveToEnv("MCPWALL_URL", url))
	}
	line = append(line, edit.NewString("--url"), url)

	var headers, passed []string
	for name, value := range s.transport.Get(format.headersKey()).Members() {
		if value.Kind() != edit.String {
			return nil, fmt.Errorf("its header %q is not a string", name)
		}
		headers = append(headers, name+": "+moveToEnv("MCPWALL_HEADER_"+strings.Map(variableLetter, name), value))
	}
	for name, variable := range s.transport.Get(codexHeaderVars).Members() {
		headers = append(headers, name+": {{"+variable.Text()+"}}")
		passed = append(passed, variable.Text())
	}
	if variable := s.transport.Get(codexBearer).Text(); variable != "" {
		headers = append(headers, "Authorization: Bearer {{"+variable+"}}")
		passed = append(passed, variable)
	}
	if err := s.checkRemote(headers); err != nil {
		return nil, err
	}
	for _, header := range headers {
		line = append(line, stringNodes("--header", header)...)
	}

	local := map[string]*edit.Node{"command": line[0], "args": edit.NewList(line[1:]...)}
	if format.commandIsList {
		local = map[string]*edit.Node{"command": edit.NewList(line...)}
	}
	for _, key := range typeKeys {
		if s.transport.Get(key) != nil {
			local[key] = edit.NewString(format.stdioType())
		}
	}
	if env.Len() > 0 {
		local[format.envKey()] = env
	}
	if len(passed) > 0 {
		local[codexPassedVars] = edit.NewList(stringNodes(passed...)...)
	}
	return s.setTransport(local, s.urlKey), nil
}

// variableLetter returns what a character becomes in the name of an environment variable.
func variableLetter(r rune) rune {
	if 'a' <= r && r <= 'z' {
		return r - 'a' + 'A'
	} else if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}

// checkRemote returns why mcpwall could not stand in for the client, or nil.
func (s *Server) checkRemote(headers []string) error {
	if len(s.words) > 0 {
		return errors.New("it has both a command and a URL; remove the one that is not used")
	}
	for _, key := range helperKeys {
		if s.transport.Get(key) != nil {
			return fmt.Errorf("its credentials come from %s, which only the client can run", key)
		}
	}
	url := s.inv.Env.Expand(s.URL)
	if strings.HasPrefix(url, "$") || strings.HasPrefix(url, "{") {
		url = "https://unknown" // Only the client knows it.
	}
	scheme, _, _ := strings.Cut(strings.ToLower(url), ":")
	if s.transport.Get("type").Text() == "ws" || scheme != "http" && scheme != "https" {
		return errors.New("it is not reached over HTTP")
	}
	// This is the check that mcpwall makes when it starts, with a digit standing for each unknown value.
	var filled []string
	for _, header := range headers {
		filled = append(filled, anyVariable().ReplaceAllString(header, "1"))
	}
	_, err := endpoint.New(anyVariable().ReplaceAllString(url, "1"), filled)
	return err
}

// transportKeys lists every key that says how a server is reached, in the order of writing.
func (s *Server) transportKeys() []string {
	format := s.Client.format
	keys := slices.Concat(typeKeys, []string{"command", "args", format.envKey(), codexPassedVars},
		format.urlKeys(), []string{format.headersKey(), codexHeaderVars, codexBearer}, signInKeys)
	if s.transport.Get("transport").Kind() != edit.Table {
		keys = append(keys, "transport")
	}
	return keys
}

// setTransport returns the changes that give the entry these transport keys and no others. New keys go
// behind the one named after.
func (s *Server) setTransport(want map[string]*edit.Node, after string) []edit.Change {
	var sets, removals []edit.Change
	for _, key := range s.transportKeys() {
		switch now := s.transport.Get(key); {
		case want[key].Equal(now):
		case want[key] == nil:
			removals = append(removals, edit.Remove(childPath(s.transportPath, key)))
		default:
			sets = append(sets, edit.Set(childPath(s.transportPath, key), want[key], after))
			if now == nil {
				after = key
			}
		}
	}
	return append(sets, removals...)
}

// unwrapRemote takes the URL and headers from the entry as it is now, so that a renewed token is
// kept, and everything else from the entry as it was, if that is known.
func (s *Server) unwrapRemote(original *Server) ([]edit.Change, error) {
	format, remote := s.Client.format, make(map[string]*edit.Node)
	urlKey := format.urlKeys()[0]
	switch {
	case original != nil:
		urlKey = original.urlKey
		for _, key := range original.transportKeys() {
			value := original.transport.Get(key)
			holdsHeaders := (key == format.headersKey() || key == codexHeaderVars) && value.Len() > 0
			if !holdsHeaders && key != codexBearer {
				remote[key] = value
			}
		}
	case format.localOnly:
		return nil, fmt.Errorf("%s cannot reach a remote server by itself", s.Client.Name)
	case format.remoteType != "":
		remote["type"] = edit.NewString(format.remoteType)
		if !format.commandIsList && strings.HasSuffix(s.URL, "/sse") {
			remote["type"] = edit.NewString("sse")
		}
	}

	headers, headerVars := edit.NewTable(), edit.NewTable()
	for _, header := range s.Wrapper.headers {
		name, value, _ := strings.Cut(header, ":")
		value = strings.TrimSpace(value)
		text, ok := s.translateVariables(value)
		variable, written := variableIn(value), flagVariable().FindString(value)
		switch {
		case ok:
			headers.Put(name, edit.NewString(text))
		case format.passesVars && written == value:
			headerVars.Put(name, edit.NewString(variable))
		case format.passesVars && strings.EqualFold(name, "Authorization") && "Bearer "+written == value:
			remote[codexBearer] = edit.NewString(variable)
		default:
			return nil, fmt.Errorf("%s has no way to put the variable %s in a header", s.Client.Name, variable)
		}
	}
	if original == nil || original.URL != s.URL {
		url, ok := s.translateVariables(s.Wrapper.url)
		if !ok {
			return nil, fmt.Errorf("%s has no way to put a variable in a URL", s.Client.Name)
		}
		remote[urlKey] = edit.NewString(url)
	}
	if headers.Len() > 0 {
		remote[format.headersKey()] = headers
	}
	if headerVars.Len() > 0 {
		remote[codexHeaderVars] = headerVars
	}
	return s.setTransport(remote, "command"), nil
}

// variableIn returns the name of the first variable in text.
func variableIn(text string) string {
	return strings.Trim(flagVariable().FindString(text), "${}")
}

// translateVariables rewrites a flag's value for the client: a variable becomes its value in the entry's
// environment, or else the client's own way to write it. It reports false if the client has none.
func (s *Server) translateVariables(text string) (string, bool) {
	format, ok := s.Client.format, true
	text = flagVariable().ReplaceAllStringFunc(text, func(written string) string {
		if value := s.transport.Get(format.envKey(), variableIn(written)); value != nil {
			return value.Text()
		}
		ok = ok && format.variable != ""
		return strings.ReplaceAll(cmp.Or(format.variable, written), "%s", variableIn(written))
	})
	return text, ok
}
