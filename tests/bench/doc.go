// Package bench measures the released binary beside a watcher that polls. It is no part of the test suite: start it with tests/bench/run.
package bench
