package clients

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Clients skip hooks without a word, each for its own reasons. The functions here return such a
// reason in words that follow "switched off by", or "" if there is none.

func claudeCodeHooksOff(h *Hooks) string {
	return h.settingIs(true, "disableAllHooks", claudeCodeSettings...)
}

func copilotHooksOff(h *Hooks) string {
	if h.file.doc.Root.Get("disableAllHooks").Is(true) {
		return "disableAllHooks in " + h.inv.Env.Short(h.File)
	}
	return h.settingIs(true, "disableAllHooks", copilotSettings...)
}

// settingIs names a setting and its file, if the last of the files that has it gives it this value.
func (h *Hooks) settingIs(value bool, key string, files ...string) string {
	for _, file := range slices.Backward(files) {
		switch setting := h.inv.root(file).Get(strings.Split(key, ".")...); {
		case setting.Is(value):
			return h.settingIn(key, file)
		case setting != nil:
			return ""
		}
	}
	return ""
}

func (h *Hooks) settingIn(key, file string) string {
	return key + " in " + h.inv.Env.Short(h.inv.Env.locate(file)[0])
}

func codexHooksOff(h *Hooks) string {
	feature := cmp.Or(
		h.settingIs(false, "features.hooks", codexSettings...),
		h.settingIs(false, "features.codex_hooks", codexSettings...),
	)
	if feature != "" {
		return feature
	}
	states := h.inv.root(codexSettings[0]).Get("hooks", "state")
	for _, event := range h.layout.events {
		found := h.handlerFor(event)
		if found == nil {
			continue
		}
		// Codex knows a hook by its file, its event, its group's position and its own.
		eventName := codexEventNames[event.name]
		position := ":" + eventName + ":" + found.path[2] + ":" + found.path[4]
		state := cmp.Or(states.Get(h.File+position), states.Get(h.file.target+position))
		switch {
		case state.Get("enabled").Is(false):
			return h.settingIn("hooks.state", codexSettings[0])
		case state.Get("trusted_hash").Text() != codexHookHash(eventName, found):
			return "their state in its /hooks screen, where they are not trusted yet"
		}
	}
	return ""
}

var codexEventNames = map[string]string{"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use"}

// codexHookHash returns the hash by which Codex sees that a hook has not changed since it was
// trusted. It is taken over compact JSON with sorted keys and with the defaults filled in.
func codexHookHash(eventName string, found *handler) string {
	text := func(key, value string) string {
		if value == "" {
			return ""
		}
		quoted, _ := jsontext.AppendQuote(nil, value) // Invalid UTF-8 only gives another hash.
		return `,"` + key + `":` + string(quoted)
	}
	handler := `{"async":false` + text("command", found.node.Get("command").Text()) +
		text("statusMessage", found.node.Get("statusMessage").Text()) +
		`,"timeout":` + cmp.Or(found.node.Get("timeout").ScalarText(), "600") + `,"type":"command"}`
	group := `{"event_name":"` + eventName + `","hooks":[` + handler + `]` + text("matcher", found.matcher) + `}`
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(group)))
}

func geminiHooksOff(h *Hooks) string {
	if setting := h.settingIs(false, "hooksConfig.enabled", geminiSettings...); setting != "" {
		return setting
	}
	for _, file := range geminiSettings {
		for _, disabled := range h.inv.root(file).Get("hooksConfig", "disabled").Items() {
			// A hook without a name is known by its command.
			if slices.ContainsFunc(h.handlers, func(found handler) bool {
				return disabled.Text() == cmp.Or(found.node.Get("name").Text(), found.node.Get("command").Text())
			}) {
				return h.settingIn("hooksConfig.disabled", file)
			}
		}
	}
	return geminiExtensionOff(h)
}

// geminiExtensionOff looks at the extension, whose hooks are the only ones in an untrusted folder.
// Any folder may be one, so the answer does not depend on the project.
func geminiExtensionOff(h *Hooks) string {
	const where = ", for folders that are not trusted"
	security := h.inv.root(geminiSettings[0]).Get("security")
	if security.Get("folderTrust", "enabled").Is(false) {
		return ""
	}
	if security.Get("allowedExtensions").Len() > 0 {
		return h.settingIn("security.allowedExtensions", geminiSettings[0]) + where
	}
	enablement := inHome(geminiHome, "extensions/extension-enablement.json")
	for _, folder := range h.inv.root(enablement).Get(programName, "overrides").Items() {
		if strings.HasPrefix(folder.Text(), "!") {
			return h.settingIn("the entry for "+programName, enablement) + where
		}
	}
	return ""
}
