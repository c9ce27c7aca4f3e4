package manifest

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
)

// The permissions. Those that end in a colon are followed by a name, a host or a folder.
const (
	CallTools    = "tools:"
	Intercept    = "intercept:"
	Events       = "events:"
	Fetch        = "fetch:"
	ReadFiles    = "files:read:"
	WriteFiles   = "files:write:"
	Secrets      = "secrets:"
	PageScript   = "page-script"
	Route        = "route"
	Trajectories = "trajectories"
)

// Access is what a plugin asks for, or what the user has granted it.
type Access struct {
	Permissions []string `json:"permissions"`
	// Sites narrows page access to these hosts and their subdomains. Empty means every site.
	Sites []string `json:"sites"`
}

type permissionKind struct {
	prefix string
	// clean checks and normalises what follows the prefix. It is nil where nothing follows.
	clean func(string) (string, error)
	// meaning is shown to the user, with what follows the prefix in place of %s.
	meaning string
}

func permissionKinds() []permissionKind {
	return []permissionKind{
		{CallTools, cleanPattern, "call %s in your browser"},
		{Intercept, cleanPattern, "see, change and refuse every client's calls of %s"},
		{Events, cleanPattern, "be told of %s, with addresses, arguments and replies"},
		{Fetch, cleanEndpoint, "send data to and read from %s"},
		{ReadFiles, cleanFolder, "read the files in %s"},
		{WriteFiles, cleanFolder, "write and replace files in %s"},
		{Secrets, cleanSecret, "read and type your secret %s"},
		{PageScript, nil, "run its own scripts in pages where you are logged in"},
		{Route, nil, "answer HTTP requests from clients that hold a Pillion token"},
		{Trajectories, nil, "receive the record of each task, with its screenshots"},
	}
}

func cleanPermission(permission string) (string, error) {
	permission = strings.TrimSpace(permission)
	for _, kind := range permissionKinds() {
		if len(permission) < len(kind.prefix) || !strings.EqualFold(permission[:len(kind.prefix)], kind.prefix) {
			continue
		}
		rest := strings.TrimSpace(permission[len(kind.prefix):])
		if kind.clean != nil {
			rest, err := kind.clean(rest)
			return kind.prefix + rest, err
		}
		if rest == "" {
			return kind.prefix, nil
		}
	}
	return "", errors.New("use tools:NAME, intercept:NAME, events:NAME, fetch:HOST, files:read:DIR, files:write:DIR, secrets:NAME, page-script, route or trajectories")
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789_-.:"

func cleanPattern(pattern string) (string, error) {
	pattern = strings.ToLower(pattern)
	if pattern == "" || strings.Trim(strings.TrimSuffix(pattern, "*"), nameCharacters) != "" {
		return "", errors.New("give a name, the start of one followed by *, or * alone")
	}
	return pattern, nil
}

func cleanSecret(name string) (string, error) {
	if name == "" || strings.Trim(strings.ToLower(name), nameCharacters) != "" {
		return "", errors.New("give the name of one secret")
	}
	return strings.ToLower(name), nil
}

func cleanFolder(folder string) (string, error) {
	if !filepath.IsAbs(ExpandHome(folder)) {
		return "", errors.New("give a full path, or one that starts with ~/")
	}
	// What the user reads must be what they grant.
	if slices.Contains(strings.Split(filepath.ToSlash(folder), "/"), "..") {
		return "", errors.New("give the path without ..")
	}
	return filepath.ToSlash(filepath.Clean(folder)), nil
}

// ExpandHome puts the user's home folder in place of a leading ~.
func ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	return path
}

func cleanHost(host string) (string, error) {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.String(), nil
	}
	ascii, err := idna.Lookup.ToASCII(host)
	if ascii = strings.TrimRight(ascii, "."); err != nil || ascii == "" {
		return "", errors.New("give a host such as example.com, with no scheme or path")
	}
	return ascii, nil
}

// cleanEndpoint takes a host, with "*." before it for its subdomains and ":PORT" after it for one port.
func cleanEndpoint(endpoint string) (string, error) {
	host, port := splitEndpoint(endpoint)
	host, subdomains := strings.CutPrefix(host, "*.")
	host, err := cleanHost(host)
	if subdomains {
		if _, notIP := netip.ParseAddr(host); notIP == nil || strings.Trim(host, "0123456789.") == "" {
			err = errors.New("put *. only before a domain name")
		}
		host = "*." + host
	}
	if port == "" || err != nil {
		return host, err
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("give a host such as example.com or localhost:8080, with no scheme or path")
	}
	return net.JoinHostPort(host, port), nil
}

