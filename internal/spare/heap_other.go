//go:build !linux

package spare

// AdviseHugePages has an effect on Linux only.
func AdviseHugePages([]byte) {}
