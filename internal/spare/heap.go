package spare

import "runtime"

// PreferHugePages asks the kernel to back the next bytes of the heap with huge pages. Where
// the kernel grants them only on request, faults on small pages take a sixth of a short run.
// It touches none of the memory, which the collector takes back with the advice still in place.
func PreferHugePages(bytes int) {
	if runtime.GOOS == "linux" {
		AdviseHugePages(make([]byte, bytes))
		runtime.GC()
	}
}
