// Package version holds Pillion's release number.
package version

// Version is the release, as MAJOR.MINOR.PATCH. A release build may set it with the linker's -X flag.
var Version = "0.1.0"
