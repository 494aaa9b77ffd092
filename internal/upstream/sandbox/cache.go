package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcpwall/mcpwall/internal/state"
	"github.com/mcpwall/mcpwall/internal/upstream/child"
)

// cacheFor returns the folder that a server keeps between starts. It belongs to one name with one
// package or, where the command names no package, with one command.
func cacheFor(o Options) string {
	identity := o.Command
	if pkg := child.CommandPackage(o.Command); pkg.Exact {
		identity = []string{pkg.Launcher, pkg.Spec}
	}
	digest := sha256.Sum256([]byte(o.Name + "\x00" + strings.Join(identity, "\x00")))
	name := regexp.MustCompile(`[^\w-]+`).ReplaceAllString(o.Name, "_")
	return filepath.Join(resolve(state.Dir(o.Home)), "sandboxes", fmt.Sprintf("%.40s-%x", name, digest[:8]))
}

// prepareCache makes a server's cache, unless it is there. The cache is filled under another name and
// appears whole, so a download never works on files that a server has written. Clients give up on a
// slow start, so the next start goes on with an unfinished download.
func (p process) prepareCache(ctx context.Context, o Options, cache string) error {
	if exists(cache) {
		return nil
	}
	unfinished := cache + ".new"
	return state.LockedContext(ctx, unfinished, func() error {
		if exists(cache) { // Another start of the same server was quicker.
			return nil
		}
		if err := os.MkdirAll(unfinished, 0o700); err != nil {
			return fmt.Errorf("making the sandbox's cache: %w", err)
		}
		if err := p.fillCache(ctx, o, unfinished); err != nil {
			return err
		}
		return os.Rename(unfinished, cache)
	})
}

// Downloads reports whether a package is fetched before its first start, so that its box need not list
// the registry.
func Downloads(pkg child.Package) bool { return pkg.Launcher == "npx" && pkg.Exact }

// fillCache gives a server that npx starts the user's choice of registry, and its package.
func (p process) fillCache(ctx context.Context, o Options, cache string) error {
	pkg := child.CommandPackage(o.Command)
	if pkg.Launcher != "npx" {
		return nil
	}
	npmrc := filepath.Join(o.Home, ".npmrc")
	if err := os.WriteFile(filepath.Join(cache, "npmrc"), registrySettings(npmrc), 0o600); err != nil {
		return err
	}
	if !Downloads(pkg) || installedHere(pkg.Name) {
		return nil
	}
	if !p.bestEffort { // Nothing is downloaded for a server that will not start.
		if err := p.accept(missing(p.network)); err != nil {
			return err
		}
	}
	o.Warn(fmt.Sprintf("downloading %s for its first start in the sandbox", pkg.Spec))
	return p.download(ctx, pkg.Spec, npmrc, cache)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// registrySettings returns the lines of an .npmrc that choose a registry, and none that holds a password.
func registrySettings(npmrc string) []byte {
	text, _ := os.ReadFile(npmrc) // Without the file, npm uses its default.
	lines := regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*((?:@[\w.-]+:)?registry[ \t]*=[^@\r\n]*)\r?$`)
	var settings []byte
	for _, line := range lines.FindAllSubmatch(text, -1) {
		settings = append(append(settings, line[1]...), '\n')
	}
	return settings
}

// installedHere reports whether npx will find a package or its program in the working directory.
func installedHere(name string) bool {
	return exists(filepath.Join("node_modules", name)) || exists(filepath.Join("node_modules", ".bin", name))
}

// download lets npm fetch a package and its dependencies into a new cache, so that a box need not
// list the registry. npm has the network and the user's .npmrc for this, but not the project, and it
// runs nothing of the package. Only the archives are kept: npx unpacks them again inside the box, and
// so install scripts run there.
func (p process) download(ctx context.Context, spec, npmrc, cache string) error {
	output, err := os.Create(filepath.Join(cache, "download.log"))
	if err != nil {
		return err
	}
	defer output.Close()
	unpacked := filepath.Join(cache, "npm", "_npx")
	if err := os.RemoveAll(unpacked); err != nil { // npm would take what an interrupted run left for complete.
		return err
	}

	const nothing = "/usr/bin/true"
	p.args = []string{
		p.args[0], "--yes", "--ignore-scripts", "--git=" + nothing, "--script-shell=" + nothing,
		"--fetch-retries=0", "--userconfig=" + npmrc, "--package=" + spec, "--call=:",
	}
	p.env = privateEnvironment(os.Environ(), func(name string) bool { return name != "NODE_OPTIONS" }, p.temp, cache)
	p.files = p.own.plus(files{read: []string{resolve(npmrc)}, write: []string{cache}})
	p.dir, p.stderr, p.network = p.temp, output, openNetwork
	p.unenforced = func(string) {} // The server's own start says what is not enforced.
	conn, err := launch(p)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { conn.Stop() })()
	_, _ = io.Copy(io.Discard, conn) // This waits for npm, whose status tells how it went.
	if status := conn.Stop(); status != 0 {
		said, _ := os.ReadFile(output.Name())
		return fmt.Errorf("npx could not download %s (exit status %d):\n%.2000s", spec, status, said)
	}
	return os.RemoveAll(unpacked)
}
