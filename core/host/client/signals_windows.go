package client

// Windows has no host to attach to.

func onResize(func()) {}

func suspend() {}
