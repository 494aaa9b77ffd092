//go:build !amd64 || purego

package wire

func decodeBlocks(out []byte, n int, data []byte, i int) (int, int) {
	return decodePortable(out, n, data, i)
}
