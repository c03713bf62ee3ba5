package scenarios

import (
	"runtime"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/reports/history"
)

// width is how much of a run happens at once.
type width struct{ jobs, starts int }

// widthFor follows from what a scenario costs. A running scenario mostly waits, so as many run as
// memory and file descriptors allow. A start does use the processor, so only as many targets start
// at once as keep the cores busy: more would slow the scenarios that are being timed.
func widthFor(kind history.Kind, cost target.Cost) width {
	const (
		mostJobs           = 512
		mostPipelines      = 40 // each has connections to one shared PostgreSQL
		descriptorsPerJob  = 32
		descriptorsSetAway = 512 // for the run itself, and a storm
	)
	jobs := mostJobs
	if kind == history.KindIngest {
		jobs = mostPipelines
	}
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil {
		jobs = min(jobs, (int(min(files.Cur, 1<<20))-descriptorsSetAway)/descriptorsPerJob)
	}
	if memory, err := mem.VirtualMemory(); err == nil && cost.MemoryBytes > 0 {
		jobs = min(jobs, int(memory.Available/2/uint64(cost.MemoryBytes)))
	}
	idle := float64(cost.Startup) / float64(max(cost.CPU, 10*time.Millisecond))
	return width{jobs: max(jobs, 1), starts: int(float64(runtime.GOMAXPROCS(0)) * max(idle, 1))}
}
