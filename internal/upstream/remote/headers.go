package remote

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpwall/mcpwall/internal/wire"
)

// The stateless revisions repeat parts of a message in its headers, for gateways to route by. A client
// on stdio sends no headers, so they are derived here.

const (
	annotation      = "x-mcp-header"
	maxParamHeaders = 100 // One tool may have this many.
)

// header returns the headers that a message needs in any session.
func (d *delivery) header() http.Header {
	header := http.Header{"Content-Type": {typeJSON}, "Accept": {typeJSON + ", " + typeEvents}}
	if d.version == "" {
		return header
	}
	maps.Copy(header, d.params)
	header.Set(headerVersion, headerText(d.version))
	if d.Method != "" {
		header.Set("Mcp-Method", headerText(d.Method))
	}
	var name wire.Value
	switch method := d.Method; {
	case method == wire.CallTool || method == wire.GetPrompt:
		name = d.Params.Get("name")
	case method == wire.ReadResource:
		name = d.Params.Get("uri")
	case strings.HasPrefix(method, "tasks/"):
		name = d.Params.Get("taskId")
	}
	if name.Kind() == wire.String {
		header.Set("Mcp-Name", headerText(name.Text()))
	}
	return header
}

// headerText wraps text that a header could not carry unchanged, or that looks wrapped.
func headerText(text string) string {
	const prefix, suffix = "=?base64?", "?="
	unprintable := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	looksWrapped := strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix)
	if unprintable || looksWrapped || strings.TrimSpace(text) != text {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}

// A paramHeaders says which arguments of a tool are repeated in headers.
type paramHeaders struct {
	paths   map[string][]string // It holds the path to the argument of each header.
	invalid error
}

func paramHeadersOf(schema wire.Value) paramHeaders {
	p := paramHeaders{paths: map[string][]string{}}
	p.invalid = p.collect(schema, nil, true)
	return p
}

// collect walks a schema. An annotation is valid only on a property that is reached through
// "properties" alone, where it names exactly one argument.
func (p *paramHeaders) collect(schema wire.Value, path []string, direct bool) error {
	var err error
	for key, value := range schema.Members() {
		switch key {
		case annotation:
			err = p.add(value.Text(), schema.Get("type"), path, direct)
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			for name, inner := range value.Members() {
				if err == nil {
					err = p.collect(inner, append(path, name), direct && key == "properties")
				}
			}
		case "const", "default", "enum", "examples": // These hold data, not schemas.
		default:
			err = p.collect(value, path, false)
		}
		if err != nil {
			return err
		}
	}
	for inner := range schema.Items() {
		if err := p.collect(inner, path, false); err != nil {
			return err
		}
	}
	return nil
}

func (p *paramHeaders) add(name string, kind wire.Value, path []string, direct bool) error {
	header := http.CanonicalHeaderKey("Mcp-Param-" + name)
	switch {
	case !direct || len(path) == 0:
		return errors.New("is not on a plain property")
	case !httpguts.ValidHeaderFieldName(name):
		return errors.New("is not a header name")
	case !slices.Contains([]string{"string", "integer", "boolean"}, kind.Text()):
		return errors.New("is not on a string, integer or boolean")
	case p.paths[header] != nil:
		return errors.New("names one header twice")
	case len(p.paths) == maxParamHeaders:
		return fmt.Errorf("is used more than %d times", maxParamHeaders)
	}
	p.paths[header] = slices.Clone(path)
	return nil
}

func (p paramHeaders) headers(arguments wire.Value) http.Header {
	header := http.Header{}
	for name, path := range p.paths {
		switch value := arguments.Get(path...); value.Kind() {
		case wire.String:
			header.Set(name, headerText(value.Text()))
		case wire.Bool:
			header.Set(name, string(value.Raw()))
		case wire.Number:
			if integer := wire.IDKey(value); integer != "" { // This writes 7.0 as 7.
				header.Set(name, integer)
			}
		default:
		}
	}
	return header
}
