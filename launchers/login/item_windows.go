package login

import (
	"errors"
	"strings"

	"golang.org/x/sys/windows/registry"
)

const (
	runPath = `Software\Microsoft\Windows\CurrentVersion\Run`
	// approvedPath is where Task Manager switches an entry off: its first byte is then odd.
	approvedPath = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
	valueName    = "perch"
)

// New returns the user's Run key.
func New(_, _ string) Item { return runKey{} }

type runKey struct{}

var _ Item = runKey{}

func (runKey) Path() string  { return "" }
func (runKey) Where() string { return `HKCU\` + runPath }

func (runKey) Program() (string, error) {
	var command string
	var approval []byte
	err := errors.Join(
		withKey(runPath, registry.QUERY_VALUE, func(k registry.Key) (err error) {
			command, _, err = k.GetStringValue(valueName)
			return err
		}),
		withKey(approvedPath, registry.QUERY_VALUE, func(k registry.Key) (err error) {
			approval, _, err = k.GetBinaryValue(valueName)
			return err
		}),
	)
	if len(approval) > 0 && approval[0]%2 == 1 {
		return "", err
	}
	program, _, _ := strings.Cut(strings.TrimPrefix(command, `"`), `"`)
	return program, err
}

func (runKey) TurnOn(program string) error {
	k, _, err := registry.CreateKey(registry.CURRENT_USER, runPath, registry.SET_VALUE)
	if err != nil {
		return err
	}
	// No Windows path holds a quote.
	return errors.Join(k.SetStringValue(valueName, `"`+program+`"`), k.Close(), deleteValue(approvedPath))
}

func (runKey) TurnOff() error { return errors.Join(deleteValue(runPath), deleteValue(approvedPath)) }

func deleteValue(path string) error {
	return withKey(path, registry.SET_VALUE, func(k registry.Key) error { return k.DeleteValue(valueName) })
}

// withKey takes a missing key or value for no error.
func withKey(path string, access uint32, use func(registry.Key) error) error {
	k, err := registry.OpenKey(registry.CURRENT_USER, path, access)
	if err == nil {
		defer k.Close()
		err = use(k)
	}
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	return err
}
