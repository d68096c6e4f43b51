// Package hostbench measures the host beside tmux. It is no part of the test suite: start it with tests/hostbench/run.
package hostbench
