//go:build !windows

package installer

func readRegistry(_, _ string) string { return "" }
