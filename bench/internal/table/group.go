package table

// Group splits results by a key, and returns the keys in order of appearance.
func Group[T any, K comparable](results []T, key func(T) K) ([]K, map[K][]T) {
	var keys []K
	groups := map[K][]T{}
	for _, r := range results {
		k := key(r)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], r)
	}
	return keys, groups
}

// Latest keeps the last result for each key, in the place of the first.
func Latest[T any, K comparable](results []T, key func(T) K) []T {
	var kept []T
	keys, groups := Group(results, key)
	for _, k := range keys {
		kept = append(kept, groups[k][len(groups[k])-1])
	}
	return kept
}
