package proc

import (
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Windows keeps a process's arguments, folder and environment in that process's own memory.

// layout gives the offsets, and is never filled.
var layout windows.RTL_USER_PROCESS_PARAMETERS

// textLimit is in bytes.
const textLimit = 4 << 20

// parameters is an open process, and the address of its RTL_USER_PROCESS_PARAMETERS.
type parameters struct {
	handle
	at uintptr
}

func openParameters(pid int) (parameters, error) {
	h, err := open(pid, windows.PROCESS_VM_READ)
	if err != nil {
		return parameters{}, err
	}
	p := parameters{handle: h}
	basic, err := query[basics](h, windows.ProcessBasicInformation)
	if err == nil {
		p.at, err = peek[uintptr](h, basic.peb+unsafe.Offsetof(windows.PEB{}.ProcessParameters))
	}
	if err != nil {
		h.close()
	}
	return p, err
}

func peek[T any](h handle, at uintptr) (value T, err error) {
	err = windows.ReadProcessMemory(h.Handle, at, (*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value), nil)
	return value, err
}

func (p parameters) text(at, size uintptr) ([]uint16, error) {
	size = min(size, textLimit)
	text := make([]uint16, size/2+1)
	return text, windows.ReadProcessMemory(p.Handle, at, (*byte)(unsafe.Pointer(&text[0])), size, nil)
}

// stringParameter reads the UNICODE_STRING at an offset.
func stringParameter(pid int, offset uintptr) (string, error) {
	p, err := openParameters(pid)
	if err != nil {
		return "", err
	}
	defer p.close()
	header, err := peek[struct {
		size, _ uint16
		at      uintptr
	}](p.handle, p.at+offset)
	if err != nil {
		return "", err
	}
	text, err := p.text(header.at, uintptr(header.size))
	return windows.UTF16ToString(text), err
}

// Args implements Table.
func (System) Args(pid int) ([]string, error) {
	line, err := stringParameter(pid, unsafe.Offsetof(layout.CommandLine))
	if err != nil {
		return nil, err
	}
	return windows.DecomposeCommandLine(line)
}

// Cwd implements Table.
func (System) Cwd(pid int) (string, error) {
	dir, err := stringParameter(pid, unsafe.Offsetof(layout.CurrentDirectory))
	if err != nil {
		return "", err
	}
	return filepath.Clean(dir), nil
}

// Env implements Table. It gives the variables as they are now.
func (System) Env(pid int, names ...string) (map[string]string, error) {
	p, err := openParameters(pid)
	if err != nil {
		return nil, err
	}
	defer p.close()
	at, err := peek[uintptr](p.handle, p.at+unsafe.Offsetof(layout.Environment))
	if err != nil {
		return nil, err
	}
	size, err := peek[uintptr](p.handle, p.at+unsafe.Offsetof(layout.EnvironmentSize))
	if err != nil {
		return nil, err
	}
	block, err := p.text(at, size)
	defer clear(block) // it holds API keys
	return ntEnv(block, names), err
}
