package setup

import (
	"errors"
	"io/fs"
	"os"

	"github.com/mcpwall/mcpwall/internal/policy/config"
	"github.com/mcpwall/mcpwall/internal/policy/load"
	"github.com/mcpwall/mcpwall/internal/setup/clients"
	"github.com/mcpwall/mcpwall/internal/setup/edit"
)

// A PolicyFile is one of the user's policy files, as it was read.
type PolicyFile struct {
	Path   string
	Exists bool

	text string
}

func readPolicyFile(path string) (PolicyFile, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return PolicyFile{Path: path}, nil
	}
	return PolicyFile{Path: path, Exists: true, text: string(text)}, err
}

// GlobalPolicy reads the user's config.yml.
func (m *Machine) GlobalPolicy() (PolicyFile, error) {
	return readPolicyFile(load.GlobalFile(m.Env.Home))
}

// planAddition returns the change that appends the lists of doc to a policy file, and keeps its other bytes.
// A file that is not there yet starts with the pack that stood in for it.
func planAddition(path string, doc *config.Document) (clients.Rewrite, error) {
	f, err := readPolicyFile(path)
	if err != nil {
		return clients.Rewrite{}, err
	}
	text := f.text
	if !f.Exists {
		text = "version: 1\nextends: [" + load.DefaultPack + "]\n"
	}
	text, err = appendEach(text, "servers", doc.Servers)
	if err != nil {
		return clients.Rewrite{}, err
	}
	text, err = appendEach(text, "exceptions", doc.Exceptions)
	if err != nil {
		return clients.Rewrite{}, err
	}
	text, err = appendEach(text, "rules", doc.Rules)
	if err != nil {
		return clients.Rewrite{}, err
	}
	_, err = config.Parse(path, []byte(text))
	return clients.Rewrite{File: path, Before: f.text, After: text}, err
}

func appendEach[T config.Server | config.Exception | config.Rule](text, key string, items []T) (string, error) {
	for _, item := range items {
		itemText, err := config.YAML(item)
		if err != nil {
			return "", err
		}
		text, err = edit.AppendYAML(text, key, itemText)
		if err != nil {
			return "", err
		}
	}
	return text, nil
}
