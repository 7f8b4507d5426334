package arm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Save writes a snapshot to a folder, so that it holds either the old snapshot or the whole new one. Other files in
// the folder are kept.
func (f *Fetched) Save(folder string) error {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	existed, isSnapshot := err == nil, slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == recordName })
	var others []string
	for _, entry := range entries {
		ours := entry.Name() == recordName || slices.Contains(Parts, strings.TrimSuffix(entry.Name(), ".json")) && !entry.IsDir()
		if ours && !isSnapshot {
			return fmt.Errorf("%s is not a snapshot, and its %s would be overwritten; choose another folder", folder, entry.Name())
		} else if !ours {
			others = append(others, entry.Name())
		}
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(folder), ".nodefit-snapshot-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }() // it holds only our own files
	fresh, files := filepath.Join(staging, "new"), f.Files()
	err = os.Mkdir(fresh, 0o755)
	for _, file := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(fresh, path.Base(file.Name)), file.Data, 0o644))
	}
	here, _ := os.Getwd()
	switch {
	case err != nil:
		return err
	case !existed:
		return os.Rename(fresh, folder)
	case len(others) == 0 && here != folder:
		old := filepath.Join(staging, "old")
		if err := os.Rename(folder, old); err != nil {
			return err
		}
		if err := os.Rename(fresh, folder); err != nil {
			return errors.Join(err, os.Rename(old, folder))
		}
		return nil
	}
	// A folder that is in use for more cannot be swapped, so its files are, each whole and the record last.
	for _, part := range Parts {
		if target := filepath.Join(folder, part+".json"); f.Parts[part] != nil {
			err = cmp.Or(err, os.Rename(filepath.Join(fresh, part+".json"), target))
		} else if stale := os.Remove(target); !errors.Is(stale, fs.ErrNotExist) {
			err = cmp.Or(err, stale)
		}
	}
	return cmp.Or(err, os.Rename(filepath.Join(fresh, recordName), filepath.Join(folder, recordName)))
}
