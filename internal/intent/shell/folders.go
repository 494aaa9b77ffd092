package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/shell/programs"
	"github.com/mcpwall/mcpwall/internal/intent/shell/value"
)

// A folder that is sent or served gives away the files in it, which no word of the command names.
// So it is listed, and the files whose names suggest a secret are picked out.

// A sentFolder is a folder, with the patterns of what is left out of it.
type sentFolder struct {
	path     value.Value
	excluded []value.Value
}

var (
	secretNames = strings.Fields(`.env .env.* .env-* .env_* *.env .envrc .dev.vars .netrc .pgpass .pypirc
		.git-credentials .vault-token id_rsa* id_dsa id_ecdsa* id_ed25519* *.key *key.pem *priv*.pem *.p12 *.pfx *.p8
		*.jks *.keystore *.ppk *.kdbx credentials credentials.json client_secret_*.json
		*service[-_]account*.json *-adminsdk-*.json serviceaccountkey.json kubeconfig *.kubeconfig *.tfstate
		*.tfstate.backup secrets.toml .*_history`)
	harmlessNames = strings.Fields(`*example* *sample* *template* *.dist *.pub *pub*.pem *.md *.js *.ts *.go *.py go.env
		debug.keystore`)
	// Keys in these folders are made for tests.
	testFolders = strings.Fields(`test tests testdata fixtures __fixtures__`)
)

// pack follows a file or folder that goes into an archive.
func (w *walker) pack(c *command, folder value.Value) {
	w.readOperand(c, folder, Path{Access: item.Read, Tree: true})
	c.inputs = append(c.inputs, value.UnknownFrom(value.Archive))
	excluded := c.excluded
	if at := slices.Index(c.Words, value.Of("-x")); at >= 0 && c.Command.Program == "zip" { // It takes a list.
		excluded = c.Words[at+1:]
	}
	if w.remote == nil {
		w.packed = append(w.packed, sentFolder{w.absolute(folder), excluded})
	}
}

// reportSecretFiles reports as read the files in a sent folder that may hold secrets. The rules
// decide whether they do.
func (w *walker) reportSecretFiles(folder sentFolder) {
	for _, file := range w.secretFiles(folder) {
		w.touchWithoutOwner(file, Path{Access: item.Read})
	}
}

// serve records that a command serves a folder with secrets to other machines.
func (w *walker) serve(c *command) {
	if !c.Has(programs.Serves) || !c.bind.IsEmpty() && isLocalOnly(c.bind.String()) || w.remote != nil {
		return
	}
	folder := w.absolute(cmp.Or(c.served, currentDir))
	if folder.HasUnknown() || len(w.secretFiles(sentFolder{path: folder})) > 0 {
		w.addEffectsOf(c, item.Publish)
	}
}

// isLocalOnly reports whether only this machine can reach a server that listens on address.
func isLocalOnly(address string) bool {
	listensEverywhere := strings.Contains(address, "0.0.0.0") || address[0] == ':' && address != "::1"
	return IsLoopback(address) && !listensEverywhere
}

func (w *walker) secretFiles(folder sentFolder) (files []value.Value) {
	pending := []value.Value{folder.path}
	if folder.path.IsGlob() {
		pending = w.glob(folder.path, false)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, entry := range w.listDir(pending[0]).entries {
			name := entry.Name()
			w.SpendBytes(len(name))
			isCandidate := !entry.IsDir() && isSecretName(name) ||
				entry.IsDir() && name != ".git" && !isMadeAgain(name) && !slices.Contains(testFolders, name)
			if !isCandidate {
				continue
			}
			file := pending[0].TrimSuffix("/").Append("/" + name)
			switch {
			case w.isExcluded(folder, file):
			case entry.IsDir():
				pending = append(pending, file)
			default:
				files = append(files, file)
			}
		}
	}
	return files
}

func isSecretName(name string) bool {
	name = strings.ToLower(name)
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}
	return !slices.ContainsFunc(harmlessNames, matches) && slices.ContainsFunc(secretNames, matches)
}

// isExcluded reports whether a pattern matches a file's name, or its path from the folder.
func (w *walker) isExcluded(folder sentFolder, file value.Value) bool {
	relative := file.TrimPrefix(folder.path.String()).TrimPrefix("/").String()
	return slices.ContainsFunc(folder.excluded, func(excluded value.Value) bool {
		w.SpendBytes(excluded.Len() * len(relative))
		pattern := excluded.TrimPrefix("./").TrimPrefix("**/").TrimPrefix("*/").TrimSuffix("/*").Trim("/").String()
		matchesName, _ := path.Match(pattern, path.Base(relative))
		matchesPath, _ := path.Match(pattern, relative)
		return matchesName || matchesPath
	})
}
