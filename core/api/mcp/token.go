package mcp

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"perch/core/sys/files"
)

const shortestToken = 20

// Token returns the token kept in a folder, and makes one the first time.
func Token(dir string) (string, error) {
	path := filepath.Join(dir, "mcp-token")
	file, info, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = newToken(path); err == nil {
			file, info, err = files.Open(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep the MCP token: %w", err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, 1024))
	token := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
	switch {
	case err != nil:
		return "", err
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return "", fmt.Errorf("other users can open %s; delete it, and perch makes a new token", path)
	case len(token) < shortestToken:
		return "", fmt.Errorf("%s holds no token of %d characters or more; delete it, and perch makes one", path, shortestToken)
	}
	return token, nil
}

// newToken links a finished file into place, so that of two processes that start together both get the same token.
func newToken(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".token-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(rand.Text() + "\n")
	if err = errors.Join(err, temp.Close()); err != nil {
		return err
	}
	if err := os.Link(temp.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
