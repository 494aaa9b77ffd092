package gate

// generation is the least number of entries that a recent map keeps.
const generation = 4096

// A recent is a map that forgets what has gone unused longest, so that neither side of a
// connection can make it grow without end. The zero value is empty.
type recent[K comparable, V any] struct{ young, old map[K]V }

func (r *recent[K, V]) get(key K) (V, bool) {
	value, ok := r.young[key]
	if !ok {
		if value, ok = r.old[key]; ok {
			r.put(key, value)
		}
	}
	return value, ok
}

func (r *recent[K, V]) put(key K, value V) {
	if r.young == nil || len(r.young) >= generation {
		r.young, r.old = map[K]V{}, r.young
	}
	r.young[key] = value
}

func (r *recent[K, V]) take(key K) (V, bool) {
	value, ok := r.get(key)
	delete(r.young, key)
	delete(r.old, key)
	return value, ok
}