func splitEndpoint(endpoint string) (host, port string) {
	if host, port, err := net.SplitHostPort(endpoint); err == nil {
		return host, port
	}
	return endpoint, ""
}

func (a *Access) clean() (err error) {
	for i, permission := range a.Permissions {
		if a.Permissions[i], err = cleanPermission(permission); err != nil {
			return fmt.Errorf("permissions: %.80q is not a permission; %w", permission, err)
		}
	}
	for i, site := range a.Sites {
		if a.Sites[i], err = cleanHost(strings.TrimPrefix(strings.TrimSpace(site), "*.")); err != nil {
			return fmt.Errorf("sites: %.80q is not a host; %w", site, err)
		}
	}
	if len(a.Sites) > 0 && a.Has(Trajectories) {
		return errors.New("sites cannot narrow the trajectories permission, because a task may cross sites; remove one of them")
	}
	return nil
}

// Has reports whether the list holds just this permission.
func (a Access) Has(permission string) bool { return slices.Contains(a.Permissions, permission) }

// Values returns what follows the prefix in each permission of one kind.
func (a Access) Values(prefix string) (values []string) {
	for _, permission := range a.Permissions {
		if value, ok := strings.CutPrefix(permission, prefix); ok {
			values = append(values, value)
		}
	}
	return values
}

// Allows reports whether a permission of one kind covers a tool's or an event's name.
func (a Access) Allows(prefix, name string) bool { return Matches(a.Values(prefix), name) }

// Matches reports whether a pattern equals the name or, ending in *, starts it.
func Matches(patterns []string, name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		start, open := strings.CutSuffix(strings.ToLower(pattern), "*")
		return name == start || open && strings.HasPrefix(name, start)
	})
}

// AllowsFetch reports whether a fetch permission covers a host and port.
func (a Access) AllowsFetch(host, port string) bool {
	host, err := cleanHost(host)
	return err == nil && slices.ContainsFunc(a.Values(Fetch), func(endpoint string) bool {
		granted, onlyPort := splitEndpoint(endpoint)
		parent, subdomains := strings.CutPrefix(granted, "*")
		return (onlyPort == "" || onlyPort == port) && (host == granted || subdomains && strings.HasSuffix(host, parent))
	})
}

// OnSites reports whether an address, as a browser reads it, is on one of the allowed or a subdomain of one.
func OnSites(allowed []string, address string) bool {
	return slices.ContainsFunc(allowed, func(site string) bool { return sites.OnSite(address, origin(site)) })
}

func origin(host string) string { return "https://" + net.JoinHostPort(host, "443") }

// CoversURL reports whether the plugin's sites include an address.
func (a Access) CoversURL(address string) bool {
	return len(a.Sites) == 0 || OnSites(a.Sites, address)
}

// NotGranted describes each permission and site in a that granted lacks, for the user to decide on.
func (a Access) NotGranted(granted Access) (lines []string) {
	for _, permission := range a.Permissions {
		if !granted.Has(permission) {
			lines = append(lines, fmt.Sprintf("%s (%s)", permission, explain(permission)))
		}
	}
	if len(granted.Sites) > 0 && len(a.Sites) == 0 {
		lines = append(lines, "every site (it was limited to "+strings.Join(granted.Sites, ", ")+")")
	}
	for _, site := range a.Sites {
		if len(granted.Sites) > 0 && !OnSites(granted.Sites, origin(site)) {
			lines = append(lines, "the site "+site)
		}
	}
	return lines
}

func explain(permission string) string {
	kinds := permissionKinds()
	if permission == CallTools+"browser_evaluate" {
		permission = PageScript
	}
	kind := kinds[slices.IndexFunc(kinds, func(k permissionKind) bool { return strings.HasPrefix(permission, k.prefix) })]
	subject := strings.TrimPrefix(permission, kind.prefix)
	seesCalls := kind.prefix == Events && Matches([]string{subject}, "tool:before")
	switch {
	case subject == "*" && kind.prefix == Events:
		subject = "every event"
	case subject == "*":
		subject = "any tool"
	}
	meaning := strings.Replace(kind.meaning, "%s", subject, 1)
	if seesCalls {
		meaning += ", and refuse calls"
	}
	return meaning
}
