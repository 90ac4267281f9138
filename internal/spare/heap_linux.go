package spare

import "golang.org/x/sys/unix"

// AdviseHugePages asks the kernel to back memory with huge pages. It is only a hint.
func AdviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
