package vmsize

import "testing"

// A process reads the catalogue once, when it first needs a size or a price.
func BenchmarkReadCatalogue(b *testing.B) {
	for b.Loop() {
		readCatalogue()
	}
}
