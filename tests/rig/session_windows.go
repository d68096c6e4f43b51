package rig

import "syscall"

// No world runs on Windows; this lets the tests compile there.
func ownSession() *syscall.SysProcAttr { return nil }
