package config

import (
	"errors"
	"net/netip"
	"strings"

	"perch/core/store/tomlfile"
)

// DefaultMCPAddress is where MCP is served over HTTP, unless told otherwise.
const DefaultMCPAddress = "127.0.0.1:7392"

// MCP is how the tools are served. HTTP is for the tray or the daemon, and ReadOnly for every server.
type MCP struct {
	// HTTP is the zero address while it is off.
	HTTP     netip.AddrPort
	ReadOnly bool
}

// LoopbackAddress reads HOST:PORT, :PORT or PORT. Its error continues a sentence, as a tomlfile.Reader's does.
func LoopbackAddress(s string) (netip.AddrPort, error) {
	s = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "localhost")
	if !strings.Contains(strings.TrimPrefix(s, ":"), ":") {
		s = "127.0.0.1:" + strings.TrimPrefix(s, ":")
	}
	address, err := netip.ParseAddrPort(s)
	if err != nil || !address.Addr().IsLoopback() {
		return netip.AddrPort{}, errors.New("must be a port or a loopback address, such as " + DefaultMCPAddress + "; from another machine, forward it with ssh")
	}
	return address, nil
}

// read leaves HTTP off, and every server read-only, after any mistake, which could be in read_only, rather than serve every tool.
func (m *MCP) read(t *tomlfile.Table) {
	tomlfile.Set(t, "http", &m.HTTP, func(v tomlfile.Value) (netip.AddrPort, error) {
		s, _ := tomlfile.Text(v)
		if on, err := tomlfile.Bool(v); err == nil && !on {
			return netip.AddrPort{}, nil
		} else if err == nil {
			s = DefaultMCPAddress
		}
		return LoopbackAddress(s)
	})
	if tomlfile.Set(t, "read_only", &m.ReadOnly, tomlfile.Bool); !t.Understood() {
		m.HTTP, m.ReadOnly = netip.AddrPort{}, true
	}
}
