package intent

import (
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent/item"
	"github.com/mcpwall/mcpwall/internal/intent/sql"
)

// A Role is what a policy's `tools:` entry says that an argument is: a path, under the name of its
// access, or one of otherRoles.
type Role string

// otherRoles lists the roles that are not a path's access, with the kind of argument that each makes.
var otherRoles = []struct {
	name Role
	kind kind
}{
	{"command", commandKind}, {"url", urlKind}, {"code", codeKind}, {"text", textKind},
	{Role(sql.AnyDialect), sqlKind}, {Role(sql.Postgres), sqlKind}, {Role(sql.MySQL), sqlKind},
	{Role(sql.SQLite), sqlKind}, {Role(sql.TSQL), sqlKind},
}

// RoleNames lists the roles as policies spell them.
var RoleNames = func() []string {
	names := slices.Clone(item.AccessNames)
	for _, role := range otherRoles {
		names = append(names, string(role.name))
	}
	return names
}()

// ParseRole returns the role that a policy calls name.
func ParseRole(name string) (Role, bool) { return Role(name), slices.Contains(RoleNames, name) }

func (r Role) argument() argument {
	for _, other := range otherRoles {
		if other.name == r {
			return argument{kind: other.kind, declared: true, dialect: sql.Dialect(r)}
		}
	}
	access, _ := item.ParseAccess(string(r))
	return pathWith(access)
}

// declaredArgument returns the argument called name, if the policy gives it a role.
func declaredArgument(name string, roles map[string]Role) (argument, bool) {
	if role, ok := roles[name]; ok {
		return role.argument(), true
	}
	for declared, role := range roles {
		// Another letter case may reach the same parameter, but must not switch checks off.
		if a := role.argument(); a.kind != textKind && strings.EqualFold(declared, name) {
			return a, true
		}
	}
	return argument{}, false
}

// pathWith returns an argument that is known to be a path on this machine, with the given access.
func pathWith(access item.Access) argument {
	return argument{kind: pathKind, declared: true, access: access}
}
