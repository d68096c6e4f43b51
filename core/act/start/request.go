package start

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"perch/core/agent"
	"perch/core/sys/text"
)

// MaxPrompt is the longest first instruction, in bytes.
const MaxPrompt = 100 << 10

// Request is an agent to launch. Only Dir is required.
type Request struct {
	// Harness defaults to the first program that perch knows, and Place to the first that is ready.
	Harness string
	Place   agent.PlaceKind
	Dir     string
	Name    string
	Prompt  string
	// Env holds NAME=value entries, and the bare names of variables to pass on.
	Env      []string
	CleanEnv bool
	// Confirm says that the caller will answer the folder-trust dialog.
	Confirm bool
	// Parent is the agent that asks, if one does.
	Parent agent.ID
}

// Invalid is a request that no machine could carry out.
type Invalid string

func (e Invalid) Error() string { return string(e) }

func checkName(name string, list agent.Snapshot) error {
	if name == "" {
		return nil
	}
	// A name is typed in a shell to pick the agent.
	if !regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`).MatchString(name) || len([]rune(name)) > 64 {
		return Invalid(fmt.Sprintf("%.70q is not a name: use up to 64 letters, digits, dots, dashes and underscores, with a letter or digit first", name))
	}
	for _, a := range list.Agents {
		if a.Group != agent.GroupEarlier && !a.Remote() && (strings.EqualFold(a.Name, name) || string(a.ID) == name) {
			return fmt.Errorf("the name %s is taken by the agent %s in %s; choose another", name, a.ID, a.Cwd)
		}
	}
	return nil
}

func cleanPrompt(prompt string) (string, error) {
	if len(prompt) > MaxPrompt {
		return "", Invalid(fmt.Sprintf("the prompt is over the limit of %d KB; put it in a file and ask the agent to read that", MaxPrompt>>10))
	}
	return strings.TrimSpace(text.Block(strings.TrimPrefix(prompt, "\uFEFF"))), nil
}

// folder returns the real path of an existing folder. A relative one is taken from base, or from the current folder.
func (l Launcher) folder(base, dir string) (string, error) {
	if dir == "" {
		return "", Invalid("name the folder to work in")
	}
	path := l.expand(dir)
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the folder %s does not exist; make it first", path)
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s is not a folder", path)
	}
	return filepath.EvalSymlinks(path)
}

// expand does for a leading ~ what a shell would, since a tool call or a file has none.
func (l Launcher) expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(l.Home, path[1:])
	}
	return path
}
