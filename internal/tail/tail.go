// Package tail keeps the end of what a program prints, to explain why it ended.
package tail

const kept = 1024 // bytes

// Buffer is the end of what has been written to it.
type Buffer []byte

func (b *Buffer) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	*b = (*b)[max(0, len(*b)-kept):]
	return len(p), nil
}
