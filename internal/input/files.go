package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxFileBytes is the largest input that nodefit reads.
const MaxFileBytes = 256 << 20

// StdinName is how reports name standard input.
const StdinName = "<stdin>"

// Files reads files, folders and "-". A folder with a kustomization gives what that renders.
func Files(paths []string, stdin io.Reader) ([]File, error) {
	c := collector{seen: map[string]bool{}}
	for _, path := range paths {
		if err := c.add(path, stdin); err != nil {
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
				err = fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err)
			}
			return nil, err
		}
	}
	return render(c.files, c.kustomizations)
}

type collector struct {
	files          []found
	kustomizations []string
	seen           map[string]bool
}

// found is a file and its real path, by which two names for it are told to be one.
type found struct {
	File
	path string
}

func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (c *collector) first(path string) bool {
	seen := c.seen[path]
	c.seen[path] = true
	return !seen
}

func (c *collector) add(path string, stdin io.Reader) error {
	if path == "-" {
		if !c.first(path) {
			return nil
		}
		data, err := readLimited(stdin, StdinName, 0)
		c.files = append(c.files, found{File: File{Name: StdinName, Data: data, rendered: true}})
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return c.addFolder(path)
	}
	return c.addFile(path, info, false)
}

func (c *collector) addFolder(folder string) error {
	if !c.first(realPath(folder)) {
		return nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		switch {
		case strings.HasPrefix(entry.Name(), "."), errors.Is(err, fs.ErrNotExist) && !meantAsInput(path, nil):
			err = nil
		case err != nil:
		case info.IsDir():
			err = c.addFolder(path)
		case info.Mode().IsRegular():
			err = c.addFile(path, info, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) addFile(path string, info fs.FileInfo, inFolder bool) error {
	if slices.Contains(kustomizationNames, filepath.Base(path)) {
		c.kustomizations = append(c.kustomizations, filepath.Dir(path))
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if inFolder {
		head := make([]byte, 4096)
		n, _ := file.ReadAt(head, 0)
		if !meantAsInput(path, head[:n]) {
			return nil
		}
	}
	resolved := realPath(path)
	if !c.first(resolved) {
		return nil
	}
	data, err := readLimited(file, path, info.Size())
	c.files = append(c.files, found{File{Name: path, Data: data, rendered: !info.Mode().IsRegular()}, resolved})
	return err
}

func readLimited(r io.Reader, name string, knownSize int64) ([]byte, error) {
	tooLarge := fmt.Errorf("%s: larger than %d MiB, which is the limit for one input", name, MaxFileBytes>>20)
	if knownSize > MaxFileBytes {
		return nil, tooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, knownSize+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r, MaxFileBytes+1)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if buffer.Len() > MaxFileBytes {
		return nil, tooLarge
	}
	return buffer.Bytes(), nil
}
