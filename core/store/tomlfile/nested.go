package tomlfile

import "errors"

// Table reads a value that is itself a table, under a key of the person's own.
func (v Value) Table(read func(*Table)) error {
	inner, ok := v.data.(*Table)
	if !ok {
		return errors.New("must be a heading, with its keys on the lines below")
	}
	inner.visit(read)
	return nil
}
