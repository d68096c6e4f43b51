// Package costbench measures the tray with ten real sessions. It is no part of the test suite: start it with tests/costbench/run.
package costbench
