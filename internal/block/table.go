package block

import (
	"unsafe"

	"github.com/pleach/pleach/internal/spare"
)

const hugePage = 2 << 20

// NewTable returns n zero blocks for Gather to read or write. It asks for huge pages,
// since with small ones most picks from a table of megabytes miss the TLB.
func NewTable(n int) []Block {
	bytes := make([]byte, 16*n+hugePage)
	bytes = bytes[-uintptr(unsafe.Pointer(&bytes[0]))%hugePage:]
	spare.AdviseHugePages(bytes[:16*n])
	return unsafe.Slice((*Block)(unsafe.Pointer(&bytes[0])), n)
}
