package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/pillion-mcp/pillion/internal/files"
)

// Load reads the home's config.toml. A missing file gives the defaults.
func Load(home Home) (*Config, error) {
	text, err := files.ReadText(home.ConfigFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	config, _, err := loadText(home, string(text))
	return config, err
}

func loadText(home Home, text string) (*Config, *document, error) {
	config := Default()
	doc, err := decodeText(home.ConfigFile(), text, config)
	if err == nil {
		err = errors.Join(config.checkValues(doc), config.normalise(doc, home))
	}
	if err != nil {
		return nil, nil, err
	}
	return config, doc, nil
}

func (c *Config) checkValues(doc *document) error {
	c.LogLevel, c.Policy.Approvals = strings.ToLower(c.LogLevel), strings.ToLower(c.Policy.Approvals)
	var problems []error
	require := func(holds bool, key string, value any, fix string) {
		if !holds {
			problems = append(problems, doc.errorAt(strings.Split(key, "."), "%s is %.40q; %s", key, fmt.Sprint(value), fix))
		}
	}
	require(c.Version == 1, "version", c.Version, "this Pillion reads version 1, so update Pillion or remove the line")
	require(c.Port >= 0 && c.Port <= 65535, "port", c.Port, "use 1 to 65535, or 0 for any free port")
	require(slices.Contains([]string{"debug", "info", "warn", "error"}, c.LogLevel), "log_level", c.LogLevel, `use "debug", "info", "warn" or "error"`)
	require(slices.Contains([]string{ApprovalsOff, ApprovalsRisky, ApprovalsWrites, ApprovalsSites}, c.Policy.Approvals), "policy.approvals", c.Policy.Approvals, `use "off", "risky", "writes" or "sites"`)
	require(c.Tasks.MaxTurns > 0, "tasks.max_turns", c.Tasks.MaxTurns, "use 1 or more")
	require(c.Tasks.RecordMB >= 0 && c.Tasks.RecordMB <= 1e9, "tasks.record_mb", c.Tasks.RecordMB, "use a number of megabytes, or 0 for no limit")
	require(c.RateLimit.Calls >= 0, "rate_limit.calls", c.RateLimit.Calls, "use 1 or more, or 0 for no limit")
	require(c.RateLimit.Per.Duration > 0, "rate_limit.per", c.RateLimit.Per, `use a length of time like "1m"`)
	require(c.Cache.Size >= 0, "cache.size", c.Cache.Size, "use 0 or more")
	require(c.Visual.Threshold > 0 && c.Visual.Threshold <= 1, "visual.threshold", c.Visual.Threshold, "use a number above 0 and up to 1")
	return errors.Join(problems...)
}

func (c *Config) normalise(doc *document, home Home) error {
	var problems []error
	rewrite := func(key string, values []string, clean func(string) (string, error)) []string {
		var cleaned []string
		for _, value := range values {
			result, err := clean(value)
			if err != nil {
				problems = append(problems, doc.errorAt(strings.Split(key, "."), "%s: %v", key, err))
			}
			cleaned = append(cleaned, result)
		}
		return cleaned
	}
	folder := func(path string) (string, error) { return expandFolder(path, home.Settings) }
	c.Policy.Allow = rewrite("policy.allow", c.Policy.Allow, NormalHost)
	c.Policy.ReadOnly = rewrite("policy.read_only", c.Policy.ReadOnly, NormalHost)
	c.Policy.Deny = rewrite("policy.deny", c.Policy.Deny, NormalHost)
	if _, err := os.UserHomeDir(); err != nil && slices.Equal(c.Policy.UploadDirs, Default().Policy.UploadDirs) {
		c.Policy.UploadDirs = nil // A container may have no home folder, and then it has no Downloads.
	}
	c.Policy.UploadDirs = rewrite("policy.upload_dirs", c.Policy.UploadDirs, folder)
	c.Plugins.Directory = rewrite("plugins.directory", []string{cmp.Or(c.Plugins.Directory, home.Plugins())}, folder)[0]
	return errors.Join(problems...)
}

var errNotHost = errors.New("is not a host name")

// NormalHost turns a site as people write it (Example.com, *.example.com, https://bücher.de/) into the
// lower-case ASCII host that a browser reports. Rules cover whole hosts, so a path or a port is refused.
func NormalHost(site string) (string, error) {
	text := strings.TrimSpace(site)
	if _, rest, hasScheme := strings.Cut(text, "://"); hasScheme {
		text = rest
	}
	text = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(text, "/*"), "*."), ".")
	if address, err := netip.ParseAddr(strings.Trim(text, "[]/")); err == nil {
		return address.String(), nil
	}
	notHost := fmt.Errorf(`%.80q %w; write each site by itself, like ["example.com", "example.org"]`, site, errNotHost)
	parsed, err := url.Parse("//" + text)
	if err != nil || parsed.User != nil || !utf8.ValidString(parsed.Host) {
		return "", notHost
	}
	profile := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	host, err := profile.ToASCII(strings.TrimSuffix(parsed.Hostname(), "."))
	if err != nil || slices.Contains(strings.Split(host, "."), "") || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return "", notHost
	}
	if strings.Trim(parsed.Path, "/")+parsed.Port()+parsed.RawQuery != "" {
		return "", fmt.Errorf("%.80q has a path or a port, and a rule covers a whole host; write %q", site, host)
	}
	return host, nil
}

// expandFolder makes a folder absolute: ~ and $HOME are the user's home, and a relative path starts at base.
func expandFolder(path, base string) (string, error) {
	if path == "" {
		return "", errors.New("a folder has no name; write [] for no folders")
	}
	if strings.ContainsFunc(path, unicode.IsControl) {
		return "", fmt.Errorf(`in %.80q a \ was read as an escape; put the path in single quotes, like 'C:\temp'`, path)
	}
	for _, prefix := range []string{"~", "$HOME", "${HOME}", "%USERPROFILE%"} {
		if rest, found := strings.CutPrefix(path, prefix); found && (rest == "" || os.IsPathSeparator(rest[0])) {
			userHome, err := os.UserHomeDir()
			if err != nil {
				return "", fmt.Errorf("cannot expand %q (%w); write the full path", path, err)
			}
			return filepath.Join(userHome, rest), nil
		}
	}
	if !filepath.IsAbs(path) {
		return filepath.Join(base, path), nil
	}
	return filepath.Clean(path), nil
}
