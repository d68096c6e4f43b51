package wire

import "io"

// Direct has no quicker way here.
func Direct(file io.ReadWriter) io.ReadWriter { return file }
