package deploy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/tutti/tutti/internal/config"
)

// Watch calls read with the [Disk], and again whenever a file or folder that it
// opened or looked for has changed. It returns nil when ctx ends.
func Watch(ctx context.Context, read func(fs.FS)) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch files: %w", err)
	}
	defer watcher.Close()
	for ctx.Err() == nil {
		disk := &watchedDisk{watcher: watcher, seen: map[string]bool{}, watched: map[string]bool{}}
		if read(disk); disk.err != nil {
			return disk.err
		}
		if err := disk.awaitChange(ctx); err != nil {
			return err
		}
	}
	return nil
}

// A watchedDisk watches each name before it is read, so that no change is missed.
type watchedDisk struct {
	Disk
	watcher *fsnotify.Watcher
	// seen has absolute names, with true for a folder that was opened.
	seen    map[string]bool
	watched map[string]bool
	err     error
}

func (d *watchedDisk) Stat(name string) (fs.FileInfo, error) {
	d.see(name, false)
	return d.Disk.Stat(name)
}

func (d *watchedDisk) Open(name string) (fs.File, error) {
	info, err := d.Disk.Stat(name)
	d.see(name, err == nil && info.IsDir())
	return d.Disk.Open(name)
}

// see watches the folder of a file, since editors replace the file itself.
func (d *watchedDisk) see(name string, listed bool) {
	absolute, err := filepath.Abs(filepath.FromSlash(name))
	if err != nil {
		return
	}
	names := []string{absolute}
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		names = append(names, target)
	}
	for _, name := range names {
		d.seen[name] = d.seen[name] || listed
		if d.watch(filepath.Dir(name)); listed {
			d.watch(name)
		}
	}
}

func (d *watchedDisk) watch(folder string) {
	if d.watched[folder] {
		return
	}
	d.watched[folder] = true
	switch err := d.watcher.Add(folder); {
	case errors.Is(err, fs.ErrNotExist):
		d.see(folder, false)
	case err != nil && !errors.Is(err, fs.ErrPermission):
		d.err = fmt.Errorf("cannot watch %s: %w", folder, err)
	}
}

// awaitChange returns once a change is followed by a quiet while.
func (d *watchedDisk) awaitChange(ctx context.Context) error {
	var quiet <-chan time.Time
	for {
		select {
		case e := <-d.watcher.Events:
			if d.matters(e) {
				quiet = time.After(config.WatchQuiet)
			}
		case err := <-d.watcher.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return fmt.Errorf("cannot watch files: %w", err)
			}
			quiet = time.After(config.WatchQuiet)
		case <-quiet:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// matters passes over writes to files that were not read, such as a store's or a log.
func (d *watchedDisk) matters(e fsnotify.Event) bool {
	_, seen := d.seen[e.Name]
	return seen || d.seen[filepath.Dir(e.Name)] && e.Has(fsnotify.Create|fsnotify.Remove|fsnotify.Rename)
}
