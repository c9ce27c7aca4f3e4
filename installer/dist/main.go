// Command dist builds the release packages. Run it from the project's root.
package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/internal/version"
)

const (
	command = "./daemon/cmd/pillion"
	summary = "Lets an AI agent work in your own browser, and asks you before risky actions"
)

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// release is one run.
type release struct {
	out string
	// prebuilt stands in for every target's program.
	prebuilt  string
	documents []file
	checksums strings.Builder
}

func main() {
	var r release
	flag.StringVar(&r.out, "out", "dist", "the folder to write to")
	flag.StringVar(&r.prebuilt, "binary", "", "pack this `program` and build none")
	targets := flag.String("targets", strings.Join(allTargets, ","), "the systems to build for")
	flag.Parse()
	log.SetFlags(0)
	if err := r.run(strings.Split(*targets, ",")); err != nil {
		log.Fatal("dist: ", err)
	}
}

func (r *release) run(targets []string) error {
	for _, name := range []string{"README.md", "LICENSE"} {
		text, err := os.ReadFile(name)
		if err != nil {
			return fmt.Errorf("%w; run this from the project's root", err)
		}
		r.documents = append(r.documents, file{name, text, 0o644})
	}
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("%q is not one of %s", target, strings.Join(allTargets, ", "))
		}
		system, arch, _ := strings.Cut(target, "/")
		if err := r.pack(system, arch); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	if err := r.packExtension(); err != nil {
		return err
	}
	return files.Write(filepath.Join(r.out, "SHA256SUMS"), []byte(r.checksums.String()), 0o644)
}

func (r *release) pack(system, arch string) error {
	binary, err := r.compile(system, arch)
	if err != nil {
		return err
	}
	program, base := file{"pillion", binary, 0o755}, fmt.Sprintf("pillion_%s_%s_%s", version.Version, system, arch)
	archive, suffix := tarball, ".tar.gz"
	if system == "windows" {
		program.name, archive, suffix = "pillion.exe", zipped, ".zip"
	}
	err = errors.Join(
		r.write(base+suffix, archive, append([]file{program}, r.documents...)),
		r.write(base+".mcpb", zipped, append(bundle(system, program), r.documents...)),
	)
	if err != nil || system != "linux" {
		return err
	}
	contents, err := r.debContents(binary)
	if err != nil {
		return err
	}
	return r.write(fmt.Sprintf("pillion_%s_%s.deb", version.Version, arch), func(f []file) ([]byte, error) { return deb(arch, f) }, contents)
}

func (r *release) compile(system, arch string) ([]byte, error) {
	if r.prebuilt != "" {
		return os.ReadFile(r.prebuilt)
	}
	folder, err := os.MkdirTemp("", "pillion-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	// Only the tray on macOS needs cgo, and only a Mac can build that.
	cgo := map[bool]string{true: "1"}[system == "darwin" && runtime.GOOS == "darwin"]
	path := filepath.Join(folder, "pillion")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, command)
	build.Env, build.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED="+cmp.Or(cgo, "0")), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// packExtension leaves out the manifest's key, which the store refuses.
func (r *release) packExtension() error {
	built, err := extension.Files()
	var manifest map[string]any
	if err = errors.Join(err, json.Unmarshal(built["manifest.json"], &manifest)); err != nil {
		return err
	}
	delete(manifest, "key")
	built["manifest.json"] = indented(manifest)
	var contents []file
	for name, data := range built {
		contents = append(contents, file{name, data, 0o644})
	}
	return r.write(fmt.Sprintf("pillion-extension_%s.zip", version.Version), zipped, contents)
}

func (r *release) write(name string, archive func([]file) ([]byte, error), contents []file) error {
	slices.SortFunc(contents, func(a, b file) int { return strings.Compare(a.name, b.name) })
	data, err := archive(contents)
	if err != nil {
		return err
	}
	fmt.Fprintf(&r.checksums, "%x  %s\n", sha256.Sum256(data), name)
	fmt.Printf("%6.1f MB  %s\n", float64(len(data))/1e6, filepath.Join(r.out, name))
	return files.Write(filepath.Join(r.out, name), data, 0o644)
}
