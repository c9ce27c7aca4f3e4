package visual

import (
	"bytes"
	"image"
	_ "image/jpeg" // Screenshots are saved as JPEG or PNG.
	_ "image/png"
	"io"
	"os"
	"path/filepath"

	"github.com/pillion-mcp/pillion/protocol"
)

// Limits on the picture to look for.
const (
	maxFileBytes = 10 << 20
	maxSide      = 4096
)

// folders says where a picture may come from.
type folders struct {
	output string
	// upload is the gate's check of a path in policy.upload_dirs.
	upload func(path string) (string, error)
}

// open finds a name in the output folder or else in the upload folders. Links may not lead out of them.
func (f folders) open(name string) (io.ReadCloser, error) {
	inner := name
	if relative, err := filepath.Rel(f.output, name); err == nil && filepath.IsAbs(name) {
		inner = relative
	}
	if filepath.IsLocal(inner) {
		if info, err := os.Stat(filepath.Join(f.output, inner)); err == nil && info.Mode().IsRegular() {
			return os.OpenInRoot(f.output, inner)
		}
	}
	path, err := f.upload(name)
	if err == nil {
		return os.Open(path)
	}
	return nil, protocol.Errorf(protocol.CodeBadArgument,
		"There is no picture %.200q in the output folder or in policy.upload_dirs, the only places that visual: reads. Save one with browser_take_screenshot, a target and a filename.", name)
}

// load reads the picture to look for, and refuses one that cannot be matched.
func (f folders) load(name string) (*image.RGBA, error) {
	bad := func(why string, args ...any) (*image.RGBA, error) {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "The picture %.200q "+why, append([]any{name}, args...)...)
	}
	if name == "" {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "Name a picture, such as visual:button.png.")
	}
	file, err := f.open(name)
	if code := protocol.CodeOf(err); code == protocol.CodeInternal {
		return bad("cannot be read (%v). Put the file itself in the output folder.", err)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return bad("cannot be read: %v.", err)
	}
	if len(data) > maxFileBytes {
		return bad("is over the limit of %d MiB. Crop it to the element.", maxFileBytes>>20)
	}
	if header, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && max(header.Width, header.Height) > maxSide {
		return bad("is over the limit of %d pixels a side. Crop it to the element.", maxSide)
	}
	picture, err := decode(data)
	switch {
	case err != nil:
		return bad("is not a whole PNG or JPEG file. Save it again as one.")
	case min(picture.Rect.Dx(), picture.Rect.Dy()) < minSide:
		return bad("is under %d pixels a side. Crop it less tightly.", minSide)
	case brightness(picture).template(picture.Rect.Inset(1)).isFlat():
		return bad("has no pattern to match. Use color:#RRGGBB, or include the element's edges.")
	}
	return picture, nil
}

func decode(data []byte) (*image.RGBA, error) {
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return opaque(picture), nil
}
