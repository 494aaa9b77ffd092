package setup

import (
	"fmt"
	"os"
	"strings"

	"github.com/mcpwall/mcpwall/internal/setup/clients"
	"github.com/mcpwall/mcpwall/internal/upstream/remote/endpoint"
	"github.com/mcpwall/mcpwall/internal/upstream/remote/oauth"
)

// FindRemote returns the one remote server that a user means by a URL or a name.
func FindRemote(home, target string, warn func(string)) (server *endpoint.Endpoint, err error) {
	urls := []string{target}
	if !strings.ContainsAny(target, "{?") && !strings.Contains(target, "://") {
		urls = urlsNamed(home, target, warn)
	}
	different := map[string]bool{}
	for _, address := range urls {
		server, err = endpoint.New(address, nil)
		if err != nil {
			return nil, err
		}
		different[strings.TrimSuffix(server.URL().String(), "/")] = true
	}
	switch len(different) {
	case 0:
		return nil, fmt.Errorf("no remote server is named %q; "+
			"mcpwall status lists the names, or give the URL, starting with https://", target)
	case 1:
		return server, nil
	}
	return nil, fmt.Errorf("%d different remote servers are named %q; give the URL instead", len(different), target)
}

// urlsNamed prefers what a running proxy noted to the clients' files: it has the variables filled
// in as the client had them, and is the server whose error sent the user here.
func urlsNamed(home, name string, warn func(string)) []string {
	urls, err := oauth.Named(home, name)
	if err != nil {
		warn(err.Error())
	}
	if urls != nil {
		return urls
	}
	project, _ := os.Getwd() // Without it, only the user's own files are searched.
	env := clients.Here(home, project)
	for _, server := range clients.Find(env).Named(name) {
		if server.Kind == clients.Remote {
			urls = append(urls, env.Expand(server.URL))
		}
	}
	return urls
}
