package host

import "slices"

// first returns the zero value if nothing matches.
func first[T any](all []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return found
}

func filter[T any](all []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !matches(item) })
}

func without[T any](all []*T, gone *T) []*T {
	return filter(all, func(item *T) bool { return item != gone })
}

func toFront[T any](all []*T, item *T) []*T { return append([]*T{item}, without(all, item)...) }

// step returns the item some places after another, going round.
func step[T any](all []*T, from *T, places int) *T {
	return all[(slices.Index(all, from)+places%len(all)+len(all))%len(all)]
}

// second returns the one before the present in a list of those visited, or nil.
func second[T any](visited []*T) *T {
	if len(visited) < 2 {
		return nil
	}
	return visited[1]
}

// exchange puts each of two items wherever the other is.
func exchange[T any](all []*T, a, b *T) {
	for i, item := range all {
		switch item {
		case a:
			all[i] = b
		case b:
			all[i] = a
		}
	}
}
