package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// replaceFile leaves either the old file or the whole of the new one. A link, a pipe
// or a device, such as /dev/stdout, is written through: a rename would destroy it.
func replaceFile(name string, data []byte) error {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return os.WriteFile(name, data, 0o666)
	}
	partial := fmt.Sprintf("%s.%d.partial", name, os.Getpid())
	err := os.WriteFile(partial, data, 0o666)
	if err == nil {
		err = os.Rename(partial, name)
	}
	if err != nil {
		_ = os.Remove(partial) // there may be none
		return fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	return nil
}

// createFile writes a file that must not exist.
func createFile(name string, data []byte, mode fs.FileMode) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
