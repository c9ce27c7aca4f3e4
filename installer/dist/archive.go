package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"time"
)

// file is one member of an archive.
type file struct {
	name string
	data []byte
	mode fs.FileMode
}

// epoch dates every member, so that the same sources give the same archive.
var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func zipped(contents []file) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range contents {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(f.mode)
		member, err := archive.CreateHeader(header)
		if err == nil {
			_, err = member.Write(f.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// tarball lists each folder before its files, as dpkg requires.
func tarball(contents []file) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressor)
	listed := map[string]bool{".": true}
	var list func(folder string) error
	list = func(folder string) error {
		if listed[folder] {
			return nil
		}
		listed[folder] = true
		return errors.Join(list(path.Dir(folder)), archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: folder + "/", Mode: 0o755, ModTime: epoch}))
	}
	for _, f := range contents {
		err := errors.Join(list(path.Dir(f.name)), archive.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.data)), Mode: int64(f.mode), ModTime: epoch}))
		if err == nil {
			_, err = archive.Write(f.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	return out.Bytes(), err
}
