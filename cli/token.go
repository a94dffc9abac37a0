package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tutti/tutti/admin"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
)

// withAdmin has an engine serve its operators, unless the options of [Main] do.
func withAdmin(o *app.Options, data string) error {
	if err := withReadOnlyToken(o, data); err != nil {
		return err
	}
	if o.Tokens.Full.IsSet() {
		return nil
	}
	token, err := findToken(data)
	if errors.Is(err, fs.ErrNotExist) {
		token = rand.Text()
		if err = keepToken(data, token); err == nil {
			o.Logger.Info("made the token of the management API", "file", filepath.Join(data, config.TokenFile))
		} else if errors.Is(err, fs.ErrExist) { // Another node has the same folder.
			token, err = findToken(data)
		} else {
			// An engine that keeps nothing there still serves its processes.
			o.Logger.Warn("no one can use the management API, as its token cannot be kept: set "+config.TokenVariable, "error", err)
			err = nil
		}
	}
	if err != nil {
		return err
	}
	return app.Option(admin.WithToken(token)).Apply(o)
}

func withReadOnlyToken(o *app.Options, data string) error {
	if o.Tokens.ReadOnly.IsSet() {
		return nil
	}
	token, err := tokenIn(config.ReadTokenVariable, filepath.Join(data, config.ReadTokenFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return app.Option(admin.WithReadOnlyToken(token)).Apply(o)
}

// findToken returns the token in the environment, or else that in a data folder.
func findToken(data string) (string, error) {
	return tokenIn(config.TokenVariable, filepath.Join(data, config.TokenFile))
}

func tokenIn(variable, file string) (string, error) {
	if token := strings.TrimSpace(os.Getenv(variable)); token != "" {
		return token, nil
	}
	return config.ReadToken(file)
}

// keepToken links a finished file into place, so that a crash leaves no empty one.
func keepToken(data, token string) error {
	if err := os.MkdirAll(data, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(data, "."+config.TokenFile) // which only its owner can read
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = fmt.Fprintln(f, token)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Link(f.Name(), filepath.Join(data, config.TokenFile))
}
