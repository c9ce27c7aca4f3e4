package control

import "os"

// privateTempFolder is the user's own on Windows.
func privateTempFolder() (string, error) { return os.TempDir(), nil }
