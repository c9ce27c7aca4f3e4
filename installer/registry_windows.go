package installer

import (
	"strings"

	"golang.org/x/sys/windows/registry"
)

// readRegistry does not use reg.exe, which answers in the console's code page and would garble a path.
func readRegistry(key, name string) string {
	opened, err := registry.OpenKey(registry.CURRENT_USER, strings.TrimPrefix(key, `HKCU\`), registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer func() { _ = opened.Close() }()
	value, _, _ := opened.GetStringValue(name)
	return value
}
